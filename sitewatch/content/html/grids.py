"""Tables that a style sheet makes out of other elements."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from sitewatch.content.amounts import find_prices
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.tables import Grid
from sitewatch.content.html.titles import title_among

_MOST_IN_A_CELL = 4
_LONGEST_CELL = 80
_MOST_CELLS = 2000
_SAMPLE = 20  # rows

Rows = list[list[Box]]


class Grids:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._grid = cache(self._as_grid)

    def labels(self, passage: Passage) -> list[str]:
        """The row and column of a passage, if it stands in such a table."""
        for cell in passage.box.lineage():
            if cell.count > _MOST_IN_A_CELL:
                break
            if cell.parent and len(self._outline.children(cell.parent)) > 2:
                for box in islice(cell.parent.lineage(), 5):
                    if (grid := self._grid(box)) and (labels := grid.labels(cell)):
                        return labels
        return []

    def _as_grid(self, box: Box) -> Grid | None:
        if box.count > _MOST_CELLS:
            return None
        rows = self._folded(self._outline.children(box)) or self._aligned(list(self._rows(box)))
        return Grid(rows, self._outline) if rows else None

    def _rows(self, box: Box) -> Iterator[list[Box]]:
        waiting = self._outline.children(box)[::-1]
        while waiting:
            children = self._outline.children(waiting.pop())
            is_flat = all(len(self._outline.children(each)) < 3 for each in children)
            if len(children) > 1 and is_flat and all(map(self._is_cell, children[1:])):
                yield children
            else:
                waiting += reversed(children)

    def _aligned(self, rows: Rows) -> Rows:
        """Rows of as many cells each, under a head that names the columns."""
        if len(rows) < 2 or len(rows[-1]) < 3:
            return []
        width, head = len(rows[-1]), rows[0]
        body = [row for row in rows[1:] if len(row) == width]
        if len(head) not in (width, width - 1) or 2 * len(body) < len(rows) - 1:
            return []
        return self._headed(head, body)

    def _folded(self, cells: list[Box]) -> Rows:
        """Cells that wrap into rows. Only the head's words show how long a row is."""
        if len(cells) < 6 or not all(map(self._is_cell, cells)):
            return []
        for width in range(3, 8):
            corner = -len(cells) % width  # an empty corner has no box
            body = [cells[at : at + width] for at in range(width - corner, len(cells), width)]
            if corner > 1 or not body or any(self._is_figure(row[0]) for row in body):
                continue
            if rows := self._headed(cells[: width - corner], body):
                return rows
        return []

    def _headed(self, head: list[Box], body: Rows) -> Rows:
        width = len(body[0])
        if not all(map(self._is_name, head[1 - width :])):
            return []
        # Cards side by side look like rows too, but no card is a name and then figures alone.
        if not any(all(map(self._is_figure, row[1:])) for row in body[:_SAMPLE]):
            return []
        cells = [head[0]] * (width - len(head)) + head
        return [[Box(cell.node, "th", {}, None, cell.start, cell.end) for cell in cells], *body]

    def _is_cell(self, box: Box) -> bool:
        return box.count <= _MOST_IN_A_CELL and self._outline.size(box) <= _LONGEST_CELL

    def _is_figure(self, box: Box) -> bool:
        text = self._outline.text_of(box)
        return text[:1].isdigit() or any(price.start < 6 for price in find_prices(text))

    def _is_name(self, box: Box) -> bool:
        passages = self._outline.within(box)
        return not self._is_figure(box) and bool(title_among(passages) or len(passages) == 1)
