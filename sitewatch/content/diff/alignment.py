"""Lines up the blocks of two pages, so that an insertion or a move disturbs nothing else."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, takewhile

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.diff.matching import gaps, in_order, unique_pairs
from sitewatch.content.diff.units import SHORT, Edit, Unit
from sitewatch.content.html.outline import Box, Heading, Outline, Passage
from sitewatch.content.html.places import Places
from sitewatch.content.html.tables import table_of

_MARGIN = 200  # passages kept on each side, so that the cards and sections around an edit are whole

Stretch = tuple[list[Unit], list[Unit]]

_WORDS = re.compile(r"[^\W\d_]{2}")
_FIGURE = re.compile(r"\W*(?:[^\W\d]{0,4}\W*)\d")

_LONGEST_TITLE = 90
_RENAMED = 75  # per cent alike
_MOST_TITLES = 2000

_MOST_PASSED = 10  # blocks that a move's event shows beside those that moved
_MOST_SEARCHED = 200  # among which they are chosen
_PRICE_WITHIN = 4  # passages from a plan's name


def windows(before: Outline, after: Outline) -> tuple[range, range]:
    """The passages of each page among which all the differences lie."""
    old, new = before.passages, after.passages
    start = _shared(old, new)
    tail = _shared(old[start:][::-1], new[start:][::-1])
    start, tail = max(start - _MARGIN, 0), max(tail - _MARGIN, 0)
    if start and (cell := old[start].cell) and cell.parent:
        start = table_of(cell.parent).start
    if _empty_cells(before, start, tail) != _empty_cells(after, start, tail):
        start = tail = 0
    return range(start, len(old) - tail), range(start, len(new) - tail)


def _shared(old: list[Passage], new: list[Passage]) -> int:
    alike = (a.text == b.text and a.files == b.files for a, b in zip(old, new, strict=False))
    return len(list(takewhile(bool, alike)))


def _empty_cells(outline: Outline, start: int, tail: int) -> list[int]:
    """Those in the skipped parts, where a value may have moved to the next column."""
    size = len(outline.passages)
    empty = [box.start for box in outline.boxes if box.start == box.end]
    return [at if at <= start else at - size for at in empty if not start < at < size - tail]


class Alignment:
    """Blocks that each page has once are anchors, and the rest find their place beside them."""

    def __init__(self, old: list[Unit], new: list[Unit], before: Places, after: Places) -> None:
        self._old, self._new = old, new
        anchors = unique_pairs(*([_anchor(unit) for unit in side] for side in (old, new)))
        anchors = self._at_home(anchors, before, after)
        _mark_strangers(old, new, anchors, before, after)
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
        earlier, later = ({each.text for each in side.outline.passages} for side in (before, after))
        plans: set[Heading] = set()

        def has_left(i: int, j: int) -> bool:
            was, now = home_of(self._old[i], before), home_of(self._new[j], after)
            if was == now or was not in later or self._old[i].text in (was, now):
                return False
            # Text under a new heading has only gained that heading, unless it is a new plan's.
            if plan := now not in earlier and _new_plan(self._new[j].passage, after, earlier):
                plans.add(plan)
            is_card = now not in earlier and after.of(self._new[j].passage).has_prices
            return bool(plan) or is_card or not now or now in earlier

        kept: list[tuple[int, int]] = []
        for at, pair in enumerate(anchors, 1):
            follows_one_kept = shifts[at] == shifts[at - 1] and (
                at == 1 or kept[-1:] == [anchors[at - 2]]
            )
            if follows_one_kept or not has_left(*pair):
                kept.append(pair)
        for unit in self._new if plans else ():
            if (heading := unit.passage.heading) and heading in plans:
                unit.stranger = after.outline.passages[heading.index]
        return [(i, j) for i, j in kept if not self._new[j].stranger]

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
            yield (
                self._units(pairs),
                self._units(self._frame[start : min(end, start + _MOST_SEARCHED)]),
            )

    def _units(self, pairs: list[tuple[int, int]]) -> Stretch:
        return [self._old[i] for i, _ in pairs], [self._new[j] for _, j in pairs]


def _anchor(unit: Unit) -> tuple[str, bool, bool] | None:
    """A price or a number says nothing about where it belongs: two plans may swap theirs."""
    text, passage = unit.text, unit.passage
    is_figure = len(text) < SHORT and (_FIGURE.match(text) or not _WORDS.search(text))
    if is_figure and not (unit.row or passage.is_heading):
        is_item = passage.box.tag == "li" and not find_prices(text)
        if not is_item:
            return None
    # A heading is often repeated in a menu or a table of contents.
    return unit.key, passage.is_heading, passage.noise is None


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
    while first > max(run[0] - size, 0) and _is_twin(units[first - 1], units[first - 1 + size]):
        first -= 1
    latest = min(run[0] + size, len(units) - size)
    while last < latest and _is_twin(units[last], units[last + size]):
        last += 1
    starts = sorted(range(first, last + 1), key=lambda start: abs(start - run[0]))
    start = max(starts, key=lambda at: _opening(units[at], size))
    return list(range(start, start + size))


def _is_twin(one: Unit, other: Unit) -> bool:
    """A sidebar's last link may read like the heading after it, and is still not that heading."""
    return one.key == other.key and one.passage.noise == other.passage.noise


def _opening(unit: Unit, size: int) -> int:
    """How much of a run that starts here is one element, or else whether a heading opens it."""
    passage = unit.passage
    boxes = (box for box in passage.box.lineage() if box.start == passage.index)
    largest = max((box.count for box in boxes if box.count <= size), default=0)
    return 2 * largest + passage.is_heading


def _new_plan(passage: Passage, places: Places, known: set[str]) -> Heading | None:
    """The heading over it, if that and a price close below it are not among the `known` texts."""
    heading = passage.heading
    if heading is None or heading.text in known:
        return None
    top = places.outline.passages[heading.index : min(passage.index, heading.index + _PRICE_WITHIN)]
    return heading if any(is_price(p.text) and p.text not in known for p in top) else None


def home_of(unit: Unit, places: Places) -> str:
    """The title of the card or the heading that a block stands under, other than its own."""
    passage = unit.passage
    if passage.is_heading or passage.noise:
        return ""
    cards = [] if unit.row else places.cards.around(passage)
    return cards[-1].title if cards else unit.heading


def _mark_strangers(
    old: list[Unit], new: list[Unit], anchors: list[tuple[int, int]], before: Places, after: Places
) -> None:
    """Marks the cards that only one page has, so that their prices pass for no other card's."""
    gone = _unknown_cards(old, new, {old[i].passage.index for i, _ in anchors}, before)
    come = _unknown_cards(new, old, {new[j].passage.index for _, j in anchors}, after)
    for units, cards, others, theirs in ((old, gone, come, new), (new, come, gone, old)):
        known = {unit.key for unit in units} if cards else set()
        unknown = (unit.text for unit in theirs if unit.key not in known)
        titles = [text for text in unknown if len(text) <= _LONGEST_TITLE][:_MOST_TITLES]
        rests = {rest for _, rest in others.values()}
        owners = {
            index: title
            for box, (title, rest) in cards.items()
            if rest not in rests
            and not extractOne(title.text, titles, scorer=ratio, score_cutoff=_RENAMED)
            for index in range(box.start, box.end)
        }
        for unit in units if owners else ():
            unit.stranger = owners.get(unit.passage.index)


def _unknown_cards(
    units: list[Unit], others: list[Unit], anchored: set[int], places: Places
) -> dict[Box, tuple[Passage, str]]:
    """Each card with a title that the other page lacks: its title, and the rest of its text."""
    known, found = {unit.key for unit in others}, {}
    for unit in units:
        passage = unit.passage
        if unit.key in known or unit.row or passage.noise or len(unit.text) > _LONGEST_TITLE:
            continue
        for card in places.cards.around(passage):
            box = card.box
            if card.title == unit.text and anchored.isdisjoint(range(box.start, box.end)):
                rest = [each for each in places.outline.within(box) if each is not passage]
                if not any(each.is_heading for each in rest):
                    found[box] = (passage, "\n".join(each.text for each in rest))
                break
    return found


def moves_in(alignment: Alignment, runs: Iterator[int]) -> Iterator[Edit]:
    """One run of edits for each place, with the blocks that moved and some that they passed."""
    orders: dict[tuple[str | None, Heading | None], dict[Unit, Unit]] = {}
    for (old, new), passed in alignment.moves():
        first = new[0].passage
        above = first.heading.parent if first.heading and first.is_heading else first.heading
        if others := _peers(new[0], passed):
            order = orders.setdefault((first.noise, above), {})
            order.update([*_peers(new[0], (old, new)), (old[0], new[0]), *others])
    for order in orders.values():
        run = next(runs)
        yield from (Edit(a, b, run, is_move=True) for a, b in order.items())


def _peers(moved: Unit, others: Stretch) -> list[tuple[Unit, Unit]]:
    """The blocks that show the order best: headings for a heading, items for an item."""
    passage = moved.passage
    pairs = [(a, b) for a, b in zip(*others, strict=True) if b.passage.noise == passage.noise]
    alike = [(a, b) for a, b in pairs if b.passage.box.tag == passage.box.tag]
    return alike[:_MOST_PASSED] or pairs[:1]
