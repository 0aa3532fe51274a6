"""The store as a file: copying it, telling a backup from other files, and overwriting neither."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from sitewatch.config.model import Config
from sitewatch.errors import UsageError
from sitewatch.store.database import FILE_NAME, Store, explained, is_damage

# What tells one store's history from another's, and outlasts pruning.
_ORIGINS = "SELECT baselined_at FROM sites WHERE baselined_at IS NOT NULL"
_COUNTERS = """SELECT name, seq FROM sqlite_sequence
    WHERE name IN ('url_checks', 'event_log', 'notes')"""
_CHECKS = "SELECT id, run_id FROM url_checks"


def is_store(file: Path) -> bool:
    """Whether the file is a store, by an `application_id` that even a damaged one shows."""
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


def refuse_own_files(config: Config, file: Path) -> None:
    """Raise UsageError if the file is a folder, the configuration, `.env` or the store."""
    store = config.data / FILE_NAME
    own = (config.path, config.folder / ".env", store, Path(f"{store}-wal"), Path(f"{store}-shm"))
    if os.path.realpath(file) in map(os.path.realpath, own):
        raise UsageError(f"That would overwrite {file}, which sitewatch needs. Name another file.")
    if os.path.isdir(file):  # noqa: PTH112  Path.is_dir raises on a name that is too long
        raise UsageError(f"{file} is a folder. Name a file.")


def refuse_as_output(config: Config, file: Path) -> None:
    """As `refuse_own_files`, and for a backup too. For reports and exports."""
    refuse_own_files(config, file)
    if is_store(file):
        raise UsageError(f"That would overwrite {file}, a backup or a store. Name another file.")
