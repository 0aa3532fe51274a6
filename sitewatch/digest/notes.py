"""Writing notes on events and layers, and finding the events that were noted in a period."""

from datetime import datetime, timedelta
from typing import get_args

from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.digest.queries import Note, add_note, all_notes
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.store.database import Store
from sitewatch.store.events import events_by_id, events_starting
from sitewatch.vocabulary import Layer
from sitewatch.wording.text import printable

MAX_LENGTH = 4000
_REPEATED_WITHIN = timedelta(minutes=1)  # as by a double click, or a request sent again
_SHORTEST_PREFIX = 4  # of an id; a shorter one could match by a slip of the hand


def write_note(store: Store, subject: str, text: str, now: datetime) -> Note:
    """Stores a note and returns it. `subject` is a layer, or an event's id or the start of one.

    A note that has just been stored is not stored again.
    """
    subject, text = subject.strip().lower(), " ".join(printable(_encodable(text)).split())
    if not text:
        raise UsageError("The note is empty. Give the text to show in the digest.")
    if len(text) > MAX_LENGTH:
        raise UsageError(
            f"The note has {len(text):,} characters. Shorten it to {MAX_LENGTH:,} or fewer."
        )
    layer: Layer | None = next((each for each in get_args(Layer) if each == subject), None)
    if layer:
        note = Note(layer=layer, text=text, written_at=stamp(now))
    else:
        event = _event(store, _encodable(subject))
        note = Note(event_id=event.id, layer=event.layer, text=text, written_at=stamp(now))
    sql = """SELECT * FROM notes WHERE event_id IS ? AND layer = ? AND text = ?
        AND written_at BETWEEN ? AND ?"""
    around = stamp(now - _REPEATED_WITHIN), stamp(now + _REPEATED_WITHIN)
    with store.transaction():
        if stored := store.row(Note, sql, [note.event_id, note.layer, text, *around]):
            return stored
        add_note(store, note)
        return replace(note, id=store.value("SELECT last_insert_rowid()"))


def noted_events(store: Store, since: str, until: str) -> list[Event]:
    """The events that got a note after `since` and up to `until`, muted or however old."""
    written = (note for note in all_notes(store) if since < note.written_at <= until)
    return events_by_id(store, {note.event_id for note in written if note.event_id})


def _encodable(text: str) -> str:
    """An argument with bytes that are not UTF-8 holds surrogates, which SQLite refuses."""
    return text.encode(errors="replace").decode()


def _event(store: Store, prefix: str) -> Event:
    """The one event whose id starts so. Raises `UsageError` for none or several."""
    found = events_starting(store, prefix) if len(prefix) >= _SHORTEST_PREFIX else []
    if len(found) > 1:
        raise UsageError(f"Several events have an id that starts with {prefix!r}. Give more of it.")
    if not found:
        raise UsageError(
            f"{prefix!r} is neither a layer (site, product or message) nor an event's id."
            " `sitewatch events` lists the ids."
        )
    return found[0]
