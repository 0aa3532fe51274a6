"""What people have written on events and layers."""

from sitewatch.report.notes import Note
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


def drop_orphans(store: Store) -> None:
    """The notes whose event was pruned."""
    store.execute(
        """DELETE FROM notes WHERE event_id IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM event_log WHERE event_log.id = notes.event_id)"""
    )
