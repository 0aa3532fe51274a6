"""Hands a run's sites to workers, with their known state, and commits each result."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from threading import Event

import msgspec
from msgspec.structs import replace

from sitewatch.cluster.broker import TASK, Broker
from sitewatch.cluster.channels import (
    LEASE_SECONDS,
    RENEW_SECONDS,
    Channels,
    Done,
    Failed,
    Order,
    Result,
    Worker,
    queue_name,
    version,
)
from sitewatch.config.model import Site
from sitewatch.config.rules import named_urls, rule_variants
from sitewatch.errors import ConfigError, SitewatchError
from sitewatch.runs.run import Run
from sitewatch.sitewide.outcome import Job
from sitewatch.store import captures, sites, transfer
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.urls import address_of

MAX_ATTEMPTS = 3


@dataclass
class PendingSite:
    """A site that has yet to be committed."""

    job: Job
    hosts: frozenset[str]
    needs_browser: bool
    failures: int = 0


@dataclass
class Attempt:
    """An order that has been sent, and the results that have come for it."""

    pending: PendingSite
    queue: str
    staging: Staging
    pieces: int = 0
    accounted_for_at: float = field(default_factory=time.monotonic)


def run_on_workers(broker: Broker, run: Run) -> list[SitewatchError]:
    """Returns why any site could not be run."""
    coordinator = _Coordinator(broker, run)
    try:
        with broker.explaining():
            coordinator.work()
    except SitewatchError as error:
        coordinator.errors.append(error)
    return coordinator.errors


class _Coordinator:
    def __init__(self, broker: Broker, run: Run) -> None:
        self._broker, self._channels, self._run = broker, Channels(broker.redis), run
        self._waiting = [_pending(run.store, job) for job in run.jobs]
        self._celery = broker.celery()
        self._attempts: dict[str, Attempt] = {}
        self._workers: list[Worker] = []
        self._had_worker_at = time.monotonic()
        self.errors: list[SitewatchError] = []

    def work(self) -> None:
        channels, run, looked_at = self._channels, self._run, 0.0
        with _serving_captures(channels, run.store.path.parent, run.id, self._unfinished) as server:
            while self._unfinished():
                if server.done():
                    server.result()
                if time.monotonic() - looked_at >= RENEW_SECONDS:
                    self._look_for_workers()
                    self._look_for_lost_attempts()
                    looked_at = time.monotonic()
                self._dispatch()
                if not self._attempts:
                    time.sleep(RENEW_SECONDS)
                elif arrived := channels.take(self._attempts, "results"):
                    self._receive(*arrived)
                    # Time spent on results, such as a long commit, is no wait for a worker.
                    self._had_worker_at = time.monotonic()

    def _unfinished(self) -> int:
        return len(self._waiting) + len(self._attempts)

    def _dispatch(self) -> None:
        """No more than the workers can start, so that the broker never holds the whole store."""
        room = sum(worker.capacity for worker in self._workers) - len(self._attempts)
        browser_room = sum(worker.capacity for worker in self._workers if worker.browser)
        sent = Counter(attempt.queue for attempt in self._attempts.values())
        busy = {host for attempt in self._attempts.values() for host in attempt.pending.hosts}
        for pending in list(self._waiting):
            if room <= 0:
                return
            to_browser = pending.needs_browser and browser_room > 0
            queue = queue_name(browser=to_browser)
            if busy.isdisjoint(pending.hosts) and not (to_browser and sent[queue] >= browser_room):
                staging = Staging(self._run.store, pending.job.site.name)
                self._attempts[self._send(pending, queue)] = Attempt(pending, queue, staging)
                self._waiting.remove(pending)
                busy |= pending.hosts
                sent[queue] += 1
                room -= 1

    def _send(self, pending: PendingSite, queue: str) -> str:
        """Sends a site's order and known state, and returns the attempt's id."""
        channels, run, attempt, pieces = self._channels, self._run, token_hex(8), 0
        channels.open(attempt)
        for name in (pending.job.site.name, *pending.job.former_names):
            for rows in transfer.known_state(run.store, name):
                channels.put(attempt, "state", rows)
                pieces += 1
        now = run.clock()
        order = Order(
            attempt=attempt,
            run=run.id,
            job=replace(pending.job, site=replace(pending.job.site, heartbeat=None)),
            hosts=tuple(sorted(pending.hosts)),
            holds=sites.holds(run.store, now),
            clock_shift=now.timestamp() - channels.now(),
            pieces=pieces,
        )
        text = msgspec.json.encode(order).decode()
        self._celery.send_task(TASK, [text], queue=queue, argsrepr=attempt, ignore_result=True)
        return attempt

    def _receive(self, attempt_id: str, result: Result) -> None:
        """Only open attempts are listened to, so a result counts once, and a late one never."""
        attempt = self._attempts[attempt_id]
        pending, site = attempt.pending, attempt.pending.job.site.name
        if isinstance(result, transfer.Rows):
            transfer.load(self._run.store, result)
            attempt.pieces += 1
            for _ in range(result.checks):
                self._run.observer.checked(site)
        elif isinstance(result, Failed):
            self._give_up(attempt_id, result)
        elif result.pieces != attempt.pieces:
            self._give_up(attempt_id, Failed("The broker lost a part of the result."))
        elif self._deserves_browser(pending, result):
            pending.needs_browser = True
            self._close(attempt_id).staging.clear()
            self._waiting.append(pending)
        else:
            self._run.commit(pending.job, result.findings, attempt.staging)
            self._close(attempt_id)

    def _deserves_browser(self, pending: PendingSite, done: Done) -> bool:
        if pending.needs_browser or not done.lacked_browser:
            return False
        self._workers = _usable(self._channels.workers())
        return any(worker.browser for worker in self._workers)

    def _close(self, attempt_id: str) -> Attempt:
        self._channels.withdraw(attempt_id)
        return self._attempts.pop(attempt_id)

    def _give_up(self, attempt_id: str, failed: Failed) -> None:
        attempt = self._close(attempt_id)
        attempt.staging.clear()
        pending = attempt.pending
        pending.failures += 1
        lead = f"{pending.job.site.name} was not checked."
        if failed.is_misconfigured:
            self.errors.append(ConfigError(f"{lead} {failed.message}"))
        elif pending.failures == MAX_ATTEMPTS:
            tried = f"It was tried {MAX_ATTEMPTS} times: read the workers' logs."
            self.errors.append(SitewatchError(f"{lead} {failed.message} {tried}"))
        else:
            self._waiting.append(pending)

    def _look_for_workers(self) -> None:
        present = self._channels.workers()
        self._workers = _usable(present)
        if self._workers:
            self._had_worker_at = time.monotonic()
        elif time.monotonic() - self._had_worker_at > LEASE_SECONDS:
            others = ", ".join(sorted({worker.version for worker in present}))
            step = (
                f"Its workers have version {others}, and this is {version()}. Install the same"
                " sitewatch on both sides, and start the workers again."
                if others
                else "Start one with: sitewatch worker --broker URL"
            )
            raise SitewatchError(
                f"No worker at {self._broker.address} can take this run's sites"
                f" ({self._unfinished()} left). {step}"
            )

    def _look_for_lost_attempts(self) -> None:
        """An order can be lost with its worker, on its way to one, or by one that lives on."""
        channels, now = self._channels, time.monotonic()
        sites_of = {worker.name: worker.sites for worker in self._workers}
        served = {queue_name(browser=b and w.browser) for w in self._workers for b in (False, True)}
        moving = {queue for queue in served if channels.queued(queue)}
        ids = list(self._attempts)
        for attempt_id, worker in zip(ids, channels.claimants(ids), strict=True):
            attempt = self._attempts[attempt_id]
            if worker:
                is_in_hand = attempt.pending.job.site.name in sites_of.get(worker, ())
            else:
                is_in_hand = attempt.queue in moving
            # A dead worker's lease has run out already, unless it is newer than the list.
            patience = 2 * RENEW_SECONDS if worker and worker not in sites_of else LEASE_SECONDS
            if is_in_hand or channels.unread(attempt_id, "results"):
                attempt.accounted_for_at = now
            elif now - attempt.accounted_for_at > patience:
                lost = f"Worker {worker} stopped answering." if worker else "No worker took it."
                self._give_up(attempt_id, Failed(lost))


def _usable(workers: list[Worker]) -> list[Worker]:
    return [worker for worker in workers if worker.version == version()]


def _pending(store: Store, job: Job) -> PendingSite:
    site = job.site
    roots = sites.state_of(store, site.name).roots
    hosts = {address_of(url).host for url in named_urls(site)}
    hosts.update(root.partition("/")[0] for root in roots)
    return PendingSite(job, frozenset(hosts), _needs_browser(store, site))


def _needs_browser(store: Store, site: Site) -> bool:
    variants = list(rule_variants(site))
    if any(rules.screenshots for rules in variants) or (site.login and site.login.steps):
        return True
    renders = {rules.render for rules in variants}
    return "always" in renders or ("auto" in renders and transfer.has_rendered(store, site.name))


@contextmanager
def _serving_captures(
    channels: Channels, data: Path, run: str, unfinished: Callable[[], int]
) -> Iterator[Future[None]]:
    """A thread that shows the run to be alive, and hands out captures, also during a long commit.

    They are lent one by one, since a worker needs only those of pages whose body differs.
    """
    is_over = Event()

    def serve() -> None:
        shown_at = time.monotonic()
        with Store(data) as store:
            while not is_over.is_set():
                if wanted := channels.next_to_lend(run):
                    channels.lend(*wanted, captures.body_of(store, wanted[1]) or b"")
                if time.monotonic() - shown_at >= RENEW_SECONDS:
                    channels.show_run(run, unfinished())
                    shown_at = time.monotonic()
        channels.hide_run(run)

    channels.show_run(run, unfinished())
    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(serve)
        finally:
            is_over.set()
        # Only to save a second, so not after an error: the broker may have stopped answering.
        channels.stop_lending(run)
