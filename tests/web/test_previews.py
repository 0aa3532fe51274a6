"""A long preview takes several requests, and ends as a short one does."""

import threading
from datetime import timedelta
from itertools import count

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from sitewatch.web.rule_forms import MOST_UNFINISHED
from sitewatch.web.safety import Access
from tests.sites import html, publish
from tests.web.conftest import Visitor

PLANTS = ("Ferns", "Roses", "Tulips", "Lilies", "Daisies")


@pytest.fixture
def page(user, server):
    user.configure(server.url(), crawl=False)
    for plant in PLANTS:
        server["/"] = html("Home", f'<p id="thought">{plant} need water.</p>')
        report = user.check()
    [event] = report["events"]
    return {
        "mute": f"/events/{event['id']}/mute?ignore=%23thought&scope=site",
        "watch": f"/pages/{report['changed'][0]['doc_id']}/watch?css=%23thought&name=Thought",
    }


@pytest.fixture
def hurried(user):
    """A second passes with each look at the clock, so each turn after the first is one step."""
    seconds = count()
    return Visitor(user, Access(), lambda: user.now + timedelta(seconds=next(seconds)))


def next_turn(shown):
    refresh = shown.css_first("noscript meta[http-equiv=refresh]")
    return refresh and refresh.attrs["content"].removeprefix("0;url=")


def progress(shown):
    return shown.css_first("#preview p").text()


def test_turns_add_up_to_the_whole_preview_while_runs_go_on(user, page, visitor, hurried):
    for view in page.values():
        shown, seen = hurried.open(view), []
        while url := next_turn(shown):
            seen.append(progress(shown).split()[0])
            assert shown.css_first("button[formmethod=post]")
            user.check()
            shown = hurried.open(url)
        assert seen == ["0", "1", "2", "3", "4"]
        assert len(shown.css("#preview li")) == 4
        assert shown.css_first("#preview").text() == visitor.open(view).css_first("#preview").text()


def test_a_run_between_two_turns_invents_no_edit(user, server, hurried):
    user.configure(server.url())
    publish(server, "/a", "/b", "/z")

    def check(notice, price):
        for path in ("/a", "/b", "/z"):
            server[path] = html(path, f"<p>{notice}</p><h2>Team</h2><p id=price>${price}</p>")
        return user.check()

    check("We are open.", 10)
    last = max(check("We are closed.", 10)["changed"], key=lambda page: page["url"])
    shown = hurried.open(f"/pages/{last['doc_id']}/watch?css=%23price&name=Price&kind=price")
    shown = hurried.open(next_turn(shown))
    check("We are closed.", 20)
    while url := next_turn(shown):
        shown = hurried.open(url)
    assert shown.css_first("#preview h2").text() == "It would have reported 1 past edit"


def test_a_turn_never_goes_on_with_another_rule_s_preview(page, hurried):
    url = next_turn(hurried.open(page["mute"]))
    assert progress(hurried.open(url.replace("thought", "other"))).startswith("0 ")
    assert progress(hurried.open(url)).startswith("1 ")


def test_a_preview_that_was_left_for_long_begins_again(page, hurried):
    url = next_turn(hurried.open(page["mute"]))
    for _ in range(MOST_UNFINISHED):
        hurried.open(page["mute"])
    assert progress(hurried.open(url)).startswith("0 ")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_browser_asks_for_the_turns_by_itself(page, hurried, chromium, scripts):
    server = make_server("127.0.0.1", 0, hurried.client.application, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        with chromium.new_context(java_script_enabled=scripts) as context:
            tab = context.new_page()
            tab.goto(f"http://127.0.0.1:{server.port}{page['watch']}", wait_until="commit")
            expect(tab.locator("#preview[aria-busy=false]")).to_contain_text("4 past edits")
            assert ("ticket" in tab.url) != scripts
    finally:
        server.shutdown()
