"""A copy of the store that is safe to take during a run."""

import os
from datetime import datetime
from pathlib import Path

from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.export.files import refuse_own_files, writing_to
from sitewatch.store import archive
from sitewatch.store.database import Store
from sitewatch.whole_files import draft_of


def back_up(config: Config, store: Store, destination: str, now: datetime) -> Path:
    """Returns the file. In a folder, it is named after the time."""
    file = Path(destination)
    with writing_to(file):
        if destination.endswith(("/", os.sep)) or file.is_dir():
            file /= f"sitewatch-{now:%Y-%m-%dT%H%M%SZ}.db"
        refuse_own_files(config, file)
        if file.exists() and not _is_replaceable(file):
            raise UsageError(f"{file} exists, and is not a backup. Name another file.")
    with writing_to(file), draft_of(file) as draft:
        draft.chmod(store.path.stat().st_mode)
        if not archive.copy_to(store, draft):
            raise SitewatchError(
                f"{store.path} is damaged, so {file} was not written. Restore an earlier backup."
            )
    return file


def _is_replaceable(file: Path) -> bool:
    return file.is_file() and (file.stat().st_size == 0 or archive.is_store(file))
