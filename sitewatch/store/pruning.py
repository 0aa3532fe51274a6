"""Retention: what is past its time leaves the store, and its space returns to the disk."""

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Site
from sitewatch.store import locks, text_search
from sitewatch.store.captures import has_capture
from sitewatch.store.coverage import IS_GOOD_CRAWL
from sitewatch.store.database import Store, explained

_REPORT_NAME = re.compile(r"(\d{4}-\d\d-\d\dT\d{6}Z)-[0-9a-f]+\.json")
_ALWAYS_SWEPT = 5000  # captures: a sweep of so few takes some milliseconds

_IN_USE = """
    SELECT capture AS digest FROM versions
    UNION ALL SELECT evidence_ref FROM event_log
    UNION ALL SELECT previous_evidence_ref FROM event_log
    UNION ALL SELECT screenshot_ref FROM event_log WHERE screenshot_ref IS NOT NULL
    UNION ALL SELECT previous_screenshot_ref FROM event_log WHERE screenshot_ref IS NOT NULL
    UNION ALL SELECT evidence_ref FROM faults
    UNION ALL SELECT capture FROM sources
    UNION ALL SELECT json_extract(baseline, '$.capture') FROM page_states
    UNION ALL SELECT part.atom FROM page_states, json_tree(baseline, '$.memory') AS part
        WHERE part.type = 'text' AND length(part.atom) = 64"""

_NOT_OWED_NOR_NOTED = """id NOT IN (SELECT value FROM outbox, json_each(outbox.event_ids))
    AND NOT EXISTS (SELECT 1 FROM notes WHERE event_id = event_log.id)"""
# Of a line of news: it is held, or no full report has covered it.
_IS_WAITING = "(pending OR id > (SELECT reported_news FROM sites WHERE name = :site))"


class Pruned(Struct):
    """How many of each were removed."""

    muted_events: int = 0
    events: int = 0
    versions: int = 0
    checks: int = 0
    captures: int = 0
    reports: int = 0
    bytes: int = 0


def apply_retention(store: Store, sites: Sequence[Site], now: datetime) -> None:
    """Remove what is past its time. Call it holding the run lock, so no run needs a capture."""
    if not sites:
        return
    with store.transaction():
        pruned = _expire(store, sites, now)
        if sweep_is_due(store, pruned.muted_events + pruned.events + pruned.versions):
            pruned.captures = sweep(store)
    return_space(store)
    if pruned.captures:
        _remove_quietly(_copies_of_removed_captures(store))


def expire_reports(config: Config, now: datetime) -> None:
    """Delete the report files that are older than every site's `keep_checks`."""
    _remove_quietly(_old_reports(config, now))


def prune(config: Config, now: datetime, *, dry_run: bool, on_wait: Callable[[], None]) -> Pruned:
    """Remove what is past its time, and count it. A dry run rolls the same work back."""
    with locks.turn(config.data, None, on_wait), Store(config.data) as store:
        with suppress(_TakenBack), store.transaction():
            pruned = _expire(store, config.sites, now)
            pruned.captures = sweep(store)
            text_search.compact(store.connection)
            pruned.bytes = free_bytes(store)
            copies = _copies_of_removed_captures(store)
            if dry_run:
                raise _TakenBack
        if not dry_run:
            repack(store)
            return_space(store)
        reports = _old_reports(config, now)
        pruned.reports = len(reports)
        for file in reports + copies:
            with explained(file):
                pruned.bytes += file.stat().st_size
                if not dry_run:
                    file.unlink()
    return pruned


class _TakenBack(Exception):
    pass


def _expire(store: Store, sites: Sequence[Site], now: datetime) -> Pruned:
    pruned = Pruned()
    for site in sites:
        if before := _cutoff(now, site.keep_muted):
            pruned.muted_events += expire_muted_events(store, site.name, before)
            pruned.versions += expire_noise(store, site.name, before)
        if before := _cutoff(now, site.keep_checks):
            pruned.checks += expire_checks(store, site.name, before)
            expire_runs(store, site.name, before)
        if before := _cutoff(now, site.keep_history):
            pruned.events += expire_events(store, site.name, before)
            pruned.versions += expire_versions(store, site.name, before)
            expire_news(store, site.name, before)
    if pruned.events:
        expire_summaries(store)
    return pruned


def _cutoff(now: datetime, keep: timedelta | None) -> str | None:
    return None if keep is None else stamp(now - keep)


def _remove_quietly(files: list[Path]) -> None:
    for file in files:
        with suppress(OSError):  # the run is sound without this; `prune` says what is wrong
            file.unlink()


def _copies_of_removed_captures(store: Store) -> list[Path]:
    """The files in evidence/, which digests link to, whose capture is gone."""
    copies = (store.path.parent / "evidence").glob("[0-9a-f]" * 64 + ".*")
    return [file for file in copies if not has_capture(store, file.stem)]


def _old_reports(config: Config, now: datetime) -> list[Path]:
    """The report files past the longest `keep_checks`, since each may cover any site.

    The newest is never among them.
    """
    periods = [site.keep_checks for site in config.sites]
    if not periods or None in periods:
        return []
    before = now - max(period for period in periods if period is not None)
    files = sorted((config.data / "reports").glob("*.json"))
    dated = [(file, name[1]) for file in files if (name := _REPORT_NAME.fullmatch(file.name))]
    return [file for file, moment in dated[:-1] if moment < f"{before:%Y-%m-%dT%H%M%SZ}"]


def expire_muted_events(store: Store, site: str, before: str) -> int:
    sql = f"""DELETE FROM event_log WHERE site = ? AND observed_at < ? AND muted IS NOT NULL
        AND {_NOT_OWED_NOR_NOTED}"""
    return store.execute(sql, [site, before]).rowcount


def expire_events(store: Store, site: str, before: str) -> int:
    """Delete old events, and count them.

    A run's events stay while any of its news waits: one event may tell of several pages.
    """
    sql = f"""DELETE FROM event_log WHERE site = :site AND observed_at < :before AND muted IS NULL
        AND {_NOT_OWED_NOR_NOTED}
        AND run_id NOT IN (SELECT run_id FROM news WHERE site = :site AND {_IS_WAITING})"""
    return store.execute(sql, {"site": site, "before": before}).rowcount


def expire_noise(store: Store, site: str, before: str) -> int:
    """Delete and count old versions that differ only in muted ways. A page's newest stays."""
    sql = """DELETE FROM versions WHERE site = ? AND at < ? AND kind = 'noise' AND EXISTS (
        SELECT 1 FROM versions AS later WHERE later.doc_id = versions.doc_id
        AND later.id > versions.id)"""
    return store.execute(sql, [site, before]).rowcount


def expire_versions(store: Store, site: str, before: str) -> int:
    """Delete old versions, and count them.

    The version that a page had at `before` stays, since the first kept change is told against it.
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


def expire_summaries(store: Store) -> None:
    """A model's summary quotes its events, so it goes once one of them has gone."""
    store.execute("""DELETE FROM summaries WHERE EXISTS (
        SELECT 1 FROM json_each(event_ids) WHERE value NOT IN (SELECT id FROM event_log))""")


def expire_checks(store: Store, site: str, before: str) -> int:
    sql = "DELETE FROM url_checks WHERE site = ? AND created_at < ?"
    return store.execute(sql, [site, before]).rowcount


def expire_runs(store: Store, site: str, before: str) -> None:
    """Delete old runs, except the last of each mode, and the last that went well and badly.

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
    """Whether to sweep now. That is slow, so a large store waits until a tenth may be unused."""
    store.execute("UPDATE sweeps SET due_at = due_at - ?", [rows_removed])
    return bool(store.value("SELECT (SELECT count(*) FROM captures) >= due_at FROM sweeps"))


def sweep(store: Store) -> int:
    """Delete and count the captures that are not in use, nor attached to or the base of one."""
    store.execute("CREATE TEMP TABLE IF NOT EXISTS unused (digest TEXT PRIMARY KEY)")
    store.execute("DELETE FROM unused")
    store.execute(
        f"INSERT INTO unused SELECT digest FROM captures EXCEPT SELECT digest FROM ({_IN_USE})"
    )
    _sweep_attachments(store)
    # Deltas go first, which frees their bases.
    sql = """SELECT digest FROM captures WHERE digest IN (
        SELECT digest FROM unused EXCEPT SELECT digest FROM attached_files) ORDER BY base IS NULL"""
    unused = [[digest] for digest in store.column(sql)]
    sql = """DELETE FROM captures WHERE digest = ?1
        AND NOT EXISTS (SELECT 1 FROM captures WHERE base = ?1)"""
    removed = store.connection.executemany(sql, unused).rowcount
    store.execute("DELETE FROM style_sheets WHERE digest NOT IN (SELECT digest FROM captures)")
    kept = store.value("SELECT count(*) FROM captures")
    store.execute("UPDATE sweeps SET due_at = ?", [kept + (kept - _ALWAYS_SWEPT) // 10])
    return removed


def _sweep_attachments(store: Store) -> None:
    """Those of unused captures go. So do replaced ones, unless a version or an event has them."""
    store.execute("""DELETE FROM attachments WHERE capture IN unused OR (
        EXISTS (SELECT 1 FROM attachments AS later WHERE later.id > attachments.id
            AND later.capture = attachments.capture AND later.doc_id = attachments.doc_id
            AND later.role = attachments.role)
        AND NOT EXISTS (SELECT 1 FROM versions
            WHERE doc_id = attachments.doc_id AND +run_id = attachments.run_id)
        AND NOT EXISTS (SELECT 1 FROM attached_files
            WHERE site = attachments.site AND list = attachments.list AND digest NOT IN unused))""")
    store.execute("""DELETE FROM attachment_lists WHERE (site, list) IN (
        SELECT site, list FROM attachment_lists EXCEPT SELECT site, list FROM attachments)""")


def free_bytes(store: Store) -> int:
    return int(store.value("PRAGMA freelist_count") * store.value("PRAGMA page_size"))


def repack(store: Store) -> None:
    """Close the gaps within SQLite's pages, if the disk has room for a second copy."""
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
