"""A short refresh is a redirect, also where a store holds its stub."""

from tests.reports import only, values
from tests.sites import html, paths

STUB = '<meta http-equiv="refresh" content="3; url={0}"><p>We have <a href="{0}">moved</a>.</p>'


def test_a_stub_that_was_a_baseline_gives_way_without_an_event(user, server):
    server["/"], server["/old"] = STUB.format("/start"), STUB.format("/new")
    server["/start"], server["/new"] = html("Start", "<p>$40</p>", ["/old"]), html("New")
    user.configure(server.url())
    user.env["SCRAPY_SETTINGS_MODULE"] = "sitewatch.settings"
    # As a release that did not follow them left the store.
    user.program("scrapy", "crawl", "full", "-s", "METAREFRESH_ENABLED=0", check=True)
    assert len(user.query("SELECT 1 FROM page_states WHERE state = 'live'")) == 4
    user.query("UPDATE page_states SET baseline = json_set(baseline, '$.fingerprint', '')")
    assert user.check()["events"] == []
    server["/start"] = html("Start", "<p>$55</p>", ["/old"])
    report = user.check()
    assert values(only(report, "changed")) == ("$40", "$55")
    assert (len(report["events"]), paths(report["unchanged"])) == (1, ["/new"])
