"""Sitemaps and feeds, in `discover` and in `full`."""

import gzip
import json

import pytest

from tests.server import Reply
from tests.sites import html, news, numbered, paths, told, urlset


@pytest.fixture
def dates(server, user):
    """Six pages that only the sitemap lists."""
    dates = dict.fromkeys(numbered(6), "2026-01-01")
    server["/"] = html("Home")
    for path in dates:
        server[path] = html(path)
    server["/sitemap.xml"] = lambda request: urlset(server, dates)
    user.configure(server.url(), confirm=False)
    user.check()
    server.log.clear()
    return dates


def test_an_unchanged_site_costs_two_requests(server, user, dates):
    assert news(user.check("discover")) == {}
    assert server.paths() == ["/robots.txt", "/sitemap.xml"]


def test_only_new_dropped_and_redated_pages_are_fetched(server, user, dates):
    dates.update({"/new": "2026-03-01", "/00": "2026-03-01"})
    server["/new"], server["/00"] = html("New"), html("/00", "<p>An edit.</p>")
    del dates["/01"], server["/01"]
    report = user.check("discover")
    assert told(report) == [("added", "/00"), ("page_missing", "/01"), ("page_new", "/new")]
    assert set(server.paths()) == {"/robots.txt", "/sitemap.xml", "/new", "/00", "/01"}


def test_a_url_that_leaves_the_sitemap_and_still_answers_is_a_sitemap_event(server, user, dates):
    del dates["/01"]
    (event,) = user.check("discover")["events"]
    assert (event["region"], event["previous_value"]) == ("sitemap", server.url("/01"))


def test_dates_that_all_move_for_nothing_lose_their_trust(server, user, dates):
    for day in ("2026-03-02", "2026-03-03"):
        dates.update(dict.fromkeys(dates, day))
        server.log.clear()
        assert news(user.check("discover")) == {}
    assert server.paths() == ["/robots.txt", "/sitemap.xml"]


def test_a_sitemap_that_is_cut_off_removes_nothing(server, user, dates):
    server["/sitemap.xml"] = Reply(urlset(server, dates).body[:200], type="application/xml")
    assert news(user.check()) == {"failed": ["/sitemap.xml"]}


def test_an_index_is_followed_to_gzip_and_text_and_its_dates_save_requests(server, user):
    entry = "<sitemap><loc>{}</loc><lastmod>2026-01-01</lastmod></sitemap>"
    index = "".join(entry.format(server.url(path)) for path in ("/one.xml.gz", "/two.txt"))
    server["/robots.txt"] = Reply(f"sitemap: {server.url('/index.xml')}", type="text/plain")
    server["/index.xml"] = Reply(f"<sitemapindex>{index}</sitemapindex>", type="text/xml")
    packed = gzip.compress(urlset(server, {"/a": "2026-01-01"}).body.encode())
    server["/one.xml.gz"] = Reply(packed, type="application/gzip")
    server["/two.txt"] = Reply(server.url("/b") + "\r\n", type="text/plain")
    for path in ("/", "/a", "/b"):
        server[path] = html(path)
    user.configure(server.url())
    assert paths(user.check()["baselined"]) == ["/", "/a", "/b"]
    server.log.clear()
    user.check("discover")
    assert set(server.paths()) <= {"/robots.txt", "/index.xml", "/sitemap.xml"}


FEEDS = {
    "application/rss+xml": lambda url: (
        f'<rss version="2.0"><channel><item><link>{url}</link></item></channel></rss>'
    ),
    "application/atom+xml": lambda url: (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{url}"/></entry></feed>'
    ),
    "application/feed+json": lambda url: json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "url": url}]}
    ),
}


@pytest.mark.parametrize("kind", FEEDS)
def test_a_feed_brings_new_pages_and_what_slides_out_of_it_is_not_missing(server, user, kind):
    server["/"] = html("Home", head=f'<link rel="alternate" type="{kind}" href="/feed">')
    server["/old"], server["/new"] = html("Old"), html("New")
    server["/feed"] = Reply(FEEDS[kind](server.url("/old")), type=kind)
    user.configure(server.url())
    assert paths(user.check()["baselined"]) == ["/", "/old"]

    server["/feed"] = Reply(FEEDS[kind](server.url("/new")), type=kind)
    assert told(user.check("discover")) == [("page_new", "/new")]
    assert news(user.check()) == {"new_pages": ["/new"]}
