import io
import json
import zipfile
from datetime import timedelta

import pytest
import regex

from sitewatch.errors import UsageError
from sitewatch.importers import changedetection

SETTINGS = {
    "requests": {"time_between_check": {"weeks": None, "hours": 3}},
    "application": {
        "api_access_token": "hunter2",
        "fetch_backend": "html_requests",
        "global_subtractive_selectors": ["footer"],
        "notification_urls": ["mailto://me:hunter2@mail.example"],
    },
}
TAGS = {"t1": {"title": "Rivals", "ignore_text": ["Last seen"]}}
WATCHES = {
    "w1": {
        "url": "https://acme.example/pricing",
        "title": "Plans",
        "tags": ["t1"],
        "fetch_backend": "html_webdriver",
        "headers": {"X-Api-Key": "hunter2"},
        "include_filters": ["#plans", "//main/table", "xpath1://th[.='Team']/../td"],
        "subtractive_selectors": ["xpath://aside"],
        "ignore_text": ["/build \\d+/"],
        "time_between_check_use_default": False,
        "time_between_check": {"hours": 1, "minutes": 30},
        "notification_urls": ["slack://hunter2", "posts://hooks.example/hunter2"],
        "trigger_text": ["Sale"],
    },
    "w2": {
        "url": "source:https://acme.example/api",
        "title": None,
        "fetch_backend": "system",
        "include_filters": ["json:$.plans[0].price"],
        "time_between_check_use_default": True,
        "time_between_check": {"minutes": 1},
    },
    "w3": {"url": "https://acme.example/old", "paused": True},
}
FILES = {
    "changedetection.json": {"settings": SETTINGS},
    **{f"{uuid}/tag.json": tag for uuid, tag in TAGS.items()},
    **{f"{uuid}/watch.json": watch for uuid, watch in WATCHES.items()},
}
OLD = {
    "settings": SETTINGS | {"application": SETTINGS["application"] | {"tags": TAGS}},
    "watching": WATCHES,
}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content))
    return out.getvalue()


@pytest.fixture(params=["zip", "upgraded zip", "old zip", "old file", "folder"])
def sites(request, folder):
    if request.param == "folder":
        zipfile.ZipFile(io.BytesIO(zipped(FILES))).extractall(folder.path / "datastore")
        return folder.bring("datastore")
    stale = {"url-watches.json": {"watching": {"gone": {"url": "https://gone.example/"}}}}
    content = {
        "zip": zipped(FILES),
        "upgraded zip": zipped(stale | FILES),
        "old zip": zipped({"url-watches.json": OLD}),
        "old file": json.dumps(OLD),
    }
    return folder.bring("backup", content[request.param])


def test_watches_become_sites_with_what_they_inherit(sites):
    plans, api = sites
    assert (plans.name, plans.tags, plans.render) == ("Plans", ("Rivals",), "always")
    assert (plans.select, plans.ignore) == (("#plans", "main > table"), ("aside", "footer"))
    assert [region.xpath for region in plans.regions] == ["//th[.='Team']/../td"]
    assert plans.headers == {"X-Api-Key": "${PLANS_X_API_KEY}"}
    assert (plans.quick_every, api.quick_every) == (timedelta(minutes=90), timedelta(hours=3))
    assert (api.url, api.render) == ("https://acme.example/api", "auto")
    assert [region.json for region in api.regions] == ["plans[0].price"]
    for pattern, line in zip(plans.ignore_text, ["A BUILD 7 b", "last SEEN: 9"], strict=True):
        assert regex.sub(pattern, "", f"{line}\nKept") == "\nKept"


def test_each_notification_url_becomes_a_route_for_its_own_sites(sites, folder):
    assert [(route.sites, route.to) for route in folder.config.routes] == [
        (("Plans",), ("${NOTIFY_SLACK}",)),
        (("acme.example_api",), ("${NOTIFY_MAILTO}",)),
    ]
    assert "hunter2" not in folder.all_that_shows
    for words in ("trigger_text", "not Apprise's", "source:", "It is paused."):
        assert words in folder.said


@pytest.mark.parametrize(
    ("content", "words"),
    [(zipped(FILES)[:-40], "damaged"), (zipped({"xl/workbook.xml": ""}), "save it as CSV")],
    ids=["cut off", "a workbook"],
)
def test_another_zip_is_refused(folder, content, words):
    with pytest.raises(UsageError, match=words):
        folder.bring("backup.zip", content)


def test_a_zip_bomb_is_refused_at_the_limit(folder, monkeypatch):
    monkeypatch.setattr(changedetection, "MAX_JSON_BYTES", 1_000_000)
    with pytest.raises(UsageError, match="over 1 MB"):
        folder.bring("backup.zip", zipped({"w/watch.json": " " * 2_000_000}))


def test_headers_in_text_files_carry_over(folder):
    store = folder.path / "datastore"
    zipfile.ZipFile(io.BytesIO(zipped(FILES))).extractall(store)
    (store / "headers.txt").write_text("# For all: these\nAccept-Language: en\n")
    (store / "w1" / "headers.txt").write_text("accept-language: fr\r\nCookie: sid=hunter2\r\n")
    (store / "headers-rivals.txt").write_text("Referer: https://acme.example/\n")
    plans, api = folder.bring("datastore")
    assert plans.headers == {
        "X-Api-Key": "${PLANS_X_API_KEY}",
        "accept-language": "fr",
        "Cookie": "${PLANS_COOKIE}",
        "Referer": "https://acme.example/",
    }
    assert api.headers == {"Accept-Language": "en"}
    assert "hunter2" not in folder.all_that_shows
