"""One page, checked twice by the code of a run. Nothing is committed."""

from collections.abc import AsyncIterator

from msgspec import Struct
from msgspec.structs import replace
from scrapy import Request

from sitewatch import project
from sitewatch.clock import Clock
from sitewatch.config.model import Config, Site
from sitewatch.config.secrets import Secrets
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.fetch.client import Client, Environment
from sitewatch.fetch.play import Play
from sitewatch.items import CaptureItem
from sitewatch.login.keeper import Keeper
from sitewatch.runs.check import run_spider, stopping_on_signals
from sitewatch.runs.run import Observer
from sitewatch.sitewide.outcome import Job, Outcome
from sitewatch.sitewide.state import Page
from sitewatch.spiders.base import SiteSpider
from sitewatch.store import sites
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging


class CheckResult(Struct, frozen=True):
    """One check of the page."""

    outcome: Outcome
    item: CaptureItem | None  # the capture that decided it, if a body got as far as the pipelines
    play: Play


def check_twice(
    config: Config, store: Store, site: Site, page: Page, clock: Clock
) -> tuple[list[CheckResult], Keeper | None]:
    """The checks, and the keeper of the site's login. It runs Scrapy, which a process can do once.

    There is one check only if the page gives no content, and none if signing in fails.
    """
    keeper: Keeper | None = None
    checks: list[CheckResult] = []
    job = Job(site=replace(site, confirm=False), modes=())
    holds = sites.holds(store, clock())
    environment = Environment(Secrets(config.folder), clock, config.browser, holds)
    if page.baseline:
        # So that the body is fetched and parsed even if it is known.
        unknown = replace(page.baseline, etag=None, last_modified=None, fingerprint="")
        page = replace(page, baseline=unknown)

    class DoctorSpider(SiteSpider):
        name = "doctor"

        async def work(self) -> None:
            nonlocal keeper
            project.refuse_unusable(self.settings)
            client = Client(self.crawler, job.site, environment)
            project.filter_logs(environment.redact)
            if site.login:
                keeper = Keeper(client, sites.state_of(store, site.name))
                await keeper.begin()
            if not (keeper and keeper.problem):
                await self._check(client)
            if keeper:
                keeper.end(has_crawled=False)

        async def _check(self, client: Client) -> None:
            while not checks or (len(checks) == 1 and checks[0].outcome.baseline):
                crawl = SiteCrawl(job, client, Staging(store, site.name), lambda: None)
                await self.send(crawl, self.site_requests(crawl))

        async def site_requests(self, crawl: SiteCrawl) -> AsyncIterator[Request]:
            async for check in crawl.checks.run([page]):
                check.play.wants_picture = True
                yield self.page_request(check)
            assert check.outcome
            checks.append(CheckResult(check.outcome, check.item, check.play))

    settings = project.load_settings(config.folder)
    settings.set("FEEDS", {}, "cmdline")  # there are no events to write over the last run's
    with stopping_on_signals(Observer()):
        run_spider(DoctorSpider, settings)
    return checks, keeper
