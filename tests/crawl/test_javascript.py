"""Pages that need a browser, in a real Chromium."""

import os
import select
import signal
import threading

import pytest

from sitewatch.fetch.render.executable import find_browser
from tests.reports import causes, only, values
from tests.server import Reply, in_turn
from tests.sites import html, news, paths, publish, sentences, told

LOAD = "<script>fetch('/data').then(r => r.text()).then(t => root.innerHTML = t)</script>"
SHELL = f"<!doctype html><title>App</title><div id=root></div>{LOAD}"
PARTLY_LOADED = html("Plans", f"<div id=root></div>{LOAD}")


def plan(price):
    return f"<h2>Team</h2><p>{sentences('Team')}</p><p id=price>{price}</p><a href=/terms>Terms</a>"


def program(path, source):
    path.write_text(f"#!/bin/sh\n{source}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def browser_pid(user, tmp_path):
    """Gives the id of the browser that was started last."""
    file = tmp_path / "pid"
    launcher = f'echo $$ > "{file}"; exec "{find_browser(None)}" "$@"'
    user.env["SITEWATCH_BROWSER"] = program(tmp_path / "browser", launcher)
    return lambda: int(file.read_text())


def test_auto_renders_a_shell_follows_its_links_and_remembers(user, server):
    server["/"], server["/data"], server["/terms"] = SHELL, plan("$10"), html("Terms")
    user.configure(server.url(), render="auto")
    assert paths(user.check()["baselined"]) == ["/", "/terms"]
    server["/data"] = plan("$12")
    server.log.clear()
    event = only(user.check("quick"), "changed")
    assert values(event) == ("$10", "$12")
    assert b">$12<" in user.run("evidence", event["evidence_ref"]).bytes
    assert {(r.method, r.status) for r in server.requests("/")} == {("GET", 200)}
    assert [r.status for r in server.requests("/terms")] == [304]


def test_auto_renders_a_page_whose_region_is_filled_by_a_script(user, server):
    server["/"], server["/data"] = PARTLY_LOADED, plan("$10")
    region = {"name": "Price", "css": "#price", "kind": "price"}
    user.configure(server.url(), render="auto", crawl=False, region=[region])
    assert news(user.check()) == {}
    server["/data"] = Reply(status=503)
    assert news(report := user.check(status=1)) == {"failed": ["/"]}
    assert causes(report) == {"/": "http_error"}


def test_always_renders_and_an_edit_to_the_rules_hides_no_later_change(user, server):
    server["/"], server["/data"] = PARTLY_LOADED, plan("$10")
    user.configure(server.url(), crawl=False)
    user.check()
    for keys in ({}, {"wait_for": "#price"}):
        user.configure(server.url(), crawl=False, render="always", **keys)
        assert news(user.check()) == {}
    server["/data"] = plan("$12")
    assert values(only(user.check(), "changed")) == ("$10", "$12")
    server["/"] = Reply("The plans are being revised.", type="text/plain")
    assert causes(user.check(status=1)) == {"/": "blocked"}


def test_a_run_that_renders_nothing_starts_no_driver(user, server, tmp_path):
    started = tmp_path / "started"
    user.env["PLAYWRIGHT_NODEJS_PATH"] = program(tmp_path / "node", f'touch "{started}"')
    publish(server, "/notes.txt", "/app")
    server["/notes.txt"], server["/app"] = Reply("Notes.", type="text/plain"), SHELL
    rules = [{"match": "/notes.txt", "render": "always"}, {"match": "/app", "render": "never"}]
    user.configure(server.url(), render="auto", page=rules)
    assert causes(user.check()) == {"/app": "needs_js"} and not started.exists()

    user.configure(server.url(), render="auto")
    assert causes(user.check()) == {"/app": "needs_js"} and started.exists()


def test_without_a_browser_the_page_fails_with_the_command_that_installs_one(user, server):
    publish(server, "/app")
    server["/app"] = SHELL
    user.env["SITEWATCH_BROWSER"] = "no-such-browser"
    user.configure(server.url(), render="auto")
    report = user.check()
    assert causes(report) == {"/app": "needs_js"} and paths(report["baselined"]) == ["/"]
    assert "playwright install" in report["failed"][0]["error"]


def test_a_crashed_browser_costs_one_page(user, server, browser_pid):
    def crash(request):
        os.kill(browser_pid(), signal.SIGKILL)
        return Reply(hang=True)

    publish(server, "/deadly", "/fine")
    server["/deadly"], server["/crash"] = SHELL.replace("/data", "/crash"), crash
    server["/fine"], server["/data"] = SHELL, plan("$10")
    user.configure(server.url(), render="auto", concurrency=1)
    report = user.check()
    assert causes(report) == {"/deadly": "needs_js"} and told(report) == []
    assert paths(report["baselined"]) == ["/", "/fine"]


def test_a_killed_run_leaves_no_browser_behind(user, server, browser_pid):
    loading = threading.Event()
    server["/"], server["/data"] = SHELL, lambda request: loading.set() or Reply(hang=True)
    user.configure(server.url(), render="always")
    run = user.start("check")
    assert loading.wait(60)
    with os.fdopen(os.pidfd_open(browser_pid())) as browser:
        run.signal(signal.SIGKILL)
        assert run.wait().status == -9
        assert select.select([browser], [], [], 45)[0] == [browser]


def test_pages_that_are_open_together_share_one_fetch_of_a_script(user, server):
    paths = ["/a", "/b", "/c"]
    scripts = "<div id=root></div><script src=/gone.js></script><script src=/app.js></script>"
    publish(server, *paths)
    server.replies |= {path: html(path, scripts) for path in paths}
    server["/app.js"] = Reply("root.append('Drawn')", type="text/javascript", pause=1)
    user.configure(server.url(), render="always")
    assert len(user.check()["baselined"]) == 4
    assert [len(server.requests(path)) for path in ("/app.js", "/gone.js")] == [1, 1]


def test_a_script_that_is_gone_for_a_moment_makes_no_edit(user, server):
    server["/"] = html("Home", "<p id=hours>Open from 9 to 5.</p><script src=/app.js></script>")
    server["/app.js"] = script = Reply("hours.append(' Ring first.')", type="text/javascript")
    user.configure(server.url(), crawl=False, render="always")
    user.check()
    server["/app.js"] = in_turn(Reply(status=404), script)
    assert user.check()["events"] == []
