"""Where an export is written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.store.database import FILE_NAME


def refuse_own_files(config: Config, file: Path) -> None:
    store = config.data / FILE_NAME
    own = (config.path, config.folder / ".env", store, Path(f"{store}-wal"), Path(f"{store}-shm"))
    if os.path.realpath(file) in map(os.path.realpath, own):
        raise UsageError(f"That would overwrite {file}, which sitewatch needs. Name another file.")
    if os.path.isdir(file):  # noqa: PTH112  Path.is_dir raises on a name that is too long
        raise UsageError(f"{file} is a folder. Name a file.")


@contextmanager
def draft_of(file: Path) -> Iterator[Path]:
    """A path to write to. It takes the place of `file` only if nothing goes wrong."""
    target = Path(os.path.realpath(file))
    draft = target.with_name(f".sitewatch-{os.getpid()}.partial")
    try:
        with writing_to(file):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(b"")
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield draft
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def opened(file: Path) -> Iterator[BinaryIO]:
    """A file appears whole or not at all. A pipe or device is written to as it is."""
    with writing_to(file):
        if file.exists() and not file.is_file():
            with file.open("wb") as stream:
                yield stream
        else:
            with draft_of(file) as draft, draft.open("wb") as stream:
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
