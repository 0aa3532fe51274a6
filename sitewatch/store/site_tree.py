"""A site's watched pages as folders, read one level at a time: a site may have very many."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from sitewatch.store.database import Store

Mark = Literal["new", "changed", "missing", "moved"]

_NEXT_KEY, _PAST_EVERY_KEY = "\x01", "\U0010ffff"
_WATCHED = """page_states AS page INDEXED BY page_states_for_tree
    WHERE site = :site AND state IN ('live', 'missing', 'unread')"""
_IN_RANGE = "page.site = :site AND page.key >= :key AND page.key < :end"
# The + keeps SQLite from sweeping the whole range of keys again for each mark.
_NEWS = f"""FROM page_marks AS page CROSS JOIN page_states AS live INDEXED BY page_states_for_tree
    ON live.site = :site AND live.key = +page.key WHERE {_IN_RANGE} AND at >= :since
    AND live.state IN ('live', 'missing', 'unread') AND +live.state = 'live' AND kind"""
_GONE = f"""FROM page_states AS page INDEXED BY page_states_missing
    WHERE {_IN_RANGE} AND page.state = 'missing' AND page.reason"""
_MARKED: dict[Mark, str] = {
    "new": f"{_NEWS} = 'new'",
    "changed": f"{_NEWS} = 'changed'",
    "missing": f"{_GONE} IS NOT 'moved'",
    "moved": f"{_GONE} IS 'moved'",
}
_COUNTS = ", ".join(f"(SELECT count(*) {rows}) AS {mark}" for mark, rows in _MARKED.items())
_PAGE = f"""SELECT key, doc_id, title, moved_to, result IS 'failed' AS failing, 1 AS pages,
    {_COUNTS} FROM page_states WHERE site = :site AND key = :key"""
_FOLDER = f"""SELECT :key AS key, count(*) AS pages, {_COUNTS}
    FROM {_WATCHED} AND key >= :key AND key < :end"""


class Node(Struct, frozen=True, kw_only=True):
    """A page, or a folder, which has no `doc_id`. The numbers count the pages in it."""

    key: str
    pages: int
    new: int
    changed: int
    missing: int
    moved: int
    doc_id: str | None = None
    title: str | None = None
    moved_to: str | None = None
    failing: bool = False


def root(store: Store, site: str) -> str:
    """The innermost folder that holds every page."""
    first, last = (
        store.value(f"SELECT {end}(key) FROM {_WATCHED}", {"site": site}) or ""
        for end in ("min", "max")
    )
    folder = ""
    while (inner := _folder_in(folder, first)) and last.startswith(inner):
        folder = inner
    return folder


def children(store: Store, site: str, folder: str, since: str, start: str = "") -> Iterator[Node]:
    """In order, from the key `start` on. Pages count as new or changed from `since`."""
    sql = f"SELECT min(key) FROM {_WATCHED} AND key >= :start AND key < :end"
    start, end = max(start, folder), folder + _PAST_EVERY_KEY
    while key := store.value(sql, {"site": site, "start": start, "end": end}):
        whole, start = None, key + _NEXT_KEY
        if inner := _folder_in(folder, key):
            start = inner + _PAST_EVERY_KEY
            whole = _node(store, _FOLDER, site, inner, start, since)
        yield whole if whole and whole.pages > 1 else _page(store, site, key, since)


def matching(
    store: Store, site: str, since: str, *, text: str, mark: Mark | None, start: str, limit: int
) -> list[Node]:
    """The pages that have `mark`, and `text` in their address or title."""
    rows = _MARKED[mark] if mark else f"FROM {_WATCHED} AND key >= :key"
    fits = r"(page.key LIKE :like ESCAPE '\' OR title LIKE :like ESCAPE '\')"
    like = "%" + "".join("\\" + sign if sign in "%_\\" else sign for sign in text) + "%"
    values = {"site": site, "since": since, "key": start, "end": _PAST_EVERY_KEY, "like": like}
    keys = store.column(f"SELECT page.key {rows} AND {fits} ORDER BY 1 LIMIT {limit}", values)
    return [_page(store, site, key, since) for key in keys]


def _page(store: Store, site: str, key: str, since: str) -> Node:
    return _node(store, _PAGE, site, key, key + _NEXT_KEY, since)


def _node(store: Store, sql: str, site: str, key: str, end: str, since: str) -> Node:
    [node] = store.rows(Node, sql, {"site": site, "key": key, "end": end, "since": since})
    return node


def _folder_in(folder: str, key: str) -> str | None:
    """The folder just inside `folder` that holds `key`. A slash in a query opens none."""
    slash = key.partition("?")[0].find("/", len(folder))
    return key[: slash + 1] if slash >= 0 else None
