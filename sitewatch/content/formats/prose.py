"""Text whose line and page breaks mean nothing: compared by word, and shown by sentence."""

import re
from bisect import bisect_right
from itertools import pairwise

from sitewatch.content.amounts import find_prices, with_amounts
from sitewatch.content.diff.matching import origins
from sitewatch.content.formats.lines import Edit, edited_lines, value_change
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

    def with_sentences(self, sentences: list[str]) -> "Prose":
        """These sentences instead, each on the page of the one that it was made from."""
        starts = sorted(self._breaks)
        pages: list[list[str]] = [[] for _ in self._page_starts]
        page = 0
        for sentence, origin in zip(sentences, origins(self.sentences(), sentences), strict=True):
            if origin is not None:
                page = bisect_right(self._page_starts, starts[origin]) - 1
            pages[page].append(sentence)
        return Prose(pages)

    def changes_since(self, old: "Prose", name: str) -> list[Change]:
        changes = []
        for was, now in self._edited_sentences(old):
            region = f"{name}, page {bisect_right(self._page_starts, now.start)}"
            values = old._text(was.start, was.stop), self._text(now.start, now.stop)
            changes.append(with_amounts(value_change(region, *values, confidence="positional")))
        return changes

    def _edited_sentences(self, old: "Prose") -> list[Edit]:
        """Each run of edited words, widened over unedited ones until both sides have a break."""
        edits = edited_lines(old._keys(), self._keys())
        starts = [now.start for _, now in edits[1:]] + [len(self._words)]
        spans: list[Edit] = []
        for (was, now), limit in zip(edits, starts, strict=False):
            floor = spans[-1][1].stop if spans else 0
            back = self._reach(old, was.start, now.start, floor)
            forth = self._reach(old, was.stop, now.stop, limit)
            first = (was.start + back, now.start + back)
            if spans and first[1] == floor and self._runs_on(old, *spans[-1]):
                earlier = spans.pop()
                first = (earlier[0].start, earlier[1].start)
            spans.append((slice(first[0], was.stop + forth), slice(first[1], now.stop + forth)))
        return spans

    def _reach(self, old: "Prose", was: int, now: int, limit: int) -> int:
        steps = range(0, limit - now, 1 if limit > now else -1)
        return next((n for n in steps if self._both_break(old, was + n, now + n)), limit - now)

    def _both_break(self, old: "Prose", was: int, now: int) -> bool:
        return was in old._breaks and now in self._breaks

    def _runs_on(self, old: "Prose", was: slice, now: slice) -> bool:
        """Neighbouring sentences make one change, but a price or a row keeps its own."""
        if not self._both_break(old, was.stop, now.stop):
            return True
        tail = self._text(max(now.start, now.stop - 30), now.stop) or ""
        return not (_ROW_END.search(tail) or find_prices(tail))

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
