"""A wiki's feed of diffs."""

from html import escape

import pytest

from sitewatch.sitewide import wikis
from sitewatch.urls import address_of
from tests.server import Reply
from tests.sites import html, news, paths, told

FEED = '<link rel="alternate" type="application/atom+xml" href="/feed">'


def list_changes(server, *titles):
    links = [f"/w/index.php?title={t}&diff={n + 1}&oldid={n}" for n, t in enumerate(titles)]
    entries = "".join(f'<entry><link href="{escape(server.url(link))}"/></entry>' for link in links)
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
    server["/feed"] = Reply(feed, type="application/atom+xml")
    for link in links:
        server[link] = html(link)


@pytest.mark.parametrize(
    ("view", "page"),
    [
        ("/index.php?title=A&diff=5&oldid=4", "/index.php?title=A"),
        ("/index.php?title=A&action=history", "/index.php?title=A"),
        ("/wiki/A?oldid=4", "/wiki/A"),
        ("/doku.php?id=a:b&rev=1767225600&do=diff", "/doku.php?id=a:b"),
        ("/walks?diff=3", None),
        ("/drawing?rev=2", None),
    ],
)
def test_which_addresses_are_views(view, page):
    address = address_of("http://h" + view)
    shown = wikis.page_of(address, None).url if wikis.is_view(address) else None
    assert shown == (page and "http://h" + page)


@pytest.mark.parametrize("folder", ["/wiki/", "/w/index.php?title="])
def test_a_diff_in_the_feed_points_at_its_page(server, user, folder):
    links = [folder + "Main", "/w/index.php?title=Main&action=history"]
    server["/"] = html("Home", links=links, head=FEED)
    server[folder + "Main"], server[folder + "Help:Notes"] = html("Main"), html("Notes")
    list_changes(server, "Help:Notes")
    user.configure(server.url(), confirm=False)
    assert set(paths(user.check()["baselined"])) == {"/", folder + "Main", folder + "Help:Notes"}

    server[folder + "Help:Notes"] = html("Notes", "<p>Bring a pen.</p>")
    server[folder + "Plans"] = html("Plans")
    list_changes(server, "Help:Notes", "Help:Notes", "Plans", "Deleted")
    report = user.check("discover")
    assert told(report) == [("added", folder + "Help:Notes"), ("page_new", folder + "Plans")]
    assert told(user.check()) == []
    assert not [path for path in server.paths() if "diff=" in path]


def test_views_that_were_watched_are_let_go(server, user):
    server["/"] = html("Home", head=FEED)
    list_changes(server, "Notes")
    user.configure(server.url(), include=["*", "/w/index.php?*diff=*"])
    assert len(user.check()["baselined"]) == 2
    user.configure(server.url())
    report = user.check()
    assert (news(report), paths(report["unchanged"])) == ({}, ["/"])
