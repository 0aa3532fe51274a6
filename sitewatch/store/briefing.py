"""What messages and digests read from the log of events and checks."""

from collections.abc import Iterable, Iterator

import msgspec

from sitewatch.events import Event
from sitewatch.store.database import Store
from sitewatch.store.journal import WITH_FORMER_IDS


def events_by_id(store: Store, ids: Iterable[str]) -> list[Event]:
    """Each once, in the order in which they were recorded."""
    sql = "SELECT * FROM event_log WHERE id IN (SELECT value FROM json_each(?)) ORDER BY seq"
    return list(store.rows(Event, sql, [_json_list(ids)]))


def events_starting(store: Store, prefix: str) -> list[Event]:
    """At most two, which is enough to tell that a prefix is too short."""
    sql = "SELECT * FROM event_log WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2"
    return list(store.rows(Event, sql, [prefix]))


def changes_on(store: Store, doc_id: str) -> Iterator[Event]:
    """A page's unmuted `changed` events, oldest first."""
    sql = f"""SELECT * FROM event_log WHERE doc_id IN ({WITH_FORMER_IDS})
        AND kind = 'changed' AND muted IS NULL ORDER BY seq"""
    return store.rows(Event, sql, [doc_id])


def count_checks(store: Store, doc_id: str, since: str) -> int:
    """The runs in which the page gave an answer."""
    sql = """SELECT count(DISTINCT run_id) FROM url_checks
        WHERE url_id = ? AND created_at >= ? AND cause IS NULL"""
    return int(store.value(sql, [doc_id, since]))


def count_muted(store: Store, sites: Iterable[str], since: str) -> int:
    sql = """SELECT count(*) FROM event_log WHERE observed_at >= ? AND muted IS NOT NULL
        AND site IN (SELECT value FROM json_each(?))"""
    return int(store.value(sql, [since, _json_list(sites)]))


def last_run_at(store: Store, site: str) -> str | None:
    sql = "SELECT started_at FROM site_runs WHERE site = ? ORDER BY rowid DESC LIMIT 1"
    at: str | None = store.value(sql, [site])
    return at


def capture_type(store: Store, digest: str) -> str | None:
    kind: str | None = store.value("SELECT content_type FROM captures WHERE digest = ?", [digest])
    return kind


def _json_list(texts: Iterable[str]) -> str:
    return msgspec.json.encode(list(texts)).decode()
