"""What `check --hold` holds, and accepting it.

A page is held while it has a pending line of news. `held_events` ties each such line to the events
that tell of it, so that accepting one event accepts nothing that another tells.
"""

import json
from collections.abc import Iterable

from msgspec import Struct

from sitewatch.store.database import Store

_EACH = "(SELECT value FROM json_each(?))"


class Accepted(Struct, frozen=True):
    """The doc_ids of the pages that had something accepted."""

    pages: list[str]  # no longer held
    still_held: list[str]  # for other changes


def last_line(store: Store) -> int:
    """The `up_to` that covers what is held now, and nothing that a later run finds."""
    return int(store.value("SELECT max(id) FROM news") or 0)


def accept_sites(store: Store, sites: Iterable[str], up_to: int | None = None) -> Accepted:
    """Accept what is held of these sites, or what was when `last_line` gave `up_to`."""
    return _accept_where(store, "site", sites, up_to)


def accept_pages(store: Store, doc_ids: Iterable[str], up_to: int | None = None) -> Accepted:
    """Accept what is held of these pages, or what was when `last_line` gave `up_to`."""
    return _accept_where(store, "doc_id", doc_ids, up_to)


def accept_events(store: Store, event_ids: Iterable[str]) -> Accepted:
    """Accept these events on all their pages. A page stays held while it has another."""
    chosen = f"held_events WHERE seq IN (SELECT seq FROM event_log WHERE id IN {_EACH})"
    ids = [json.dumps(list(event_ids))]
    with store.transaction():
        lines = store.column(f"SELECT DISTINCT line FROM {chosen}", ids)
        store.execute(f"DELETE FROM {chosen}", ids)
        return _clear(store, lines, "NOT EXISTS (SELECT 1 FROM held_events WHERE line = id)")


def _accept_where(store: Store, column: str, values: Iterable[str], up_to: int | None) -> Accepted:
    sql = f"""SELECT id FROM news INDEXED BY news_pending
        WHERE pending AND {column} IN {_EACH} AND id <= coalesce(?, id)"""
    with store.transaction():
        return _clear(store, store.column(sql, [json.dumps(list(values)), up_to]))


def _clear(store: Store, lines: list[int], condition: str = "TRUE") -> Accepted:
    chosen = [json.dumps(lines)]
    store.execute(f"UPDATE news SET pending = 0 WHERE id IN {_EACH} AND {condition}", chosen)
    sql = f"""SELECT DISTINCT doc_id, EXISTS (SELECT 1 FROM news
        WHERE pending AND site = line.site AND doc_id = line.doc_id)
        FROM news AS line WHERE id IN {_EACH} ORDER BY doc_id"""
    found = store.execute(sql, chosen).fetchall()
    return Accepted(
        pages=[doc_id for doc_id, is_held in found if not is_held],
        still_held=[doc_id for doc_id, is_held in found if is_held],
    )
