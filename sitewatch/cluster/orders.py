"""Sends a site's rules and known state to the workers."""

from dataclasses import dataclass, field
from secrets import token_hex
from time import monotonic

import msgspec
from msgspec.structs import replace

from sitewatch.cluster.board import Board
from sitewatch.cluster.broker import TASK, Broker
from sitewatch.cluster.messages import Order
from sitewatch.config.model import Site
from sitewatch.config.rules import named_urls, rule_variants
from sitewatch.runs.work import Work
from sitewatch.sitewide.outcome import Job
from sitewatch.store import sites, transfer
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.urls import address_of


@dataclass
class Errand:
    """A site that has yet to be committed."""

    job: Job
    hosts: frozenset[str]
    needs_browser: bool
    failures: int = 0


@dataclass
class Attempt:
    errand: Errand
    queue: str
    staging: Staging
    pieces: int = 0
    accounted_for_at: float = field(default_factory=monotonic)


def errand_for(store: Store, job: Job) -> Errand:
    site = job.site
    roots = sites.state_of(store, site.name).roots
    hosts = {address_of(url).host for url in named_urls(site)}
    hosts.update(root.partition("/")[0] for root in roots)
    return Errand(job, frozenset(hosts), _needs_browser(store, site))


class Dispatcher:
    def __init__(self, broker: Broker, board: Board, work: Work) -> None:
        self._celery, self._board, self._work = broker.celery(), board, work

    def send(self, errand: Errand, queue: str) -> str:
        """Returns the attempt's id."""
        board, work, attempt, pieces = self._board, self._work, token_hex(8), 0
        board.open(attempt)
        for rows in transfer.known_state(work.store, errand.job.site.name):
            board.put(attempt, "state", rows)
            pieces += 1
        now = work.clock()
        order = Order(
            attempt=attempt,
            run=work.run_id,
            job=replace(errand.job, site=replace(errand.job.site, heartbeat=None)),
            hosts=tuple(sorted(errand.hosts)),
            holds=sites.holds(work.store, now),
            clock_shift=now.timestamp() - board.now(),
            pieces=pieces,
        )
        text = msgspec.json.encode(order).decode()
        self._celery.send_task(TASK, [text], queue=queue, argsrepr=attempt, ignore_result=True)
        return attempt


def _needs_browser(store: Store, site: Site) -> bool:
    renders = {rules.render for rules in rule_variants(site)}
    return "always" in renders or ("auto" in renders and transfer.has_rendered(store, site.name))
