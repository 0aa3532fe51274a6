"""`check --due`, started as cron starts it: on the hour, give or take."""

import random
from collections import Counter
from datetime import timedelta

from sitewatch.config.model import Site
from sitewatch.sitewide.cadence import due_modes
from tests.sites import html, publish
from tests.user import START


def modes_in_four_weeks(jitter):
    site, dice = Site(name="acme", url="https://acme.example/"), random.Random(1)
    last, runs = {}, Counter()
    for hour in range(28 * 24):
        now = START + timedelta(hours=hour) + dice.random() * jitter
        modes = due_modes(site, last, now)
        last |= dict.fromkeys(modes, now.isoformat())
        runs.update(modes)
    return runs


def test_jitter_skips_no_run():
    assert modes_in_four_weeks(timedelta(minutes=25)) == {"full": 4, "quick": 24, "discover": 668}


def at(user, server, **time):
    """The mode of a run at that time after the first, and the pages that it asked for."""
    user.now = START + timedelta(**time)
    server.log.clear()
    report = user.json("check", "--due")
    asked = sorted(set(server.paths()) - {"/robots.txt", "/sitemap.xml"})
    return (report["mode"], asked) if report["scrape_sessions"] else None


def test_a_site_gets_the_mode_that_is_due(user, server):
    publish(server, "/a")
    user.configure(server.url())
    assert at(user, server, seconds=40) == ("full", ["/", "/a"])
    assert at(user, server, minutes=30) is None and not server.log
    assert at(user, server, hours=1) == ("discover", [])
    assert at(user, server, days=1) == ("quick", ["/", "/a"])
    assert at(user, server, days=7) == ("full", ["/", "/a"])


def test_a_page_keeps_its_own_cadence(user, server):
    publish(server, "/often", "/rarely")
    rules = [{"match": "/often", "quick_every": "15m"}, {"match": "/rarely", "quick_every": "3d"}]
    user.configure(server.url(), page=rules)
    at(user, server, seconds=40)
    assert at(user, server, minutes=15) == ("quick", ["/often"])
    assert at(user, server, minutes=20) is None
    assert at(user, server, days=1) == ("quick", ["/", "/often"])
    assert at(user, server, days=3) == ("quick", ["/", "/often", "/rarely"])


def test_sites_keep_their_own_cadences(user, server):
    server["/fast"] = server["/slow"] = html("Page")
    fast = {"url": server.url("/fast"), "crawl": False, "quick_every": "1h"}
    user.write_config({"site": [fast, {"url": server.url("/slow"), "crawl": False}]})
    at(user, server, seconds=40)
    assert at(user, server, hours=1) == ("quick", ["/fast"])
