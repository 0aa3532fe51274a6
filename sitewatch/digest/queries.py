"""The digest's SQL: people's notes, the counts that it shows, and edits to banners and menus."""

import json
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from sitewatch.events import Event
from sitewatch.store.database import Store
from sitewatch.vocabulary import Layer


class Note(Struct, frozen=True, kw_only=True):
    """A person's line on an event or a layer."""

    id: int | None = None  # given by the store
    event_id: str | None = None  # None for a note on the whole layer
    layer: Layer
    text: str
    written_at: str


def add_note(store: Store, note: Note) -> None:
    store.put("notes", [note])


def delete_note(store: Store, note_id: int) -> bool:
    """Returns whether there was such a note."""
    return store.execute("DELETE FROM notes WHERE id = ?", [note_id]).rowcount > 0


def all_notes(store: Store) -> list[Note]:
    """Every note, oldest first."""
    return list(store.rows(Note, "SELECT * FROM notes ORDER BY id"))


def notes_on_event(store: Store, event_id: str) -> list[Note]:
    return list(store.rows(Note, "SELECT * FROM notes WHERE event_id = ? ORDER BY id", [event_id]))


def notes_on_events(store: Store, event_ids: Iterable[str]) -> dict[str, list[Note]]:
    """The notes by event id, for the events that have any."""
    wanted, found = set(event_ids), defaultdict(list)
    for note in all_notes(store):
        if note.event_id in wanted:
            found[note.event_id].append(note)
    return dict(found)


def count_checks(store: Store, doc_id: str, since: str) -> int:
    """In how many runs the page has given an answer since that time."""
    sql = """SELECT count(DISTINCT run_id) FROM url_checks
        WHERE url_id = ? AND created_at >= ? AND cause IS NULL"""
    return int(store.value(sql, [doc_id, since]))


def count_muted(store: Store, sites: Iterable[str], since: str) -> int:
    sql = """SELECT count(*) FROM event_log WHERE observed_at >= ? AND muted IS NOT NULL
        AND site IN (SELECT value FROM json_each(?))"""
    return int(store.value(sql, [since, json.dumps(list(sites))]))


def last_run_at(store: Store, site: str) -> str | None:
    sql = "SELECT started_at FROM site_runs WHERE site = ? ORDER BY rowid DESC LIMIT 1"
    at: str | None = store.value(sql, [site])
    return at


def muted_edits(
    store: Store, site: str, since: str, until: str, reasons: Iterable[str]
) -> list[Event]:
    """The edits of a period that brought some text and were muted for one of these reasons."""
    sql = """SELECT * FROM event_log WHERE site = ? AND observed_at BETWEEN ? AND ?
        AND muted IS NOT NULL AND muted IN (SELECT value FROM json_each(?))
        AND current_value IS NOT NULL ORDER BY seq"""
    return list(store.rows(Event, sql, [site, since, until, json.dumps(list(reasons))]))


def mentions_around(
    store: Store, site: str, text: str, at: str, reasons: Iterable[str]
) -> tuple[Event | None, Event | None]:
    """The last edit before a time, and the first from then on, in which the text came or went."""
    sql = """SELECT * FROM event_log WHERE site = :site AND muted IS NOT NULL
        AND muted IN (SELECT value FROM json_each(:reasons))
        AND (instr(coalesce(previous_value, ''), :text) > 0)
            != (instr(coalesce(current_value, ''), :text) > 0)"""
    values = {"site": site, "text": text, "at": at, "reasons": json.dumps(list(reasons))}
    return (
        store.row(Event, f"{sql} AND observed_at < :at ORDER BY observed_at DESC LIMIT 1", values),
        store.row(Event, f"{sql} AND observed_at >= :at ORDER BY observed_at LIMIT 1", values),
    )
