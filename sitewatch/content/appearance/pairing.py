"""Finds each box of one screenshot in the next, wherever an edit has pushed it."""

from collections import defaultdict, deque
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from sitewatch.content.appearance.screenshot import Box

# What makes two children of one parent the same box, the surest first.
_LIKENESSES = (attrgetter("content", "name"), attrgetter("content"), attrgetter("name"))


class Pair(NamedTuple):
    """One box in both screenshots. A box that came or went lacks a side."""

    old: Box | None
    new: Box | None
    parent: "Pair | None" = None
    is_reordered: bool = False  # it or a box around it has other neighbours than before

    @property
    def sides(self) -> list[Box]:
        return [box for box in (self.old, self.new) if box]

    @property
    def is_muted(self) -> bool:
        return any(box.is_muted for box in self.sides)

    @property
    def has_other_content(self) -> bool:
        return bool(self.old and self.new and self.old.content != self.new.content)


def pairs(pair: Pair) -> Iterator[Pair]:
    """The pair, and then those of all that its two boxes hold."""
    yield pair
    if not (pair.old and pair.new) or pair.is_muted:
        return
    olds, news = pair.old.children, pair.new.children
    earlier = _counterparts(olds, news)
    is_reordered = pair.is_reordered or [earlier.get(new) for new in news] != list(olds)
    for new in news:
        yield from pairs(Pair(earlier.get(new), new, pair, is_reordered))
    kept = set(earlier.values())
    yield from (Pair(old, None, pair, is_reordered) for old in olds if old not in kept)


def _counterparts(olds: tuple[Box, ...], news: tuple[Box, ...]) -> dict[Box, Box]:
    """The old box of each new one that has one."""
    earlier: dict[Box, Box] = {}
    for likeness in _LIKENESSES:
        waiting, taken = defaultdict[object, deque[Box]](deque), set(earlier.values())
        for old in olds:
            if old not in taken:
                waiting[likeness(old)].append(old)
        for new in news:
            if new not in earlier and (alike := waiting[likeness(new)]):
                earlier[new] = alike.popleft()
    return earlier
