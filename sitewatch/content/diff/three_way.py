"""Lines and words of three texts: an earlier one, and two fetches that may disagree."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import product, zip_longest
from typing import NamedTuple

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import ratio

from sitewatch.content.diff.lines import edited_lines
from sitewatch.content.moments import MOMENT
from sitewatch.vocabulary import UNSPACED

Lines = tuple[str, ...]

_MOST_COMPARISONS = 10_000  # of lines; more are paired by their order
_PARTING = rf"\s,;|，。、{UNSPACED}"
# The parts of a time move together, and so do those of a figure. In a table, a comma parts cells.
_CELL_WORD = re.compile(rf"{MOMENT}|[^{_PARTING}]+|[{UNSPACED}]", re.IGNORECASE)
_WORD = re.compile(rf"{MOMENT}|[^{_PARTING}]+(?:(?<=\d),\d[^{_PARTING}]*)*|[{UNSPACED}]", re.I)


class LineEdit(NamedTuple):
    """A line that went, came or changed. The side without it is empty."""

    old: str
    new: str
    words: list[str]  # those that went or came


def minus(lines: Lines, others: Lines) -> Lines:
    """The lines in their order, with one taken out for each of the others."""
    owed, rest = Counter(others), []
    for line in lines:
        owed[line] -= 1
        if owed[line] < 0:
            rest.append(line)
    return tuple(rest)


def paired(one: Lines, other: Lines) -> list[tuple[str, str]]:
    """The lines that only one side has, each with the likest of the other side, or with ""."""
    old, new = minus(one, other), minus(other, one)
    if len(old) * len(new) > _MOST_COMPARISONS:
        return list(zip_longest(old, new, fillvalue=""))
    partners: dict[int, int] = {}
    candidates = product(range(len(old)), range(len(new)))
    for i, j in sorted(candidates, key=lambda pair: -ratio(old[pair[0]], new[pair[1]])):
        if i not in partners and j not in partners.values():
            partners[i] = j
    pairs = [(line, new[partners[i]] if i in partners else "") for i, line in enumerate(old)]
    return pairs + [("", line) for j, line in enumerate(new) if j not in partners.values()]


def _is_mostly_shared(one: list[str], other: list[str]) -> bool:
    return 2 * LCSseq.similarity(one, other) > max(len(one), len(other))


class Words:
    """Compares lines by their words. `delimiter` parts a line's cells, if it has any."""

    def __init__(self, delimiter: str = "") -> None:
        self._word = _CELL_WORD if delimiter == "," else _WORD
        self._of = self._word.findall

    def shared(self, one: str, other: str) -> int:
        return LCSseq.similarity(self._of(one), self._of(other))

    def are_alike(self, one: str, other: str) -> bool:
        """Whether more than half of their words are the same."""
        return _is_mostly_shared(self._of(one), self._of(other))

    def differing(self, one: str, other: str) -> list[str]:
        old, new = self._of(one), self._of(other)
        return [word for was, now in edited_lines(old, new) for word in (*old[was], *new[now])]

    def without_turns(self, earlier: str, first: str, second: str) -> str:
        """`first`, with the words of `earlier` wherever the two fetches disagree."""
        old, new, again = map(self._of, (earlier, first, second))
        if not len(old) == len(new) == len(again):
            return first
        columns = zip(old, new, again, strict=True)
        words = iter([now if now == later else was for was, now, later in columns])
        return self._word.sub(lambda _: next(words), first)

    def steady(
        self, earlier: str, first: str, second: str, has_rotated: Callable[[str], bool]
    ) -> list[str]:
        """The words that have gone or come since `earlier`, in both fetches."""
        old, new, again = map(self._of, (earlier, first, second))
        if old == again:
            return []
        if not _is_mostly_shared(new, again):
            return _steady_figures(old, new, again)
        turns = [span for span, _ in edited_lines(new, again)]
        rotating = {at for span in turns for at in range(span.start, span.stop)}
        steady = []
        for gone, come in edited_lines(old, new):
            if not any(turn.start <= come.stop and come.start <= turn.stop for turn in turns):
                steady += old[gone]
            elif any(map(has_rotated, old[gone])):  # then the others stood beside the rotation
                steady += [word for word in old[gone] if not (has_rotated(word) or word in again)]
            steady += [new[at] for at in range(come.start, come.stop) if at not in rotating]
        return steady


def _steady_figures(old: list[str], new: list[str], again: list[str]) -> list[str]:
    """Unlike lines share words by chance, but hardly a new figure in the same column."""
    if not len(old) == len(new) == len(again):
        return []
    columns = zip(old, new, again, strict=True)
    return [now for was, now, later in columns if was != now == later and re.search(r"\d", now)]
