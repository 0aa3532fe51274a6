"""A crawl requests no link that acts, wherever it met the link."""

import pytest

from tests.server import Reply
from tests.sites import html, news, paths, publish, urlset

SIGNED_IN = {"headers": {"Cookie": "session=admin"}}
DELETE = "/edit.php?id=3&action=delete"


def requested(server):
    return set(server.paths()) - {"/robots.txt", "/sitemap.xml"}


def notes(report):
    return " ".join(report["scrape_sessions"][0]["notes"])


@pytest.mark.parametrize("way", ["link", "sitemap", "feed", "redirect", "refresh"])
def test_no_way_leads_to_an_action(server, user, way):
    link = server.url(DELETE).replace("&", "&amp;")
    feed = '<link rel=alternate type="application/rss+xml" href="/feed">'
    server["/"] = html("Home", links=[link if way == "link" else "/go"], head=feed)
    server["/go"], server["/edit.php"] = html("Go"), html("Deleted")
    item = f"<item><link>{link}</link></item>" * (way == "feed")
    server["/feed"] = Reply(f"<rss><channel>{item}</channel></rss>", type="application/rss+xml")
    if way == "sitemap":
        server["/sitemap.xml"] = urlset(server, {DELETE.replace("&", "&amp;"): "2026-01-01"})
    if way == "redirect":
        server.redirect("/go", DELETE, 302)
    if way == "refresh":
        server["/go"] = html("Go", head=f'<meta http-equiv=refresh content="0;url={link}">')
    user.configure(server.url())
    first, second = user.check(), user.check()
    assert DELETE not in server.paths()
    assert "were skipped (1)" in notes(first) and "were skipped (1)" in notes(second)
    assert news(first) == news(second) == {}


def test_a_marked_link_is_skipped_and_its_page_is_never_missing(server, user):
    publish(server, "/a", "/archive/7")
    user.configure(server.url())
    user.check()
    marked = (
        '<nav><a href="/archive/7" data-confirm="Sure?"></a><a href=/b data-method=put></a></nav>'
    )
    server["/"] = html("Home", links=["/a"], footer=marked + "Acme")
    report = user.check()
    assert (news(report), "were skipped (2)" in notes(report)) == ({}, True)
    server.log.clear()
    assert news(user.check()) == {}
    assert requested(server) == {"/", "/a"}


def test_credentials_that_are_added_later_stop_the_checks_of_actions_quietly(server, user):
    publish(server, "/a", "/logout", "/list?mark=all")
    server["/logout"], server["/bye"] = html("Signed out", links=["/bye"]), html("Bye")
    user.configure(server.url())
    user.check()
    user.configure(server.url(), **SIGNED_IN)
    server.log.clear()
    assert news(user.check("quick")) == news(user.check()) == news(user.check()) == {}
    assert requested(server) == {"/", "/a", "/bye"}


def test_a_sitemap_shows_that_a_query_names_a_page(server, user):
    publish(server, "/show?mix=1", "/show?mix=2")
    server["/sitemap.xml"] = urlset(server, {"/show?mix=1": "2026-01-01", "/logout": "2026-01-01"})
    user.configure(server.url(), **SIGNED_IN)
    assert paths(user.check()["baselined"]) == ["/", "/show?mix=1"]
    for mode in ("quick", "full"):
        server["/show?mix=1"] = html("/show?mix=1", f"<p>Now {mode}.</p>")
        assert paths(user.check(mode)["changed"]) == ["/show?mix=1"]
    assert requested(server) == {"/", "/show?mix=1"}


def test_a_known_page_that_leads_to_an_action_is_a_fault(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url(), **SIGNED_IN)
    user.check()
    server.redirect("/a", "/session/logout", 302)
    report = user.check()
    assert news(report) == {"failed": ["/a"]}
    assert "/session/logout" not in server.paths()


def test_pages_overrides_it_and_may_lead_to_a_signed_address(server, user):
    publish(server, "/api/delete", "/file?token=5e1f0c9a7b")
    server.redirect("/report", "/file?token=5e1f0c9a7b", 302)
    user.configure(server.url(), pages=["/api/delete", "/report"], **SIGNED_IN)
    assert paths(user.check()["baselined"]) == ["/", "/api/delete", "/report"]


@pytest.mark.parametrize("name", ["sid", "session_id", "utm_content"])
def test_named_pages_are_distinct_whatever_tells_them_apart(server, user, name):
    one, other = f"/story?{name}=7", f"/story?{name}=8"
    server["/"], server[one], server[other] = html("Home"), html("One"), html("Other")
    user.configure(server.url(), crawl=False, pages=[one])
    user.check()
    server[one] = html("One", "<p>Sold out.</p>")
    user.configure(server.url(), crawl=False, pages=[other, one])
    report = user.check()
    assert (paths(report["baselined"]), paths(report["changed"])) == ([other], [one])
    assert len(user.json("history", server.url(one))["versions"]) > 1


def test_a_declared_feed_that_leads_to_an_action_is_skipped_and_is_no_fault(server, user):
    server["/"] = html("Home", head='<link rel="alternate" type="application/atom+xml" href="/f">')
    server.redirect("/f", "/api.php?action=feedwatchlist")
    user.configure(server.url(), headers={"Cookie": "a=b"}, fail_after=1)
    report = user.check()
    assert news(report) == {} and "skipped (1)" in report["scrape_sessions"][0]["notes"][-1]
    assert not any("api.php" in path for path in server.paths())


@pytest.mark.parametrize(("feeds", "faults"), [([], 0), (["/f"], 1)], ids=["declared", "named"])
def test_a_feed_that_never_was_there_is_a_fault_only_if_named(server, user, feeds, faults):
    server["/"] = html("Home", head='<link rel="alternate" type="application/atom+xml" href="/f">')
    user.configure(server.url(), feeds=feeds, fail_after=1)
    assert len(user.check()["failed"]) == faults


@pytest.mark.parametrize("way", ["redirect", "sitemap", "plain link"])
def test_a_marked_link_is_skipped_wherever_else_it_turns_up(server, user, way):
    server["/"] = html("Home", '<a href="/m" data-confirm="Really?">Go</a>', links=["/other"])
    server["/m"], server["/other"] = (
        html("Done"),
        html("Other", links=["/m"] * (way == "plain link")),
    )
    if way == "redirect":
        server.redirect("/other", "/m", 302)
    elif way == "sitemap":
        server["/sitemap.xml"] = urlset(server, {"/m": "2026-01-01"})
    user.configure(server.url())
    user.check()
    assert "/m" not in server.paths()
