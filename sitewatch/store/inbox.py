"""Events as a person goes through them: newest first, filtered, and marked as read."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from sitewatch.events import Event, EventKind
from sitewatch.store import text_search
from sitewatch.store.database import Store
from sitewatch.vocabulary import Layer

# An edit that many pages share is one event, which carries the `doc_id` of only the first.
_ON_PAGE = """seq IN (WITH own (id) AS (VALUES (?)), page (id) AS (SELECT id FROM own UNION
    SELECT former.key FROM own, page_states, json_each(moved_from) AS former WHERE doc_id = own.id)
    SELECT seq FROM page, event_log WHERE doc_id = page.id UNION ALL
    SELECT seq FROM page, versions CROSS JOIN event_log INDEXED BY event_log_shared_by_run
    USING (run_id, site) WHERE versions.doc_id = page.id AND pages IS NOT NULL
    AND instr(pages, json_quote(versions.source_url)))"""


class Filter(Struct, frozen=True, kw_only=True):
    site: str | None = None
    layer: Layer | None = None
    kind: EventKind | None = None
    since: str | None = None
    until: str | None = None
    text: str = ""
    doc_id: str | None = None
    run_id: str | None = None
    muted: bool = False
    unread: bool = False


class Entry(Event, frozen=True, kw_only=True):
    seq: int
    unread: bool
    held: bool


_ENTRIES = """SELECT *, seq IN unread_events AS unread, EXISTS (SELECT 1 FROM news
    WHERE pending AND news.site = event_log.site AND news.doc_id = event_log.doc_id
    AND news.run_id = event_log.run_id) AS held FROM event_log"""


def entry(store: Store, event_id: str) -> Entry | None:
    return store.row(Entry, f"{_ENTRIES} WHERE id = ?", [event_id])


def newest(store: Store, wanted: Filter, limit: int, before: Entry | None = None) -> list[Entry]:
    chosen, values = _chosen(wanted)
    if before:
        chosen += " AND seq < ?"
        values.append(before.seq)
    order = "ORDER BY seq DESC"
    sql = f"{_ENTRIES} WHERE seq IN ({chosen} {order} LIMIT ?) {order}"
    return list(store.rows(Entry, sql, [*values, limit]))


def next_newer(store: Store, wanted: Filter, after: Entry) -> Entry | None:
    chosen, values = _chosen(wanted)
    sql = f"{_ENTRIES} WHERE seq = ({chosen} AND seq > ? ORDER BY seq LIMIT 1)"
    return store.row(Entry, sql, [*values, after.seq])


def last_seq(store: Store) -> int:
    return int(store.value("SELECT max(seq) FROM event_log") or 0)


def count_unread(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM unread_events"))


def count_of_run(store: Store, site: str, run_id: str) -> int:
    sql = "SELECT count(*) FROM event_log WHERE run_id = ? AND site = ? AND muted IS NULL"
    return int(store.value(sql, [run_id, site]))


def mark(store: Store, event_ids: Iterable[str], *, read: bool) -> None:
    chosen = "SELECT seq FROM event_log WHERE id IN (SELECT value FROM json_each(?))"
    sql = (
        f"DELETE FROM unread_events WHERE seq IN ({chosen})"
        if read
        else f"INSERT OR IGNORE INTO unread_events {chosen} AND muted IS NULL"
    )
    store.execute(sql, [msgspec.json.encode(list(event_ids)).decode()])


def mark_all_read(store: Store, wanted: Filter, up_to_seq: int) -> int:
    """Events that were recorded after `up_to_seq` have not been shown, and stay unread."""
    chosen, values = _chosen(wanted)
    sql = f"DELETE FROM unread_events WHERE seq <= ? AND seq IN ({chosen})"
    return store.execute(sql, [up_to_seq, *values]).rowcount


def _chosen(wanted: Filter) -> tuple[str, list[object]]:
    """A query for the `seq` of each event that fits, to which conditions can be added."""
    tests = {
        "site = ?": wanted.site,
        "layer = ?": wanted.layer,
        "kind = ?": wanted.kind,
        "observed_at >= ?": wanted.since,
        "observed_at <= ?": wanted.until,
        "run_id = ?": wanted.run_id,
        _ON_PAGE: wanted.doc_id,
    }
    conditions = [test for test, value in tests.items() if value]
    values: list[object] = [value for value in tests.values() if value]
    conditions.append("muted IS NOT NULL" if wanted.muted else "muted IS NULL")
    if wanted.unread:
        conditions.append("+seq IN unread_events")
    for test, terms in text_search.conditions(wanted.text):
        conditions.append(test)
        values += terms
    index = "" if wanted.doc_id or wanted.run_id else "INDEXED BY event_log_for_inbox"
    return f"SELECT seq FROM event_log {index} WHERE {' AND '.join(conditions)}", values
