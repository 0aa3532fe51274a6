"""Runs a plan for each site, and yields the events as items."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import msgspec
from scrapy import Spider
from scrapy.exceptions import DropItem
from scrapy.spiderloader import get_spider_loader

from sitewatch.clock import Clock
from sitewatch.config.secrets import Secrets
from sitewatch.crawl.context import Context
from sitewatch.crawl.item import CaptureItem
from sitewatch.crawl.relocation import has_moved
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.events import Event
from sitewatch.fetch.fetcher import Fetcher
from sitewatch.sitewide import health
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.sitewide.scope import Scope
from sitewatch.store import renaming, sites
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging

SITES_AT_ONCE = 50


@dataclass(kw_only=True)
class Assignment:
    """What a spider is handed. It reads `store`; what lasts is written by `finish`."""

    jobs: list[Job]
    store: Store
    secrets: Secrets
    clock: Clock
    browser: str | None
    on_check: Callable[[str], None]  # with the site's name
    finish: Callable[[Job, Findings, Staging], list[Event]]
    holds: Mapping[str, datetime]
    borrow: Callable[[str], bytes] | None = None  # stored captures, if `store` has none
    # Set by the spider:
    error: Exception | None = None
    is_complete: bool = False


class SiteSpider(Spider):
    assignment: Assignment

    @staticmethod
    async def plan(crawl: SiteCrawl) -> None:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        assignment = self.assignment
        fetcher = Fetcher(
            self.crawler,
            secrets=assignment.secrets,
            holds=assignment.holds,
            clock=assignment.clock,
            browser=assignment.browser,
        )
        self._spiders = get_spider_loader(self.settings)
        places = asyncio.Semaphore(SITES_AT_ONCE)
        tasks = [asyncio.create_task(self._run(job, fetcher, places)) for job in assignment.jobs]
        try:
            for finished in asyncio.as_completed(tasks):
                events = await finished
                for event in events if self.settings.getdict("FEEDS") else ():
                    yield msgspec.to_builtins(event)
            assignment.is_complete = True
        except Exception as error:
            # Scrapy would log it and exit with 0.
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            assignment.error = error
        finally:
            for task in tasks:
                task.cancel()

    async def _run(self, job: Job, fetcher: Fetcher, places: asyncio.Semaphore) -> list[Event]:
        async with places:
            context = self._context(job, fetcher)
            has_moved = await _follow_new_url(context)
            state = sites.state_of(context.store, job.site.name)
            crawl = SiteCrawl(job, state, context, partial(self.assignment.on_check, job.site.name))
            crawl.findings.has_moved = has_moved
            if crawl.state.health != "paused" or health.reads_normally(await crawl.check_sample()):
                await self._follow_plans(crawl)
            findings = await crawl.conclude()
            findings.holds = dict(fetcher.holds)
            return self.assignment.finish(job, findings, crawl.context.staging)

    def _context(self, job: Job, fetcher: Fetcher) -> Context:
        site, store = job.site, self.assignment.store
        state = sites.state_of(store, site.name)
        return Context(
            site=site,
            scope=Scope(site, state.roots if state.has_baseline_of(site) else ()),
            store=store,
            staging=Staging(store, site.name, self.assignment.borrow),
            client=fetcher.for_site(site),
            pipelines=self._through_pipelines,
            clock=self.assignment.clock,
        )

    async def _follow_plans(self, crawl: SiteCrawl) -> None:
        job, scope = crawl.job, crawl.context.scope
        crawl.findings.modes = job.modes if crawl.state.has_baseline_of(job.site) else ("full",)
        for mode in crawl.findings.modes:
            spider = self._spiders.load(mode)
            assert issubclass(spider, SiteSpider)
            await spider.plan(crawl)
        await crawl.checks.run(crawl.checks.page_at(scope.address(url)) for url in job.pages)
        await crawl.follow_moves()

    async def _through_pipelines(self, item: CaptureItem) -> None:
        assert self.crawler.engine
        with suppress(DropItem):
            await self.crawler.engine.scraper.itemproc.process_item_async(item)


async def _follow_new_url(context: Context) -> bool:
    """Whether the site has moved to an edited `url`. If so, its stored pages are moved along."""
    reach = sites.state_of(context.store, context.site.name).reach
    if reach is None or reach.url == context.site.url or not await has_moved(context, reach.url):
        return False
    with context.store.transaction():
        renaming.relocate_site(context.store, context.site)
    return True
