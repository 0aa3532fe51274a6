"""The outbox's SQL: what routes still have to deliver, and when each last had a digest."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from sitewatch.store.database import Store

# "gathering" waits for `digest --send`.
State = Literal["gathering", "owed", "parked"]


class Parcel(Struct, frozen=True, kw_only=True):
    """Some events for one target of one route. The parcels of a batch make one message."""

    id: int | None = None
    batch: str  # the run's id, or a digest's
    route: str  # its name
    target: str  # its fingerprint
    label: str  # the target's, for people
    siblings: tuple[str, ...]  # all the route's targets at the time
    is_digest: bool
    state: State
    since: str  # with `until`, the time that a digest covers
    until: str
    owed_since: str
    attempts: int = 0
    last_attempt_at: str | None = None
    last_error: str | None = None
    event_ids: tuple[str, ...]


def save(store: Store, parcels: Iterable[Parcel]) -> None:
    store.put("outbox", parcels)


def in_state(store: Store, state: State) -> list[Parcel]:
    """The parcels in that state, oldest first."""
    sql = "SELECT * FROM outbox WHERE state = ? ORDER BY until, id"
    return list(store.rows(Parcel, sql, [state]))


def routes_with(store: Store, state: State) -> set[str]:
    """The names of the routes that have a parcel in that state."""
    return set(store.column("SELECT DISTINCT route FROM outbox WHERE state = ?", [state]))


def delete(store: Store, parcels: Iterable[Parcel]) -> None:
    store.connection.executemany("DELETE FROM outbox WHERE id = ?", [[p.id] for p in parcels])


def last_digest(store: Store, route: str, target: str) -> str | None:
    """When the route or the target last had a digest, so that either can be renamed."""
    sql = "SELECT max(at) FROM last_digests WHERE route = ? OR target = ?"
    at: str | None = store.value(sql, [route, target])
    return at


def latest_digest(store: Store) -> str | None:
    """When a digest was last made for any target."""
    at: str | None = store.value("SELECT max(at) FROM last_digests")
    return at


def mark_digest(store: Store, route: str, target: str, at: str) -> None:
    """Records that a digest was made for the target at that time."""
    sql = "INSERT OR REPLACE INTO last_digests (route, target, at) VALUES (?, ?, ?)"
    store.execute(sql, [route, target, at])
