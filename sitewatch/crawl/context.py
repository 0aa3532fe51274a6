"""What every part of one site's run works with."""

from dataclasses import dataclass, field

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Site
from sitewatch.crawl.item import Pipelines
from sitewatch.fetch.client import Client
from sitewatch.sitewide.scope import Scope
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.urls import Address


@dataclass
class Context:
    site: Site
    scope: Scope
    store: Store
    staging: Staging
    client: Client
    pipelines: Pipelines
    clock: Clock
    # The text digests of the start page: as stored, and as this run read it.
    stored_home: str | None = None
    home: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)  # the keys of links that may act
    doubts_validators: bool = False  # a page of the site has changed behind a 304

    def now(self) -> str:
        return stamp(self.clock())

    def admits(self, link: Address) -> bool:
        """Whether the crawl may follow a link. One that it skips because it may act is counted."""
        if not self.scope.covers(link):
            return False
        if may_act := self.scope.may_act(link):
            self.skipped.add(link.key)
        return not may_act

    def is_watched(self, key: str) -> bool:
        page = pages.by_key(self.store, self.site.name, key)
        return page is not None and page.state in ("live", "unread")
