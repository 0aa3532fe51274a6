"""Where an export is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sitewatch.errors import SitewatchError, UsageError
from sitewatch.store import archive
from sitewatch.store.database import Store
from sitewatch.whole_files import whole_file
from sitewatch.wording.terminal import guard_device


def refuse_to_blank(store: Store, file: Path) -> None:
    """The last export may be all that is left of a store that was emptied."""
    with writing_to(file):
        has_content = file.is_file() and file.stat().st_size > 0
    if has_content and not archive.site_names(store):
        raise UsageError(
            f"{store.path} is empty, so {file} was not replaced. Restore a backup, run `sitewatch"
            " check`, or name another file."
        )


@contextmanager
def opened(file: Path) -> Iterator[BinaryIO]:
    """An export can be made again, and waiting for the disk would slow one of many files."""
    with writing_to(file), whole_file(file, survive_crash=False) as stream:
        yield guard_device(stream)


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
