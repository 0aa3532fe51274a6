"""What people have written on events and layers."""

from collections import defaultdict
from collections.abc import Iterable

from sitewatch.digest.note_shape import Note
from sitewatch.store.database import Store


def add(store: Store, note: Note) -> None:
    store.put("notes", [note])


def remove(store: Store, note_id: int) -> bool:
    return store.execute("DELETE FROM notes WHERE id = ?", [note_id]).rowcount > 0


def every(store: Store) -> list[Note]:
    """Oldest first."""
    return list(store.rows(Note, "SELECT * FROM notes ORDER BY id"))


def on_event(store: Store, event_id: str) -> list[Note]:
    return list(store.rows(Note, "SELECT * FROM notes WHERE event_id = ? ORDER BY id", [event_id]))


def on_events(store: Store, event_ids: Iterable[str]) -> dict[str, list[Note]]:
    """By event id, for those that have any."""
    wanted, found = set(event_ids), defaultdict(list)
    for note in every(store):
        if note.event_id in wanted:
            found[note.event_id].append(note)
    return dict(found)
