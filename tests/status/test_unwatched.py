"""A limit that leaves pages unwatched shows for as long as it does, and no longer."""

import json

import pytest

from tests.server import Reply
from tests.sites import html, numbered, publish, urlset


def limit_shown(user):
    """What `status` and the digest agree on."""
    [site] = user.json("status")["sites"]
    gaps = json.loads(user.run("digest", "--format", "json").out)["unchecked"]
    limit = site["truncated_by"]
    assert [gap["truncated_by"] for gap in gaps if gap["truncated_by"]] == [limit][: bool(limit)]
    return limit


@pytest.mark.parametrize(("limit", "tight"), [("max_pages", 2), ("max_depth", 1)])
def test_a_cut_outlasts_other_runs_and_pruning_until_a_crawl_gets_through(
    user, server, limit, tight
):
    publish(server, "/a")
    server["/a"], server["/b"] = html("/a", links=["/b"]), html("/b")
    user.configure(server.url(), keep_checks="1d", **{limit: tight})
    user.check()
    assert user.json("status")["sites"][0]["needs_attention"] == (limit == "max_pages")
    for mode in ("quick", "discover"):
        user.check(mode)
    server["/robots.txt"] = Reply(status=500)
    user.check(status=1)
    del server["/robots.txt"]
    user.check("quick")
    user.wait(days=3)
    user.run("prune")
    assert limit_shown(user) == limit
    for command in (["status"], ["digest"], ["digest", "--format", "html"]):
        assert limit in user.run(*command).out.replace("\\", "")

    user.configure(server.url())
    user.check("quick")
    assert limit_shown(user) == limit  # only a crawl takes the page in
    user.check()
    assert limit_shown(user) is None
    assert limit not in user.run("status").out


def test_a_page_that_discover_had_no_room_for_shows_at_once(user, server):
    publish(server, "/a")
    server["/sitemap.xml"] = urlset(server, {"/a": "2026-01-01"})
    user.configure(server.url(), max_pages=2, keep_checks="0s")
    user.check()
    assert limit_shown(user) is None
    server["/new"] = html("New")
    server["/sitemap.xml"] = urlset(server, {"/a": "2026-01-01", "/new": "2026-03-02"})
    user.check("discover")
    user.check("discover")
    user.run("prune")
    assert limit_shown(user) == "max_pages"
    server["/sitemap.xml"] = Reply(status=500)
    user.check()
    assert limit_shown(user) == "max_pages"


def test_a_lowered_limit_shows_until_it_is_raised_again(user, server):
    publish(server, *numbered(3))
    user.configure(server.url(), max_pages=4)
    user.check()
    assert limit_shown(user) is None
    user.configure(server.url(), max_pages=3)
    user.check("quick")
    assert limit_shown(user) == "max_pages"
    user.configure(server.url(), max_pages=4)
    assert limit_shown(user) is None


def test_links_that_the_crawl_left_alone_stay_in_the_status(user, server):
    server["/"] = html("Home", links=["/?action=edit"])
    user.configure(server.url())
    [note] = user.check()["scrape_sessions"][0]["notes"]
    user.check("quick")
    assert note in user.run("status").out


def test_a_digest_without_events_is_sent_to_tell_of_a_cut(user, server):
    publish(server, "/a")
    server["/hook"] = Reply("ok")
    route = {"name": "team", "webhook": server.url("/hook"), "when": "digest"}
    user.configure(server.url(), max_pages=1, tables={"route": [route]})
    user.check()
    user.run("digest", "--send")
    [sent] = [request for request in server.log if request.path == "/hook"]
    assert json.loads(sent.body)["digest"]["unchecked"][0]["truncated_by"] == "max_pages"
