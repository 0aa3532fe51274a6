"""One order on a worker: known state in, the crawl, staged results out."""

import time
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

from redis import RedisError

from sitewatch.cluster.board import LEASE_SECONDS, RENEW_SECONDS, Board
from sitewatch.cluster.messages import Done, Order
from sitewatch.cluster.standby import Engine
from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError
from sitewatch.events import Event
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.spiders.base import Assignment
from sitewatch.store import transfer
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging

MAX_UNREAD_PIECES = 8
_PAUSE_SECONDS = 0.05


class Abandoned(SitewatchError):
    """Nothing that this attempt finds may count. Another can try again."""


class Shift:
    def __init__(self, order: Order, board: Board, scratch: Store) -> None:
        self._order, self._board, self._scratch = order, board, scratch
        self._found: Findings | None = None
        self._trouble: Exception | None = None

    def work(self, engine: Engine, secrets: Secrets, *, has_browser: bool) -> None:
        self._load_state()
        self._crawl(engine, secrets)
        assert self._found
        site = self._order.job.site
        lacked_browser = not has_browser and site.render != "never" and self._missed_scripts()
        done = Done(self._found, self._send_results(), lacked_browser)
        self._board.put(self._order.attempt, "results", done)

    def _load_state(self) -> None:
        with self._scratch.transaction():
            for _ in range(self._order.pieces):
                taken = self._board.take([self._order.attempt], "state")
                if not (taken and isinstance(taken[1], transfer.Rows)):
                    raise Abandoned("The broker lost a part of the site's known state.")
                transfer.load(self._scratch, taken[1])

    def _crawl(self, engine: Engine, secrets: Secrets) -> None:
        """The hosts are locked against other coordinators, and against this one's last life."""
        redis = self._board.redis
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
            crawl = engine.submit(self._assignment(secrets))
            while not wait([crawl], RENEW_SECONDS).done:
                try:
                    renew()
                except (Abandoned, RedisError) as error:
                    self._trouble = error
            crawl.result()
        self._stop_if_in_trouble()

    def _assignment(self, secrets: Secrets) -> Assignment:
        order, began = self._order, time.monotonic()
        start = datetime.fromtimestamp(self._board.now() + order.clock_shift, UTC)
        return Assignment(
            jobs=[order.job],
            store=self._scratch,
            secrets=secrets,
            clock=lambda: start + timedelta(seconds=time.monotonic() - began),
            browser=None,
            on_check=lambda site: self._stop_if_in_trouble(),
            finish=self._finish,
            holds=order.holds,
            borrow=self._borrow,
        )

    def _finish(self, job: Job, findings: Findings, staging: Staging) -> list[Event]:
        self._found = findings
        return []

    def _borrow(self, digest: str) -> bytes:
        """A page's check would swallow the error, so the trouble is also kept for later."""
        self._stop_if_in_trouble()
        with suppress(RedisError):
            body = self._board.borrow(self._order.run, self._order.attempt, digest)
            if body is not None:
                return body
        self._trouble = Abandoned("The coordinator did not send a stored capture.")
        raise self._trouble

    def _stop_if_in_trouble(self) -> None:
        if self._trouble:
            raise self._trouble

    def _refuse_if_unwanted(self) -> None:
        if not self._board.is_wanted(self._order.run, self._order.attempt):
            raise Abandoned("The coordinator no longer waits for this attempt.")

    def _missed_scripts(self) -> bool:
        outcomes = Staging(self._scratch, self._order.job.site.name).outcomes()
        return any(
            (outcome.failure and outcome.failure.cause in ("needs_js", "region_empty"))
            or (outcome.baseline and outcome.baseline.empty_regions)
            for outcome in outcomes
        )

    def _send_results(self) -> int:
        board, order, pieces = self._board, self._order, 0
        for rows in transfer.staged_results(self._scratch, order.job.site.name):
            self._refuse_if_unwanted()
            while board.unread(order.attempt, "results") >= MAX_UNREAD_PIECES:
                time.sleep(_PAUSE_SECONDS)
                self._refuse_if_unwanted()
            board.put(order.attempt, "results", rows)
            pieces += 1
        return pieces
