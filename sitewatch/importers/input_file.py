"""The file that a user imports, and the values in it, which may be of any type."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from sitewatch.errors import UsageError

MAX_TEXT_BYTES = 50_000_000
_NOT_TEXT = "It is not text that can be read. Save it as UTF-8 text or CSV."


class InputFile:
    """The file to import, read when first asked for."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.encoding = encoding  # None for UTF-8, UTF-16 or UTF-32

    @cached_property
    def text(self) -> str:
        """The file's text, with \\n for every line ending."""
        with self.path.open("rb") as file:
            raw = file.read(MAX_TEXT_BYTES + 1)
        if len(raw) > MAX_TEXT_BYTES:
            raise self.mistake(f"It is over {MAX_TEXT_BYTES // 10**6} MB. Import it in parts.")
        text = self.decode(raw, "it")
        if "\x00" in text:
            raise self.mistake(_NOT_TEXT)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def decode(self, raw: bytes, name: str) -> str:
        """The text, or an error. A few names are too little to guess a legacy encoding from."""
        encoding = self.encoding or json.detect_encoding(raw)
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise self.mistake(
                f"{encoding!r} is not a known encoding. Give one such as windows-1252."
            ) from None
        except UnicodeDecodeError as error:
            if b"\0\0" in raw:  # a workbook or a picture, which no encoding helps
                raise self.mistake(_NOT_TEXT) from None
            line = raw.count(b"\n", 0, error.start) + 1
            raise self.mistake(
                f"Line {line} of {name} is not {encoding.upper().removesuffix('-SIG')} text. Save"
                ' it as UTF-8 (in Excel, "CSV UTF-8"), or name its encoding, as in'
                " `--encoding windows-1252` for Western Europe and the Americas."
            ) from None

    def mistake(self, problem: str) -> UsageError:
        """An error to raise, which names the file."""
        return UsageError(f"Cannot import {self.path}. {problem}")


def as_text(value: object) -> str:
    """A scalar as text. Anything else is empty."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict | list | set | tuple) else str(value)


def as_texts(value: object) -> list[str]:
    """The texts of a list or of one value, without the empty ones."""
    items = value if isinstance(value, list) else [value]
    return [text for item in items if (text := as_text(item).strip())]


def as_mapping(value: object) -> dict[str, Any]:
    """A mapping with text keys. Anything else is empty."""
    return {as_text(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def as_text_mapping(value: object) -> dict[str, str]:
    return {key: as_text(item) for key, item in as_mapping(value).items() if item is not None}
