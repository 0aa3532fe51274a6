"""The API's lists, each from a key on, so that a late part costs no more than the first."""

import json
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sitewatch.digest.queries import Note
from sitewatch.events import Event
from sitewatch.export.queries import HAS_NEWS
from sitewatch.sitewide.state import PageState
from sitewatch.store.database import Store
from sitewatch.vocabulary import MissingReason

EventMark = tuple[int, str]  # an event's `seq` and `id`
PageKey = tuple[str, str]  # a page's site and key


class Page(Struct, frozen=True, kw_only=True):
    """A row of `sitewatch export pages`."""

    doc_id: str
    site: str
    url: str
    title: str | None
    state: PageState
    reason: MissingReason | None
    moved_to: str | None
    status: int | None
    checked_at: str | None
    changed_at: str | None
    confirmed_at: str | None
    content_type: str | None
    evidence_ref: str | None


class HeldPage(Struct, frozen=True, kw_only=True):
    """`up_to` is the same in all of one list, and covers nothing that a later run finds."""

    doc_id: str
    site: str
    url: str
    up_to: int


def events_after(
    store: Store,
    seq: int,
    limit: int,
    *,
    site: str | None,
    layer: str | None,
    since: str,
    muted: bool,
) -> list[tuple[EventMark, Event]]:
    """As `store.events.search`. The index has every filter, so only the rows taken are read."""
    sql = """SELECT seq FROM event_log INDEXED BY event_log_for_inbox
        WHERE seq > :seq AND observed_at >= :since AND (muted IS NOT NULL) = :muted
            AND (:site IS NULL OR site = :site) AND (:layer IS NULL OR layer = :layer)
        ORDER BY seq LIMIT :limit"""
    filters = {"site": site, "layer": layer, "since": since, "muted": muted}
    numbers = store.column(sql, filters | {"seq": seq, "limit": limit})
    sql = "SELECT * FROM event_log WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq"
    found = store.rows(Event, sql, [json.dumps(numbers)])
    return [((number, event.id), event) for number, event in zip(numbers, found, strict=True)]


def last_mark(store: Store) -> EventMark:
    sql = "SELECT seq, id FROM event_log ORDER BY seq DESC LIMIT 1"
    mark: EventMark = store.execute(sql).fetchone() or (0, "")
    return mark


def could_have_given(store: Store, mark: EventMark) -> bool:
    """False if the mark is from another store, or from after the backup that this one was.

    AUTOINCREMENT never gives a `seq` twice, and remembers the highest that it gave.
    """
    seq, event_id = mark
    highest = store.value("SELECT seq FROM sqlite_sequence WHERE name = 'event_log'") or 0
    found = store.value("SELECT id FROM event_log WHERE seq = ?", [seq])
    return seq <= highest and found in (None, event_id)


def pages_after(
    store: Store,
    after: PageKey,
    limit: int,
    *,
    site: str | None,
    state: str | None,
    since: str | None,
    doc_ids: Sequence[str] | None,
) -> list[tuple[PageKey, Page]]:
    conditions = ["(site, key) > (:after_site, :after_key)", "state NOT IN ('broken', 'skipped')"]
    if site is not None:
        conditions[0] = "site = :site AND key > :after_key"
    if state:
        conditions.append("+state = :state")
    if since:
        conditions.append(HAS_NEWS)
    if doc_ids is not None:
        conditions.append("doc_id IN (SELECT value FROM json_each(:ids))")
    sql = f"""SELECT site, key, doc_id FROM (
            SELECT *, json_extract(baseline, '$.taken_at') AS changed_at FROM page_states)
        WHERE {" AND ".join(conditions)} ORDER BY site, key LIMIT :limit"""
    values = {"site": site, "state": state, "since": since, "ids": json.dumps(doc_ids)}
    values |= {"after_site": after[0], "after_key": after[1]}
    rows = store.execute(sql, {**values, "limit": limit}).fetchall()
    found = (((name, key), page_by_id(store, doc_id)) for name, key, doc_id in rows)
    return [(key, page) for key, page in found if page]


def page_by_id(store: Store, doc_id: str) -> Page | None:
    return store.row(Page, "SELECT * FROM pages WHERE doc_id = ?", [doc_id])


def held_after(
    store: Store, doc_id: str, limit: int, site: str | None, up_to: int
) -> list[HeldPage]:
    sql = """SELECT doc_id, news.site, url, :up_to AS up_to
        FROM news INDEXED BY news_pending JOIN page_states USING (doc_id)
        WHERE pending AND id <= :up_to AND doc_id > :after AND (:site IS NULL OR news.site = :site)
        GROUP BY doc_id ORDER BY doc_id LIMIT :limit"""
    values = {"after": doc_id, "site": site, "limit": limit, "up_to": up_to}
    return list(store.rows(HeldPage, sql, values))


def notes_after(store: Store, number: int, limit: int, event_id: str | None) -> Iterator[Note]:
    sql = """SELECT * FROM notes WHERE id > ?1 AND (?2 IS NULL OR event_id = ?2)
        ORDER BY id LIMIT ?3"""
    return store.rows(Note, sql, [number, event_id, limit])
