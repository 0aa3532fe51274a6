"""The SQL of the review page: the inbox, recent runs and checks, and the tree of pages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sitewatch.events import Event, EventKind
from sitewatch.sitewide.faults import Fault
from sitewatch.sitewide.outcome import SiteRun
from sitewatch.sitewide.state import Page
from sitewatch.store import text_search
from sitewatch.store.database import Store
from sitewatch.store.pages import IS_FOLLOWED
from sitewatch.vocabulary import Cause, Layer, Priority
from sitewatch.wording.alerts import PRIORITIES

# The inbox

# An edit that many pages share is one event, which carries the `doc_id` of only the first.
_ON_PAGE = """seq IN (WITH own (id) AS (VALUES (?)), page (id) AS (SELECT id FROM own UNION
    SELECT former.key FROM own, page_states, json_each(moved_from) AS former WHERE doc_id = own.id)
    SELECT seq FROM page, event_log WHERE doc_id = page.id UNION ALL
    SELECT seq FROM page, versions CROSS JOIN event_log INDEXED BY event_log_shared_by_run
    USING (run_id, site) WHERE versions.doc_id = page.id AND pages IS NOT NULL
    AND instr(pages, json_quote(versions.source_url)))"""


class EventFilter(Struct, frozen=True, kw_only=True):
    """Which events to list. A field that is left empty lets all through."""

    site: str | None = None
    layer: Layer | None = None
    kind: EventKind | None = None
    priority: Priority | None = None
    since: str | None = None
    until: str | None = None
    text: str = ""
    doc_id: str | None = None
    run_id: str | None = None
    follows: str | None = None  # the id of the event whose echoes are wanted
    muted: bool = False
    unread: bool = False
    held: bool = False
    keeping: int = 0  # the `seq` of an event that fits though it has been read or accepted


class InboxEvent(Event, frozen=True, kw_only=True):
    """An event, with its place in the log, and whether it is unread or held for `accept`."""

    seq: int
    run_id: str
    unread: bool
    held: bool


_IS_HELD = "EXISTS (SELECT 1 FROM held_events WHERE held_events.seq = event_log.seq)"
_INBOX_EVENTS = f"""SELECT *, seq IN unread_events AS unread, {_IS_HELD} AS held
    FROM event_log"""

_RANK = "CASE priority WHEN 'high' THEN 0 WHEN 'normal' THEN 1 ELSE 2 END"


def event_by_id(store: Store, event_id: str) -> InboxEvent | None:
    return store.row(InboxEvent, f"{_INBOX_EVENTS} WHERE id = ?", [event_id])


def newest_events(
    store: Store, wanted: EventFilter, limit: int, before: InboxEvent | None = None
) -> list[InboxEvent]:
    """Up to `limit` events that fit, newest first, and older than `before` if that is given."""
    return _events_beyond(store, wanted, limit, before.seq if before else None, upward=False)


def inbox_page(
    store: Store, wanted: EventFilter, limit: int, edge: InboxEvent | None, *, upward: bool = False
) -> list[InboxEvent]:
    """Up to `limit` events that fit and stand below `edge`, or above it: the nearest first.

    The latest run stands at the top. A site's run goes by priority, so that if it spans pages, its
    first has what matters most.
    """
    found, seq = [], None
    if edge:
        found = _of_run(store, wanted, edge, limit, is_resumed=True, upward=upward)
        end = "max" if upward else "min"
        sql = f"SELECT {end}(seq) FROM event_log WHERE run_id = ? AND site = ?"
        seq = store.value(sql, [edge.run_id, edge.site])
    beyond = _events_beyond(store, wanted, limit - len(found), seq, upward=upward)
    runs = [list(run) for _, run in groupby(beyond, lambda event: (event.run_id, event.site))]
    cut = runs.pop()[0] if runs and len(found) + len(beyond) == limit else None
    for run in runs:
        found += sorted(run, key=lambda e: (PRIORITIES.index(e.priority), -e.seq), reverse=upward)
    if cut:
        found += _of_run(store, wanted, cut, limit - len(found), is_resumed=False, upward=upward)
    return found


def _events_beyond(
    store: Store, wanted: EventFilter, limit: int, seq: int | None, *, upward: bool
) -> list[InboxEvent]:
    """The events that fit and were recorded before `seq`, or after it: the nearest first."""
    chosen, values = _seqs_fitting(wanted)
    if seq:
        chosen += " AND seq > ?" if upward else " AND seq < ?"
        values.append(seq)
    return _first(store, chosen, values, "seq" if upward else "seq DESC", limit)


def _of_run(
    store: Store,
    wanted: EventFilter,
    event: InboxEvent,
    limit: int,
    *,
    is_resumed: bool,
    upward: bool,
) -> list[InboxEvent]:
    """The events that fit of that event's run and site, by priority: all, or those beyond it."""
    chosen, values = _seqs_fitting(replace(wanted, run_id=event.run_id, site=event.site))
    if is_resumed:
        place, beyond = f"{_RANK}, -seq", "<" if upward else ">"
        chosen += f" AND ({place}) {beyond} (SELECT {place} FROM event_log WHERE seq = ?)"
        values.append(event.seq)
    order = f"{_RANK} DESC, seq" if upward else f"{_RANK}, seq DESC"
    return _first(store, chosen, values, order, limit)


def _first(
    store: Store, chosen: str, values: list[object], order: str, limit: int
) -> list[InboxEvent]:
    sql = f"{_INBOX_EVENTS} WHERE seq IN ({chosen} ORDER BY {order} LIMIT ?) ORDER BY {order}"
    return list(store.rows(InboxEvent, sql, [*values, limit]))


def count_echoes(store: Store, events: Iterable[Event]) -> dict[str, int]:
    """How many muted events follow each of these, by the id of those that have any."""
    sql = """SELECT follows, count(*) FROM event_log
        WHERE follows IN (SELECT value FROM json_each(?)) GROUP BY follows"""
    return dict(store.execute(sql, [msgspec.json.encode([e.id for e in events]).decode()]))


def echoes_of(store: Store, event_id: str, limit: int) -> tuple[list[InboxEvent], int]:
    """The first of the events that follow this one, and how many there are."""
    sql = f"{_INBOX_EVENTS} WHERE follows = ? ORDER BY seq LIMIT ?"
    total = store.value("SELECT count(*) FROM event_log WHERE follows = ?", [event_id])
    return list(store.rows(InboxEvent, sql, [event_id, limit])), int(total)


def next_newer_event(store: Store, wanted: EventFilter, after: InboxEvent) -> InboxEvent | None:
    """The first event after `after` that fits."""
    return next(iter(_events_beyond(store, wanted, 1, after.seq, upward=True)), None)


def count_unread(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM unread_events"))


def count_events_of_run(store: Store, site: str, run_id: str) -> int:
    """How many unmuted events a run recorded on a site."""
    sql = "SELECT count(*) FROM event_log WHERE run_id = ? AND site = ? AND muted IS NULL"
    return int(store.value(sql, [run_id, site]))


def mark_events(store: Store, event_ids: Iterable[str], *, read: bool) -> None:
    """Mark events as read, or as unread. A muted one is never unread."""
    chosen = "SELECT seq FROM event_log WHERE id IN (SELECT value FROM json_each(?))"
    sql = (
        f"DELETE FROM unread_events WHERE seq IN ({chosen})"
        if read
        else f"INSERT OR IGNORE INTO unread_events {chosen} AND muted IS NULL"
    )
    store.execute(sql, [msgspec.json.encode(list(event_ids)).decode()])


def mark_all_read(store: Store, wanted: EventFilter, up_to_seq: int) -> int:
    """Mark the events that fit as read, and return how many were unread.

    Those recorded after `up_to_seq` have not been shown, and stay unread.
    """
    chosen, values = _seqs_fitting(wanted)
    sql = f"DELETE FROM unread_events WHERE seq <= ? AND seq IN ({chosen})"
    return store.execute(sql, [up_to_seq, *values]).rowcount


def _seqs_fitting(wanted: EventFilter) -> tuple[str, list[object]]:
    """A query for the `seq` of each event that fits, to which conditions can be added."""
    tests = {
        "site = ?": wanted.site,
        "layer = ?": wanted.layer,
        "kind = ?": wanted.kind,
        "priority = ?": wanted.priority,
        "observed_at >= ?": wanted.since,
        "observed_at <= ?": wanted.until,
        "run_id = ?": wanted.run_id,
        "follows = ?": wanted.follows,
        _ON_PAGE: wanted.doc_id,
    }
    conditions = [test for test, value in tests.items() if value]
    values: list[object] = [value for value in tests.values() if value]
    conditions.append("muted IS NOT NULL" if wanted.muted else "muted IS NULL")
    if wanted.unread or wanted.held:
        conditions.append(f"({_IS_HELD if wanted.held else '+seq IN unread_events'} OR +seq = ?)")
        values.append(wanted.keeping)
    for test, terms in text_search.conditions(wanted.text):
        conditions.append(test)
        values += terms
    is_narrow = wanted.doc_id or wanted.run_id or wanted.follows
    index = "" if is_narrow else "INDEXED BY event_log_for_inbox"
    return f"SELECT seq FROM event_log {index} WHERE {' AND '.join(conditions)}", values


# The latest runs, checks and faults. Each query reads few rows.

_OF_SITES = "site IN (SELECT value FROM json_each(?))"


class StoredCheck(Struct, frozen=True):
    created_at: str
    status: int | None
    cause: Cause | None
    response_size_bytes: int
    elapsed_ms: int


def latest_runs(store: Store, site: str, limit: int) -> list[SiteRun]:
    """A site's last runs, newest first, without those that had no page to check."""
    sql = "SELECT * FROM site_runs WHERE site = ? AND checked > 0 ORDER BY rowid DESC LIMIT ?"
    return list(store.rows(SiteRun, sql, [site, limit]))


def last_run(store: Store, site: str) -> SiteRun | None:
    sql = "SELECT * FROM site_runs WHERE site = ? ORDER BY rowid DESC LIMIT 1"
    return store.row(SiteRun, sql, [site])


def latest_checks(store: Store, doc_id: str, limit: int) -> list[StoredCheck]:
    sql = "SELECT * FROM url_checks WHERE url_id = ? ORDER BY id DESC LIMIT ?"
    return list(store.rows(StoredCheck, sql, [doc_id, limit]))


def broken_links(store: Store, site: str, limit: int) -> list[Page]:
    sql = """SELECT * FROM page_states INDEXED BY page_states_by_state
        WHERE site = ? AND state = 'broken' LIMIT ?"""
    return list(store.rows(Page, sql, [site, limit]))


def faults_of(store: Store, page: Page) -> list[Fault]:
    sql = "SELECT * FROM faults WHERE site = ? AND subject = ?"
    return list(store.rows(Fault, sql, [page.site, page.doc_id]))


def is_held(store: Store, page: Page) -> bool:
    """Whether the page has news that waits for `accept`."""
    sql = "SELECT 1 FROM news WHERE site = ? AND doc_id = ? AND pending"
    return bool(store.value(sql, [page.site, page.doc_id]))


def failing_sites(store: Store, sites: Sequence[str]) -> dict[str, int]:
    """The number of open faults of each site that has any."""
    sql = f"SELECT site, count(*) FROM faults WHERE {_OF_SITES} GROUP BY site"
    return dict(store.execute(sql, [msgspec.json.encode(sites).decode()]))


def count_held(store: Store, sites: Sequence[str]) -> int:
    """How many pages of these sites wait for `accept`."""
    sql = f"""SELECT count(*) FROM (SELECT DISTINCT site, doc_id FROM news
        INDEXED BY news_pending WHERE pending AND {_OF_SITES})"""
    return int(store.value(sql, [msgspec.json.encode(sites).decode()]))


# A site's watched pages as folders, read one level at a time: a site may have very many.

Mark = Literal["new", "changed", "missing", "moved", "held"]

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
_PENDING = "SELECT doc_id FROM news INDEXED BY news_pending WHERE pending AND site = :site"
_HELD = f"FROM page_states AS page WHERE doc_id IN ({_PENDING}) AND +page.key >= :key"
_MARKED: dict[Mark, str] = {
    "new": f"{_NEWS} = 'new'",
    "changed": f"{_NEWS} = 'changed'",
    "missing": f"{_GONE} IS NOT 'moved'",
    "moved": f"{_GONE} IS 'moved'",
    "held": _HELD,
}
_COUNTS = ", ".join(
    f"(SELECT count(*) {rows}) AS {mark}" for mark, rows in _MARKED.items() if mark != "held"
)
_PAGE = f"""SELECT key, doc_id, url, title, moved_to, moved_from, result IS 'failed' AS failing,
    1 AS pages, {IS_FOLLOWED} AS followed, {_COUNTS},
    EXISTS ({_PENDING} AND doc_id = page_states.doc_id) AS held
    FROM page_states WHERE site = :site AND key = :key"""
_FOLDER = f"""SELECT :key AS key, count(*) AS pages, {_COUNTS}, (SELECT count(*) FROM page_states
    AS page INDEXED BY page_states_by_alias WHERE {_IN_RANGE} AND {IS_FOLLOWED}) AS followed
    FROM {_WATCHED} AND key >= :key AND key < :end"""


class TreeNode(Struct, frozen=True, kw_only=True):
    """A page, or a folder, which has no `doc_id`. The numbers count the pages in it."""

    key: str
    pages: int  # with the missing ones, and the addresses that pages have moved from
    new: int
    changed: int
    missing: int
    moved: int
    followed: int  # of the moved ones, those that are still read, at their new address
    doc_id: str | None = None
    url: str = ""
    title: str | None = None
    moved_to: str | None = None
    moved_from: dict[str, str] = {}
    failing: bool = False
    held: bool = False


def root_folder(store: Store, site: str) -> str:
    """The innermost folder that holds every page of the site."""
    first, last = (
        store.value(f"SELECT {end}(key) FROM {_WATCHED}", {"site": site}) or ""
        for end in ("min", "max")
    )
    folder = ""
    while (inner := _folder_in(folder, first)) and last.startswith(inner):
        folder = inner
    return folder


def folder_contents(
    store: Store, site: str, folder: str, since: str, start: str = ""
) -> Iterator[TreeNode]:
    """A folder's pages and folders, in order, from the key `start` on.

    Pages count as new or changed from `since`. A folder of one page is given as that page.
    """
    sql = f"SELECT min(key) FROM {_WATCHED} AND key >= :start AND key < :end"
    start, end = max(start, folder), folder + _PAST_EVERY_KEY
    while key := store.value(sql, {"site": site, "start": start, "end": end}):
        whole, start = None, key + _NEXT_KEY
        if inner := _folder_in(folder, key):
            start = inner + _PAST_EVERY_KEY
            whole = _node(store, _FOLDER, site, inner, start, since)
        yield whole if whole and whole.pages > 1 else _page_node(store, site, key, since)


def pages_matching(
    store: Store, site: str, since: str, *, text: str, mark: Mark | None, start: str, limit: int
) -> list[TreeNode]:
    """The pages that have `mark`, and `text` in their address or title."""
    rows = _MARKED[mark] if mark else f"FROM {_WATCHED} AND key >= :key"
    fits = r"""(page.key LIKE :like ESCAPE '\' OR title LIKE :like ESCAPE '\' OR page.key IN
        (SELECT key FROM page_states WHERE site = :site AND alias_key LIKE :like ESCAPE '\'
        AND alias_key IS NOT NULL))"""
    like = "%" + "".join("\\" + sign if sign in "%_\\" else sign for sign in text) + "%"
    values = {"site": site, "since": since, "key": start, "end": _PAST_EVERY_KEY, "like": like}
    keys = store.column(f"SELECT page.key {rows} AND {fits} ORDER BY 1 LIMIT {limit}", values)
    return [_page_node(store, site, key, since) for key in keys]


def _page_node(store: Store, site: str, key: str, since: str) -> TreeNode:
    return _node(store, _PAGE, site, key, key + _NEXT_KEY, since)


def _node(store: Store, sql: str, site: str, key: str, end: str, since: str) -> TreeNode:
    [node] = store.rows(TreeNode, sql, {"site": site, "key": key, "end": end, "since": since})
    return node


def _folder_in(folder: str, key: str) -> str | None:
    """The folder just inside `folder` that holds `key`. A slash in a query opens none."""
    slash = key.partition("?")[0].find("/", len(folder))
    return key[: slash + 1] if slash >= 0 else None
