"""Pages and their links."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import Links, Page, PageState
from sitewatch.store.compression import compress, decompress
from sitewatch.store.database import Store
from sitewatch.urls import Address, document_id

# `Page.is_followed` in SQL.
IS_FOLLOWED = "(alias_key IS NOT NULL AND reason IS 'moved' AND result IS NOT 'gone')"

_BATCH = 500
_MOST_SORTED = 500  # pages, to draw a sample from
_LINKS = msgspec.json.Decoder(Links)


def by_key(store: Store, site: str, key: str) -> Page | None:
    sql = "SELECT * FROM page_states WHERE site = ? AND key = ?"
    return store.row(Page, sql, [site, key])


def find(store: Store, site: str, key: str) -> Page | None:
    """The page that has this key, or else the watched page that is read from it."""
    page = by_key(store, site, key)
    if page and page.is_watched:
        return page
    sql = "SELECT * FROM page_states WHERE site = ? AND alias_key = ? ORDER BY key LIMIT 1"
    return store.row(Page, sql, [site, key]) or page


def by_id(store: Store, doc_id: str) -> Page | None:
    return store.row(Page, "SELECT * FROM page_states WHERE doc_id = ?", [doc_id])


def before_check(store: Store, site: str, outcome: Outcome) -> Page:
    """The stored page that an outcome is of, or a blank one for a page that is new."""
    return by_key(store, site, outcome.key) or Page(
        doc_id=free_id(store, site, outcome.key),
        site=site,
        key=outcome.key,
        url=outcome.url,
        fresh=outcome.fresh,
        found_on=outcome.found_on,
    )


def free_id(store: Store, site: str, key: str) -> str:
    """The doc_id for a new page. A site that once had this name may still hold the usual one."""
    doc_id = document_id(site, key)
    while store.value("SELECT 1 FROM page_states WHERE doc_id = ?", [doc_id]):
        doc_id = document_id(doc_id, key)
    return doc_id


def named(store: Store, site: str) -> list[Page]:
    """Those that the configuration named at their last check."""
    return list(store.rows(Page, "SELECT * FROM page_states WHERE site = ? AND named", [site]))


def any_with_stuck_validators(store: Store, site: str) -> bool:
    sql = """SELECT 1 FROM page_states WHERE site = ? AND state = 'live'
        AND instr(baseline, '"validators_stuck":true')"""
    return bool(store.value(sql, [site]))


def with_gaps(store: Store, site: str) -> list[Page]:
    """Those on which something is left unwatched."""
    sql = """SELECT * FROM page_states WHERE site = ? AND state = 'live'
        AND instr(baseline, '"gaps":')"""
    return list(store.rows(Page, sql, [site]))


def keys_with_screenshots(store: Store, site: str) -> set[str]:
    sql = """SELECT key FROM page_states WHERE site = ? AND state = 'live'
        AND json_extract(baseline, '$.screenshot') != ''"""
    return {key for (key,) in store.execute(sql, [site])}


def watched(store: Store, site: str) -> Iterator[Page]:
    """Read in batches, so that a run neither holds them all nor keeps a statement open."""
    sql = f"""SELECT * FROM page_states WHERE site = ? AND key > ?
        AND +state IN ('live', 'missing', 'unread', 'duplicate') ORDER BY key LIMIT {_BATCH}"""
    after = ""
    while batch := list(store.rows(Page, sql, [site, after])):
        yield from batch
        after = batch[-1].key


def in_state(store: Store, site: str, state: PageState) -> list[Page]:
    sql = "SELECT * FROM page_states WHERE site = ? AND state = ? ORDER BY key"
    return list(store.rows(Page, sql, [site, state]))


def sample(store: Store, site: str, size: int) -> list[Page]:
    """The same live pages every time, spread over the site: their ids are hashes.

    Those that failed before an outage say nothing of its end.
    """
    # A small site's pages are sorted. For a large one it is quicker to go through all ids in order.
    unindexed = "+" if count_watched(store, site) > _MOST_SORTED else ""
    sql = f"""SELECT * FROM page_states WHERE {unindexed}site = ? AND state = 'live' AND NOT excused
        AND (result != 'failed' OR status IS NULL) ORDER BY doc_id LIMIT ?"""
    return list(store.rows(Page, sql, [site, size]))


def count_watched(store: Store, site: str) -> int:
    sql = "SELECT count(*) FROM page_states WHERE site = ? AND state IN ('live', 'unread')"
    return int(store.value(sql, [site]))


def count_documents(store: Store, site: str) -> int:
    """A report's `docs_count`: the watched pages, with those that are read where they moved to."""
    sql = f"SELECT count(*) FROM page_states WHERE site = ? AND {IS_FOLLOWED}"
    return count_watched(store, site) + int(store.value(sql, [site]))


def count_duplicates(store: Store, site: str) -> int:
    sql = "SELECT count(*) FROM page_states WHERE site = ? AND state = 'duplicate'"
    return int(store.value(sql, [site]))


def canonicals(store: Store, site: str) -> dict[str, str]:
    """The key of each watched address that has been read, with its canonical, if any."""
    sql = """SELECT key, coalesce(json_extract(baseline, '$.canonical'), '') FROM page_states
        WHERE site = ? AND state IN ('live', 'missing', 'duplicate') AND baseline IS NOT NULL"""
    return dict(iter(store.execute(sql, [site])))


def watched_by_depth(store: Store, site: str) -> Iterator[Address]:
    """Those that are not missing, nearest the start first."""
    sql = """SELECT url, key FROM page_states WHERE site = ?
        AND state IN ('live', 'unread', 'duplicate') ORDER BY depth, key"""
    return map(Address._make, store.execute(sql, [site]))


def in_feeds(store: Store, site: str) -> list[Address]:
    """Those that a feed has ever listed."""
    sql = "SELECT url, key FROM page_states WHERE site = ? AND state = 'live' AND in_feed"
    return list(map(Address._make, store.execute(sql, [site])))


class Listed(NamedTuple):
    doc_id: str
    title: str | None
    url: str


def read_in(store: Store, site: str, run_id: str | None) -> Iterator[Listed]:
    """The pages whose last check gave content: in that run, or without one, in any."""
    sql = """SELECT doc_id, title, url FROM page_states WHERE site = :site AND result = 'content'
        AND NOT orphan AND state IN ('live', 'missing') AND (:run IS NULL OR run_id = :run)
        ORDER BY key"""
    return map(Listed._make, store.execute(sql, {"site": site, "run": run_id}))


def save(store: Store, page: Page) -> None:
    store.put("page_states", [page])


def save_over(store: Store, stored: Page, page: Page) -> None:
    """As `save`, and faster where the page as it is stored is at hand."""
    if stored.checked_at is None:
        save(store, page)
    else:
        store.update("page_states", "doc_id", stored, page)


def delete_unlinked(store: Store, site: str, run_id: str) -> None:
    """The links that are no pages, and that a full run has not met again."""
    sql = """DELETE FROM page_states WHERE site = ? AND state IN ('broken', 'skipped')
        AND run_id != ?"""
    store.execute(sql, [site, run_id])


def mark_in_feed(store: Store, site: str, keys: Iterable[str]) -> None:
    sql = "UPDATE page_states SET in_feed = 1 WHERE site = ? AND key = ? AND NOT in_feed"
    store.connection.executemany(sql, ((site, key) for key in keys))


def links_of(store: Store, doc_id: str) -> Links:
    packed = store.value("SELECT body FROM links WHERE doc_id = ?", [doc_id])
    return _LINKS.decode(decompress(packed)) if packed else Links()


def live_links(store: Store, site: str) -> Iterator[tuple[str, Links]]:
    """The URL and the links of each page in good standing. A named one is read where it moved."""
    sql = """SELECT url, body FROM page_states JOIN links USING (doc_id) WHERE page_states.site = ?
        AND (state = 'live' OR (named AND result = 'content')) ORDER BY key"""
    for url, packed in store.execute(sql, [site]):
        yield url, _LINKS.decode(decompress(packed))


def save_links(store: Store, page: Page, links: Links) -> None:
    packed = compress(msgspec.json.encode(links))
    sql = "INSERT OR REPLACE INTO links (doc_id, site, has_fresh, body) VALUES (?, ?, ?, ?)"
    store.execute(sql, [page.doc_id, page.site, bool(links.fresh), packed])


def with_fresh_links(store: Store, site: str) -> list[Page]:
    sql = """SELECT page_states.* FROM links JOIN page_states USING (doc_id)
        WHERE links.site = ? AND has_fresh"""
    return list(store.rows(Page, sql, [site]))
