"""The whole text of a page that came or went. Its event holds only the title and a paragraph."""

from typing import TYPE_CHECKING

from sitewatch.config.model import Config
from sitewatch.content import Unreadable
from sitewatch.events import Event
from sitewatch.store import captures, pages
from sitewatch.store.database import Store

if TYPE_CHECKING:
    from sitewatch.history.markdown import SiteMarkdown

_OF_A_WHOLE_PAGE = ("page_new", "page_restored", "page_missing")


class PageTexts:
    """Reads each page once, however many routes ask for it."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._readers: dict[str, SiteMarkdown] = {}  # by site
        self._texts: dict[str, str | None] = {}  # by event

    def of(self, event: Event) -> str | None:
        """Without noise and the template. None for other events, and without a readable capture."""
        if event.kind not in _OF_A_WHOLE_PAGE:
            return None
        if event.id not in self._texts:
            self._texts[event.id] = self._read(event)
        return self._texts[event.id]

    def _read(self, event: Event) -> str | None:
        from sitewatch.history.markdown import SiteMarkdown

        store, ref = self._store, event.evidence_ref or event.previous_evidence_ref or ""
        page = pages.by_id(store, event.doc_id or "")
        capture = captures.find(store, ref, event.source_url)
        site = next((each for each in self._config.sites if each.name == event.site), None)
        if not (site and page and capture):
            return None
        reader = self._readers.setdefault(site.name, SiteMarkdown(store, site))
        try:
            return reader.text_of(page, reader.read(page, capture))
        except Unreadable:
            return None
