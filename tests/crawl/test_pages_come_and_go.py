"""New, missing, moved and restored pages, and broken links."""

import pytest

from tests.server import Reply, in_turn
from tests.sites import html, news, path_of, paths, publish, sentences, told


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b", "/c")
    user.configure(server.url())
    user.check()
    return server


def relink(server, *links):
    server["/"] = html("Home", links=links)


def moves(report):
    return {path_of(p["url"]): path_of(p["moved_to"]) for p in report["missing_pages"]}


def test_the_first_run_is_a_baseline_and_the_next_reads_no_body(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url())
    first = user.check("discover")
    assert paths(first["baselined"]) == ["/", "/a", "/b"]
    assert news(first) == {}

    server.log.clear()
    second = user.check()
    assert paths(second["unchanged"]) == ["/", "/a", "/b"]
    assert news(second) == {}
    assert {request.status for request in server.log} == {304, 404}


def test_new_pages_are_told_once_however_deep_they_lie(site, user):
    site["/a"] = html("/a", links=["/new"])
    site["/new"] = html("Launch", links=["/new/details"])
    site["/new/details"] = html("Details")
    report = user.check()
    assert paths(report["new_pages"]) == ["/new", "/new/details"]
    assert report["events"][0]["current_value"] == f"Launch\n{sentences('Launch')}"
    assert news(user.check()) == {}


@pytest.mark.parametrize("status", [404, 410])
def test_a_page_goes_missing_once_and_comes_back(site, user, status):
    page, site["/b"] = site["/b"], Reply(status=status)
    report = user.check()
    (missing,) = report["missing_pages"]
    assert (missing["reason"], missing["found_on"]) == (str(status), [site.url()])
    assert told(report) == [("page_missing", "/b")]
    assert news(user.check()) == {}

    site["/b"] = page
    assert news(user.check()) == {"events": [("page_restored", "/b")]}


def test_a_single_404_is_not_believed(site, user):
    site["/b"] = in_turn(Reply(status=404), site["/b"])
    assert news(user.check()) == {}


def test_a_page_that_nothing_links_to_is_missing_but_still_checked(site, user):
    relink(site, "/a", "/c")
    assert [page["reason"] for page in user.check()["missing_pages"]] == ["not_discovered"]

    site["/b"] = html("/b", "<p>Support ends in March.</p>")
    assert told(user.check()) == [("added", "/b")]

    relink(site, "/a", "/b", "/c")
    assert told(user.check()) == [("page_restored", "/b")]


def test_pages_behind_one_that_fails_do_not_go_missing(server, user):
    publish(server, "/index")
    server["/index"], server["/leaf"] = html("Index", links=["/leaf"]), html("Leaf")
    user.configure(server.url())
    user.check()
    server["/index"] = Reply(status=500)
    assert news(user.check()) == {"failed": ["/index"]}


def test_a_permanent_redirect_is_a_move_and_its_target_is_not_new(site, user):
    site["/z"] = site["/b"]
    site.redirect("/b", "/z")
    report = user.check()
    assert news(report) == {"missing_pages": ["/b"], "events": [("page_moved", "/b")]}
    assert moves(report) == {"/b": "/z"}
    assert news(user.check()) == {}

    site["/z"] = html("/b", "<p>Edited where it now is.</p>")
    assert paths(user.check()["changed"]) == ["/z"]


@pytest.mark.parametrize(("target", "status"), [("/elsewhere", 302), ("/b/", 301), ("/B", 308)])
def test_a_passing_redirect_or_a_respelling_is_no_move(site, user, target, status):
    site[target] = site["/b"]
    site.redirect("/b", target, status)
    assert news(user.check()) == {}
    assert news(user.check()) == {}


@pytest.mark.parametrize("edit", ["", "<p>This page has a new address.</p>"])
def test_the_same_content_at_a_new_url_is_a_move(site, user, edit):
    del site["/b"]
    site["/z"], site["/other"] = html("/b", edit), html("Something else")
    relink(site, "/a", "/c", "/z", "/other")
    report = user.check()
    assert moves(report) == {"/b": "/z"}
    assert paths(report["new_pages"]) == ["/other"]


def test_a_move_is_paired_across_a_quick_run_and_a_full_one(site, user):
    site["/z"] = site["/b"]
    del site["/b"]
    relink(site, "/a", "/c", "/z")
    assert [page["reason"] for page in user.check("quick")["missing_pages"]] == ["404"]
    weekly = user.check()
    assert moves(weekly) == {"/b": "/z"}
    assert weekly["new_pages"] == []


def test_a_link_that_never_worked_is_listed_and_only_a_later_one_is_an_event(server, user):
    relink(server, "/typo")
    user.configure(server.url())
    first = user.check()
    assert [(b["url"], b["status"], b["found_on"]) for b in first["broken_links"]] == [
        (server.url("/typo"), 404, [server.url()])
    ]
    assert news(first) == {}

    relink(server, "/typo", "/soon")
    assert news(user.check()) == {"events": [("link_broken", "/soon")]}
    server["/soon"] = html("Here at last")
    report = user.check()
    assert told(report) == [("page_new", "/soon")]
    assert paths(report["broken_links"]) == ["/typo"]


def test_pages_behind_one_that_could_not_be_read_at_first_are_baselined(server, user):
    publish(server, "/a", "/b")
    server["/a"] = Reply(raw=b"")
    user.configure(server.url())
    user.check()
    server["/a"], server["/leaf"] = html("A", links=["/leaf"]), html("Leaf")
    report = user.check()
    assert paths(report["baselined"]) == ["/a", "/leaf"]
    assert report["new_pages"] == []


def test_two_sites_watch_one_url_independently(server, user):
    publish(server, "/a")
    user.write_config({"site": [{"name": name, "url": server.url()} for name in ("one", "two")]})
    user.check()
    server["/a"] = html("/a", "<p>A new paragraph.</p>")
    assert [page["site"] for page in user.check("full", "one")["changed"]] == ["one"]
    assert [page["site"] for page in user.check()["changed"]] == ["two"]
