"""Removing rows that are past their time, and the captures that nothing points at any more."""

import sqlite3
from contextlib import suppress

from sitewatch.store.coverage import IS_GOOD_CRAWL
from sitewatch.store.database import Store

_ALWAYS_SWEPT = 5000  # captures: a sweep of so few takes some milliseconds

_IN_USE = """
    SELECT capture AS digest FROM versions
    UNION ALL SELECT evidence_ref FROM event_log
    UNION ALL SELECT previous_evidence_ref FROM event_log
    UNION ALL SELECT evidence_ref FROM faults
    UNION ALL SELECT capture FROM sources
    UNION ALL SELECT json_extract(baseline, '$.capture') FROM page_states
    UNION ALL SELECT part.atom FROM page_states, json_tree(baseline, '$.memory') AS part
        WHERE part.type = 'text' AND length(part.atom) = 64"""

_NOT_OWED_NOR_NOTED = """id NOT IN (SELECT value FROM outbox, json_each(outbox.event_ids))
    AND NOT EXISTS (SELECT 1 FROM notes WHERE event_id = event_log.id)"""
# Of a line of news: it is held, or no full report has covered it.
_IS_WAITING = "(pending OR id > (SELECT reported_news FROM sites WHERE name = :site))"


def expire_muted_events(store: Store, site: str, before: str) -> int:
    sql = f"""DELETE FROM event_log WHERE site = ? AND observed_at < ? AND muted IS NOT NULL
        AND {_NOT_OWED_NOR_NOTED}"""
    return store.execute(sql, [site, before]).rowcount


def expire_events(store: Store, site: str, before: str) -> int:
    """A run's events stay while any of its news waits: one event may tell of several pages."""
    sql = f"""DELETE FROM event_log WHERE site = :site AND observed_at < :before AND muted IS NULL
        AND {_NOT_OWED_NOR_NOTED}
        AND run_id NOT IN (SELECT run_id FROM news WHERE site = :site AND {_IS_WAITING})"""
    return store.execute(sql, {"site": site, "before": before}).rowcount


def expire_noise(store: Store, site: str, before: str) -> int:
    """Versions that differ only in muted ways. A page's newest version stays."""
    sql = """DELETE FROM versions WHERE site = ? AND at < ? AND kind = 'noise' AND EXISTS (
        SELECT 1 FROM versions AS later WHERE later.doc_id = versions.doc_id
        AND later.id > versions.id)"""
    return store.execute(sql, [site, before]).rowcount


def expire_versions(store: Store, site: str, before: str) -> int:
    """The version that a page had at `before` stays: the first kept change is told against it.

    So do the two versions of each edit whose event `expire_events` has spared.
    """
    sql = """WITH steps AS (
            SELECT id, run_id, doc_id, kind, at,
                lead(id) OVER page AS next, lead(at) OVER page AS next_at
            FROM versions WHERE site = :site AND kind != 'noise'
            WINDOW page AS (PARTITION BY doc_id ORDER BY id)
        ), spared AS (
            SELECT run_id, doc_id, pages FROM event_log
            WHERE site = :site AND observed_at < :before AND muted IS NULL
        ), told AS (
            SELECT id FROM steps WHERE kind = 'changed'
                AND (run_id || doc_id IN (SELECT run_id || doc_id FROM spared)
                    OR run_id IN (SELECT run_id FROM spared WHERE pages IS NOT NULL))
        )
        SELECT id FROM steps WHERE at < :before AND next_at < :before
            AND id NOT IN told AND next NOT IN told"""
    sql = f"DELETE FROM versions WHERE id IN ({sql})"
    return store.execute(sql, {"site": site, "before": before}).rowcount


def expire_news(store: Store, site: str, before: str) -> None:
    sql = f"DELETE FROM news WHERE site = :site AND at < :before AND NOT {_IS_WAITING}"
    store.execute(sql, {"site": site, "before": before})


def expire_checks(store: Store, site: str, before: str) -> int:
    sql = "DELETE FROM url_checks WHERE site = ? AND created_at < ?"
    return store.execute(sql, [site, before]).rowcount


def expire_runs(store: Store, site: str, before: str) -> None:
    """The last run of each mode stays, and so do the last that went well and that did not.

    The last crawl that went well and the last run that a limit cut stay too: they say what is
    unwatched.
    """
    last_of_each = "SELECT max(rowid) FROM site_runs WHERE site = :site GROUP BY"
    sql = f"""DELETE FROM site_runs WHERE site = :site AND started_at < :before
        AND started_at NOT IN (SELECT started_at FROM last_runs WHERE site = :site)
        AND rowid NOT IN
            ({last_of_each} ok UNION {last_of_each} {IS_GOOD_CRAWL} UNION {last_of_each} cut_by)"""
    store.execute(sql, {"site": site, "before": before})


def sweep_is_due(store: Store, rows_removed: int) -> bool:
    """A sweep reads every reference, so a large store has one when a tenth of it may be unused."""
    store.execute("UPDATE sweeps SET due_at = due_at - ?", [rows_removed])
    return bool(store.value("SELECT (SELECT count(*) FROM captures) >= due_at FROM sweeps"))


def sweep(store: Store) -> int:
    """Remove the captures that are not in use, nor the base of one that is."""
    sql = f"""SELECT digest FROM captures WHERE digest IN (
        SELECT digest FROM captures EXCEPT SELECT digest FROM ({_IN_USE})) ORDER BY base IS NULL"""
    # Deltas go first, which frees their bases.
    unused = [[digest] for digest in store.column(sql)]
    sql = """DELETE FROM captures WHERE digest = ?1
        AND NOT EXISTS (SELECT 1 FROM captures WHERE base = ?1)"""
    removed = store.connection.executemany(sql, unused).rowcount
    kept = store.value("SELECT count(*) FROM captures")
    store.execute("UPDATE sweeps SET due_at = ?", [kept + (kept - _ALWAYS_SWEPT) // 10])
    return removed


def has_capture(store: Store, digest: str) -> bool:
    return bool(store.value("SELECT 1 FROM captures WHERE digest = ?", [digest]))


def free_bytes(store: Store) -> int:
    return int(store.value("PRAGMA freelist_count") * store.value("PRAGMA page_size"))


def repack(store: Store) -> None:
    """Close the gaps within pages too. Without room for a second copy, they stay."""
    with suppress(sqlite3.OperationalError):
        store.execute("VACUUM")


def return_space(store: Store) -> None:
    """Shorten the file and its write-ahead log."""
    # The pragma frees one page per step, and only a script is stepped to its end.
    store.connection.executescript("PRAGMA incremental_vacuum")
    # A reader in another program can hold this up. The next checkpoint then does it.
    patience = store.value("PRAGMA busy_timeout")
    store.execute("PRAGMA busy_timeout = 1000")
    store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    store.execute(f"PRAGMA busy_timeout = {patience}")
