"""A site's rows in bounded pieces, on their way to or from another machine's store."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct, msgpack

from sitewatch.store.database import Store

PIECE_BYTES = 1_000_000  # passed by at most one row

Table = Literal[
    "sites",
    "page_states",
    "links",
    "sources",
    "faults",
    "style_sheets",
    "news",
    "attachments",
    "attachment_lists",
    "staged_outcomes",
    "staged_captures",
]
_Row = tuple[Any, ...]
_OF_BASELINES = """(capture, doc_id) IN (
    SELECT json_extract(baseline, '$.capture'), doc_id FROM page_states WHERE site = ?1)"""


class Rows(Struct, frozen=True, tag=True):
    table: Table
    rows: list[_Row]

    @property
    def checks(self) -> int:
        return len(self.rows) if self.table == "staged_outcomes" else 0


def known_state(store: Store, site: str) -> Iterator[Rows]:
    """All that a crawl reads, but for the captures."""
    yield from _pieces(store, "sites", "name = ?", site)
    # The table of links has no index by site.
    by_page = "doc_id IN (SELECT doc_id FROM page_states WHERE site = ?)"
    yield from _pieces(store, "links", by_page, site)
    for table in ("page_states", "sources", "faults"):
        yield from _pieces(store, table, "site = ?", site)
    yield from _pieces(store, "attachments", _OF_BASELINES, site)
    listed = f"site = ?1 AND list IN (SELECT list FROM attachments WHERE {_OF_BASELINES})"
    yield from _pieces(store, "attachment_lists", listed, site)
    yield from _pieces(store, "style_sheets", "site = ? ORDER BY rowid", site)
    of_moves = """site = ?1 AND kind IN ('missing', 'new', 'arrived')
        AND id > (SELECT reported_news FROM sites WHERE name = ?1)"""
    yield from _pieces(store, "news", of_moves, site)


def staged_results(store: Store, site: str) -> Iterator[Rows]:
    for table in ("staged_outcomes", "staged_captures"):
        yield from _pieces(store, table, "site = ?", site)


def load(store: Store, piece: Rows) -> None:
    marks = ", ".join("?" * len(piece.rows[0]))
    store.execute("SAVEPOINT piece")
    store.connection.executemany(f"INSERT INTO {piece.table} VALUES ({marks})", piece.rows)
    store.execute("RELEASE piece")


def has_rendered(store: Store, site: str) -> bool:
    sql = """SELECT 1 FROM page_states WHERE site = ? AND instr(baseline, '"rendered":true')"""
    return bool(store.value(sql, [site]))


def _pieces(store: Store, table: Table, condition: str, site: str) -> Iterator[Rows]:
    # The unary plus gives a JSON_TEXT column as it is stored.
    columns = store.column("SELECT '+\"' || name || '\"' FROM pragma_table_info(?)", [table])
    rows: list[_Row] = []
    size = 0
    for row in store.execute(f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}", [site]):
        rows.append(row)
        size += len(msgpack.encode(row))
        if size >= PIECE_BYTES:
            yield Rows(table, rows)
            rows, size = [], 0
    if rows:
        yield Rows(table, rows)
