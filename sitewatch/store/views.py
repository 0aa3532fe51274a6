"""Reading the public views, row by row."""

from collections.abc import Iterator
from typing import NamedTuple

from sitewatch.store.database import Store

# Of a page, in a query on `pages`: it arrived, changed, left or came back at or after :since.
# A run is told by its end, since what it saw before :since was not in the store until then.
HAS_NEWS = """(changed_at >= :since OR doc_id IN (
    SELECT doc_id FROM news LEFT JOIN site_runs USING (site, run_id)
    WHERE coalesce(finished_at, at) >= :since))"""
_OF_SITE = "(:site IS NULL OR site = :site)"


class Filter(NamedTuple):
    site: str | None = None
    since: str | None = None


class Table(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[object, ...]]


def pages(store: Store, only: Filter) -> Table:
    sql = f"""SELECT * FROM pages WHERE {_OF_SITE} AND (:since IS NULL OR {HAS_NEWS})
        ORDER BY site, url"""
    return _table(store, sql, only)


def checks(store: Store, only: Filter) -> Table:
    sql = f"""SELECT * FROM checks WHERE {_OF_SITE} AND checked_at >= coalesce(:since, '')
        ORDER BY checked_at, site, url"""
    return _table(store, sql, only)


def notes(store: Store, only: Filter) -> Table:
    """A note on a layer has no site."""
    sql = f"""SELECT notes.id, event_id, site, notes.layer, text, written_at
        FROM notes LEFT JOIN events ON events.id = event_id
        WHERE {_OF_SITE} AND written_at >= coalesce(:since, '') ORDER BY notes.id"""
    return _table(store, sql, only)


def _table(store: Store, sql: str, only: Filter) -> Table:
    cursor = store.execute(sql, only._asdict())
    return Table([column[0] for column in cursor.description], cursor)
