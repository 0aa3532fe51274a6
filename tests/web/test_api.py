"""The API. Every answer in these tests is also held against the published schema."""

import http.client
import json
import shutil
import stat
import threading

import pytest
from jsonschema import Draft202012Validator
from werkzeug.exceptions import HTTPException

from sitewatch.config.load import load_config
from sitewatch.store import events, pruning
from sitewatch.store.database import Store
from sitewatch.web.api.app import ENDPOINTS, MAX_BODY, MOUNT
from sitewatch.web.api.openapi import describe
from sitewatch.web.app import create_app
from sitewatch.web.safety import WRONG_PASSWORDS_A_MINUTE, Access
from tests.desks import change, record
from tests.sites import html

TOKEN = "t0ken=with,signs"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
OPENAPI = describe(ENDPOINTS)


class Program:
    def __init__(self, user, access=None):
        self.env = user.folder / ".env"
        self.env.write_text(f"SITEWATCH_TOKEN='{TOKEN}'\n")
        app = create_app(user.config, access or Access(), lambda: user.now)
        self.client, self.succeeded = app.test_client(), set()
        self._routes = app.wsgi_app.mounts[MOUNT].url_map.bind("")

    def __call__(self, request, body=None, status=200, headers=BEARER, **query):
        method, path = request.split(" ", 1)
        data = body if isinstance(body, bytes | None) else json.dumps(body)
        self.response = response = self.client.open(
            f"/api/v1{path}", method=method, data=data, query_string=query, headers=headers
        )
        assert response.status_code == status, response.text
        self._hold_against_schema(method, path, response)
        return response.json if response.is_json else response.data

    def all(self, path, **query):
        """Every item, one at a time."""
        found, part = [], {"has_more": True, "cursor": None}
        while part["has_more"]:
            part = self(f"GET {path}", limit=1, cursor=part["cursor"], **query)
            found += part["items"]
        return found

    def _hold_against_schema(self, method, path, response):
        status, errors = str(response.status_code), OPENAPI["components"]["responses"]
        try:
            name, _ = self._routes.match(f"/v1{path}", method)
        except HTTPException:
            described = errors["404"]
        else:
            operations = (each for path in OPENAPI["paths"].values() for each in path.values())
            described = next(o for o in operations if o["operationId"] == name)["responses"][status]
            described = errors[status] if "$ref" in described else described
            self.succeeded |= {name} if status < "300" else set()
        assert list(described.get("content", [None])) == [response.mimetype]
        if response.is_json:
            schema = described["content"]["application/json"]["schema"]
            Draft202012Validator(schema | {"components": OPENAPI["components"]}).validate(
                response.json
            )


@pytest.fixture
def api(user):
    return Program(user)


def rows(user, *command):
    return [json.loads(line) for line in user.run("export", *command).out.splitlines()]


def test_what_is_read_is_what_the_commands_print(story, watched, api):
    edit = next(e for e in watched.events() if e["kind"] == "changed")
    doc_id, page = edit["doc_id"], f"/pages/{edit['doc_id']}"
    assert api.all("/events") == watched.events()
    assert api.all("/events", site="acme", since="2026-03-03", layer=edit["layer"]) == (
        watched.events("--site", "acme", "--since", "2026-03-03", "--layer", edit["layer"])
    )
    assert api.all("/events", muted="true") == watched.events("--muted")
    assert api(f"GET /events/{edit['id']}") == edit
    assert api(f"GET /events/{edit['id']}/diff") == watched.json("diff", edit["id"])
    assert api.all("/sites") == watched.json("status")["sites"]
    assert api("GET /report", since="3d") == watched.json("report", "--since", "3d")
    assert [api(f"GET /reports/{r['run_id']}") for r in api.all("/reports")] == story.reports

    assert api.all("/pages") == api.all("/pages", site="acme") == rows(watched, "pages")
    assert api.all("/pages", since="2026-03-03") == rows(watched, "pages", "--since", "2026-03-03")
    assert api.all("/pages", url=watched.url("/edited")) == [api(f"GET {page}")]
    assert [p["url"] for p in api.all("/pages", state="missing")] == [watched.url("/gone")]
    history = watched.json("history", doc_id)
    assert api(f"GET {page}/history") == history
    assert api.all(f"{page}/versions") == history["versions"]
    assert api(f"GET {page}/diff") == watched.json("diff", doc_id)
    assert "by telephone" in api(f"GET {page}/markdown")["body"]
    assert "by mail" in api(f"GET {page}/markdown", version=1)["body"]
    assert "from 1 to 2" in api(f"GET {page}/markdown", status=400, version=3)["error"]
    assert api("GET /openapi.json") == OPENAPI

    ref = edit["evidence_ref"]
    assert api(f"GET /evidence/{ref}") == watched.run("evidence", ref).bytes
    headers = api.response.headers
    assert headers["Content-Disposition"].startswith("attachment")
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in headers["Content-Security-Policy"]

    note = api("POST /notes", {"subject": edit["id"], "text": "We match this."}, 201)
    api("POST /notes", {"subject": "product", "text": "All have moved."}, 201)
    assert api.all("/notes") == watched.json("note")
    assert api.all("/notes", event_id=edit["id"]) == [note]
    api(f"DELETE /notes/{note['id']}", status=204)
    api(f"DELETE /notes/{note['id']}", status=404)

    elsewhere = {each.view.__name__ for each in ENDPOINTS} - api.succeeded
    assert all(name.endswith(("_site", "_check", "_held", "accept")) for name in elsewhere)


def test_a_report_from_before_aspects_has_todays_shape(watched, api):
    file = max((watched.folder / "data" / "reports").iterdir())
    report = json.loads(file.read_text())
    for page in report["changed"]:
        del page["aspects"], page["derived"]
    file.write_text(json.dumps(report))
    assert api(f"GET /reports/{report['run_id']}")["changed"][0]["aspects"] == ["text"]


def test_a_check_is_followed_to_its_report_and_accepted(user, server, api):
    server["/"] = html("Plans", "<p>Support is by mail.</p>")
    user.configure(server.url())
    user.check()
    server["/"] = html("Plans", "<p>Support is by telephone.</p>")
    check = api("POST /checks", {"site": "acme", "mode": "quick", "hold": True}, 202)
    check = api(f"GET /checks/{check['id']}", wait=60)
    assert (check["stage"], check["exit_status"], check["session"]["changed"]) == ("done", 0, 1)
    (event,) = api(f"GET /reports/{check['run_id']}")["events"]
    assert event["current_value"] == "Support is by telephone."

    (seen,) = api.all("/held")
    server["/"] = html("Plans", "<p>Support is by pigeon.</p>")
    (later,) = user.check("quick", "--hold")["events"]
    page = [seen["doc_id"]]
    accepted = api("POST /accept", {"pages": page, "up_to": seen["up_to"]})
    assert accepted == {"pages": [], "still_held": page}
    api("POST /accept", {"events": [later["id"], "unknown"]}, 404)
    assert api("POST /accept", {"events": [later["id"]]}) == {"pages": page, "still_held": []}
    assert api.all("/held", site="acme") == []

    assert api("POST /sites/acme/pause")["status"]["health"] == "paused"
    assert "Resume" in api("POST /checks", {"site": "acme"}, 409)["error"]
    assert api("POST /sites/acme/resume")["status"]["health"] == "ok"


def test_the_cursor_misses_and_repeats_nothing(user, api):
    user.configure("http://127.0.0.1/")
    data, cursor = load_config(user.config).data, None

    def news(**query):
        nonlocal cursor
        part = api("GET /events", cursor=cursor, **query)
        cursor = part["cursor"]
        return [event["current_value"] for event in part["items"]]

    assert news() == []
    record(user, change(after="1"), change(after="noise", muted="a counter"), change(after="2"))
    assert (news(limit=1), news(), news()) == (["1"], ["2"], [])
    shutil.copytree(data, user.folder / "backup")

    with Store(data) as store:
        with store.transaction():  # a run that is committing, with a clock that is behind
            events.record(store, "run", [change(after="3", observed_at="2020-01-01T00:00:00.000Z")])
            assert news() == []
        assert news() == ["3"]
        # With the table empty, a plain rowid would start again from 1.
        pruning.expire_events(store, "acme", "9999")
        pruning.expire_muted_events(store, "acme", "9999")
        pruning.repack(store)
    assert (api.all("/events"), news()) == ([], [])
    record(user, change(after="4"))
    api("POST /sites/acme/rename", {"to": "rival"})
    assert (news(site="rival"), news()) == (["4"], [])

    shutil.rmtree(data)
    shutil.copytree(user.folder / "backup", data)
    api("GET /events", status=410, cursor=cursor)
    record(user, *(change(site="rival") for _ in range(5)))
    api("GET /events", status=410, cursor=cursor)


def test_the_cursor_keeps_up_with_writers(user, api):
    user.configure("http://127.0.0.1/")
    data, written, got, cursor = load_config(user.config).data, [], [], None

    def write():
        with Store(data) as store:
            for _ in range(15):
                with store.transaction():
                    written.extend(events.record(store, "run", [change(), change()]))

    writers = [threading.Thread(target=write) for _ in range(2)]
    for each in writers:
        each.start()
    goes_on = True
    while goes_on:
        goes_on = any(each.is_alive() for each in writers)
        part = api("GET /events", cursor=cursor, limit=7)
        got, cursor, goes_on = got + part["items"], part["cursor"], goes_on or part["has_more"]
    assert [event["id"] for event in got] == [event.id for event in written]
    assert len(got) == 60


def test_sites_are_managed_and_no_secret_comes_back(user, api):
    regions = [{"name": name, "css": f".{name}"} for name in "abc"]
    keys = {
        "name": "a/b",
        "url": "http://127.0.0.1:9/",
        "headers": {"Authorization": "Bearer hunter2-one"},
        "login": {"fields": {"username": "me", "password": "hunter2-two"}},
        "region": regions,
    }
    site = api("POST /sites", keys, 201)
    assert "hunter2" not in json.dumps(site) + user.config.read_text()
    assert api.env.read_text().count("hunter2") == 2
    assert stat.S_IMODE(api.env.stat().st_mode) == 0o600
    assert api("PATCH /sites/a/b", site["settings"]) == api("GET /sites/a/b") == site

    edit = {"max_pages": 5, "region": [{"name": "c", "xpath": "//p"}], "login": None}
    edited = api("PATCH /sites/a/b", edit, revision=site["revision"])
    assert edited["settings"] == {k: v for k, v in (site["settings"] | edit).items() if v}
    api("PATCH /sites/a/b", {"max_pages": 6}, 409, revision=site["revision"])

    before = user.config.read_text()
    for key, value in {
        "user_agent": "${SITEWATCH_TOKEN}",
        "max_pages": "many",
        "data": "/tmp",
        "body": {"query": [None]},
        "region": {"name": "x"},
        "name": "other",
    }.items():
        assert api("PATCH /sites/a/b", {"delay": 1, key: value}, 400)["key"] == key
    assert api("PATCH /sites/a/b", {"url": "http://127.0.0.2:9/"}, 400)["key"] == "headers"
    assert "region 'x'" in api("PATCH /sites/a/b", {"region": [{"name": "x"}]}, 400)["error"]
    assert api.client.get("/api/v1/sites/a/b/pause", headers=BEARER).status_code == 405
    assert api("POST /sites", {"url": 5}, 400)["key"] == "url"
    assert api("POST /sites/a/b/rename", {"to": "${X}"}, 400)["key"] == "to"
    assert user.config.read_text() == before

    api("DELETE /sites/a/b", status=204)
    assert api.all("/sites") == []


@pytest.mark.parametrize(
    ("sent", "body", "query", "status", "words"),
    [
        ("GET /nothing", None, {}, 404, "openapi.json"),
        ("GET /sites/acne", None, {}, 404, "GET /sites"),
        ("GET /events", None, {"site": "acne"}, 404, "acne"),
        ("PUT /events", None, {}, 405, "Use GET"),
        ("POST /notes", b" " * (MAX_BODY + 1), {}, 413, "1,000,000 bytes"),
        ("POST /notes", b"{'a': 1}", {}, 400, "no JSON"),
        ("POST /sites", b'{"a": ' + b"[" * 100_000, {}, 400, "no JSON"),
        ("POST /notes", {"subject": "site"}, {}, 400, "`text`"),
        ("POST /accept", {}, {}, 400, "exactly one"),
        ("GET /events", None, {"sit": "acme"}, 400, "Did you mean `site`?"),
        ("GET /events", None, {"limit": "0"}, 400, ">= 1"),
        ("GET /events", None, {"since": "0001-01-01T00:00+05:00"}, 400, "such as 12h"),
        ("GET /events", None, {"cursor": "é"}, 400, "start over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_is_json_with_its_cause(user, api, sent, body, query, status, words):
    user.configure("http://127.0.0.1/")
    assert words in api(sent, body, status, **query)["error"]


def test_the_token_opens_only_the_api_and_the_password_only_the_page(user, api):
    user.configure("http://127.0.0.1/")
    api.env.write_text("SITEWATCH_PASSWORD=sesame\n")
    assert "SITEWATCH_TOKEN" in api("GET /sites", status=403)["error"]
    api.env.write_text("SITEWATCH_PASSWORD=sesame\nSITEWATCH_TOKEN=new\n")
    new = {"Authorization": "Bearer new"}
    api("GET /sites", headers=new)
    api("GET /sites", status=403, headers=new | {"Host": "other.example"})
    api("GET /nothing", status=401, headers={})
    for password in ("sesame", "new"):
        assert api.client.get("/api/v1/sites", auth=("me", password)).status_code == 401
    assert api.client.get("/", headers=new).status_code == 401
    assert api.client.get("/", auth=("me", "new")).status_code == 401

    for _ in range(WRONG_PASSWORDS_A_MINUTE):
        api("GET /sites", status=401, headers={"Authorization": "Bearer sesame"})
    api("GET /sites", status=429, headers=new)
    assert api.client.get("/", auth=("me", "sesame")).status_code == 200


def test_served_to_others_with_only_a_token_the_page_is_shut(user, serve):
    user.configure("http://127.0.0.1/")
    user.env["SITEWATCH_TOKEN"] = TOKEN
    address = serve("--allow-host", "watch.example").removeprefix("http://")

    def ask(method, path, **headers):
        connection = http.client.HTTPConnection(address)
        connection.request(method, path, headers=BEARER | headers)
        with connection.getresponse() as response:
            return response.status, response.headers.get_content_type()

    assert ask("GET", "/api/v1/sites", Host="watch.example") == (200, "application/json")
    assert ask("GET", "/") == (503, "text/plain")
    assert ask("POST", "/api/v1/notes", **{"Content-Length": "9" * 10}) == (413, "application/json")
