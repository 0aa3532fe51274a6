"""How far the git mirror has got, and what the store has gained since."""

from typing import NamedTuple

from msgspec import Struct

from sitewatch.events import KINDS, Event
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion


class Written(NamedTuple):
    """What the mirror shows of a robots.txt or a sitemap."""

    capture: str
    gist: str  # a hash of what counts in the file


class Bookmark(Struct, frozen=True, kw_only=True):
    """What the mirror shows of one site."""

    news: int  # the id of the last line of news that it shows
    event: int  # the `seq` of the last event
    let_go: int  # how many pages were no longer watched
    sources: dict[str, Written]  # robots.txt and the sitemaps, by file name
    unread: tuple[str, ...] = ()  # keys of pages that may have a file from an earlier store
    baselined_at: str | None = None  # tells the site from another that had its name
    form: int = 1  # of its pages' files


class Progress(Struct, frozen=True, kw_only=True):
    """How far the mirror has got."""

    destination: str = ""  # a hash of the folder, the branch and the remote
    tip: str | None = None  # the commit that the bookmarks describe
    is_owed: bool = False  # to the remote
    sites: dict[str, Bookmark] = {}


def progress(store: Store) -> Progress:
    return store.row(Progress, "SELECT * FROM mirror_progress") or Progress()


def save(store: Store, reached: Progress) -> None:
    store.put("mirror_progress", [reached], id=1)


def last_news(store: Store) -> int:
    """The id of the newest line of news, even if it was pruned."""
    return int(store.value("SELECT seq FROM sqlite_sequence WHERE name = 'news'") or 0)


def was_pruned_after(store: Store, line: int) -> bool:
    """Whether news after that line is gone. Its ids have no gaps, so a count tells."""
    kept = store.value("SELECT count(*) FROM news WHERE id > ?", [line])
    return bool(kept != last_news(store) - line)


def keys_with_news(store: Store, site: str, line: int) -> list[str]:
    """The keys of the pages that have news after that line."""
    sql = """SELECT key FROM page_states
        WHERE doc_id IN (SELECT doc_id FROM news WHERE site = ? AND id > ?) ORDER BY key"""
    return store.column(sql, [site, line])


def runs_with_news(store: Store, site: str, line: int) -> set[tuple[str, str]]:
    """The `doc_id` and `run_id` of each line of news after that one."""
    sql = "SELECT doc_id, run_id FROM news WHERE site = ? AND id > ?"
    return {(doc_id, run_id) for doc_id, run_id in store.execute(sql, [site, line])}


def real_versions(store: Store, doc_id: str) -> list[StoredVersion]:
    """The page's versions that differ in more than noise, oldest first."""
    sql = "SELECT * FROM versions WHERE doc_id = ? AND kind != 'noise' ORDER BY id"
    return list(store.rows(StoredVersion, sql, [doc_id]))


def keys_let_go(store: Store, site: str) -> list[str]:
    """The keys of the pages that were read once, and are no longer watched."""
    sql = """SELECT key FROM page_states
        WHERE site = ? AND state IN ('unwatched', 'forgotten', 'skipped')
        AND title IS NOT NULL"""
    return store.column(sql, [site])


def keys_unread(store: Store, site: str) -> list[str]:
    """The keys of the pages that may well exist, though they have not been read."""
    sql = """SELECT key FROM page_states
        WHERE site = ? AND state IN ('unread', 'broken') AND result = 'failed' ORDER BY key"""
    return store.column(sql, [site])


def events_after(store: Store, site: str, seq: int, limit: int) -> list[Event]:
    """The site's unmuted events after `seq` that a commit message lists, oldest first."""
    kinds = [name for name, kind in KINDS.items() if kind.in_mirror]
    sql = f"""SELECT * FROM event_log WHERE seq > ? AND +site = ? AND muted IS NULL
        AND kind IN ({", ".join("?" * len(kinds))}) ORDER BY seq LIMIT ?"""
    return list(store.rows(Event, sql, [seq, site, *kinds, limit]))
