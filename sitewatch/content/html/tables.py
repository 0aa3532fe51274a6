"""Tables of data, in table tags or made by a style sheet: their rows and each cell's labels."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from sitewatch.content.amounts import find_prices
from sitewatch.content.caching import cached_method
from sitewatch.content.html.cards import title_among
from sitewatch.content.html.outline import CELLS, Box, Outline, Passage

_FEWEST_COLUMNS = 3  # two are a name and its value
_MOST_FOLDED_COLUMNS = 7  # more do not fit across a page
_WIDEST_SPAN = 100
_MOST_IN_A_CELL = 12  # passages; a cell with more is part of the page's layout
_MOST_HEAD_ROWS = 4
_MOST_WRAPPERS = 5  # from a styled cell's row up to its table
_LONGEST_LABEL = 80
_WORD = re.compile(r"[^\W\d_]")

_MOST_IN_A_STYLED_CELL = 4
_LONGEST_CELL = 80
_MOST_CELLS = 2000
_SAMPLE = 20  # rows

Rows = list[list[Box]]


def cells_of(row: Box, outline: Outline) -> list[Box]:
    """The cells of a row of data, or none if the row only lays out the page."""
    cells = [box for box in outline.children(row) if box.tag in CELLS]
    if len(cells) <= 1 or sum(cell.count for cell in cells) != row.count:
        return []
    if any(cell.count > _MOST_IN_A_CELL for cell in cells):
        return []
    is_nested = not {passage.cell for passage in outline.within(row)} <= set(cells)
    return [] if is_nested else cells


def table_of(row: Box) -> Box:
    return next((box for box in row.lineage() if box.tag == "table"), row.parent or row)


class Grid:
    """Where each cell of a table stands, once `rowspan` and `colspan` are counted."""

    def __init__(self, rows: list[list[Box]], outline: Outline) -> None:
        self._outline = outline
        self._rows: list[dict[int, Box]] = [{} for _ in rows]
        self._corner: dict[Box, tuple[int, int]] = {}
        for y, cells in enumerate(rows):
            x = 0
            for cell in cells:
                while x in self._rows[y]:
                    x += 1
                self._corner[cell] = (y, x)
                width = span_of(cell, "colspan")
                for row in self._rows[y : y + span_of(cell, "rowspan")]:
                    row.update(dict.fromkeys(range(x, x + width), cell))
                x += width

    @classmethod
    def of_table(cls, table: Box, outline: Outline) -> "Grid":
        rows, waiting = [], [table]
        while waiting:
            box = waiting.pop()
            if box.tag == "tr":
                rows.append([each for each in outline.children(box) if each.tag in CELLS])
            else:
                waiting += reversed(outline.children(box))
        return cls(rows, outline)

    def labels(self, cell: Box) -> list[str]:
        return [*self.row_labels(cell), *self.column_labels(cell)]

    def row_labels(self, cell: Box) -> list[str]:
        y, x = self._corner.get(cell, (0, 0))
        if y < self._head_rows:
            return []
        worded, first = ([label for at, label in names if at < x] for names in self._row_names(y))
        return worded or first

    @cached_method
    def _row_names(self, y: int) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
        """The labels in words that lead a row, and its first label, each with its column."""
        labels = []
        for cell in dict.fromkeys(cell for _, cell in sorted(self._rows[y].items())):
            if label := self._label(cell):
                labels.append((self._corner[cell][1], label))
            # A group that spans rows, a rank or a tick box does not tell the row from the others.
            if _WORD.search(label) and span_of(cell, "rowspan") == 1:
                break
        worded = [
            (x, label) for x, label in labels if _WORD.search(label) and not find_prices(label)
        ]
        return worded, labels[:1]

    def column_labels(self, cell: Box) -> list[str]:
        y, x = self._corner.get(cell, (0, 0))
        above = dict.fromkeys(row[x] for row in self._rows[: min(y, self._head_rows)] if x in row)
        # A cell across the whole table heads a group of rows, not a column.
        own = (c for c in above if c is not cell and span_of(c, "colspan") < len(self._rows[y]))
        labels = [self._label(each) for each in own]
        return [
            label for at, label in enumerate(labels) if label and not (at and find_prices(label))
        ]

    def _label(self, cell: Box) -> str:
        passages = self._outline.within(cell)
        title = title_among(passages) if len(passages) > 1 else None
        text = title or (passages[0].text if passages else "")
        return text if len(text) <= _LONGEST_LABEL else text[:_LONGEST_LABEL].rstrip() + "…"

    @cached_property
    def _head_rows(self) -> int:
        marked = next((y for y, row in enumerate(self._rows) if not self._is_head(row)), None)
        if marked is None or marked:
            return min(marked or 1, _MOST_HEAD_ROWS)
        # With no markup to go by, a first row of words is the head, unless rows are name and value.
        first = [self._label(cell) for cell in self._rows[0].values()]
        is_worded = all(_WORD.search(text) and not re.match(r"\W*\d", text) for text in first[1:])
        return int(len(first) >= _FEWEST_COLUMNS and is_worded)

    def _is_head(self, row: dict[int, Box]) -> bool:
        filled = [cell for cell in row.values() if cell.count]
        section = filled[0].parent and filled[0].parent.parent if filled else None
        if section and section.tag == "thead":
            return True
        return all(cell.tag == "th" for cell in filled)


def span_of(cell: Box, name: str) -> int:
    """The cell's `colspan` or `rowspan`."""
    written = (cell.attributes.get(name) or cell.attributes.get(f"aria-{name}") or "").strip()
    return min(max(int(written[:5]), 1), _WIDEST_SPAN) if written.isdecimal() else 1


class Grids:
    """Finds the tables that a style sheet makes out of other elements."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def labels(self, passage: Passage) -> list[str]:
        """The row and column of a passage, if it stands in such a table."""
        for cell in passage.box.lineage():
            if cell.count > _MOST_IN_A_STYLED_CELL:
                break
            if cell.parent and len(self._outline.children(cell.parent)) >= _FEWEST_COLUMNS:
                for box in islice(cell.parent.lineage(), _MOST_WRAPPERS):
                    if (grid := self._as_grid(box)) and (labels := grid.labels(cell)):
                        return labels
        return []

    @cached_method
    def _as_grid(self, box: Box) -> Grid | None:
        if box.count > _MOST_CELLS:
            return None
        rows = self._folded(self._outline.children(box)) or self._aligned(list(self._rows(box)))
        return Grid(rows, self._outline) if rows else None

    def _rows(self, box: Box) -> Iterator[list[Box]]:
        waiting = self._outline.children(box)[::-1]
        while waiting:
            children = self._outline.children(waiting.pop())
            is_flat = all(len(self._outline.children(each)) < _FEWEST_COLUMNS for each in children)
            if len(children) > 1 and is_flat and all(map(self._is_cell, children[1:])):
                yield children
            else:
                waiting += reversed(children)

    def _aligned(self, rows: Rows) -> Rows:
        """Rows of as many cells each, under a head that names the columns."""
        if len(rows) <= 1 or len(rows[-1]) < _FEWEST_COLUMNS:
            return []
        width, head = len(rows[-1]), rows[0]
        body = [row for row in rows[1:] if len(row) == width]
        if len(head) not in (width, width - 1) or 2 * len(body) < len(rows) - 1:
            return []
        return self._headed(head, body)

    def _folded(self, cells: list[Box]) -> Rows:
        """Cells that wrap into rows. Only the head's words show how long a row is."""
        if len(cells) < 2 * _FEWEST_COLUMNS or not all(map(self._is_cell, cells)):
            return []
        for width in range(_FEWEST_COLUMNS, _MOST_FOLDED_COLUMNS + 1):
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
        return box.count <= _MOST_IN_A_STYLED_CELL and self._outline.size(box) <= _LONGEST_CELL

    def _is_figure(self, box: Box) -> bool:
        text = self._outline.text_of(box)
        return text[:1].isdigit() or any(price.start <= len("from ") for price in find_prices(text))

    def _is_name(self, box: Box) -> bool:
        passages = self._outline.within(box)
        return not self._is_figure(box) and bool(title_among(passages) or len(passages) == 1)
