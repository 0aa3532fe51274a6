"""The file that a user brings."""

import json
from functools import cached_property
from pathlib import Path

from sitewatch.errors import UsageError

MAX_TEXT_BYTES = 50_000_000
_NOT_TEXT = "It is not text that can be read. Save it as UTF-8 text or CSV."


class Source:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.encoding = encoding  # None for UTF-8, UTF-16 or UTF-32

    @cached_property
    def text(self) -> str:
        """Decoded, with \\n for every line ending."""
        with self.path.open("rb") as file:
            raw = file.read(MAX_TEXT_BYTES + 1)
        if len(raw) > MAX_TEXT_BYTES:
            raise self.mistake(f"It is over {MAX_TEXT_BYTES // 10**6} MB. Import it in parts.")
        text = self.decode(raw, "it")
        if "\x00" in text:
            raise self.mistake(_NOT_TEXT)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def decode(self, raw: bytes, name: str) -> str:
        """A few names are too little to guess a legacy encoding from, so the user must give it."""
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
        return UsageError(f"Cannot import {self.path}. {problem}")
