"""What every part of one site's run works with."""

from dataclasses import dataclass, field

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Site
from sitewatch.crawl.item import Pipelines
from sitewatch.fetch.client import Client
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.structure.scope import Scope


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

    def now(self) -> str:
        return stamp(self.clock())

    def is_watched(self, key: str) -> bool:
        page = pages.by_key(self.store, self.site.name, key)
        return page is not None and page.state in ("live", "unread")
