"""A user's own spiders, and their subclasses of ours."""

import json

from tests.project import use_settings
from tests.server import Reply
from tests.sites import html, publish

SPIDER = """
import scrapy
SPIDER_MODULES = ["mine"]
class Mine(scrapy.Spider):
    name = "mine"
    handle_httpstatus_list = [302]
    custom_settings = {"HTTPCACHE_ENABLED": True}
    async def start(self):
        yield scrapy.Request(self.url + "moved")
        yield scrapy.Request(self.url + "private?obeying")
        yield scrapy.Request(self.url + "private", meta={"dont_obey_robotstxt": True})
    def parse(self, response):
        print(response.status, response.url)
"""


def test_it_has_its_say_on_robots_and_redirects_and_runs_again_from_the_cache(server, user):
    server["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    server["/private"] = "Mine"
    server.redirect("/moved", "/", 302)
    use_settings(user, SPIDER)
    for _ in range(2):
        done = user.program("scrapy", "crawl", "mine", "-a", f"url={server.url()}")
        assert done.stderr == ""
        lines = sorted(done.stdout.splitlines())
        assert lines == [f"200 {server.url('/private')}", f"302 {server.url('/moved')}"]
    assert sorted(server.paths()) == ["/moved", "/private", "/robots.txt"]


def test_a_second_fetch_asks_as_the_subclass_did(server, user):
    texts = {"de": "Wir liefern am Montag.", "en": "We deliver on Monday."}
    server["/"] = lambda request: html(
        "Shop", f"<p>{texts[request.headers.get('accept-language', 'en')]}</p>"
    )
    user.configure(server.url())
    code = """
    from sitewatch.spiders.full import FullSpider
    SPIDER_MODULES = ["mine"]
    class German(FullSpider):
        def page_request(self, check):
            return super().page_request(check).replace(headers={"Accept-Language": "de"})
    """
    use_settings(user, code)
    user.check()
    texts["de"] = "Wir liefern am Freitag."
    assert [event["kind"] for event in user.check()["events"]] == ["changed"]
    assert [request.headers["accept-language"] for request in server.requests("/")] == ["de"] * 3


def test_runspider_exports_the_events(server, user):
    publish(server, "/a")
    user.configure(server.url())
    user.check()
    server["/a"] = html("/a", "<p>Edited.</p>")
    code = "from sitewatch.spiders.full import FullSpider\nclass Mine(FullSpider): ..."
    (user.folder / "spider.py").write_text(code)
    user.env["SCRAPY_SETTINGS_MODULE"] = "sitewatch.settings"
    done = user.program("scrapy", "runspider", "spider.py", "-o", "-:json")
    assert done.stderr == ""
    assert [event["source_url"] for event in json.loads(done.stdout)] == [server.url("/a")]
