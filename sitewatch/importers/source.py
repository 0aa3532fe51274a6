"""The file that a user brings."""

from functools import cached_property
from pathlib import Path

from sitewatch.errors import UsageError

MAX_TEXT_BYTES = 50_000_000


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def text(self) -> str:
        """Decoded, with \\n for every line ending."""
        from charset_normalizer import from_bytes

        with self.path.open("rb") as file:
            raw = file.read(MAX_TEXT_BYTES + 1)
        if len(raw) > MAX_TEXT_BYTES:
            raise self.mistake(f"It is over {MAX_TEXT_BYTES // 10**6} MB. Import it in parts.")
        best = from_bytes(raw, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if best is None or "\x00" in str(best):
            raise self.mistake("It is not text that can be read. Save it as UTF-8 text or CSV.")
        return str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def mistake(self, problem: str) -> UsageError:
        return UsageError(f"Cannot import {self.path}. {problem}")
