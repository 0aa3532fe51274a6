"""Skips the beginning and the end that two long pages share."""

from itertools import takewhile

from sitewatch.content.html.outline import Outline, Passage
from sitewatch.content.html.tables import table_of

_MARGIN = 200  # passages kept on each side, so that the cards and sections around an edit are whole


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
