"""A run's sites, as they are handed to whatever crawls them: this process, or workers."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError
from sitewatch.events import Event
from sitewatch.notify import delivery
from sitewatch.runs.observer import Observer
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging


@dataclass(kw_only=True)
class Work:
    config: Config
    store: Store
    run_id: str
    jobs: list[Job]
    hold: bool
    clock: Clock
    observer: Observer
    finished: set[str] = field(default_factory=set)

    def finish(self, job: Job, findings: Findings, staging: Staging) -> list[Event]:
        """Give the site its verdict, and commit it together with the messages that it causes."""
        from sitewatch.store.commit import commit_site

        now = self.clock()
        told = commit_site(
            job.site,
            findings,
            staging,
            run_id=self.run_id,
            hold=self.hold,
            now=stamp(now),
            on_events=lambda site, events: delivery.enqueue(
                self.store, self.config, self.run_id, site, events, now
            ),
        )
        self.finished.add(job.site.name)
        return told


# Does the work on other machines. Returns why any site was left unfinished.
Workers = Callable[[Work], list[SitewatchError]]
