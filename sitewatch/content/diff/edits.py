"""Every cell, row, item and sentence that differs between two pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, pairwise

from msgspec.structs import replace
from rapidfuzz.fuzz import ratio

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.diff import matching
from sitewatch.content.diff.alignment import Alignment, moves_in, windows
from sitewatch.content.diff.entries import Listings
from sitewatch.content.diff.units import SHORT, Edit, Unit, blocks_of, sentences_of, unit_of
from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.html.places import Places
from sitewatch.content.html.struck import rebalanced, unmarked
from sitewatch.content.html.tables import table_of
from sitewatch.content.html.text import SEAM, plain, spaced

_ALIKE = 55  # per cent
_RESPELLED = 90  # per cent alike: a row's name with a letter mended
_CELLS_KEPT = 0.5  # a row with so many of its cells is the same under a new name
_LONGEST_MENU_ENTRY = 30  # characters; so short a text may be in a menu and the content by chance
_COMMON_LABEL = 12  # characters; up to here, what is left of two unrelated figures may be equal
_LINE_LENGTH = 200  # characters; a name, its prices and a button take less
_SAMPLE = 600  # characters that a likeness is judged by
_DIGITS = re.compile(r"[\d.,]+")
_VALUES = re.compile(r"[\da-f]{8,}|[\d.,]+")  # the letters of two tokens may be equal by chance


def edits_between(before: Places, after: Places) -> list[Edit]:
    return list(_Differ(before, after).edits())


class _Differ:
    def __init__(self, before: Places, after: Places) -> None:
        self._before, self._after = before, after
        self._runs = count()
        # A column that came or went is one event.
        self._column_runs: dict[object, int] = defaultdict(partial(next, self._runs))

    def edits(self) -> Iterator[Edit]:
        before, after = self._before, self._after
        outlines = before.outline, after.outline
        pages = list(zip(outlines, windows(*outlines), strict=True))
        listings = Listings(pages, *(blocks_of(*page) for page in pages))
        alignment = Alignment(listings.old, listings.new, before, after)
        places = [list(self._stretch(old, new)) for old, new in alignment.stretches()]
        places += listings.arrivals_and_departures(self._runs)
        for edits in sorted(filter(None, places), key=lambda edits: edits[0].unit.passage.index):
            yield from edits
        yield from listings.moves(self._runs)
        yield from moves_in(alignment, self._runs)

    def _stretch(self, old: list[Unit], new: list[Unit]) -> Iterator[Edit]:
        old, new = ([each for block in side for each in sentences_of(block)] for side in (old, new))
        same = matching.equal_pairs(*([u.stranger or u.key for u in side] for side in (old, new)))
        same = [(i, j) for i, j in same if _may_stay(old[i], new[j])]
        for gone, come in matching.gaps(same, len(old), len(new)):
            if gone or come:
                yield from self._gap(old[gone.start : gone.stop], new[come.start : come.stop])

    def _gap(self, old: list[Unit], new: list[Unit]) -> Iterator[Edit]:
        if _is_recut(old, new):
            return
        run = next(self._runs)
        for a, b in _paired(old, new):
            if a and b and a.key == b.key:
                run = next(self._runs)
            elif a and b and a.row and b.row:
                yield from self._cells(a.row, b.row, a.is_numbered and b.is_numbered)
            elif a and b and (pieces := _pieces(a, b)):
                yield from (Edit(x, y, next(self._runs)) for x, y in pieces if x.key != y.key)
            else:
                yield Edit(a, b, run)

    def _cells(self, old_row: Box, new_row: Box, is_numbered: bool) -> Iterator[Edit]:
        before, after = self._before.outline, self._after.outline
        old, new = before.children(old_row), after.children(new_row)
        pairs: list[matching.Pair] = [(at, at) for at in range(len(old))]
        if len(old) != len(new):
            pairs = _paired_columns(_columns(old_row, self._before), _columns(new_row, self._after))
        elif is_numbered:
            del pairs[0]
        for i, j in pairs:
            gone = [] if i is None else _cell_units(old[i], before)
            come = [] if j is None else _cell_units(new[j], after)
            for edit in self._stretch(gone, come):
                for unit in edit.units:
                    unit.is_cell = True
                if i is None or j is None:
                    edit.run = self._column_runs[table_of(new_row), i, j]
                yield edit


def _cell_units(cell: Box, outline: Outline) -> list[Unit]:
    return [unit_of(passage.text, passage, passage.files) for passage in outline.within(cell)]


def _columns(row: Box, places: Places) -> list[tuple[list[str], str]]:
    grid, outline = places.grid(table_of(row)), places.outline
    return [(grid.column_labels(cell), outline.text_of(cell)) for cell in outline.children(row)]


def _paired_columns(
    old: list[tuple[list[str], str]], new: list[tuple[list[str], str]]
) -> list[matching.Pair]:
    """By their heads first, since a wide table has too many columns to try each with each."""

    def likeness(i: int, j: int) -> float:
        return 0.1 + 2 * (old[i][0] == new[j][0]) + (old[i][1] == new[j][1])

    heads = ([tuple(head) or text for head, text in side] for side in (old, new))
    sure = matching.in_order(matching.unique_pairs(*heads))
    pairs: list[matching.Pair] = []
    for at, (gone, come) in enumerate(matching.gaps(sure, len(old), len(new))):
        pairs += [*matching.likeliest(gone, come, likeness), *sure[at : at + 1]]
    return pairs


def _may_stay(old: Unit, new: Unit) -> bool:
    return len(old.text) > _LONGEST_MENU_ENTRY or bool(old.passage.noise) == bool(new.passage.noise)


def _is_recut(old: list[Unit], new: list[Unit]) -> bool:
    """Whether the same text is only cut into other blocks."""
    if any(unit.row for unit in old) and any(unit.row for unit in new):
        return False
    left, right = ("".join(unit.key for unit in side).replace("|", "") for side in (old, new))
    return left == right


def _paired(old: list[Unit], new: list[Unit]) -> Iterator[tuple[Unit | None, Unit | None]]:
    if len(old) == len(new) == 1 and _are_peers(old[0], new[0]):
        yield old[0], new[0]
        return
    labels = ([_label(unit) for unit in side] for side in (old, new))
    sure = matching.in_order(matching.unique_pairs(*labels)) if old and new else []
    for at, (gone, come) in enumerate(matching.gaps(sure, len(old), len(new))):
        for i, j in matching.likeliest(gone, come, lambda i, j: _likeness(old[i], new[j])):
            yield None if i is None else old[i], None if j is None else new[j]
        if at < len(sure):
            yield old[sure[at][0]], new[sure[at][1]]


def _label(unit: Unit) -> str | None:
    """What stays of a unit when only its values change."""
    if unit.stranger:
        return None
    if unit.row:
        return unit.row_label
    label = _VALUES.sub("", unmarked(unit.key))
    return label if len(label) > _COMMON_LABEL else None


def _are_peers(old: Unit, new: Unit) -> bool:
    if old.row or new.row or old.stranger or new.stranger:
        return _likeness(old, new) > 0
    return bool(old.passage.noise) == bool(new.passage.noise) or _likeness(old, new) > 0


def _likeness(old: Unit, new: Unit) -> float:
    if bool(old.row) != bool(new.row) or old.stranger or new.stranger:
        return 0
    if old.row:
        left, right = (unmarked(unit.key).removeprefix("|").split("|") for unit in (old, new))
        kept = (Counter(left) & Counter(right)).total() / max(len(left), len(right))
        has_same_name = left[0] == right[0] or ratio(left[0], right[0]) >= _RESPELLED
        is_same_row = has_same_name or kept >= _CELLS_KEPT
        return kept + ratio(left[0], right[0]) / 100 if is_same_row else 0
    same_section = old.heading == new.heading
    if all(len(unit.text) < SHORT and is_price(unit.text) for unit in (old, new)):
        return 0.6 + same_section + (_DIGITS.sub("", old.key) == _DIGITS.sub("", new.key)) / 4
    score = ratio(old.text[:_SAMPLE], new.text[:_SAMPLE], score_cutoff=_ALIKE) / 100
    if not score and old.passage.box.tag == new.passage.box.tag and old.text[0].isdigit():
        score = 0.3 * new.text[0].isdigit()
    return score and score + same_section / 2


def _pieces(old: Unit, new: Unit) -> list[tuple[Unit, Unit]]:
    """A name, prices and a button on one line are units of their own, if elements part them."""
    left, right = _parted(old), _parted(new)
    return list(zip(left, right, strict=True)) if len(left) == len(right) > 1 else []


def _parted(unit: Unit) -> list[Unit]:
    passage = unit.passage
    is_prose = len(unit.text) >= _LINE_LENGTH or unit.text.endswith((".", "。"))
    is_line = unit.text == passage.text and not is_prose
    if not (is_line and SEAM in passage.seamed and not unit.files):
        return []
    parts = spaced(passage.seamed).split(SEAM)
    text, cuts, at = "".join(parts), [0], 0
    prices = find_prices(text)
    for part in parts[:-1]:
        at += len(part)
        is_inside = any(price.start < at < price.end for price in prices)
        if prices and not is_inside and not text[at:].lstrip().startswith(("/", "per ")):
            cuts.append(at)
    pieces = (plain(text[start:end]) for start, end in pairwise([*cuts, len(text)]))
    texts = rebalanced(unit.text, list(filter(None, pieces)))
    return [replace(unit_of(each, passage), is_cell=unit.is_cell) for each in texts]
