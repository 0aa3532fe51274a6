"""An edit is not lost because its page moved at the same time."""

import json
import sys
from itertools import count

import pytest

from sitewatch.verdict import move_edits
from tests.sites import html, news, path_of, publish, sentences

COMPARES_THREE = (
    "from sitewatch.verdict import move_edits as m; m.MOST_COMPARED = 3; import sitewatch.__main__"
)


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
    assert {e["muted"] for e in user.events("--muted")} >= {move_edits.FOLLOWS_THE_MOVE}
    assert news(user.check()) == {}


def test_a_named_region_is_followed_to_the_new_address(site, user):
    user.configure(site.url(), region=[{"name": "Team", "page": "/p*", "css": ".price"}])
    user.check()
    move(site, plans("/plans", 299))
    assert [event["region"] for event in user.check()["events"]] == ["page", "Team"]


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


def test_the_report_says_when_more_pages_were_edited_than_compared(server, user):
    names = range(4)
    publish(server, *(f"/old/{name}" for name in names))
    user.configure(server.url())
    user.check()
    for name in names:
        server[f"/new/{name}"] = html(f"/old/{name}", "<p>Now in our new library.</p>")
        server.redirect(f"/old/{name}", f"/new/{name}")
    report = json.loads(
        user.program(sys.executable, "-c", COMPARES_THREE, "check", "--json").stdout
    )
    [edit] = [event for event in report["events"] if event["kind"] == "added"]
    assert len(edit["pages"]) == 3
    assert "4 moved pages may have been edited" in str(report["scrape_sessions"])


@pytest.mark.parametrize("edited", ["a", "d"])
def test_unedited_pages_with_regions_do_not_crowd_out_an_edit(server, user, edited):
    publish(server, *(f"/old/{name}" for name in "abcd"))
    user.configure(server.url(), region=[{"name": "Heading", "page": "/*", "css": "h1"}])
    user.check()
    for name in "abcd":
        server[f"/new/{name}"] = html(f"/old/{name}", "<p>Now free.</p>" * (name == edited))
        server.redirect(f"/old/{name}", f"/new/{name}")
    done = user.program(sys.executable, "-c", COMPARES_THREE, "check", "--json")
    assert edits(json.loads(done.stdout)) == [(f"/new/{edited}", None, "Now free.")]
