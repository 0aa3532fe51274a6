"""The files that no report, export or backup may replace."""

import os
from pathlib import Path

from sitewatch.config.model import Config
from sitewatch.errors import UsageError
from sitewatch.store import archive
from sitewatch.store.database import FILE_NAME


def refuse_own_files(config: Config, file: Path) -> None:
    store = config.data / FILE_NAME
    own = (config.path, config.folder / ".env", store, Path(f"{store}-wal"), Path(f"{store}-shm"))
    if os.path.realpath(file) in map(os.path.realpath, own):
        raise UsageError(f"That would overwrite {file}, which sitewatch needs. Name another file.")
    if os.path.isdir(file):  # noqa: PTH112  Path.is_dir raises on a name that is too long
        raise UsageError(f"{file} is a folder. Name a file.")


def refuse_as_output(config: Config, file: Path) -> None:
    """For a report or an export, which must not replace a backup either."""
    refuse_own_files(config, file)
    if archive.is_store(file):
        raise UsageError(f"That would overwrite {file}, a backup or a store. Name another file.")
