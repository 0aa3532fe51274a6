"""Which URLs a full run takes for pages."""

import random

import pytest

from tests.server import Reply
from tests.sites import html, news, numbered, paths, publish


def test_max_pages_gives_the_same_pages_whatever_the_timing(server, user):
    dice = random.Random(1)
    for path in publish(server, *numbered(12)):
        server[path] = Reply(html(path, links=[path + "/x"]), pause=dice.random() / 50)
        server[path + "/x"] = html(path + "/x")
    user.configure(server.url(), max_pages=15)
    report = user.check()
    assert paths(report["baselined"]) == sorted(["/", *numbered(12), "/00/x", "/01/x"])
    assert report["scrape_sessions"][0]["truncated_by"] == "max_pages"
    assert news(user.check()) == {}


def test_a_raised_limit_baselines_and_a_lowered_one_loses_nothing(server, user):
    publish(server, *numbered(6))
    user.configure(server.url(), max_pages=3)
    user.check()
    user.configure(server.url(), max_pages=10)
    raised = user.check()
    assert (paths(raised["baselined"]), news(raised)) == (numbered(6)[2:], {})
    user.configure(server.url(), max_pages=3)
    lowered = user.check()
    assert (len(lowered["unchanged"]), news(lowered)) == (3, {})


def test_a_new_page_without_room_is_listed_once_and_takes_no_known_place(server, user):
    publish(server, "/m", "/n")
    user.configure(server.url(), max_pages=3)
    user.check()
    publish(server, "/a", "/m", "/n")
    report = user.check()
    assert [(page["url"], page["watched"]) for page in report["new_pages"]] == [
        (server.url("/a"), False)
    ]
    assert paths(report["unchanged"]) == ["/", "/m", "/n"]
    assert news(user.check()) == {}


def test_named_pages_and_broken_links_take_no_room(server, user):
    publish(server, "/a", "/b", "/c")
    del server["/a"]
    server["/hidden"] = html("Hidden")
    user.configure(server.url(), max_pages=3, pages=["/hidden"])
    assert paths(user.check()["baselined"]) == ["/", "/b", "/c", "/hidden"]


def test_depth_is_that_of_the_shortest_way(server, user):
    server["/"] = html("Home", links=["/fast", "/slow"])
    server["/fast"] = html("Fast", links=["/between"])
    server["/between"] = html("Between", links=["/goal"])
    server["/slow"] = Reply(html("Slow", links=["/goal"]), pause=0.05)
    server["/goal"] = html("Goal", links=["/third"])
    server["/third"] = html("Third", links=["/fourth"])
    user.configure(server.url(), max_depth=3)
    report = user.check()
    assert "/third" in paths(report["baselined"])
    assert "/fourth" not in server.paths()
    assert report["scrape_sessions"][0]["truncated_by"] == "max_depth"


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/index.html"])
def test_a_crawl_stays_under_its_start(server, new_server, user, start):
    other = new_server()
    outside = ["/docs-old/a", "/blog", other.url("/docs/a"), "mailto:a@b.example", "file:///etc"]
    server[start] = html("Docs", links=["/docs/a", "/docs/logo.png", *outside])
    server["/docs/a"] = html("A")
    user.configure(server.url(start))
    assert paths(user.check()["baselined"]) == sorted([start, "/docs/a"])
    assert set(server.paths()) == {start, "/docs/a", "/robots.txt", "/sitemap.xml"}
    assert other.log == []


def test_spellings_of_one_page_are_fetched_once(server, user):
    spellings = ["?x=1&y=2", "?y=2&x=1#top", "?x=1&y=2&utm_source=menu", "?ref=a&x=1&y=2"]
    server["/"] = html("Home", links=["/a" + query for query in spellings])
    server["/a"] = html("A")
    user.configure(server.url(), ignore_params=["ref"])
    assert paths(user.check()["baselined"]) == ["/", "/a?x=1&y=2"]


def test_editing_include_or_exclude_is_no_news(server, user):
    publish(server, "/blog/a", "/docs/a", "/docs/old/a")
    user.configure(server.url(), include=["/docs/*"], exclude=["/docs/old/*"])
    assert paths(user.check()["baselined"]) == ["/", "/docs/a"]
    user.configure(server.url(), exclude=["/docs/*"])
    report = user.check()
    assert (paths(report["baselined"]), news(report)) == (["/blog/a"], {})


def test_without_crawl_only_the_named_pages_are_asked_for(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url(), crawl=False, pages=["/b"])
    user.check()
    assert sorted(server.paths()) == ["/", "/b", "/robots.txt"]


def test_calendars_and_facets_take_no_budget_and_make_no_news(server, user):
    def calendar(request):
        month = int(request.path.partition("month=")[2] or 0)
        return html(f"Month {month}", links=[f"/events?month={month + 1}"])

    def shop(request):
        join = "&" if "?" in request.path else "?"
        options = [f"{name}={value}" for name in ("colour", "size", "brand") for value in "abc"]
        return html("Shop", links=[request.path + join + option for option in options])

    publish(server, "/events", "/shop", "/z")
    server["/z"], server["/z/deep"] = html("Z", links=["/z/deep"]), html("Deep")
    server["/events"], server["/shop"] = calendar, shop
    user.configure(server.url(), max_pages=10)
    assert "/z/deep" in paths(user.check()["baselined"])
    assert len(server.log) < 20
    assert news(user.check()) == {}


def test_session_links_make_no_news(server, user):
    user.configure(server.url())
    for session in ("k3J9x0QpL2mN8vB1", "Zq81LmN0pX7aT5cW"):
        links = [f"/a?visit={session}", f"/b?visit={session}", f"/c;jsessionid={session}"]
        links += [f"/a?session={session[:3]}", f"/c?session={session[:3]}"]
        publish(server, "/a", "/b", "/c")
        server["/"] = html("Home", links=links)
        report = user.check()
        assert paths(report["baselined"] + report["unchanged"]) == ["/", "/a", "/b", "/c"]
        assert news(report) == {}


def test_pagination_and_pages_by_query_are_followed(server, user):
    server["/"] = html("Home", links=["/list?page=2", "/item?id=1", "/item?id=2"])
    server["/list?page=2"] = html("Two", links=["/list?page=3"])
    for path in ("/list?page=3", "/item?id=1", "/item?id=2"):
        server[path] = html(path)
    user.configure(server.url())
    assert len(user.check()["baselined"]) == 5
