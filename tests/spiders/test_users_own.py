"""A user's own spider is plain Scrapy."""

from tests.project import use_settings
from tests.server import Reply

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
