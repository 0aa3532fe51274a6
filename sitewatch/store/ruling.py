"""What every part of one site's verdict works with."""

from dataclasses import dataclass

from sitewatch.config.model import Site
from sitewatch.sitewide.outcome import Findings, Outcome
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page, SiteState
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging


@dataclass(frozen=True)
class Ruling:
    site: Site
    state: SiteState  # before the run
    scope: Scope
    findings: Findings
    staging: Staging
    run_id: str
    hold: bool
    now: str

    @property
    def store(self) -> Store:
        return self.staging.store

    @property
    def is_full(self) -> bool:
        return "full" in self.findings.modes

    def stored(self, key: str) -> Page | None:
        return pages.by_key(self.store, self.site.name, key)

    def page_before(self, outcome: Outcome) -> Page:
        name, key = self.site.name, outcome.key
        return self.stored(key) or Page(
            doc_id=pages.free_id(self.store, name, key),
            site=name,
            key=key,
            url=outcome.url,
            fresh=outcome.fresh,
            found_on=outcome.found_on,
        )
