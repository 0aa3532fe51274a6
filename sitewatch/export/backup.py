"""A copy of the store that is safe to take during a run."""

import os
from datetime import datetime
from pathlib import Path

from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.export.output import writing_to
from sitewatch.store import backups
from sitewatch.store.backups import refuse_own_files
from sitewatch.store.database import Store
from sitewatch.store.sites import site_names
from sitewatch.whole_files import draft_of


def back_up(config: Config, store: Store, destination: str, now: datetime) -> Path:
    """Copy the store, and return the file. In a folder, it is named after the time."""
    if not site_names(store):
        raise UsageError(
            f"{store.path} is empty, so there is nothing to back up. If it had a history, restore"
            " a backup. If not, run `sitewatch check` first."
        )
    file = Path(destination)
    with writing_to(file):
        if destination.endswith(("/", os.sep)) or file.is_dir():
            file /= f"sitewatch-{now:%Y-%m-%dT%H%M%SZ}.db"
        refuse_own_files(config, file)
        _refuse_to_lose(store, file)
    with writing_to(file), draft_of(file) as draft:
        draft.chmod(store.path.stat().st_mode)
        if not backups.copy_to(store, draft):
            raise SitewatchError(
                f"{store.path} is damaged, so {file} was not written. Restore an earlier backup."
            )
    return file


def _refuse_to_lose(store: Store, file: Path) -> None:
    """Only an empty file, or an earlier state of this very store, may be replaced."""
    if not file.exists() or (file.is_file() and file.stat().st_size == 0):
        return
    if not backups.is_store(file):
        raise UsageError(f"{file} exists, and is not a backup. Name another file.")
    if not backups.continues(store, file):
        raise UsageError(
            f"{file} holds history that {store.path} lacks, so it was not replaced. The store was"
            " emptied or restored from an older backup, or the file is another store's. Restore"
            " from it, move it away, or name another file."
        )
