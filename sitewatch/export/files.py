"""Where an export is written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.store.database import FILE_NAME
from sitewatch.whole_files import whole_file


def refuse_own_files(config: Config, file: Path) -> None:
    store = config.data / FILE_NAME
    own = (config.path, config.folder / ".env", store, Path(f"{store}-wal"), Path(f"{store}-shm"))
    if os.path.realpath(file) in map(os.path.realpath, own):
        raise UsageError(f"That would overwrite {file}, which sitewatch needs. Name another file.")
    if os.path.isdir(file):  # noqa: PTH112  Path.is_dir raises on a name that is too long
        raise UsageError(f"{file} is a folder. Name a file.")


@contextmanager
def opened(file: Path) -> Iterator[BinaryIO]:
    """An export can be made again, and waiting for the disk would slow one of many files."""
    with writing_to(file), whole_file(file, survive_crash=False) as stream:
        yield stream


@contextmanager
def writing_to(place: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has had enough, as `head` does
    except OSError as error:
        raise SitewatchError(
            f"Cannot write to {place}: {error.strerror}. Check the name, the permissions and the"
            " free space."
        ) from error
