"""Links in the shapes that common software gives them: which are pages, and which are not."""

import pytest

from sitewatch.crawl.traps import Traps
from sitewatch.sitewide.state import Links
from sitewatch.urls import identify

# The page, its links to other pages, and its links to mere views and actions.
SITES = {
    "wordpress": (
        "/2026/03/02/launch/",
        "/2026/03/01/teaser/ /2026/02/ /category/news/page/2/ /?p=12 /?page_id=3 /?m=202603",
        "/2026/03/02/launch/?replytocom=7 /2026/03/01/teaser/?share=facebook"
        " /wp-login.php?redirect_to=%2F2026%2F /events/2026-04/ /events/month/2026-04/"
        " /events/?ical=1",
    ),
    "a month of daily posts": ("/log/2026/03/", "/log/2026/03/02 /log/2026/03/03.html", ""),
    "a day with neighbours": ("/day/2026-03-02", "/day/2026-03-02-notes", "/day/2026-03-03"),
    "shopify": (
        "/collections/all",
        "/collections/all?page=2 /collections/all/red /products/hat /products/c++-book",
        "/collections/all?sort_by=price-ascending /collections/all?filter.v.option.size=M"
        " /collections/all/red+wool",
    ),
    "a shopify product": ("/products/hat", "/products/cap", "/products/hat?variant=4011"),
    "mediawiki": (
        "/index.php?title=Main_Page",
        "/index.php?title=Sorting /index.php?title=Category:Maps&pagefrom=M /wiki/2026-03",
        "/index.php?oldid=5 /index.php?title=Main_Page&oldid=5 /index.php?title=Maps&action=edit"
        " /index.php?title=Main_Page&action=history /wiki/Special:WhatLinksHere/Maps"
        " /index.php?title=Special:UserLogin&returnto=Maps",
    ),
    "dokuwiki": (
        "/",
        "/doku.php?id=start /doku.php?id=maps:europe /shop.php?do=index",
        "/doku.php?id=start&do=recent /doku.php?id=start&do=media&ns= /doku.php?id=start&do=index"
        " /doku.php?id=start&do=revisions /doku.php?id=start&rev=1767225600",
    ),
    "phpbb": (
        "/viewtopic.php?t=5",
        "/viewforum.php?f=2 /viewtopic.php?t=6 /viewtopic.php?f=2&t=7 /viewtopic.php?t=5&start=10",
        "/viewtopic.php?p=77 /viewtopic.php?t=5&view=print /viewtopic.php?t=5&sk=t&sd=d"
        " /posting.php?mode=post&f=2 /ucp.php?mode=login&redirect=viewtopic.php",
    ),
    "drupal": (
        "/search",
        "/node/12 /search?page=1 /flights?destination=Oslo",
        "/search?f[0]=type:news /search?items_per_page=50 /user/login?destination=/search",
    ),
    "one script for every page": (
        "/index.php",
        "/index.php?id=1 /index.php?lang=fr /index.php?id=1&lang=fr /index.php?id=2&layout=blog"
        " /index.php?article=9&date=2026-03-02",
        "/index.php?date=2026-03-02",
    ),
    "a calendar": ("/calendar", "/calendar?event=12", "/calendar?y=2027 /calendar/2026/04"),
    "numbered weeks": ("/calendar/7", "/calendar/event/7", "/calendar/8 /calendar/-1"),
    "months by letter": ("/events", "/events?m=music", "/events?m=4&y=2026"),
    "a category's filters": (
        "/shop.php?id=3&colour=red",
        "/shop.php?id=4 /shop.php?id=3&colour=red&page=2",
        "/shop.php?id=3&colour=red&size=m",
    ),
    "an archive": ("/news", "/news?year=2025", "/news?year=2025&month=4"),
    "an archive's year": ("/news?year=2025", "/news/story", "/news?year=2024"),
    "a list of files": ("/pub/", "/pub/notes.txt /pub/?c=tools", "/pub/?C=N;O=D"),
    "a relative link that loops": ("/a/b/a/b/", "/a/b/a/", "/a/b/a/b/a/b/"),
}


def at(path):
    return identify("https://acme.example" + path)


@pytest.mark.parametrize("site", SITES)
def test_pages_are_followed_and_views_are_not(site):
    holder, pages, views = SITES[site]
    traps, links = Traps(), pages.split() + views.split()
    traps.notice_tools(map(at, links))
    for link in links:
        traps.notice(at(link))
    assert [link for link in links if not traps.is_trap(at(link), at(holder))] == pages.split()


@pytest.mark.parametrize(
    "query",
    [
        "_pos=1&_sid=9f3a1c2b7&_ss=r",
        "pr_prod_strat=jac&pr_rec_id=a1&pr_rec_pid=7&pr_ref_pid=8&pr_seq=uniform",
        "s=0f1e2d3c4b5a69788796a5b4c3d2e1f0",
        "session=k3J9x0QpL2mN8vB1",
        "pk_campaign=spring",
    ],
)
def test_a_visitor_s_parameters_make_no_other_page(query):
    assert at(f"/a?{query}") == at("/a")


@pytest.mark.parametrize("query", ["s=hats", "session=2026", "pk_id=4"])
def test_parameters_that_only_look_like_them_do(query):
    assert at(f"/a?{query}").query == query


@pytest.mark.parametrize(
    ("declared", "read"),
    [
        ("/feed/ /comments/feed/ /2026/03/launch/feed/", "/feed/"),
        ("/?feed=rss2 /?feed=comments-rss2 /?feed=rss2&p=12", "/?feed=rss2"),
        ("/news.xml /commentary/feed", "/news.xml /commentary/feed"),
    ],
)
def test_feeds_of_comments_are_not_read(declared, read):
    assert Links(feeds=tuple(declared.split())).feeds_of_pages == read.split()
