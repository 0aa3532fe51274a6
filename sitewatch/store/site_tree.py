"""A site's watched pages as folders, read one level at a time: a site may have very many."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from sitewatch.store.database import Store

Mark = Literal["new", "changed", "missing", "moved"]

_PAST_EVERY_KEY = "\U0010ffff"
_WATCHED = """page_states AS page INDEXED BY page_states_for_tree
    WHERE site = :site AND state IN ('live', 'missing', 'unread')"""
_NEWS = """state = 'live' AND EXISTS (SELECT 1 FROM news WHERE kind IN ('new', 'changed')
    AND news.doc_id = page.doc_id AND kind = '{}' AND at >= :since)"""
_MARKS: dict[Mark, str] = {
    "new": _NEWS.format("new"),
    "changed": _NEWS.format("changed"),
    "missing": "state = 'missing' AND reason IS NOT 'moved'",
    "moved": "state = 'missing' AND reason IS 'moved'",
}
_LEAVES = f"""SELECT key, doc_id, title, moved_to, result IS 'failed' AS failing, 1 AS pages,
    {", ".join(f"{test} AS {mark}" for mark, test in _MARKS.items())} FROM {_WATCHED}"""
_FOLDER = f"""SELECT :key AS key, count(*) AS pages,
    {", ".join(f"count(*) FILTER (WHERE {test}) AS {mark}" for mark, test in _MARKS.items())}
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
    common = {"site": site, "since": since}
    sql = f"{_LEAVES} AND key >= :start AND key < :end ORDER BY key LIMIT 1"
    start, end = max(start, folder), folder + _PAST_EVERY_KEY
    while page := store.row(Node, sql, {**common, "start": start, "end": end}):
        start = page.key + "\x01"
        if inner := _folder_in(folder, page.key):
            start = inner + _PAST_EVERY_KEY
            [whole] = store.rows(Node, _FOLDER, {**common, "key": inner, "end": start})
            page = whole if whole.pages > 1 else page
        yield page


def matching(
    store: Store, site: str, since: str, *, text: str, mark: Mark | None, start: str, limit: int
) -> list[Node]:
    """The pages that have `mark`, and `text` in their address or title."""
    tests = ["key >= :start", _MARKS[mark]] if mark else ["key >= :start"]
    if text:
        tests.append(r"(key LIKE :like ESCAPE '\' OR title LIKE :like ESCAPE '\')")
    like = "%" + "".join("\\" + sign if sign in "%_\\" else sign for sign in text) + "%"
    sql = f"{_LEAVES} AND {' AND '.join(tests)} ORDER BY key LIMIT :limit"
    values = {"site": site, "since": since, "start": start, "like": like, "limit": limit}
    return list(store.rows(Node, sql, values))


def _folder_in(folder: str, key: str) -> str | None:
    """The folder just inside `folder` that holds `key`. A slash in a query opens none."""
    slash = key.partition("?")[0].find("/", len(folder))
    return key[: slash + 1] if slash >= 0 else None
