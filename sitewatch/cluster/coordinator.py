"""Hands a run's sites to workers, and commits each as its result arrives."""

import time
from collections import Counter

from sitewatch.cluster.board import LEASE_SECONDS, RENEW_SECONDS, Board
from sitewatch.cluster.broker import Broker
from sitewatch.cluster.lender import lending
from sitewatch.cluster.messages import Done, Failed, Result, Worker, queue_name, version
from sitewatch.cluster.orders import Attempt, Dispatcher, Errand, errand_for
from sitewatch.errors import ConfigError, SitewatchError
from sitewatch.runs.interruption import stopping_on_signals
from sitewatch.runs.work import Work
from sitewatch.store import transfer
from sitewatch.store.staging import Staging

MAX_ATTEMPTS = 3


def run_on_workers(broker: Broker, work: Work) -> list[SitewatchError]:
    """Returns why any site could not be run."""
    coordinator = _Coordinator(broker, work)
    try:
        with stopping_on_signals(work.observer), broker.explaining():
            coordinator.run()
    except SitewatchError as error:
        coordinator.errors.append(error)
    return coordinator.errors


class _Coordinator:
    def __init__(self, broker: Broker, work: Work) -> None:
        self._broker, self._board, self._work = broker, Board(broker.redis), work
        self._waiting = [errand_for(work.store, job) for job in work.jobs]
        self._attempts: dict[str, Attempt] = {}
        self._workers: list[Worker] = []
        self._had_worker_at = time.monotonic()
        self.errors: list[SitewatchError] = []

    def run(self) -> None:
        board, work, looked_at = self._board, self._work, 0.0
        with lending(board, work.store.path.parent, work.run_id, self._unfinished) as lender:
            dispatcher = Dispatcher(self._broker, board, work)
            while self._unfinished():
                if lender.done():
                    lender.result()
                if time.monotonic() - looked_at >= RENEW_SECONDS:
                    self._look_for_workers()
                    self._look_for_lost_attempts()
                    looked_at = time.monotonic()
                self._dispatch(dispatcher)
                if not self._attempts:
                    time.sleep(RENEW_SECONDS)
                elif arrived := board.take(self._attempts, "results"):
                    self._receive(*arrived)
                    # Time spent on results, such as a long commit, is no wait for a worker.
                    self._had_worker_at = time.monotonic()

    def _unfinished(self) -> int:
        return len(self._waiting) + len(self._attempts)

    def _dispatch(self, dispatcher: Dispatcher) -> None:
        """No more than the workers can start, so that the broker never holds the whole store."""
        room = sum(worker.capacity for worker in self._workers) - len(self._attempts)
        browser_room = sum(worker.capacity for worker in self._workers if worker.browser)
        sent = Counter(attempt.queue for attempt in self._attempts.values())
        busy = {host for attempt in self._attempts.values() for host in attempt.errand.hosts}
        for errand in list(self._waiting):
            if room <= 0:
                return
            to_browser = errand.needs_browser and browser_room > 0
            queue = queue_name(browser=to_browser)
            if busy.isdisjoint(errand.hosts) and not (to_browser and sent[queue] >= browser_room):
                staging = Staging(self._work.store, errand.job.site.name)
                self._attempts[dispatcher.send(errand, queue)] = Attempt(errand, queue, staging)
                self._waiting.remove(errand)
                busy |= errand.hosts
                sent[queue] += 1
                room -= 1

    def _receive(self, attempt_id: str, result: Result) -> None:
        """Only open attempts are listened to, so a result counts once, and a late one never."""
        attempt = self._attempts[attempt_id]
        errand, site = attempt.errand, attempt.errand.job.site.name
        if isinstance(result, transfer.Rows):
            transfer.load(self._work.store, result)
            attempt.pieces += 1
            for _ in range(result.checks):
                self._work.observer.checked(site)
        elif isinstance(result, Failed):
            self._give_up(attempt_id, result)
        elif result.pieces != attempt.pieces:
            self._give_up(attempt_id, Failed("The broker lost a part of the result."))
        elif self._deserves_browser(errand, result):
            errand.needs_browser = True
            self._close(attempt_id).staging.clear()
            self._waiting.append(errand)
        else:
            self._work.finish(errand.job, result.findings, attempt.staging)
            self._close(attempt_id)

    def _deserves_browser(self, errand: Errand, done: Done) -> bool:
        if errand.needs_browser or not done.lacked_browser:
            return False
        self._workers = _usable(self._board.workers())
        return any(worker.browser for worker in self._workers)

    def _close(self, attempt_id: str) -> Attempt:
        self._board.withdraw(attempt_id)
        return self._attempts.pop(attempt_id)

    def _give_up(self, attempt_id: str, failed: Failed) -> None:
        attempt = self._close(attempt_id)
        attempt.staging.clear()
        errand = attempt.errand
        errand.failures += 1
        lead = f"{errand.job.site.name} was not checked."
        if failed.is_misconfigured:
            self.errors.append(ConfigError(f"{lead} {failed.message}"))
        elif errand.failures == MAX_ATTEMPTS:
            tried = f"It was tried {MAX_ATTEMPTS} times: read the workers' logs."
            self.errors.append(SitewatchError(f"{lead} {failed.message} {tried}"))
        else:
            self._waiting.append(errand)

    def _look_for_workers(self) -> None:
        present = self._board.workers()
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
        board, now = self._board, time.monotonic()
        sites_of = {worker.name: worker.sites for worker in self._workers}
        served = {queue_name(browser=b and w.browser) for w in self._workers for b in (False, True)}
        moving = {queue for queue in served if board.queued(queue)}
        ids = list(self._attempts)
        for attempt_id, worker in zip(ids, board.claimants(ids), strict=True):
            attempt = self._attempts[attempt_id]
            if worker:
                is_in_hand = attempt.errand.job.site.name in sites_of.get(worker, ())
            else:
                is_in_hand = attempt.queue in moving
            # A dead worker's lease has run out already, unless it is newer than the list.
            patience = 2 * RENEW_SECONDS if worker and worker not in sites_of else LEASE_SECONDS
            if is_in_hand or board.unread(attempt_id, "results"):
                attempt.accounted_for_at = now
            elif now - attempt.accounted_for_at > patience:
                lost = f"Worker {worker} stopped answering." if worker else "No worker took it."
                self._give_up(attempt_id, Failed(lost))


def _usable(workers: list[Worker]) -> list[Worker]:
    return [worker for worker in workers if worker.version == version()]
