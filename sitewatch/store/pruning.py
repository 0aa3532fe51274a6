"""Retention: what is past its time leaves the store, and its space returns to the disk."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Site
from sitewatch.store import locks, retention, text_search
from sitewatch.store.database import Store, explained

_REPORT_NAME = re.compile(r"(\d{4}-\d\d-\d\dT\d{6}Z)-[0-9a-f]+\.json")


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
    """After a full run, which still has its turn: no other run is counting on a capture."""
    if not sites:
        return
    with store.transaction():
        pruned = _expire(store, sites, now)
        if retention.sweep_is_due(store, pruned.muted_events + pruned.events + pruned.versions):
            pruned.captures = retention.sweep(store)
    retention.return_space(store)
    if pruned.captures:
        _remove_quietly(_copies_of_removed_captures(store))


def expire_reports(config: Config, now: datetime) -> None:
    _remove_quietly(_old_reports(config, now))


def prune(config: Config, now: datetime, *, dry_run: bool, on_wait: Callable[[], None]) -> Pruned:
    """A dry run does the same work in the store, and takes it back."""
    with locks.turn(config.data, None, on_wait), Store(config.data) as store:
        with suppress(_TakenBack), store.transaction():
            pruned = _expire(store, config.sites, now)
            pruned.captures = retention.sweep(store)
            text_search.compact(store)
            pruned.bytes = retention.free_bytes(store)
            copies = _copies_of_removed_captures(store)
            if dry_run:
                raise _TakenBack
        if not dry_run:
            retention.repack(store)
            retention.return_space(store)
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
            pruned.muted_events += retention.expire_muted_events(store, site.name, before)
            pruned.versions += retention.expire_noise(store, site.name, before)
        if before := _cutoff(now, site.keep_checks):
            pruned.checks += retention.expire_checks(store, site.name, before)
            retention.expire_runs(store, site.name, before)
        if before := _cutoff(now, site.keep_history):
            pruned.events += retention.expire_events(store, site.name, before)
            pruned.versions += retention.expire_versions(store, site.name, before)
            retention.expire_news(store, site.name, before)
    return pruned


def _cutoff(now: datetime, keep: timedelta | None) -> str | None:
    return None if keep is None else stamp(now - keep)


def _remove_quietly(files: list[Path]) -> None:
    for file in files:
        with suppress(OSError):  # the run is sound without this; `prune` says what is wrong
            file.unlink()


def _copies_of_removed_captures(store: Store) -> list[Path]:
    """Those that a printed digest links to."""
    copies = (store.path.parent / "evidence").glob("[0-9a-f]" * 64 + ".*")
    return [file for file in copies if not retention.has_capture(store, file.stem)]


def _old_reports(config: Config, now: datetime) -> list[Path]:
    """A report may cover any of the sites, so the longest `keep_checks` counts. The last stays."""
    periods = [site.keep_checks for site in config.sites]
    if not periods or None in periods:
        return []
    before = now - max(period for period in periods if period is not None)
    files = sorted((config.data / "reports").glob("*.json"))
    dated = [(file, name[1]) for file in files if (name := _REPORT_NAME.fullmatch(file.name))]
    return [file for file, moment in dated[:-1] if moment < f"{before:%Y-%m-%dT%H%M%SZ}"]
