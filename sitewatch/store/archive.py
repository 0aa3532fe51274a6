"""What `export` and `backup` read: the pages' latest content, every capture, the whole file."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store, explained, is_damage
from sitewatch.store.views import HAS_NEWS, Filter

# What tells one store's history from another's, and outlasts pruning.
_ORIGINS = "SELECT baselined_at FROM sites WHERE baselined_at IS NOT NULL"
_COUNTERS = """SELECT name, seq FROM sqlite_sequence
    WHERE name IN ('url_checks', 'event_log', 'notes')"""
_CHECKS = "SELECT id, run_id FROM url_checks"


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


def first_version_at(store: Store) -> str | None:
    """When the history that the store keeps begins."""
    at: str | None = store.value("SELECT min(at) FROM versions")
    return at


def is_store(file: Path) -> bool:
    """By the `application_id` in its header, which a damaged store still shows."""
    try:
        if not file.is_file():
            return False  # reading a pipe would wait for ever
        with file.open("rb") as stream:
            return stream.read(72)[68:] == b"sitw"
    except OSError:
        return False


def continues(store: Store, backup: Path) -> bool:
    """Whether the store is a later state of the backup, or the backup is damaged."""
    log = Path(f"{backup.resolve()}-wal")
    if log.exists() and log.stat().st_size > 0:
        return False  # a store in use, whose newest commits are not in the file
    # As immutable, it is read without leaving a write-ahead log beside it.
    address = f"{backup.resolve().as_uri()}?immutable=1"
    with explained(backup), closing(sqlite3.connect(address, uri=True)) as earlier:
        try:
            origins = {at for (at,) in earlier.execute(_ORIGINS)}
            counters = dict(earlier.execute(_COUNTERS))
            last_check = earlier.execute(f"{_CHECKS} ORDER BY id DESC LIMIT 1").fetchone()
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return True
            raise
    has_same_origin = not origins or not origins.isdisjoint(store.column(_ORIGINS))
    reached = dict(store.execute(_COUNTERS))
    is_behind = any(reached.get(table, 0) < number for table, number in counters.items())
    # A store that was set back and has caught up gave the same number to another run's check.
    twin = last_check and store.execute(f"{_CHECKS} WHERE id = ?", last_check[:1]).fetchone()
    has_forked = twin is not None and twin != last_check
    return has_same_origin and not is_behind and not has_forked


def settle(store: Store) -> bool:
    """Move the write-ahead log into the store's file. True if that file is whole and sound."""
    is_busy = store.value("PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_busy and store.value("PRAGMA quick_check") == "ok"


def copy_to(store: Store, file: Path) -> bool:
    """Copy one committed state of the store. Returns whether the copy passes SQLite's check."""
    with explained(file), closing(sqlite3.connect(file)) as copy:
        try:
            store.connection.backup(copy)
            # By the time that the copy is restored, the mirror's remote may have moved on.
            with copy:
                copy.execute("UPDATE mirror_progress SET is_owed = 1")
            return bool(copy.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return False
            raise
