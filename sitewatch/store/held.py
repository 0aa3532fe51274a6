"""What `check --hold` holds, and accepting it.

A page is held while it has a pending line of news. `held_events` ties each such line to the events
that tell of it, so that accepting one event accepts nothing that another tells.
"""

import json
from collections.abc import Iterable

from msgspec import Struct

from sitewatch.store.database import Store

_EACH = "(SELECT value FROM json_each(?))"

# An echo stands for its cause. Of a shared edit's pages, the event names only the addresses.
TIE_EVENTS = """WITH lines AS (
        SELECT news.id, news.site, news.run_id, doc_id, url FROM news INDEXED BY news_pending
        JOIN page_states USING (doc_id) WHERE pending AND {which}
    ), told AS (
        SELECT coalesce(follows, id) AS id, site, run_id, doc_id, pages FROM event_log
        WHERE (run_id, site) IN (SELECT run_id, site FROM lines)
        AND (muted IS NULL OR follows IS NOT NULL) AND kind NOT IN ('fault', 'recovered')
    ), addresses AS (
        SELECT id, site, run_id, url FROM lines UNION SELECT lines.id, site, run_id, source_url
        FROM lines JOIN versions USING (site, doc_id, run_id)
    ), shared AS (
        SELECT DISTINCT told.id, site, run_id, value AS url FROM told, json_each(pages)
    ), pairs (event, line) AS (
        SELECT told.id, lines.id FROM told JOIN lines USING (site, run_id, doc_id)
        UNION SELECT shared.id, addresses.id FROM shared JOIN addresses USING (site, run_id, url)
    )
    INSERT OR IGNORE INTO held_events (seq, line)
    SELECT seq, line FROM pairs CROSS JOIN event_log ON id = event WHERE muted IS NULL"""


class Accepted(Struct, frozen=True):
    """The doc_ids of the pages that had something accepted."""

    pages: list[str]  # no longer held
    still_held: list[str]  # for other changes


def tie_events(store: Store, site: str, run_id: str) -> None:
    """Tie the pages that a run holds to its events, once both are stored."""
    store.execute(TIE_EVENTS.format(which="news.site = ? AND news.run_id = ?"), [site, run_id])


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
