"""A site's pages and events as they stood at one run, for the commit and for `replay` alike."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from sitewatch.config.model import Site
from sitewatch.content import Unreadable, extract
from sitewatch.events import Event
from sitewatch.sitewide.acts.evidence import Known, PageText, Side
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.store.journal import WITH_FORMER_IDS, StoredVersion, capture_of
from sitewatch.urls import address_of

MOST_RECENT_EVENTS = 10_000
_LAST_ROW = 2**62


class StoredEvidence:
    """The `Evidence` of a run whose versions are stored. `beside` counts among recent events."""

    def __init__(
        self, store: Store, site: Site, run_id: str, checked: int, beside: Sequence[Event] = ()
    ) -> None:
        self.checked = checked
        self._store, self._site, self._run_id, self._beside = store, site, run_id, beside
        self.find = lru_cache(maxsize=4096)(self._find)
        self.text = lru_cache(maxsize=32)(self._text)  # a parsed page is large

    def recent(self, since: str | None) -> list[Event]:
        sql = """WITH earlier AS (SELECT * FROM site_runs WHERE site = :site AND rowid < coalesce(
                (SELECT rowid FROM site_runs WHERE site = :site AND run_id = :run), :last))
            SELECT event_log.* FROM earlier CROSS JOIN event_log USING (site, run_id)
            WHERE (started_at > :since OR started_at > (
                SELECT max(started_at) FROM earlier WHERE ok AND instr(modes, 'full') > 0))
            AND (muted IS NULL OR follows IS NOT NULL OR pages IS NOT NULL)
            ORDER BY seq DESC LIMIT :most"""
        names = {"site": self._site.name, "run": self._run_id, "since": since}
        limits = {"last": _LAST_ROW, "most": MOST_RECENT_EVENTS}
        return [*reversed(list(self._store.rows(Event, sql, names | limits))), *self._beside]

    def _find(self, url: str) -> Known | None:
        try:
            key = address_of(url, self._site.ignore_params).key
        except ValueError:
            return None
        page = pages.find(self._store, self._site.name, key)
        if page and page.state in ("skipped", "duplicate") and page.moved_to:
            key = address_of(page.moved_to, self._site.ignore_params).key
            page = pages.find(self._store, self._site.name, key)
        version = page and self._version(page.doc_id, "after")
        return Known(page.doc_id, page.url, version.title) if page and version else None

    def _text(self, doc_id: str, side: Side) -> PageText:
        page, version = pages.by_id(self._store, doc_id), self._version(doc_id, side)
        if page and version and (capture := capture_of(self._store, version)):
            with suppress(Unreadable):
                return PageText(extract(capture, page.rules(self._site), page.named))
        return PageText(None)

    def _version(self, doc_id: str, side: Side) -> StoredVersion | None:
        first, last = self._ids
        sql = f"""SELECT * FROM versions WHERE doc_id IN ({WITH_FORMER_IDS}) AND id <= ?2
            ORDER BY id DESC LIMIT 1"""
        return self._store.row(StoredVersion, sql, [doc_id, last if side == "after" else first - 1])

    @cached_property
    def _ids(self) -> tuple[int, int]:
        """Those of the first and the last version that the run stored."""
        sql = "SELECT min(id), max(id) FROM versions WHERE site = ? AND run_id = ?"
        first, last = self._store.execute(sql, [self._site.name, self._run_id]).fetchone()
        return first or _LAST_ROW, last or _LAST_ROW
