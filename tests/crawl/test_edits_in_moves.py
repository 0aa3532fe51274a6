"""An edit is not lost because its page moved at the same time."""

from itertools import count

import pytest

from sitewatch.sitewide.moves import FOLLOWS_THE_MOVE
from tests.sites import html, news, path_of, publish, sentences, told


def plans(path, price, body=""):
    head = f"""<link rel="canonical" href="{path}">"""
    card = f"<h2>Team</h2><p class=price>${price}</p><h2>Share</h2><p>Link to {path} freely.</p>"
    return html("Plans", card + body, head=head)


def edits(report):
    found = (event for event in report["events"] if not event["kind"].startswith("page_"))
    return [(path_of(e["source_url"]), e["previous_value"], e["current_value"]) for e in found]


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b", "/pricing")
    server["/pricing"] = plans("/pricing", 249)
    user.configure(server.url())
    user.check()
    return server


def move(site, page, *, redirects=True):
    site["/plans"], site["/"] = page, html("Home", links=["/a", "/b", "/plans"])
    del site["/pricing"]
    if redirects:
        site.redirect("/pricing", "/plans")


@pytest.mark.parametrize("redirects", [True, False])
@pytest.mark.parametrize("modes", [["full"], ["quick", "full"]])
def test_a_price_that_rises_in_a_move_is_told_once(site, user, redirects, modes):
    move(site, plans("/plans", 299), redirects=redirects)
    reports = [user.check(mode) for mode in modes]
    assert [edit for report in reports for edit in edits(report)] == [("/plans", "$249", "$299")]
    assert (reports[-1]["changed"], reports[-1]["new_pages"]) == ([], [])
    [event] = [event for event in user.events() if event["kind"] == "changed"]
    assert "$249" in user.run("evidence", event["previous_evidence_ref"]).out
    assert {e["muted"] for e in user.events("--muted")} >= {FOLLOWS_THE_MOVE}
    assert news(user.check()) == {}


def test_a_named_region_is_followed_to_the_new_address(site, user):
    user.configure(site.url(), region=[{"name": "Team", "page": "/p*", "css": ".price"}])
    user.check()
    move(site, plans("/plans", 299))
    assert [event["region"] for event in user.check()["events"]] == ["Team", "page"]


def test_a_redirect_to_another_kind_of_page_is_only_a_move(site, user):
    move(site, html("Catalogue"))
    assert news(user.check())["events"] == [("page_moved", "/pricing")]


def test_text_that_rotated_at_the_old_address_is_no_edit(site, user):
    turns = count()

    def rotating(path, price):
        return lambda _: plans(path, price, f"<h2>Tip</h2><p>{sentences(next(turns), 1)}</p>")

    site["/pricing"] = rotating("/pricing", 249)
    user.check(), user.check()
    move(site, rotating("/plans", 299))
    assert edits(user.check()) == [("/plans", "$249", "$299")]


def test_two_old_addresses_of_one_page_give_its_edit_once(site, user):
    site["/b"] = site["/pricing"]
    user.check()
    move(site, plans("/plans", 299))
    site.redirect("/b", "/plans")
    assert [edit for edit in edits(user.check()) if "$" in edit[1]] == [("/plans", "$249", "$299")]


def test_every_one_of_many_moved_pages_has_its_edit_told(server, user):
    names = range(520)
    publish(server, *(f"/old/{name}" for name in names))
    user.configure(server.url())
    user.check()
    for name in names:
        server[f"/new/{name}"] = html(f"/old/{name}", f"<p>Now on shelf {name}.</p>")
        server.redirect(f"/old/{name}", f"/new/{name}")
    assert len(edits(user.check())) == len(names)


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("", '<meta name="robots" content="noindex">', "noindex"),
        (
            "<link rel=canonical href=/pricing>",
            "<link rel=canonical href=//test.example/>",
            "test.",
        ),
        (
            '<p><a href="/f/v1.zip">Download</a></p>',
            '<p><a href="/f/v2.zip">Download</a></p>',
            "v2",
        ),
    ],
)
def test_metadata_and_downloads_count(site, user, before, after, shown):
    def page(markup):
        return html("Plans", markup) if markup.startswith("<p>") else html("Plans", head=markup)

    site["/pricing"] = page(before)
    user.check()
    move(site, page(after))
    [(_, _, current)] = edits(user.check())
    assert shown in current


def test_a_short_page_that_is_retitled_is_still_the_page(site, user):
    site["/pricing"] = "<title>Pricing</title><p>Team costs $249.</p>"
    user.run("resume", "acme", "--accept")  # it has lost its template
    user.check()
    move(site, "<title>Plans</title><p>Team costs $299.</p>")
    assert ("/plans", "Team costs $249.", "Team costs $299.") in edits(user.check())


@pytest.mark.parametrize("redirects", [True, False])
def test_history_regions_and_rules_follow_the_page(site, user, redirects):
    rules = {
        "region": [{"name": "Team", "page": "/pric*", "css": ".price"}],
        "page": [{"match": "/pricing", "ignore": [".tip"]}],
    }
    user.configure(site.url(), **rules)
    site["/pricing"] = plans("/pricing", 259, "<p class=tip>Try lists.</p>")
    user.check()
    move(site, plans("/plans", 299, "<p class=tip>Try maps.</p>"), redirects=redirects)
    assert [event["region"] for event in user.check()["events"]] == ["Team", "page"]
    site["/plans"] = plans("/plans", 349, "<p class=tip>Try notes.</p>")
    assert [event["region"] for event in user.check()["events"]] == ["Team"]
    versions = user.json("history", site.url("/plans"))["versions"]
    told = [e["current_value"] for each in versions for e in each["events"] if not e["muted"]]
    assert told == ["$259", "$299", "$349"]


def test_a_redirect_to_a_page_that_was_put_up_a_run_earlier(server, user):
    server["/"], server["/old"] = (
        html("Home", links=["/old"]),
        html("Plans", "<p>Team costs $10.</p>"),
    )
    user.configure(server.url())
    user.check()
    server["/"] = html("Home", links=["/old", "/new"])
    server["/new"] = html("Plans", "<p>Team costs $12.</p>")
    user.check()
    server.redirect("/old", "/new")
    assert told(user.check()) == [("changed", "/new"), ("page_moved", "/old")]
    assert told(user.check()) == []
