"""What is known of a site's style sheets, and which of them stands for an address."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from msgspec import Struct

_WORD = re.compile(r"[^/?&=.;|,]+")
_DIGIT = re.compile(r"\d")


class StyleSheet(Struct, frozen=True, kw_only=True):
    """What came of the last request for an address."""

    url: str
    tried_at: str
    digest: str | None = None  # None if it could not be had
    source_url: str = ""  # where redirects led, if anywhere
    imports: tuple[str, ...] = ()


def shape_of(url: str) -> str:
    """The address without the words that have a digit: those of its query, or else of its path."""
    parts = urlsplit(url)
    path, query = unquote(parts.path), unquote(parts.query)
    if _DIGIT.search(query):
        return f"{parts.netloc}{path}?{_without_numbers(query)}"
    return f"{parts.netloc}{_without_numbers(path)}?{query}"


def _without_numbers(text: str) -> str:
    return _WORD.sub(lambda word: "*" if _DIGIT.search(word[0]) else word[0], text)


class KnownSheets:
    """A site's sheets, given in the order in which they were tried."""

    def __init__(self, sheets: Iterable[StyleSheet]) -> None:
        self.by_url: dict[str, StyleSheet] = {}
        self._by_shape: dict[str, list[StyleSheet]] = defaultdict(list)
        for sheet in sheets:
            self.add(sheet)

    def add(self, sheet: StyleSheet) -> None:
        self.by_url[sheet.url] = sheet
        alike = self._by_shape[shape_of(sheet.url)]
        alike[:] = [*(each for each in alike[-2:] if each.url != sheet.url), sheet]

    def latest_like(self, url: str) -> StyleSheet | None:
        """The last one whose address has the same shape."""
        return next(reversed(self._by_shape[shape_of(url)]), None)

    def only_busts_caches(self, url: str) -> bool:
        """Whether the last two addresses of this shape gave the same."""
        digests = [sheet.digest for sheet in self._by_shape[shape_of(url)][-2:]]
        return bool(digests[1:]) and digests[0] == digests[1]
