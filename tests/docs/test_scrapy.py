"""docs/scrapy.md, with its files written as the page shows them."""

import json
import subprocess
import time
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.docs.pages import ROOT, code_blocks
from tests.server import reserve
from tests.sites import html, news, publish


@pytest.fixture
def site(server, user):
    publish(server, "/plans")
    server["/plans"] = html("Plans", "<p>Team costs $10.</p><p>Write to ann@acme.example now.</p>")
    user.configure(server.url())
    for _, language, text in code_blocks(ROOT / "docs" / "scrapy.md"):
        if language in ("python", "ini"):
            with (user.folder / text.splitlines()[0].removeprefix("# ")).open("a") as file:
                file.write(text)
    return server


def scrapy(user, *arguments):
    done = user.program("scrapy", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_middleware_the_pipelines_and_the_subclass(site, user):
    assert "baseline of 2 pages" in scrapy(user, "crawl", "polite")
    sent = site.requests("/plans")[0].headers
    assert (sent["x-team"], sent["user-agent"], sent["accept-language"]) == (
        "docs",
        "acmebot/1.0",
        "de",
    )
    site["/plans"] = html("Plans", "<p>Team costs $12.</p><p>Write to bob@acme.example now.</p>")
    assert news(user.check())["events"] == [("changed", "/plans")]
    assert (user.folder / "prices.log").read_text() == f"{site.url('/plans')} 12\n"


def test_a_plain_spider_and_the_shell(site, user):
    scrapy(user, "crawl", "titles", "-a", f"url={site.url('/plans')}", "-O", "out.json")
    assert json.loads((user.folder / "out.json").read_text()) == [{"title": "Plans"}]
    assert scrapy(user, "shell", site.url(), "-c", "response.css('h1::text').get()") == "Home\n"


def test_runspider_stores_and_reports(site, user):
    code = "from sitewatch.spiders import full\nclass Mine(full.FullSpider):\n    name = 'mine'\n"
    (user.folder / "one.py").write_text(code)
    scrapy(user, "runspider", "one.py", "-a", "report=week.json")
    assert len(json.loads((user.folder / "week.json").read_text())["baselined"]) == 2


def test_scrapyd_runs_full(site, user):
    with reserve() as held:
        port = held.getsockname()[1]
    config = f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\n"
    (user.folder / "scrapyd.conf").write_text(config)

    def ask(path, form=None):
        try:
            with build_opener(ProxyHandler({})).open(
                f"http://127.0.0.1:{port}/{path}", form
            ) as reply:
                return json.load(reply)
        except URLError:
            return None

    def eventually(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            site.closed.wait(0.1)

    options = {"cwd": user.folder, "env": user.env, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(["scrapyd"], **options) as daemon:
        try:
            eventually(lambda: ask("daemonstatus.json"))
            job = ask("schedule.json", b"project=default&spider=full&report=week.json")
            assert job["status"] == "ok", job
            eventually(lambda: ask("daemonstatus.json")["finished"])
        finally:
            daemon.terminate()
    assert len(json.loads((user.folder / "week.json").read_text())["baselined"]) == 2
