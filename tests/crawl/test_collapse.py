"""A collapse is a fault that shows its text, until the page is back or the user accepts it."""

import shlex
from uuid import uuid4

from tests.reports import causes, only
from tests.server import Reply
from tests.sites import html, news, paths, publish, told

LONG = "Ota yhteyttä. " * 30
CLOSED = "<title>Suljettu</title><h1>Palvelu on lopetettu</h1><p>Kiitos asiakkaillemme.</p>"


def run_command_of(user, fault):
    user.run(*shlex.split(fault["current_value"].rpartition("run: sitewatch ")[2]))


def test_a_take_down_after_an_outage_is_shown_accepted_and_told_as_an_edit(user, server):
    publish(server, "/a?x=1&y=2", "/b")
    user.configure(server.url(), fail_after=1)
    user.check()
    server["/a?x=1&y=2"] = Reply(status=500)
    assert only(user.check(), "fault")["cause"] == "http_error"

    server["/a?x=1&y=2"] = CLOSED
    fault = only(user.check(), "fault")
    assert "“Palvelu on lopetettu Kiitos asiakkaillemme.”" in fault["current_value"]
    assert user.run("evidence", fault["evidence_ref"]).out == CLOSED
    assert "lopetettu" in user.run("doctor", fault["source_url"], status=1).out

    run_command_of(user, fault)
    server["/b"] = CLOSED.replace("Palvelu", "Kauppa")
    report = user.check("quick")
    assert (paths(report["changed"]), causes(report)) == (["/a?x=1&y=2"], {"/b": "blocked"})
    assert any("lopetettu" in (event["current_value"] or "") for event in report["events"])
    assert user.json("diff", fault["source_url"])["verdict"] == "changed"
    assert "lopetettu" in user.run("replay", "acme", "--json").out

    publish(server, "/a?x=1&y=2", "/b")
    assert paths(user.check()["changed"]) == ["/a?x=1&y=2"]
    server["/a?x=1&y=2"] = CLOSED
    assert causes(user.check()) == {"/a?x=1&y=2": "blocked"}


def test_a_small_site_that_collapses_is_one_alert_with_one_command(user, server):
    publish(server, "/a")
    user.configure(server.url())
    user.check()
    server["/"] = server["/a"] = lambda request: f"<h1>Site suspended</h1><p>1-{uuid4()} {LONG}"
    assert told(user.check(status=1)) == []
    fault = only(user.check(status=1), "fault")
    assert len(fault["pages"]) == 2 and fault["current_value"] in user.run("events").out
    assert told(user.check(status=1)) == []
    run_command_of(user, fault)
    found = news(user.check())
    assert (found["changed"], found["missing_pages"]) == (["/"], ["/a"])  # it shows the home page
    assert "failed" not in news(user.check())


def test_a_real_page_that_looks_like_a_wall_from_the_start_can_be_accepted(user, server):
    server["/"] = "<h1>Down for maintenance</h1><p>The lift opens again in May.</p>"
    user.configure(server.url(), fail_after=1)
    run_command_of(user, only(user.check(status=1), "fault"))
    assert paths(user.check()["baselined"]) == ["/"]
    server["/"] = "<h1>Down for maintenance</h1><p>The lift opens again in June.</p>"
    assert told(user.check()) == [("changed", "/")]


def test_a_loading_text_in_any_language_leads_to_the_browser(user, server):
    def drawn(text):
        return f"<p>Ladataan</p><script>document.body.innerHTML = {text!r}</script>"

    publish(server, "/a", "/b")
    user.configure(server.url(), render="auto")
    user.check()
    server["/a"], server["/b"] = drawn(html("/a", "<p>Uutta.</p>")), drawn(CLOSED)
    report = user.check()
    assert (paths(report["changed"]), causes(report)) == (["/a"], {"/b": "blocked"})
    assert "lopetettu" in report["failed"][0]["error"]
    user.run("accept", server.url("/b"))
    added = [event["current_value"] or "" for event in user.check()["events"]]
    assert any("lopetettu" in text for text in added)
