"""Reading and rewriting the files that a user also edits by hand."""

import json
from pathlib import Path

from sitewatch.errors import ConfigError
from sitewatch.whole_files import whole_file

MAX_FILE_BYTES = 50_000_000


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


def replace_text(path: Path, text: str) -> None:
    """Write the whole file or none of it, keeping its encoding, owner, mode and links to it."""
    encoding = "utf-8"
    if path.exists():
        with path.open("r+b") as file:  # fails on a read-only file, which a rename would not
            encoding = json.detect_encoding(file.read(4))
    with whole_file(path, survive_crash=True) as stream:
        stream.write(text.encode(encoding))
