"""Finding, starting and losing the browser."""

import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from sitewatch.fetch.render.browser import ARGUMENTS
from sitewatch.fetch.render.executable import find_browser
from tests.server import Reply

APP = "<div id=root></div><script>fetch('data').then(() => root.append(6 * 7))</script>"


def executable(path, source="#!/bin/sh\n"):
    path.write_text(source)
    path.chmod(0o755)
    return str(path)


def test_the_setting_comes_before_the_variable_and_the_variable_before_a_search(
    tmp_path, monkeypatch
):
    found, variable, setting = (executable(tmp_path / name) for name in ("chromium", "a", "b"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SITEWATCH_BROWSER", raising=False)
    assert find_browser(None) == found
    monkeypatch.setenv("SITEWATCH_BROWSER", "a")
    assert (find_browser(None), find_browser(setting)) == (variable, setting)
    assert find_browser("missing") is None


def test_a_window_renders_nothing_but_its_page_and_playwrights_switches_still_hold():
    with sync_playwright() as playwright:
        arguments = [*ARGUMENTS, "--enable-automation"]  # without it the command line is not told
        browser = playwright.chromium.launch(executable_path=find_browser(None), args=arguments)
        browser.new_page().set_content("<p>Hello")
        session = browser.new_browser_cdp_session()
        targets = session.send("Target.getTargets", {"filter": [{}]})["targetInfos"]
        switches = session.send("Browser.getBrowserCommandLine")["arguments"]
    assert {target["url"] for target in targets} == {"about:blank"}
    lists = [each.partition("=")[2] for each in switches if each.startswith("--disable-features=")]
    *earlier, ours = (set(names.split(",")) for names in lists)
    assert earlier and set().union(*earlier) <= ours


def test_a_named_browser_that_is_missing_is_needs_js(new_run, web):
    web["/"] = APP
    failure = new_run(browser="/no/such/chromium").site(web.url()).fetch(render=True)
    assert failure.cause == "needs_js" and "/no/such/chromium" in failure.message


def test_with_no_browser_the_failure_gives_the_install_command(run, web, tmp_path, monkeypatch):
    monkeypatch.setattr("sitewatch.fetch.render.executable._USUAL", ())
    monkeypatch.delenv("SITEWATCH_BROWSER", raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    web["/"] = APP
    for failure in run.site(web.url()).fetch_all(["/", "/"], render=True):
        assert failure.cause == "needs_js"
        assert "None was found" in failure.message and "playwright install" in failure.message


@pytest.mark.parametrize(
    "reply", [Reply(APP, status=404), Reply(APP, status=403), Reply("{}", type="application/json")]
)
def test_only_a_whole_html_page_needs_the_browser(new_run, web, reply):
    web["/"] = reply
    outcome = new_run(browser="/no/such/chromium").site(web.url()).fetch(render=True)
    assert outcome.status == reply.status


def test_a_page_that_kills_the_browser_costs_only_itself(new_run, web, tmp_path, monkeypatch):
    # scrapy-playwright sets this by itself on Windows. It must make no difference.
    monkeypatch.setattr("sitewatch.settings._PLAYWRIGHT_THREADED_LOOP", True, raising=False)
    pid = Path(tmp_path, "pid")
    launcher = f'#!/bin/sh\necho $$ > "{pid}"\nexec "{find_browser(None)}" "$@"\n'

    def crash(request):
        os.kill(int(pid.read_text()), signal.SIGKILL)
        return Reply(hang=True)

    web["/deadly/"] = web["/fine/"] = APP
    web["/deadly/data"], web["/fine/data"] = crash, Reply(pause=0.5)
    site = new_run(browser=executable(tmp_path / "browser", launcher)).site(web.url())
    deadly, fine = site.fetch_all(["/deadly/", "/fine/"], render=True)
    assert deadly.cause == "needs_js" and "crashed" in deadly.message
    assert b">42<" in fine.body
