"""The log of events, muted ones included."""

import json
from collections.abc import Iterable, Iterator
from secrets import token_hex

from msgspec.structs import replace

from sitewatch.events import Event
from sitewatch.store.database import Store
from sitewatch.store.text_search import index_spellings


def record(store: Store, run_id: str, events: Iterable[Event]) -> list[Event]:
    """Store the events, and return the unmuted ones with their ids. An id given is kept."""
    told = []
    for event in events:
        # After a clock that ran ahead, the earlier sighting would come after this one.
        since = event.previous_observed_at and min(event.previous_observed_at, event.observed_at)
        stored = replace(event, id=event.id or token_hex(8), previous_observed_at=since)
        store.put("event_log", [stored], run_id=run_id)
        index_spellings(store.connection, stored)
        if not stored.muted:
            told.append(stored)
    return told


def of_run(store: Store, run_id: str, site: str) -> Iterator[Event]:
    """A site's unmuted events of one run, in the order in which they were recorded."""
    sql = "SELECT * FROM event_log WHERE run_id = ? AND site = ? AND muted IS NULL ORDER BY seq"
    return store.rows(Event, sql, [run_id, site])


def search(
    store: Store,
    *,
    site: str | None = None,
    layer: str | None = None,
    since: str | None = None,
    muted: bool = False,
) -> Iterator[Event]:
    """The unmuted events, or the muted ones, in the order in which they were recorded."""
    sql = """SELECT * FROM event_log WHERE observed_at >= :since AND (muted IS NOT NULL) = :muted
        AND (:site IS NULL OR site = :site) AND (:layer IS NULL OR layer = :layer)
        ORDER BY +seq"""
    return store.rows(
        Event, sql, {"site": site, "layer": layer, "since": since or "", "muted": muted}
    )


def events_by_id(store: Store, ids: Iterable[str]) -> list[Event]:
    """The events with these ids, each once, in the order in which they were recorded."""
    sql = "SELECT * FROM event_log WHERE id IN (SELECT value FROM json_each(?)) ORDER BY seq"
    return list(store.rows(Event, sql, [json.dumps(list(ids))]))


def events_starting(store: Store, prefix: str) -> list[Event]:
    """The events whose id starts so. At most two, which shows that a prefix is too short."""
    sql = "SELECT * FROM event_log WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2"
    return list(store.rows(Event, sql, [prefix]))


def last_seq(store: Store) -> int:
    """The `seq` of the event that was recorded last, or 0."""
    return int(store.value("SELECT max(seq) FROM event_log") or 0)
