"""Sections and whole sites that move, seen by one mode after another."""

from tests.server import Reply
from tests.sites import html, news, numbered, path_of, paths, publish, sentences, told, urlset


def moves(report):
    return {path_of(page["url"]): page["moved_to"] for page in report["missing_pages"]}


def section(server, folder):
    server.replies = {"/": html("Home", links=[folder]), folder: html("Guide", links="ab")}
    server.replies |= {folder + name: html(name) for name in "ab"}
    server["/sitemap.xml"] = urlset(server, {folder + name: "2026-01-01" for name in "ab"})


def feed(server, path):
    item = f"<item><link>{server.url(path)}</link></item>"
    return Reply(f"<rss><channel>{item}</channel></rss>", type="application/rss+xml")


def test_a_site_that_moves_to_another_host_has_no_new_pages(new_server, user):
    old, new = new_server(), new_server()
    for server in (old, new):
        listed = ["/", *publish(server, *numbered(5))]
        server["/sitemap.xml"] = urlset(server, dict.fromkeys(listed, "2026-01-01"))
    user.configure(old.url())
    user.check()
    new["/"] = html("Home", links=[*listed, "/typo"])
    old.replies = {}
    old.fallback = lambda request: Reply(status=301, headers={"Location": new.url(request.path)})
    hourly = user.check("discover")
    assert told(hourly) == [("page_moved", path) for path in listed]
    assert hourly["scrape_sessions"][0]["docs_count"] == len(listed)  # the start page is followed
    weekly = user.check()
    assert (moves(weekly), weekly["new_pages"]) == ({path: new.url(path) for path in listed}, [])
    assert [link["found_on"] for link in weekly["broken_links"]] == [[old.url()]]


def test_a_section_moves_within_a_full_site_and_then_again(server, user):
    section(server, "/v1/")
    user.configure(server.url(), max_pages=4)
    user.check()
    section(server, "/v2/")
    assert told(user.check()) == [("page_moved", f"/v1/{name}") for name in ("", "a", "b")]

    section(server, "/v3/")
    for name in ("", "a", "b"):
        server.redirect(f"/v1/{name}", f"/v2/{name}")
        server.redirect(f"/v2/{name}", f"/v3/{name}")
    assert told(user.check("quick")) == [("page_moved", f"/v2/{name}") for name in ("", "a", "b")]
    assert news(user.check("discover")) == {}
    assert news(user.check()) == {"missing_pages": ["/v2/", "/v2/a", "/v2/b"]}


def test_pages_merge_into_one_that_is_not_new_even_if_it_is_read_later(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url())
    user.check()
    server.redirect("/a", "/all")
    server.redirect("/b", "/all")
    # It answers at the end of each redirect, and fails when it is asked for itself.
    server["/all"] = lambda r: (
        html("All") if len(server.requests("/all")) != 3 else Reply(status=500)
    )
    assert moves(user.check()) == dict.fromkeys(["/a", "/b"], server.url("/all"))
    after = user.check()
    assert (news(after), paths(after["unchanged"])) == ({}, ["/", "/all"])


def test_a_post_behind_a_feed_s_short_link_is_not_missing_once_it_slides_out(server, user):
    server["/"] = html("Home", head='<link rel="alternate" type="application/rss+xml" href="/rss">')
    server["/first"], server["/second"] = html("First"), html("Second")
    server.redirect("/?p=1", "/first")
    server["/rss"] = feed(server, "/?p=1")
    user.configure(server.url())
    assert paths(user.check()["baselined"]) == ["/", "/first"]
    server["/rss"] = feed(server, "/second")
    assert told(user.check()) == [("page_new", "/second")]


def test_a_page_listed_before_it_is_published_is_new_when_its_date_moves(server, user):
    publish(server)
    server["/sitemap.xml"] = urlset(server, {"/soon": "2026-03-01"})
    user.configure(server.url())
    assert paths(user.check()["broken_links"]) == ["/soon"]
    server["/soon"], server["/sitemap.xml"] = html("Soon"), urlset(server, {"/soon": "2026-03-02"})
    assert told(user.check("discover")) == [("page_new", "/soon")]


def test_text_that_every_page_has_makes_no_two_pages_alike(server, user):
    small_print = f"<p>{sentences('small print', 60)}</p>"
    server.replies = {path: html(path, small_print) for path in ("/stays", "/goes", "/comes")}
    server["/"] = html("Home", links=["/stays", "/goes"])
    user.configure(server.url())
    user.check()
    del server["/goes"]
    server["/"] = html("Home", links=["/stays", "/comes"])
    assert told(user.check()) == [("page_missing", "/goes"), ("page_new", "/comes")]
