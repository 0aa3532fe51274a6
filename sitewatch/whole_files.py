"""Reads the files that a user edits, and writes files so that they appear whole or not at all."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sitewatch.errors import ConfigError

MAX_FILE_BYTES = 50_000_000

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
    """Whether what was given as a path is a URL, which would make folders named `https:`."""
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
    """A stream that replaces `file` once it is closed. A pipe or a device is written directly."""
    if file.exists() and not file.is_file():
        with file.open("wb") as stream:
            yield stream
        return
    with draft_of(file) as draft, draft.open("wb") as stream:
        yield stream
        if survive_crash:
            stream.flush()
            os.fsync(stream.fileno())


def read_text(path: Path) -> str:
    """The file's text, with its line endings as they are."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise ConfigError(f"{path} is over {MAX_FILE_BYTES // 10**6} MB. Is it the right file?")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from None


def newline_of(text: str) -> str:
    """The line ending that a line added to this text should have."""
    return "\r\n" if "\r\n" in text else "\n"


def with_last_line_ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + newline_of(text)


def replace_text(path: Path, text: str) -> None:
    """Write the whole file or none of it, keeping its encoding, owner, mode and links to it."""
    encoding = "utf-8"
    if path.exists():
        with path.open("r+b") as file:  # fails on a read-only file, which a rename would not
            encoding = json.detect_encoding(file.read(4))
    with whole_file(path, survive_crash=True) as stream:
        stream.write(text.encode(encoding))
