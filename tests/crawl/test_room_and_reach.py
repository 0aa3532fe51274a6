"""Who gets the room under max_pages, and when a page may be called unreachable."""

from tests.server import Reply
from tests.sites import html, news, paths, publish, told, urlset


def index(server, dates):
    entry = "<sitemap><loc>{}</loc><lastmod>{}</lastmod></sitemap>"
    entries = "".join(entry.format(server.url(path), date) for path, date in dates.items())
    return Reply(f"<sitemapindex>{entries}</sitemapindex>", type="application/xml")


def test_a_full_site_takes_in_no_mended_link_and_calls_nothing_unreachable(server, user):
    publish(server, "/a", "/b")
    del server["/a"]
    user.configure(server.url(), max_pages=2)
    user.check()
    # The only way to /b now leads through a page that has no room.
    server["/"], server["/a"] = html("Home", links=["/a"]), html("A", links=["/b"])
    report = user.check()
    assert [page["watched"] for page in report["new_pages"]] == [False]
    assert (told(report), paths(report["unchanged"])) == ([("page_new", "/a")], ["/", "/b"])


def test_a_page_that_moves_keeps_its_room_from_those_that_wait(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url(), max_pages=2)
    user.check()
    server["/z"] = server.replies.pop("/a")
    server["/"] = html("Home", links=["/b", "/z"])
    assert told(user.check()) == [("page_moved", "/a")]


def test_a_link_is_news_for_one_full_run_and_a_dead_one_is_dropped_with_its_holder(server, user):
    publish(server, "/typo")
    del server["/typo"]
    user.configure(server.url(), exclude=["/later"])
    user.check()
    publish(server, "/later")
    user.check("quick")
    user.check()
    assert user.json("report")["broken_links"] == []
    user.configure(server.url())
    report = user.check()
    assert (paths(report["baselined"]), news(report)) == (["/later"], {})


def test_a_sitemap_that_cannot_be_read_yet_may_hold_what_another_lost(server, user):
    publish(server)
    server["/a"], server["/one.xml"] = html("A"), urlset(server, {"/a": "2026-01-01"})
    server["/sitemap.xml"] = index(server, {"/one.xml": "2026-01-01"})
    user.configure(server.url())
    user.check()
    server["/sitemap.xml"] = index(server, {"/two.xml": "2026-01-01"})
    server["/two.xml"] = Reply(status=500)
    assert news(user.check()) == {"failed": ["/two.xml"]}


def test_an_index_s_stuck_date_is_not_trusted_and_a_sitemap_it_drops_is_told(server, user):
    publish(server, "/a", "/b", "/c")
    server["/one.xml"] = urlset(server, {"/a": "2026-01-01"})
    server["/two.xml"] = urlset(server, {"/b": "2026-01-01"})
    server["/sitemap.xml"] = index(server, {"/one.xml": "2026-01-01", "/two.xml": "2026-01-01"})
    user.configure(server.url())
    user.check()
    server["/one.xml"] = urlset(server, {"/a": "2026-01-02"})
    user.check()
    server["/new"] = html("New")
    server["/one.xml"] = urlset(server, {"/a": "2026-01-02", "/new": "2026-01-03"})
    server["/sitemap.xml"] = index(server, {"/one.xml": "2026-01-01"})
    assert told(user.check("discover")) == [("page_new", "/new"), ("removed", "/two.xml")]
