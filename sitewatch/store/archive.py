"""What `export` and `backup` read: the pages' latest content, every capture, the whole file."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from sitewatch.store.database import Store, explained
from sitewatch.store.views import HAS_NEWS, Filter
from sitewatch.structure.state import Page


class Taken(Struct, frozen=True):
    """A capture, with where and when it was taken."""

    url: str
    at: str
    digest: str
    content_type: str


@contextmanager
def snapshot(store: Store) -> Iterator[None]:
    """Every read within sees one state of the store, whatever a run commits meanwhile."""
    store.execute("BEGIN")
    try:
        yield
    finally:
        store.connection.rollback()


def ever_read(store: Store, only: Filter, watched_sites: Sequence[str]) -> Iterator[Page]:
    """The pages that have had content. No time is known for one that is no longer watched."""
    sql = f"""SELECT * FROM page_states WHERE (:site IS NULL OR site = :site)
        AND doc_id IN (SELECT doc_id FROM versions)
        AND (:since IS NULL OR state IN ('unwatched', 'forgotten')
            OR site NOT IN (SELECT value FROM json_each(:sites))
            OR doc_id IN (SELECT doc_id FROM pages WHERE {HAS_NEWS}))
        ORDER BY site, key"""
    return store.rows(Page, sql, only._asdict() | {"sites": json.dumps(watched_sites)})


def site_names(store: Store) -> list[str]:
    return store.column("SELECT name FROM sites ORDER BY name")


def captures(store: Store, only: Filter, doc_ids: Sequence[str]) -> Iterator[Taken]:
    """Oldest first: every version, and once each, whatever else was read as content."""
    sql = """WITH others (site, doc_id, url, at, digest, content_type) AS (
            SELECT site, doc_id, json_extract(baseline, '$.source_url'),
                json_extract(baseline, '$.read_at'), json_extract(baseline, '$.capture'),
                json_extract(baseline, '$.content_type') FROM page_states
            UNION ALL SELECT site, NULL, url, coalesce(read_at, confirmed_at), capture, NULL
                FROM sources WHERE NOT absent
            UNION ALL SELECT site, doc_id, source_url, previous_observed_at, previous_evidence_ref,
                NULL FROM event_log WHERE kind NOT IN ('fault', 'recovered')
            UNION ALL SELECT site, doc_id, source_url, observed_at, evidence_ref, NULL
                FROM event_log WHERE kind NOT IN ('fault', 'recovered', 'page_moved')
        ), taken (site, doc_id, url, at, digest, content_type) AS (
            SELECT site, doc_id, source_url, at, capture, content_type FROM versions
            UNION ALL SELECT site, doc_id, url, min(at), digest, content_type FROM others
                WHERE digest NOT IN (SELECT capture FROM versions) GROUP BY site, url, digest
        )
        SELECT DISTINCT url, at, digest,
            coalesce(taken.content_type, captures.content_type) AS content_type
        FROM taken JOIN captures USING (digest)
        WHERE (:site IS NULL OR site = :site) AND at >= coalesce(:since, '')
            AND (:pages = '[]' OR doc_id IN (SELECT value FROM json_each(:pages)))
        ORDER BY at, url"""
    return store.rows(Taken, sql, only._asdict() | {"pages": json.dumps(doc_ids)})


def is_store(file: Path) -> bool:
    """By the `application_id` in its header, which a damaged store still shows."""
    with file.open("rb") as stream:
        return stream.read(72)[68:] == b"sitw"


def settle(store: Store) -> bool:
    """Move the write-ahead log into the store's file. True if that file is whole and sound."""
    is_busy = store.value("PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_busy and store.value("PRAGMA quick_check") == "ok"


def copy_to(store: Store, file: Path) -> bool:
    """Copy one committed state of the store. Returns whether the copy passes SQLite's check."""
    with explained(file), closing(sqlite3.connect(file)) as copy:
        store.connection.backup(copy)
        try:
            return bool(copy.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
        except sqlite3.DatabaseError:
            return False
