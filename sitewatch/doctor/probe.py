"""One page, checked twice by the code of a run. Nothing is committed."""

import asyncio
from dataclasses import replace as with_fields

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import Clock
from sitewatch.config.model import Config, Site
from sitewatch.config.secrets import Secrets
from sitewatch.crawl.checks import Checks
from sitewatch.crawl.context import Context
from sitewatch.crawl.item import CaptureItem
from sitewatch.events import Event
from sitewatch.fetch.fetcher import Fetcher
from sitewatch.runs.engine import run_spider
from sitewatch.runs.observer import Observer
from sitewatch.sitewide.outcome import Job, Outcome
from sitewatch.sitewide.state import Page
from sitewatch.spiders.base import Assignment, SiteSpider
from sitewatch.store import sites
from sitewatch.store.database import Store


class Look(Struct, frozen=True):
    outcome: Outcome
    item: CaptureItem | None  # the capture that decided it, if a body got as far as the pipelines


def look_twice(config: Config, store: Store, site: Site, page: Page, clock: Clock) -> list[Look]:
    """Once only if the page gives no content. It runs Scrapy, which a process can do once."""
    looks: list[Look] = []

    class Probe(SiteSpider):
        name = "doctor"

        async def _run(self, job: Job, fetcher: Fetcher, places: asyncio.Semaphore) -> list[Event]:
            context = self._context(job, fetcher)
            looks.append(await _look(context, _untrusting(page)))
            if looks[0].outcome.baseline:
                looks.append(await _look(context, _untrusting(page)))
            return []

    assignment = Assignment(
        jobs=[Job(site=replace(site, confirm=False), modes=())],
        store=store,
        secrets=Secrets(config.folder),
        clock=clock,
        browser=config.browser,
        on_check=lambda site: None,
        finish=lambda job, findings, staging: [],
        holds=sites.holds(store, clock()),
    )
    run_spider(Probe, assignment, Observer(), {})
    return looks


def _untrusting(page: Page) -> Page:
    """The page, such that its body is fetched and parsed even if it is known."""
    if page.baseline is None:
        return page
    baseline = replace(page.baseline, etag=None, last_modified=None, fingerprint="")
    return replace(page, baseline=baseline)


async def _look(context: Context, page: Page) -> Look:
    items: list[CaptureItem] = []

    async def recording(item: CaptureItem) -> None:
        items.append(item)
        await context.pipelines(item)

    await Checks(with_fields(context, pipelines=recording), lambda: None).run([page])
    outcome = context.staging.outcome(page.key)
    assert outcome
    ref = outcome.baseline.capture if outcome.baseline else outcome.evidence_ref
    deciding = [item for item in items if item.evidence_ref == ref] or items
    return Look(outcome, deciding[0] if deciding else None)
