"""What the three spiders share: many sites side by side, and the callbacks for their pages."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import msgspec
from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spiderloader import get_spider_loader
from twisted.python.failure import Failure

from sitewatch import project
from sitewatch.clock import stamp, utc_now
from sitewatch.config.load import find_config, load_config
from sitewatch.crawl.new_url import follow_new_url
from sitewatch.crawl.page_check import PageCheck
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.errors import SitewatchError
from sitewatch.fetch.client import Client, Environment
from sitewatch.items import CaptureItem, Staged, closing_pipelines
from sitewatch.runs.run import Observer, Run, RunRequest, open_run
from sitewatch.sitewide import health
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.store import sites
from sitewatch.store.staging import Staging
from sitewatch.vocabulary import Mode

SITES_AT_ONCE = 50
_IDLE_POLL_SECONDS = 0.1


class SiteSpider(Spider):
    """Checks the sites of a run. A subclass plans one site's requests in `site_requests`.

    All of them are yielded by `start`, each as soon as its site's frontier allows it. So limits
    are exact whatever the timing, and no site waits for another, as it would for `spider_idle`.
    A callback yields a capture for the pipelines, and `start` yields each site's events.
    """

    mode: Mode | None = "full"  # the runs that `site_requests` plans

    def __init__(self, name: str | None = None, run: Run | None = None, **arguments: Any) -> None:
        super().__init__(name, **arguments)
        self.run = run
        # Why the run did not get to its end. Scrapy would only log that, and exit with 0.
        self.error: BaseException | None = SitewatchError(
            "Scrapy stopped before the run was over. Run again with -v to see why."
        )
        self._arguments = arguments
        self._opens_own_run = False
        self._own_run = ExitStack()
        self._crawls: dict[Staging, SiteCrawl] = {}  # those under way
        self._output: asyncio.Queue[Request | dict[str, Any] | CloseSpider | None] = asyncio.Queue()
        self._is_yielding = False

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        project.prepare_for_checks(settings)

    # What a subclass overrides

    def site_requests(self, crawl: SiteCrawl) -> AsyncIterator[Request]:
        """The requests for one site's pages."""
        raise NotImplementedError

    def page_request(self, check: PageCheck) -> Request:
        """The GET of a page, or its POST. Its `meta` must come back to `parse`."""
        request = Request(
            check.url, self.parse, errback=self.page_failed, meta=check.meta(), dont_filter=True
        )
        return check.with_method(request)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        """Yields the page's capture, unless the response is known to be the same as before."""
        check: PageCheck | None = response.meta.get("check")
        if check and (capture := check.take(response)):
            yield capture

    def page_failed(self, failure: Failure) -> None:
        check: PageCheck = failure.request.meta["check"]  # type: ignore[attr-defined]
        check.fail_download(failure.value or Exception())

    # The run

    async def start(self) -> AsyncIterator[Any]:
        connect = self.crawler.signals.connect
        connect(self._on_request, signals.request_scheduled)
        connect(self._on_item_dropped, signals.item_dropped)
        connect(self._on_error, signals.item_error)
        connect(self._on_error, signals.spider_error)
        connect(self._finish_if_cut_short, closing_pipelines)
        project.skip_unseen_logs()
        self._work = asyncio.create_task(self._work_or_fail())
        self._watchdog = asyncio.create_task(self._fail_lost_checks())
        while (output := await self._output.get()) is not None:
            self._is_yielding = True
            if isinstance(output, CloseSpider):
                raise output
            yield output
            self._is_yielding = False

    async def work(self) -> None:
        """All that the spider has to do: check and commit each site of the run."""
        self._opens_own_run = self.run is None
        project.refuse_unusable(self.settings)
        run = self.run = self.run or self._open_own_run()
        holds = sites.holds(run.store, run.clock())
        self._environment = Environment(run.secrets, run.clock, run.config.browser, holds)
        project.filter_logs(self._environment.redact)
        places = asyncio.Semaphore(SITES_AT_ONCE)

        async def check_and_commit(job: Job) -> None:
            async with places:
                client = Client(self.crawler, job.site, self._environment)
                staging = Staging(run.store, job.site.name)
                on_check = partial(run.observer.checked, job.site.name)
                self._commit(job, await self.check_site(job, client, staging, on_check), staging)
                client.last_served.clear()  # or its parsed page would wait for the collector

        async with asyncio.TaskGroup() as tasks:
            for job in run.jobs:
                tasks.create_task(check_and_commit(job))

    async def check_site(
        self, job: Job, client: Client, staging: Staging, on_check: Callable[[], None]
    ) -> Findings:
        """Makes one site's requests, and returns once all their outcomes are staged."""
        if not job.site.login:
            return await self._crawl_site(job, client, staging, on_check)
        from sitewatch.login.keeper import Keeper

        started = client.environment.clock()
        keeper = Keeper(client, sites.state_of(staging.store, job.site.name))
        await keeper.begin()
        findings = (
            None if keeper.problem else await self._crawl_site(job, client, staging, on_check)
        )
        login = keeper.end()
        if findings is None or login.problem:
            seconds = round((client.environment.clock() - started).total_seconds(), 3)
            findings = Findings(
                started_at=stamp(started), seconds=seconds, holds=dict(client.environment.holds)
            )
        findings.notes += keeper.notes()
        findings.login, findings.requests, findings.bytes = login, client.requests, client.bytes
        return findings

    async def _crawl_site(
        self, job: Job, client: Client, staging: Staging, on_check: Callable[[], None]
    ) -> Findings:
        stored_as = await follow_new_url(job, client, staging)
        crawl = SiteCrawl(job, client, staging, on_check)
        crawl.findings.stored_as = stored_as
        is_paused = crawl.state.health == "paused"
        if is_paused:
            await self.send(crawl, self.requests_for(crawl.check_sample()))
        if not is_paused or health.reads_normally(crawl.sample_tally()):
            crawl.findings.modes = crawl.modes
            for mode in crawl.modes:
                await self.send(crawl, self._spider_for(mode).site_requests(crawl))
            await self.send(crawl, self.requests_for(crawl.check_asked_pages()))
            await self.send(crawl, self.requests_for(crawl.check_scale()))
        await self.send(crawl, self.requests_for(crawl.check_health()))
        await self.send(crawl, self.requests_for(crawl.duplicates.check_other_addresses()))
        findings = await crawl.conclude()
        self.forget(staging)
        return findings

    async def send(self, crawl: SiteCrawl, requests: AsyncIterator[Request]) -> None:
        """Has `start` yield each of a site's requests."""
        self._crawls[crawl.staging] = crawl
        try:
            async for request in requests:
                self._output.put_nowait(request)
        except CloseSpider as closing:
            self._output.put_nowait(closing)
            await asyncio.Future()  # until `_finish_if_cut_short` cancels the work

    async def requests_for(self, checks: AsyncIterator[PageCheck]) -> AsyncIterator[Request]:
        async for check in checks:
            yield self.page_request(check)

    def forget(self, staging: Staging) -> None:
        """Lets go of a site's crawl that has ended."""
        self._crawls.pop(staging, None)

    def closed(self, reason: str) -> None:
        """Ends a run that the spider opened itself, as under `scrapy runspider`."""
        if not self._opens_own_run:
            return
        with self._own_run:
            if self.error or not self.run:
                self.logger.error("%s", self.error)
            else:
                for problem in self.run.finish([]).problems:
                    self.logger.error("%s", problem)

    async def _work_or_fail(self) -> None:
        try:
            await self.work()
            self.error = None
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            self.error = error
        finally:
            self._output.put_nowait(None)

    def _open_own_run(self) -> Run:
        config = load_config(find_config(project.config_location(self._arguments)))
        request = RunRequest.from_arguments(config, self.mode or "full", self._arguments)
        return self._own_run.enter_context(open_run(config, request, utc_now, Observer()))

    def _spider_for(self, mode: Mode) -> "SiteSpider":
        """A site's first run is a full one, and under `--due` each site has its own modes."""
        if mode == self.mode:
            return self
        spider = get_spider_loader(self.settings).load(mode).from_crawler(self.crawler)
        assert isinstance(spider, SiteSpider)
        return spider

    def _commit(self, job: Job, findings: Findings, staging: Staging) -> None:
        assert self.run
        for event in self.run.commit(job, findings, staging):
            self._output.put_nowait(msgspec.to_builtins(event))

    def _on_request(self, request: Request) -> None:
        if check := request.meta.get("check"):
            check.note_request(request)

    # Checks that Scrapy will not bring to their end

    def _on_item_dropped(self, item: Any, response: Response | None, exception: Exception) -> None:
        if isinstance(exception, Staged):
            # Scrapy's frame refers to it, and that circle would keep the parsed page in memory.
            exception.__traceback__ = None
        elif isinstance(item, CaptureItem):
            _fail_check(response, exception)

    def _on_error(self, failure: Failure, response: Response | None, item: Any = None) -> None:
        if item is None or isinstance(item, CaptureItem):
            _fail_check(response, failure.value)

    async def _fail_lost_checks(self) -> None:
        """A check that still waits while Scrapy is idle was dropped by a middleware."""
        while not self._work.done():
            await asyncio.sleep(_IDLE_POLL_SECONDS)
            if self._is_idle():
                for crawl in self._crawls.values():
                    for check in crawl.checks.under_way:
                        check.fail()

    def _is_idle(self) -> bool:
        """As the engine's own test, which counts a spider as busy for as long as `start` runs."""
        engine = self.crawler.engine
        if not (engine and engine.scheduler is not None and engine.scraper.slot):
            return False
        has_output = self._is_yielding or not self._output.empty()
        has_requests = engine.scheduler.has_pending_requests() or bool(engine.downloader.active)
        is_closing = engine.needs_backout()
        return engine.scraper.slot.is_idle() and not (has_output or has_requests or is_closing)

    async def _finish_if_cut_short(self) -> None:
        """Commits what each site has come to, when `CLOSESPIDER_*` ends the run early."""
        run, engine = self.run, self.crawler.engine
        if not (run and engine):
            return
        was_at_work = self._work.cancel()
        with suppress(asyncio.CancelledError):
            await self._work
        try:
            # Sites may have been committed since `start` last yielded.
            left = [self._output.get_nowait() for _ in range(self._output.qsize())]
            for item in (output for output in left if isinstance(output, dict)):
                await engine.scraper.start_itemproc_async(item, response=None)
            if not was_at_work:
                return
            crawls = {crawl.site.name: crawl for crawl in self._crawls.values()}
            for job in (job for job in run.jobs if job.site.name not in run.finished):
                client = Client(self.crawler, job.site, self._environment)
                crawl = crawls.get(job.site.name) or SiteCrawl(
                    job, client, Staging(run.store, job.site.name), lambda: None
                )
                findings = await crawl.conclude(is_cut_short=True)
                for event in run.commit(job, findings, crawl.staging):
                    await engine.scraper.start_itemproc_async(
                        msgspec.to_builtins(event), response=None
                    )
            self.error = None
        except Exception as error:
            self.error = error


def _fail_check(response: Response | None, error: BaseException | None) -> None:
    if isinstance(response, Response) and (check := response.meta.get("check")):
        check.fail(error)
