import asyncio
import subprocess
import sys

import pytest

import sitewatch
from tests.sites import html, paths, publish


def test_changes_are_held_until_they_are_accepted_also_inside_an_event_loop(server, user):
    publish(server, "/a")
    user.configure(server.url())
    user.check()
    publish(server, "/a", "/new")
    server["/a"] = html("/a", "<p>Refunds take ten days.</p>")
    monitor = sitewatch.Monitor(user.folder)

    async def check():
        return monitor.check_url_updates()

    report = asyncio.run(check())
    assert (paths(report["changed"]), report["rescraped"]) == (["/a"], [])
    monitor.rescrape_document(report["changed"][0]["doc_id"])
    later = user.check("quick")
    assert (later["changed"], paths(later["new_pages"])) == ([], ["/new"])
    monitor.scrape_url(server.url("/new"))
    assert user.check("quick")["new_pages"] == []


def test_scrape_url_starts_watching_what_nothing_links_to(server, user):
    publish(server)
    server["/hidden"] = html("Hidden")
    user.configure(server.url())
    user.check()
    sitewatch.Monitor(user.config).scrape_url(server.url("/hidden"))
    assert paths(user.check("quick")["unchanged"]) == ["/", "/hidden"]


def test_a_mistake_is_raised_with_its_message(user):
    user.configure("http://127.0.0.1:1/", max_page=3)
    with pytest.raises(sitewatch.ConfigError, match="max_pages"):
        sitewatch.Monitor(user.folder).check_url_updates()


def test_the_public_names_load_no_scrapy():
    code = "import sys, sitewatch as s; s.Monitor, s.compare; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
