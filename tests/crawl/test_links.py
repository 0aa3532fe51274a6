"""The ways in which one page leads to another."""

from tests.server import Reply
from tests.sites import html, news, paths, publish, told, urlset


def test_a_frame_s_links_its_base_and_unescaped_addresses_are_followed(server, user):
    frames = '<frame src="menu.html"><frame src="café.html">'
    server["/"] = f"<html><head><title>Manual</title></head><frameset>{frames}</frameset></html>"
    server["/menu.html"] = html(
        "Menu",
        '<a rel="nofollow" href="x">Terms</a>',
        head='<base href="/sub/">',
        links=["/café.html", "?q=é", " /a b "],
    )
    linked = ["/a%20b", "/caf%C3%A9.html", "/sub/?q=%C3%A9", "/sub/x"]
    server.replies |= {path: html(path) for path in linked}
    user.configure(server.url())
    assert paths(user.check()["baselined"]) == sorted(["/", *linked])


def test_turning_the_crawl_on_follows_the_links_of_an_unchanged_start_page(server, user):
    publish(server, "/a")
    user.configure(server.url(), crawl=False)
    user.check()
    user.configure(server.url())
    report = user.check()
    assert (paths(report["baselined"]), news(report)) == (["/a"], {})


def test_a_version_that_the_start_no_longer_redirects_to_is_still_linked(server, user):
    server.redirect("/docs/", "/docs/v1/", 302)
    server["/docs/v1/"], server["/docs/v1/a"] = html("One", links=["a"]), html("A")
    user.configure(server.url("/docs/"))
    user.check()
    server.redirect("/docs/", "/docs/v2/", 302)
    server["/docs/v2/"] = html("Two", links=["../v1/"])
    assert user.check()["missing_pages"] == []


def test_a_redirecting_link_keeps_its_page_while_it_fails_and_can_bring_a_new_one(server, user):
    publish(server, "/latest")
    server["/v1"], server["/v2"] = html("One"), html("Two", links=["/v1"])
    server.redirect("/latest", "/v1", 302)
    user.configure(server.url())
    user.check()
    server["/latest"] = Reply(status=500)
    for report in (user.check(), user.check()):
        assert (news(report), paths(report["broken_links"])) == ({}, ["/latest"])
    server.redirect("/latest", "/v2", 302)
    assert told(user.check()) == [("page_new", "/v2")]


def test_a_page_that_returns_to_the_sitemap_is_restored_by_discover(server, user):
    publish(server)
    server["/a"], listed = html("A"), urlset(server, {"/": "2026-01-01", "/a": "2026-01-01"})
    server["/sitemap.xml"] = listed
    user.configure(server.url())
    user.check()
    server["/sitemap.xml"] = urlset(server, {"/": "2026-01-01"})
    assert told(user.check()) == [("page_missing", "/a")]
    server["/sitemap.xml"] = listed
    assert told(user.check("discover")) == [("page_restored", "/a")]
