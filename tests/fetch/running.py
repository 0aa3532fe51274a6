"""A real Scrapy crawler with a `Fetcher`, driven from ordinary test functions.

A reactor starts once per process, so every test shares one that runs in a thread.
"""

import asyncio
import threading
from functools import cache

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from sitewatch.config.model import Site
from sitewatch.config.secrets import Secrets
from sitewatch.fetch.fetcher import Fetcher
from sitewatch.sitewide.answers import Ask


@cache
def _loop():
    from twisted.internet import asyncioreactor

    loop = asyncio.new_event_loop()
    asyncioreactor.install(loop)
    from twisted.internet import reactor

    threading.Thread(target=reactor.run, args=(False,), daemon=True).start()
    return loop


def start(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, _loop())


def wait(coroutine):
    return start(coroutine).result(timeout=60)


def no_names(host):
    """Tests ask no real DNS server."""
    return ["127.0.0.1"] if host == "localhost" else []


class _Waiting(Spider):
    name = "waiting"

    async def start(self):
        self.opened.set()
        await self.finished.wait()
        return
        yield


class Run:
    def __init__(self, folder, lookup=no_names, **options):
        wait(self._open(secrets=Secrets(folder), lookup=lookup, **options))

    async def _open(self, **options):
        settings = Settings()
        settings.setmodule("sitewatch.settings")
        settings.setdict({"ITEM_PIPELINES": {}, "SPIDER_MODULES": [], "COMMANDS_MODULE": ""})
        runner = AsyncCrawlerRunner(settings)
        crawler = runner.create_crawler(_Waiting)
        opened, self._finished = asyncio.Event(), asyncio.Event()
        self._crawl = runner.crawl(crawler, opened=opened, finished=self._finished)
        await opened.wait()
        self.fetcher = Fetcher(crawler, **options)

    def site(self, url, **keys):
        site = Site(name="acme", url=url, **{"delay": 0, "retries": 0} | keys)
        return Visitor(self.fetcher.for_site(site), url)

    def close(self):
        wait(self._close())

    async def _close(self):
        self._finished.set()
        await self._crawl


class Visitor:
    """A client whose calls block, and which takes paths as well as URLs."""

    def __init__(self, client, url):
        self.client = client
        self._origin = "/".join(url.split("/")[:3])

    def begin(self, path="/", **ask):
        return start(self.client.fetch(Ask(self._url(path), **ask)))

    def fetch(self, path="/", **ask):
        return self.begin(path, **ask).result(timeout=60)

    def fetch_all(self, paths, **ask):
        return [fetch.result(timeout=60) for fetch in [self.begin(path, **ask) for path in paths]]

    def robots(self, path="/"):
        return wait(self.client.robots(self._url(path)))

    def _url(self, path):
        return self._origin + path if path.startswith("/") else path
