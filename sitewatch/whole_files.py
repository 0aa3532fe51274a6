"""A file that sitewatch writes appears whole, or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# A bare `example.com` passes, since people name folders after their sites.
_URL = re.compile(
    r"""[a-z][a-z\d+.-]+:[/\\]                  # a scheme; a Path keeps one slash of its two
    | [\w.-]{2,}:[^/\\]*@                       # a user and a password
    | (?:localhost | \d+(?:\.\d+){3} | [\w.-]+\.[a-z]+):\d{2,5}(?:/|$)  # a host and a port
    | (?![\w.-]*\d:\d\d/)[\w.-]{2,}:\d+/        # any name, a port and a path, but not `10:30/`
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_url(destination: str) -> bool:
    """Taken for a path, a URL would become folders named `https:` and so on."""
    return bool(_URL.match(destination.strip()))


@contextmanager
def draft_of(file: Path) -> Iterator[Path]:
    """A path to write to. If all goes well, it becomes `file`, with its mode, owner and links."""
    target = Path(os.path.realpath(file))
    draft = target.with_name(f".sitewatch-{os.urandom(4).hex()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        if target.exists():
            before = target.stat()
            draft.chmod(before.st_mode)
            if hasattr(os, "geteuid") and os.geteuid() == 0:
                os.chown(draft, before.st_uid, before.st_gid)
        yield draft
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def whole_file(file: Path, *, survive_crash: bool) -> Iterator[BinaryIO]:
    """A pipe or a device is written to as it is."""
    if file.exists() and not file.is_file():
        with file.open("wb") as stream:
            yield stream
        return
    with draft_of(file) as draft, draft.open("wb") as stream:
        yield stream
        if survive_crash:
            stream.flush()
            os.fsync(stream.fileno())
