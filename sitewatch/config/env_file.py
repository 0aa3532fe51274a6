"""Adds secrets to `.env`. A name is used once, so an old reference never finds a new value."""

import re
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from secrets import token_hex

from dotenv import dotenv_values

from sitewatch.errors import ConfigError
from sitewatch.whole_files import draft_of, newline_of, read_text, with_last_line_ended

_LONGEST_STEM = 40


def new_name(words: str) -> str:
    """A variable's name, such as ACME_PASSWORD_3F2A9C01."""
    stem = re.sub(r"[^A-Z0-9]+", "_", words.upper())[-_LONGEST_STEM:].strip("_")
    stem = stem if stem[:1].isalpha() else f"SECRET_{stem}".rstrip("_")
    return f"{stem}_{token_hex(4).upper()}"


def add_secrets(file: Path, values: Mapping[str, str]) -> None:
    """Append a line for each, and leave the file to its owner alone. Raises OSError."""
    before = read_text(file) if file.exists() else ""
    text, newline = with_last_line_ended(before), newline_of(before)
    for name, value in values.items():
        escaped = value.replace("\\", "\\\\").replace("'", "\\'")
        text += f"{name}='{escaped}'{newline}"
    if _values(text) != _values(before) | dict(values):
        raise ConfigError(
            f"{file} would not read back as it is written. Close the quote that it leaves open."
        )
    with draft_of(file) as draft:
        draft.chmod(0o600)
        draft.write_bytes(text.encode())


def _values(text: str) -> dict[str, str | None]:
    return dotenv_values(stream=StringIO(text, None), interpolate=False)
