"""A real Scrapy crawler with our middlewares, driven from ordinary test functions.

A reactor starts once per process, so every test shares one that runs in a thread.
"""

import asyncio
import os
import threading
from functools import cache

import pytest
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from sitewatch import project
from sitewatch.clock import utc_now
from sitewatch.config.model import Site
from sitewatch.config.secrets import Secrets
from sitewatch.fetch.client import Client, Environment
from sitewatch.middlewares.guard import GuardMiddleware, Resolver
from sitewatch.middlewares.robots import robots_of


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
    def __init__(self, folder, lookup=no_names, clock=utc_now, browser=None, holds=()):
        self.environment = Environment(Secrets(folder), clock, browser, dict(holds))
        wait(self._open(lookup))

    async def _open(self, lookup):
        settings = Settings()
        project.prepare_for_checks(settings)
        runner = AsyncCrawlerRunner(settings)
        self.crawler = crawler = runner.create_crawler(_Waiting)
        opened, self._finished = asyncio.Event(), asyncio.Event()
        self._crawl = runner.crawl(crawler, opened=opened, finished=self._finished)
        await opened.wait()
        crawler.get_downloader_middleware(GuardMiddleware).resolver = Resolver(lookup)

    def site(self, url, **keys):
        site = Site(name="acme", url=url, **{"delay": 0, "retries": 0} | keys)
        return Visitor(Client(self.crawler, site, self.environment), url)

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

    def begin(self, path="/", **meta):
        return start(self.client.fetch(self._url(path), **meta))

    def send(self, path="/", meta=(), **attributes):
        """The answer to a request with any of `Request`'s attributes."""
        request = self.client.request(self._url(path), **dict(meta)).replace(**attributes)
        return self.client.answer_of(wait(self.client.download(request)))

    def fetch(self, path="/", **meta):
        return self.begin(path, **meta).result(timeout=60)

    def fetch_all(self, paths, **meta):
        return [fetch.result(timeout=60) for fetch in [self.begin(path, **meta) for path in paths]]

    def robots(self, path="/"):
        return wait(robots_of(self.client, self._url(path))).outcome

    def _url(self, path):
        return self._origin + path if path.startswith("/") else path


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def serve(new_server):
    """Starts servers, with any of `Server`'s options."""
    return new_server


@pytest.fixture
def web(serve):
    return serve()


@pytest.fixture
def new_run(tmp_path):
    runs = []

    def start(**options):
        runs.append(Run(tmp_path, **options))
        return runs[-1]

    yield start
    for run in runs:
        run.close()


@pytest.fixture
def run(new_run):
    return new_run()


@pytest.fixture
def site(run, web):
    return run.site(web.url())
