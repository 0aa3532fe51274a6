import json

import pytest

from tests.sites import html, paths, publish


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url())
    user.run("init")
    return server


def test_it_stores_reports_and_exports_the_events_alone(site, user):
    user.check()
    site["/a"] = html("/a", "<p>Refunds take ten days.</p>")
    arguments = ["-a", "site=acme", "-a", "report=week.json", "-O", "events.json"]
    done = user.program("scrapy", "crawl", "full", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    report = json.loads((user.folder / "week.json").read_text())
    assert paths(report["changed"]) == ["/a"]
    assert json.loads((user.folder / "events.json").read_text()) == report["events"]


def test_a_site_that_is_down_gives_1(site, user):
    site.close()
    assert user.program("scrapy", "crawl", "quick").returncode == 1


def test_an_unknown_argument_is_a_usage_error(site, user):
    done = user.program("scrapy", "crawl", "full", "-a", "depth=2")
    assert done.returncode == 2
    assert "max_depth" in done.stderr
    assert site.log == []
