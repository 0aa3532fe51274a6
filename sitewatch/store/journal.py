"""What has happened to pages: their versions, and the news from which reports are made."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from sitewatch.content.values import ROTATING, Capture
from sitewatch.sitewide.state import News, Page
from sitewatch.store import captures
from sitewatch.store.database import Store

# The doc_id that is the query's first parameter, and those that its page had before it moved.
WITH_FORMER_IDS = """SELECT ?1 UNION SELECT former.key
    FROM page_states, json_each(moved_from) AS former WHERE page_states.doc_id = ?1"""

# "baseline" is compared with nothing; "noise" differs from the one before only in muted ways.
VersionKind = Literal["baseline", "changed", "noise"]

# Each page's lines together, and the pages in the order of their first.
_BY_PAGE = "ORDER BY min(id) OVER (PARTITION BY doc_id), id"


class StoredVersion(Struct, frozen=True, kw_only=True):
    id: int | None = None
    site: str
    doc_id: str
    run_id: str
    at: str
    kind: VersionKind
    capture: str
    source_url: str
    content_type: str
    robots_header: str
    rendered: bool
    title: str
    fingerprint: str
    section_count: int
    text_length: int


def capture_of(store: Store, version: StoredVersion) -> Capture | None:
    """The capture that a version was read from, or None once retention has removed it."""
    body = captures.body_of(store, version.capture)
    if body is None:
        return None
    return Capture(version.source_url, body, version.content_type, version.robots_header)


def add_version(store: Store, page: Page, kind: VersionKind, at: str | None = None) -> None:
    """Record the page's baseline as its newest version, by default at the time it was read."""
    baseline = page.baseline
    assert baseline and page.run_id
    version = StoredVersion(
        site=page.site,
        doc_id=page.doc_id,
        run_id=page.run_id,
        at=at or baseline.read_at,
        kind=kind,
        capture=baseline.capture,
        source_url=baseline.source_url,
        content_type=baseline.content_type,
        robots_header=baseline.robots_header,
        rendered=baseline.rendered,
        title=baseline.title,
        fingerprint=baseline.fingerprint,
        section_count=baseline.section_count,
        text_length=baseline.text_length,
    )
    store.put("versions", [version])


def relabel(store: Store, page: Page, old: VersionKind, new: VersionKind) -> bool:
    """Give the version of the page's latest run another kind. False if it has none of that kind."""
    sql = "UPDATE versions SET kind = ? WHERE doc_id = ? AND run_id = ? AND kind = ?"
    return store.execute(sql, [new, page.doc_id, page.run_id, old]).rowcount > 0


def versions_of(store: Store, doc_id: str) -> list[StoredVersion]:
    """With those at the page's former addresses, in the order in which they were stored.

    That is the order of time even where the clock was wrong.
    """
    sql = f"SELECT * FROM versions WHERE doc_id IN ({WITH_FORMER_IDS}) ORDER BY id"
    return list(store.rows(StoredVersion, sql, [doc_id]))


def rotating_regions(store: Store, doc_id: str) -> list[str]:
    """The regions of a page in which two fetches are on record as disagreeing."""
    sql = "SELECT DISTINCT region FROM event_log WHERE doc_id = ? AND muted = ?"
    return store.column(sql, [doc_id, ROTATING])


def add_news(store: Store, news: News) -> None:
    store.put("news", [news])


def last_news(store: Store, site: str) -> int:
    return int(store.value("SELECT max(id) FROM news WHERE site = ?", [site]) or 0)


def news_after(store: Store, site: str, line: int) -> Iterator[News]:
    """Page by page and oldest first, together with whatever is still pending."""
    sql = f"""SELECT * FROM (SELECT * FROM news WHERE site = :site AND id > :line UNION ALL
        SELECT * FROM news WHERE site = :site AND pending AND +id <= :line) {_BY_PAGE}"""
    return store.rows(News, sql, {"site": site, "line": line})


def news_since(store: Store, site: str, since: str) -> Iterator[News]:
    """Page by page and oldest first, together with whatever is still pending."""
    sql = f"SELECT * FROM news WHERE site = ? AND (at >= ? OR pending) {_BY_PAGE}"
    return store.rows(News, sql, [site, since])


def unreported(store: Store, site: str, line: int, *kinds: str) -> list[Page]:
    """The pages with news of these kinds after a line of the journal."""
    sql = f"""SELECT * FROM page_states WHERE doc_id IN (SELECT doc_id FROM news
        WHERE site = ? AND id > ? AND kind IN ({", ".join("?" * len(kinds))})) ORDER BY key"""
    return list(store.rows(Page, sql, [site, line, *kinds]))


def accept(store: Store, page: Page) -> None:
    """Stop holding the page, within the caller's transaction."""
    sql = "UPDATE news SET pending = 0 WHERE site = ? AND doc_id = ? AND pending"
    store.execute(sql, [page.site, page.doc_id])
