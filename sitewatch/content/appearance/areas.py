"""Rectangles on a screenshot, and those in which two sets of pixels differ."""

from collections.abc import Iterable, Iterator

from PIL import Image, ImageChops

from sitewatch.content.appearance.screenshot import corners
from sitewatch.vocabulary import Area

MOST_AREAS = 12

_FAINT = 12  # of 255 in a channel: what compression and anti-aliasing make of one colour
_CELL = 8  # pixels a side
_SPECK = 4  # pixels in a cell; fewer are a curve that was drawn a hair apart
_GAP = 4  # cells; differences that lie closer are one area


def is_empty(area: Area) -> bool:
    return area.width <= 0 or area.height <= 0


def grown(area: Area, by: int) -> Area:
    return Area(area.x - by, area.y - by, area.width + 2 * by, area.height + 2 * by)


def moved(area: Area, right: int, down: int) -> Area:
    return area._replace(x=area.x + right, y=area.y + down)


def overlap(one: Area, other: Area) -> Area:
    """It `is_empty` if they have none."""
    (left, top, right, bottom), its = corners(one), corners(other)
    left, top = max(left, its[0]), max(top, its[1])
    return Area(left, top, min(right, its[2]) - left, min(bottom, its[3]) - top)


def meets(area: Area, others: Iterable[Area]) -> bool:
    return any(not is_empty(overlap(area, other)) for other in others)


def whole(pixels: Image.Image) -> Area:
    return Area(0, 0, *pixels.size)


def differing(before: Image.Image, after: Image.Image, masks: Iterable[Area]) -> list[Area]:
    """Where the two differ outside the masks. What only one of them reaches differs."""
    frame = (0, 0, max(before.width, after.width), max(before.height, after.height))
    channels = ImageChops.difference(before.crop(frame), after.crop(frame))
    if channels.getbbox() is None:
        return []
    red, green, blue = channels.split()
    strongest = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    marks = strongest.point(lambda value: 255 * (value > _FAINT))
    for mask in masks:
        marks.paste(0, corners(mask))
    cells = marks.reduce(_CELL).point(lambda share: 255 * (share * _CELL**2 >= 255 * _SPECK))
    return list(_clusters(cells, whole(cells), _GAP))


def joined(areas: Iterable[Area], pixels: Image.Image) -> tuple[Area, ...]:
    """At most `MOST_AREAS` that cover these, as far as they are on the screenshot, from the top."""
    cells = Image.new("L", (-(-pixels.width // _CELL), -(-pixels.height // _CELL)))
    for area in areas:
        if not is_empty(area):
            left, top, right, bottom = corners(area)
            cells.paste(255, (left // _CELL, top // _CELL, -(-right // _CELL), -(-bottom // _CELL)))
    gap = _GAP
    while len(found := list(_clusters(cells, whole(cells), gap))) > MOST_AREAS:
        gap += gap // 2
    return tuple(overlap(area, whole(pixels)) for area in found)


def _clusters(cells: Image.Image, within: Area, gap: int) -> Iterator[Area]:
    """The marked cells' areas in pixels, found by cutting along each blank strip of `gap` cells."""
    columns, rows = (_spans(each, gap) for each in cells.crop(corners(within)).getprojection())
    if len(rows) > 1:
        parts = [within._replace(y=within.y + start, height=size) for start, size in rows]
    else:
        parts = [
            Area(within.x + left, within.y + top, width, height)
            for top, height in rows
            for left, width in columns
        ]
    for part in parts:
        if len(parts) == 1:
            yield Area(*(_CELL * each for each in part))
        else:
            yield from _clusters(cells, part, gap)


def _spans(marks: list[int], gap: int) -> list[tuple[int, int]]:
    """The start and the length of each run of marks."""
    runs: list[list[int]] = []
    for at in (at for at, mark in enumerate(marks) if mark):
        if runs and at - runs[-1][1] <= gap:
            runs[-1][1] = at
        else:
            runs.append([at, at])
    return [(first, last - first + 1) for first, last in runs]
