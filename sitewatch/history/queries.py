"""The SQL for a page's past: captures by reference, events by page, and what a replay reads."""

from collections.abc import Iterator

from sitewatch.events import EDIT_KINDS, Event
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.store.journal import WITH_FORMER_IDS, StoredVersion

_IS_EDIT = f"event_log.kind IN {EDIT_KINDS} AND event_log.doc_id IS NOT NULL"


def digests_starting(store: Store, prefix: str) -> list[str]:
    """Up to two digests with this prefix, which tells whether it names one capture."""
    sql = "SELECT digest FROM captures WHERE digest >= :start AND digest < :start || 'g' LIMIT 2"
    return store.column(sql, {"start": prefix})


def event_by_id(store: Store, event_id: str) -> Event | None:
    return store.row(Event, "SELECT * FROM event_log WHERE id = ?", [event_id])


def edits_in(store: Store, version: StoredVersion) -> list[Event]:
    """The edits recorded of a version, with the muted ones and those that other pages share."""
    sql = f"""SELECT * FROM event_log WHERE run_id = :run AND site = :site AND {_IS_EDIT}
        AND (doc_id = :page OR :url IN (SELECT value FROM json_each(pages))) ORDER BY seq"""
    names = {"run": version.run_id, "site": version.site}
    return list(store.rows(Event, sql, names | {"page": version.doc_id, "url": version.source_url}))


def events_of_run(store: Store, site: str, run_id: str) -> Iterator[Event]:
    """All that one run recorded on a site, muted or not."""
    sql = "SELECT * FROM event_log WHERE run_id = ? AND site = ? ORDER BY seq"
    return store.rows(Event, sql, [run_id, site])


def edits_of_run(store: Store, site: str, run_id: str) -> list[Event]:
    """The edits that one run recorded on a site, muted ones included, that captures can show."""
    sql = f"""SELECT * FROM event_log WHERE run_id = ? AND site = ? AND {_IS_EDIT}
        AND aspect IS NOT 'appearance' ORDER BY seq"""
    return list(store.rows(Event, sql, [run_id, site]))


def changes_on(store: Store, doc_id: str) -> Iterator[Event]:
    """A page's unmuted `changed` events, oldest first."""
    sql = f"""SELECT * FROM event_log WHERE doc_id IN ({WITH_FORMER_IDS})
        AND kind = 'changed' AND muted IS NULL ORDER BY seq"""
    return store.rows(Event, sql, [doc_id])


def other_events(store: Store, page: Page) -> list[Event]:
    """A page's events other than edits: when it came, went, failed and recovered."""
    sql = f"""SELECT * FROM event_log WHERE doc_id IN ({WITH_FORMER_IDS}) AND NOT ({_IS_EDIT})
        ORDER BY seq"""
    return list(store.rows(Event, sql, [page.doc_id]))


def pages_with_a_past(store: Store, site: str, since: str) -> Iterator[Page]:
    """The site's pages with more than one capture, the latest no older than `since`."""
    sql = """SELECT * FROM page_states AS page WHERE site = :site AND EXISTS (
        SELECT 1 FROM versions WHERE doc_id = page.doc_id AND (
            (kind != 'baseline' AND at >= :since)
            OR (capture != json_extract(baseline, '$.capture') AND checked_at >= :since)))
        ORDER BY key"""
    return store.rows(Page, sql, {"site": site, "since": since})


def confirmed_times(store: Store, doc_id: str) -> list[str]:
    """The times of the checks that found the page, oldest first."""
    sql = """SELECT created_at FROM url_checks WHERE url_id = ? AND cause IS NULL
        AND status < 400 ORDER BY created_at"""
    return store.column(sql, [doc_id])


def recent_check_times(store: Store, doc_id: str, limit: int) -> list[str]:
    """The times of the page's latest checks that did not fail, newest first."""
    sql = """SELECT created_at FROM url_checks WHERE url_id = ? AND cause IS NULL
        ORDER BY id DESC LIMIT ?"""
    return store.column(sql, [doc_id, limit])


def origin_of(store: Store, digest: str, doc_id: str | None) -> tuple[Page | None, str]:
    """The page that a capture is of, and the address that gave it. `doc_id` is a hint."""
    doc_id = doc_id or store.value("SELECT doc_id FROM attachments WHERE capture = ?", [digest])
    page = store.row(Page, "SELECT * FROM page_states WHERE doc_id = ?", [doc_id])
    if page is None:
        return None, ""
    sql = f"SELECT source_url FROM versions WHERE doc_id IN ({WITH_FORMER_IDS}) AND capture = ?2"
    latest = page.baseline.source_url if page.baseline else page.url
    return page, store.value(sql, [doc_id, digest]) or latest


def last_change(store: Store, page: Page) -> StoredVersion | None:
    """The page's newest version that differs in more than noise."""
    sql = "SELECT * FROM versions WHERE doc_id = ? AND kind != 'noise' ORDER BY id DESC LIMIT 1"
    return store.row(StoredVersion, sql, [page.doc_id])


def html_samples(store: Store, site: str, size: int) -> list[Page]:
    """The first live pages by `doc_id`. That is a hash: they lie far apart, and seldom give way."""
    sql = """SELECT * FROM page_states WHERE +site = ? AND +state = 'live'
        AND json_extract(baseline, '$.content_type') LIKE '%html%' ORDER BY doc_id LIMIT ?"""
    return list(store.rows(Page, sql, [site, size]))
