"""A worker's one Scrapy engine, in a thread of its own. All its sites share it, and its browser."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future
from threading import Thread
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler

from sitewatch.runs.engine import crawler_process
from sitewatch.spiders.base import Assignment, SiteSpider


class Engine:
    def __init__(self) -> None:
        started: Future[tuple[asyncio.AbstractEventLoop, Crawler]] = Future()

        class Standby(Spider):
            name = "standby"

            async def start(self) -> AsyncIterator[Any]:
                started.set_result((asyncio.get_running_loop(), self.crawler))
                yield await asyncio.Event().wait()

        def run() -> None:
            process = crawler_process({})
            process.crawl(Standby)
            process.start(install_signal_handlers=False)

        Thread(target=run, daemon=True).start()
        self._loop, self._crawler = started.result(timeout=60)

    def submit(self, assignment: Assignment) -> Future[None]:
        async def follow() -> None:
            spider = SiteSpider.from_crawler(self._crawler, name="site", assignment=assignment)
            async for _ in spider.start():
                pass
            if assignment.error:
                raise assignment.error

        return asyncio.run_coroutine_threadsafe(follow(), self._loop)
