"""Text whose line and page breaks mean nothing: compared by word, and shown by sentence."""

import re
from bisect import bisect_right
from itertools import pairwise

from sitewatch.content.amounts import with_amounts
from sitewatch.content.formats.lines import edited_lines, value_change
from sitewatch.content.values import Change

_UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WORD = re.compile(rf"(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+) ?")
_HYPHEN = re.compile(r"(?<=[^\W\d])[-‐](?=[^\W\d])")
_BROKEN_WORD = re.compile(r"[^\W\d][-‐]$")
_ENDS = (". ", "! ", "? ", "。", "！", "？", "。 ")
_ROW_END = re.compile(r"[\d%€]$")


class Prose:
    def __init__(self, pages: list[list[str]]) -> None:
        self._words: list[str] = []  # each with the space after it
        self._page_starts: list[int] = []
        self._breaks = {0}  # where a sentence, heading or table row starts
        for lines in pages:
            self._page_starts.append(len(self._words))
            width = max(map(len, lines), default=0)
            for line in lines:
                self._add(line)
                if len(line) < 0.6 * width or width < 45 or _ROW_END.search(line):
                    self._breaks.add(len(self._words))
        words = self._words
        self._breaks.update(at + 1 for at, word in enumerate(words) if word.endswith(_ENDS))
        self._breaks.add(len(words))

    def sentences(self) -> list[str]:
        breaks = sorted(self._breaks)
        return [self._text(start, end) or "" for start, end in pairwise(breaks)]

    def changes_since(self, old: "Prose", name: str) -> list[Change]:
        spans: list[list[int]] = []
        edits = edited_lines(old._keys(), self._keys())
        for at, (was, now) in enumerate(edits):
            start = edits[at - 1][1].stop if at else 0
            end = edits[at + 1][1].start if at + 1 < len(edits) else len(self._words)
            back = forth = 0
            while now.start - back > start and not self._both_break(
                old, was.start - back, now.start - back
            ):
                back += 1
            while now.stop + forth < end and not self._both_break(
                old, was.stop + forth, now.stop + forth
            ):
                forth += 1
            span = [was.start - back, was.stop + forth, now.start - back, now.stop + forth]
            if spans and span[2] <= spans[-1][3]:
                spans[-1][1], spans[-1][3] = span[1], span[3]
            else:
                spans.append(span)
        return [
            with_amounts(
                value_change(
                    f"{name}, page {bisect_right(self._page_starts, c)}",
                    old._text(a, b),
                    self._text(c, d),
                    confidence="positional",
                )
            )
            for a, b, c, d in spans
        ]

    def _both_break(self, old: "Prose", was: int, now: int) -> bool:
        return was in old._breaks and now in self._breaks

    def _add(self, line: str) -> None:
        words = _WORD.findall(f"{line} ")
        if self._words and _BROKEN_WORD.search(self._words[-1].rstrip()) and line[0].isalpha():
            self._breaks.discard(len(self._words))
            words[0] = self._words.pop().rstrip() + words[0]
        self._words += words

    def _keys(self) -> list[str]:
        return [
            (word if word.isalpha() else _HYPHEN.sub("", word))
            for word in map(str.rstrip, self._words)
        ]

    def _text(self, start: int, end: int) -> str | None:
        return "".join(self._words[start:end]).strip() or None
