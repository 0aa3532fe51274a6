"""A site's run on a worker, in the one Scrapy engine that all the worker's sites share."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Thread
from weakref import WeakSet

from redis import RedisError

from sitewatch import project
from sitewatch.cluster.channels import LEASE_SECONDS, RENEW_SECONDS, Channels, Done, Order
from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError
from sitewatch.fetch.client import Client, Environment
from sitewatch.runs.check import run_spider
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.spiders.base import SiteSpider
from sitewatch.store import transfer
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging

MAX_UNREAD_PIECES = 8
_PAUSE_SECONDS = 0.05
_START_SECONDS = 60


class _WorkerSpider(SiteSpider):
    """Stays open, and plans each site with the spider of its mode."""

    name, mode = "worker", None
    started: Future[tuple[asyncio.AbstractEventLoop, SiteSpider]]

    async def work(self) -> None:
        project.refuse_unusable(self.settings)
        project.refuse_for_workers(self.settings)
        self.started.set_result((asyncio.get_running_loop(), self))
        await asyncio.Event().wait()


class Engine:
    """Scrapy in a thread of its own, with the settings of the project in `folder`."""

    def __init__(self, folder: Path) -> None:
        started: Future[tuple[asyncio.AbstractEventLoop, SiteSpider]] = Future()
        settings = project.load_settings(folder)
        settings.set("FEEDS", {}, "cmdline")  # the coordinator makes the events

        def run() -> None:
            try:
                run_spider(_WorkerSpider, settings, started=started)
            except Exception as error:
                started.set_exception(error)

        Thread(target=run, daemon=True).start()
        self._loop, self._spider = started.result(timeout=_START_SECONDS)
        self._environments: WeakSet[Environment] = WeakSet()
        project.filter_logs(self._redact)

    def submit(
        self, job: Job, environment: Environment, staging: Staging, on_check: Callable[[], None]
    ) -> Future[Findings]:
        """Starts to check a site."""

        async def check() -> Findings:
            self._environments.add(environment)
            client = Client(self._spider.crawler, job.site, environment)
            try:
                return await self._spider.check_site(job, client, staging, on_check)
            finally:
                self._spider.forget(staging)

        return asyncio.run_coroutine_threadsafe(check(), self._loop)

    def _redact(self, text: str) -> str:
        for environment in list(self._environments):
            text = environment.redact(text)
        return text


class Abandoned(SitewatchError):
    """Nothing that this attempt finds may count. Another can try again."""


class SiteAttempt:
    """One order on a worker: known state in, the crawl, staged results out."""

    def __init__(self, order: Order, channels: Channels, scratch: Store) -> None:
        self._order, self._channels, self._scratch = order, channels, scratch
        self._staging = Staging(scratch, order.job.site.name, self._borrow)
        self._trouble: Exception | None = None

    def work(self, engine: Engine, secrets: Secrets, *, has_browser: bool) -> None:
        self._load_state()
        findings = self._crawl(engine, secrets)
        lacked_browser = not has_browser and self._needed_browser(findings)
        done = Done(findings, self._send_results(), lacked_browser)
        self._channels.put(self._order.attempt, "results", done)

    def _load_state(self) -> None:
        with self._scratch.transaction():
            for _ in range(self._order.pieces):
                taken = self._channels.take([self._order.attempt], "state")
                if not (taken and isinstance(taken[1], transfer.Rows)):
                    raise Abandoned("The broker lost a part of the site's known state.")
                transfer.load(self._scratch, taken[1])

    def _crawl(self, engine: Engine, secrets: Secrets) -> Findings:
        """The hosts are locked against other coordinators, and against this one's last life."""
        redis = self._channels.redis
        locks = [redis.lock(f"sitewatch:host:{host}", LEASE_SECONDS) for host in self._order.hosts]

        def renew() -> None:
            self._refuse_if_unwanted()
            for lock in locks:
                if lock.local.token:
                    lock.reacquire()

        with ExitStack() as held:
            for lock in locks:
                while not lock.acquire(blocking_timeout=RENEW_SECONDS):
                    renew()
                held.callback(lock.release)
            job, environment = self._order.job, self._environment(secrets)
            crawl = engine.submit(job, environment, self._staging, self._stop_if_in_trouble)
            while not wait([crawl], RENEW_SECONDS).done:
                try:
                    renew()
                except (Abandoned, RedisError) as error:
                    self._trouble = error
            findings = crawl.result()
        self._stop_if_in_trouble()
        return findings

    def _environment(self, secrets: Secrets) -> Environment:
        order, began = self._order, time.monotonic()
        start = datetime.fromtimestamp(self._channels.now() + order.clock_shift, UTC)
        return Environment(
            secrets,
            lambda: start + timedelta(seconds=time.monotonic() - began),
            holds=dict(order.holds),
        )

    def _borrow(self, digest: str) -> bytes:
        """A page's check would swallow the error, so the trouble is also kept for later."""
        self._stop_if_in_trouble()
        with suppress(RedisError):
            body = self._channels.borrow(self._order.run, self._order.attempt, digest)
            if body is not None:
                return body
        self._trouble = Abandoned("The coordinator did not send a stored capture.")
        raise self._trouble

    def _stop_if_in_trouble(self) -> None:
        if self._trouble:
            raise self._trouble

    def _refuse_if_unwanted(self) -> None:
        if not self._channels.is_wanted(self._order.run, self._order.attempt):
            raise Abandoned("The coordinator no longer waits for this attempt.")

    def _needed_browser(self, findings: Findings) -> bool:
        problem = findings.login.problem if findings.login else None
        if problem and problem.cause == "needs_js":
            return True
        outcomes = self._staging.outcomes()
        return self._order.job.site.render != "never" and any(
            (outcome.failure and outcome.failure.cause in ("needs_js", "region_empty"))
            or (outcome.baseline and outcome.baseline.awaits_browser)
            for outcome in outcomes
        )

    def _send_results(self) -> int:
        channels, order, pieces = self._channels, self._order, 0
        for rows in transfer.staged_results(self._scratch, order.job.site.name):
            self._refuse_if_unwanted()
            while channels.unread(order.attempt, "results") >= MAX_UNREAD_PIECES:
                time.sleep(_PAUSE_SECONDS)
                self._refuse_if_unwanted()
            channels.put(order.attempt, "results", rows)
            pieces += 1
        return pieces
