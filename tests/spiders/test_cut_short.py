"""A run that `CLOSESPIDER_*` ends early."""

import json

from tests.project import use_settings
from tests.sites import html, news, numbered, paths, publish, urlset


def test_it_is_truncated_keeps_its_edits_and_leaves_the_rest_to_the_next_run(server, user):
    pages = publish(server, *numbered(20))
    server["/sitemap.xml"] = urlset(server, {"/": "2026-01-01"})
    user.configure(server.url(), concurrency=1)
    user.check()
    for path in ("/00", "/19"):
        server[path] = html(path, f"<p>Edited at {path}.</p>")
    server["/new"] = html("New")
    server["/sitemap.xml"] = urlset(server, {"/": "2026-01-01", "/new": "2026-01-02"})

    use_settings(user, "CLOSESPIDER_PAGECOUNT = 6\nFEEDS = {'events.json': {'format': 'json'}}")
    report = user.check()
    [session] = report["scrape_sessions"]
    assert (session["truncated"], session["truncated_by"]) == (True, "closespider")
    assert news(report) == {"changed": ["/00"], "events": [("added", "/00")]}
    assert json.loads((user.folder / "events.json").read_text()) == report["events"]
    assert session["docs_count"] == len(pages) + 1

    use_settings(user, "")
    assert news(user.check())["events"] == [("added", "/19"), ("page_new", "/new")]


def test_a_first_run_that_is_cut_makes_no_page_new_later(server, new_server, user):
    other = new_server()
    for each in (server, other):
        publish(each, *numbered(10))
    user.write_config(
        {"site": [{"name": "a", "url": server.url()}, {"name": "b", "url": other.url()}]}
    )
    use_settings(user, "CLOSESPIDER_PAGECOUNT = 7")
    first = user.check()
    assert [session["truncated"] for session in first["scrape_sessions"]] == [True, True]
    use_settings(user, "")
    second = user.json("check", "--due")
    assert news(second) == {} and len(paths(second["baselined"] + second["unchanged"])) == 22


def test_a_subclass_can_close_the_spider_while_it_plans(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url(), concurrency=1)
    code = """
    from scrapy.exceptions import CloseSpider
    from sitewatch.spiders.full import FullSpider
    SPIDER_MODULES = ["mine"]
    class Mine(FullSpider):
        def page_request(self, check):
            if check.url.endswith("/b"):
                raise CloseSpider
            return super().page_request(check)
    """
    use_settings(user, code)
    report = user.check()
    assert report["scrape_sessions"][0]["truncated_by"] == "closespider"
    assert (paths(report["baselined"]), report["failed"]) == (["/", "/a"], [])


def test_events_that_start_has_not_yielded_still_reach_the_feed(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url())
    user.check()
    for path in ("/a", "/b"):
        server[path] = html(path, f"<p>Edited at {path}.</p>")
    code = """
    FEEDS = {"events.json": {"format": "json"}}
    SPIDER_MIDDLEWARES = {"mine.Part": 1}
    from scrapy.exceptions import CloseSpider
    class Part:
        async def process_start(self, start):
            async for output in start:
                yield output
                if isinstance(output, dict):
                    raise CloseSpider
    """
    use_settings(user, code)
    events = user.check()["events"]
    assert len(events) == 2 and json.loads((user.folder / "events.json").read_text()) == events
