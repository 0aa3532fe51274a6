"""Lines up the blocks of two pages, so that an insertion or a move disturbs nothing else."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.items import home_of, mark_strangers
from sitewatch.content.diff.matching import gaps, in_order, unique_pairs
from sitewatch.content.diff.units import Unit
from sitewatch.content.html.places import Places

Stretch = tuple[list[Unit], list[Unit]]

_WORDS = re.compile(r"[^\W\d_]{2}")
_FIGURE = re.compile(r"\W*(?:[^\W\d]{0,4}\W*)\d")


class Alignment:
    """Blocks that each page has once are anchors, and the rest find their place beside them."""

    def __init__(self, old: list[Unit], new: list[Unit], before: Places, after: Places) -> None:
        self._old, self._new = old, new
        anchors = unique_pairs(*([_anchor(unit) for unit in side] for side in (old, new)))
        anchors = self._at_home(anchors, before, after)
        mark_strangers(old, new, anchors, before, after)
        self._frame = self._steady(anchors)
        steady = set(self._frame)
        moved = [pair for pair in anchors if pair not in steady]
        self._forward, self._backward = dict(anchors), {j: i for i, j in anchors}
        self._moved = dict(moved)
        ends = [(-1, -1), (len(old), len(new))]
        for step in (1, -1):
            for i, j in (*ends, *self._frame, *moved):
                self._extend(i, j, step)

    def _at_home(
        self, anchors: list[tuple[int, int]], before: Places, after: Places
    ) -> list[tuple[int, int]]:
        """A feature that goes from one plan to another has left the first and joined the second."""
        shifts = [0, *(j - i for i, j in anchors), len(self._new) - len(self._old)]
        if not any(shifts):
            return anchors
        texts = {passage.text for passage in after.outline.passages}

        def has_left(i: int, j: int) -> bool:
            was, now = home_of(self._old[i], before), home_of(self._new[j], after)
            return was != now and was in texts and self._old[i].text not in (was, now)

        kept: list[tuple[int, int]] = []
        for at, pair in enumerate(anchors, 1):
            follows_one_kept = shifts[at] == shifts[at - 1] and (
                at == 1 or kept[-1:] == [anchors[at - 2]]
            )
            if follows_one_kept or not has_left(*pair):
                kept.append(pair)
        return kept

    def _steady(self, anchors: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The anchors that did not move. Headings decide, and the rest must fit between them."""
        headings = in_order([(i, j) for i, j in anchors if self._old[i].passage.is_heading])
        partner, frame = dict(anchors), list(headings)
        for old, new in gaps(headings, len(self._old), len(self._new)):
            frame += in_order([(i, partner[i]) for i in old if partner.get(i, -1) in new])
        return sorted(frame)

    def _extend(self, i: int, j: int, step: int) -> None:
        old, new, has_moved = self._old, self._new, i in self._moved
        while True:
            i, j = i + step, j + step
            if not (0 <= i < len(old) and 0 <= j < len(new)) or old[i].key != new[j].key:
                return
            if i in self._forward or j in self._backward or old[i].stranger or new[j].stranger:
                return
            if old[i].heading != new[j].heading:
                return
            self._forward[i], self._backward[j] = j, i
            if has_moved:
                self._moved[i] = j

    def stretches(self) -> Iterator[Stretch]:
        """What is left on each side, in the pieces that stand at the same place."""
        left_old = set(range(len(self._old))).difference(self._forward)
        left_new = set(range(len(self._new))).difference(self._backward)
        found = self._same_rows(sorted(left_old), sorted(left_new))
        left_old.difference_update(old[0] for old, _ in found)
        left_new.difference_update(new[0] for _, new in found)
        for i, j in self._moved.items():
            old, new = _run_after(i, left_old), _run_after(j, left_new)
            if old and new:
                found.append((old, new))
                left_old.difference_update(old)
                left_new.difference_update(new)
        for old_gap, new_gap in gaps(self._frame, len(self._old), len(self._new)):
            old, new = [i for i in old_gap if i in left_old], [j for j in new_gap if j in left_new]
            if old or new:
                found.append((old, new))
        for old, new in sorted(found, key=lambda stretch: (stretch[1] or stretch[0])[0]):
            if not (old and new) and not (self._old[old[0]] if old else self._new[new[0]]).stranger:
                old, new = _slid(old, self._old), _slid(new, self._new)
            yield [self._old[i] for i in old], [self._new[j] for j in new]

    def _same_rows(self, old: list[int], new: list[int]) -> list[tuple[list[int], list[int]]]:
        """An edited row is known by its first cell, wherever the table's sorting has put it."""
        labels = (
            [(units[at].row_label, units[at].heading) if units[at].row else None for at in left]
            for units, left in ((self._old, old), (self._new, new))
        )
        pairs = ((old[i], new[j]) for i, j in unique_pairs(*labels))
        return [([i], [j]) for i, j in pairs if self._old[i].key != self._new[j].key]

    def moves(self) -> Iterator[tuple[Stretch, Stretch]]:
        """Each run of blocks that stands elsewhere now, and some that it has passed."""
        olds, news = [i for i, _ in self._frame], [j for _, j in self._frame]
        numbered = enumerate(sorted(self._moved.items()))
        for _, run in groupby(numbered, lambda each: (each[1][0] - each[0], each[1][1] - each[0])):
            pairs = [pair for _, pair in run]
            start, end = sorted((bisect(olds, pairs[0][0]), bisect(news, pairs[0][1])))
            yield self._units(pairs), self._units(self._frame[start : min(end, start + 200)])

    def _units(self, pairs: list[tuple[int, int]]) -> Stretch:
        return [self._old[i] for i, _ in pairs], [self._new[j] for _, j in pairs]


def _anchor(unit: Unit) -> tuple[str, bool, bool] | None:
    """A price or a number says nothing about where it belongs: two plans may swap theirs."""
    is_figure = len(unit.text) < 40 and (_FIGURE.match(unit.text) or not _WORDS.search(unit.text))
    is_item = unit.passage.box.tag == "li" and not find_prices(unit.text) if is_figure else True
    if not (is_item or unit.row or unit.passage.is_heading):
        return None
    # A heading is often repeated in a menu or a table of contents.
    return unit.key, unit.passage.is_heading, unit.passage.noise is None


def _run_after(at: int, left: set[int]) -> list[int]:
    run: list[int] = []
    while (at := at + 1) in left:
        run.append(at)
    return run


def _slid(run: list[int], units: list[Unit]) -> list[int]:
    """Cards begin or end alike, so an inserted one fits in several places. Takes the whole one."""
    if not run or run[-1] - run[0] + 1 != len(run):
        return run
    first = last = run[0]
    size = len(run)
    while first > max(run[0] - size, 0) and units[first - 1].key == units[first - 1 + size].key:
        first -= 1
    while last < run[0] + size < len(units) + run[0] - last and (
        units[last].key == units[last + size].key
    ):
        last += 1
    starts = sorted(range(first, last + 1), key=lambda start: abs(start - run[0]))
    start = max(starts, key=lambda at: _opening(units[at], size))
    return list(range(start, start + size))


def _opening(unit: Unit, size: int) -> int:
    """How much of a run that starts here is one element, or else whether a heading opens it."""
    passage = unit.passage
    boxes = (box for box in passage.box.lineage() if box.start == passage.index)
    return (
        2 * max((box.count for box in boxes if box.count <= size), default=0) + passage.is_heading
    )
