"""Tables of data: their rows, and the labels of each cell."""

import re
from functools import cache, cached_property

from sitewatch.content.amounts import find_prices
from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.html.titles import title_among

_WIDEST_SPAN = 100
_MOST_IN_A_CELL = 12  # passages; a cell with more is part of the page's layout
_LONGEST_LABEL = 80
_WORD = re.compile(r"[^\W\d_]")


def cells_of(row: Box, outline: Outline) -> list[Box]:
    """The cells of a row of data, or none if the row only lays out the page."""
    cells = [box for box in outline.children(row) if box.tag in ("td", "th")]
    if len(cells) < 2 or sum(cell.count for cell in cells) != row.count:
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
        self._names = cache(self._row_names)
        for y, cells in enumerate(rows):
            x = 0
            for cell in cells:
                while x in self._rows[y]:
                    x += 1
                self._corner[cell] = (y, x)
                width = _span(cell, "colspan")
                for row in self._rows[y : y + _span(cell, "rowspan")]:
                    row.update(dict.fromkeys(range(x, x + width), cell))
                x += width

    @classmethod
    def of_table(cls, table: Box, outline: Outline) -> "Grid":
        rows, waiting = [], [table]
        while waiting:
            box = waiting.pop()
            if box.tag == "tr":
                rows.append([each for each in outline.children(box) if each.tag in ("td", "th")])
            else:
                waiting += reversed(outline.children(box))
        return cls(rows, outline)

    def labels(self, cell: Box) -> list[str]:
        return [*self.row_labels(cell), *self.column_labels(cell)]

    def row_labels(self, cell: Box) -> list[str]:
        y, x = self._corner.get(cell, (0, 0))
        if y < self._head_rows:
            return []
        worded, first = ([label for at, label in names if at < x] for names in self._names(y))
        return worded or first

    def _row_names(self, y: int) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
        """The labels in words that lead a row, and its first label, each with its column."""
        labels = []
        for cell in dict.fromkeys(cell for _, cell in sorted(self._rows[y].items())):
            if label := self._label(cell):
                labels.append((self._corner[cell][1], label))
            # A group that spans rows, a rank or a tick box does not tell the row from the others.
            if _WORD.search(label) and _span(cell, "rowspan") == 1:
                break
        worded = [
            (x, label) for x, label in labels if _WORD.search(label) and not find_prices(label)
        ]
        return worded, labels[:1]

    def column_labels(self, cell: Box) -> list[str]:
        y, x = self._corner.get(cell, (0, 0))
        above = dict.fromkeys(row[x] for row in self._rows[: min(y, self._head_rows)] if x in row)
        # A cell across the whole table heads a group of rows, not a column.
        own = (c for c in above if c is not cell and _span(c, "colspan") < len(self._rows[y]))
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
            return min(marked or 1, 4)
        # With no markup to go by, a first row of words is the head, unless rows are name and value.
        first = [self._label(cell) for cell in self._rows[0].values()]
        is_worded = all(_WORD.search(text) and not re.match(r"\W*\d", text) for text in first[1:])
        return int(len(first) > 2 and is_worded)

    def _is_head(self, row: dict[int, Box]) -> bool:
        filled = [cell for cell in row.values() if cell.count]
        section = filled[0].parent and filled[0].parent.parent if filled else None
        if section and section.tag == "thead":
            return True
        return all(cell.tag == "th" for cell in filled)


def _span(cell: Box, name: str) -> int:
    written = (cell.attributes.get(name) or cell.attributes.get(f"aria-{name}") or "").strip()
    return min(max(int(written[:5]), 1), _WIDEST_SPAN) if written.isdecimal() else 1
