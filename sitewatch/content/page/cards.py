"""Cards and rows made of any elements: known by standing beside others of their shape."""

from functools import cache

from msgspec import Struct

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.page.outline import Box, Outline, Passage
from sitewatch.content.page.tables import Grid
from sitewatch.content.page.titles import title_among

_MOST_PASSAGES = 80
_MOST_CHARACTERS = 3000
_TITLE_WITHIN = 6  # passages from the top
_NEIGHBOURS = 4
_LONGEST_CELL = 60


class Card(Struct, frozen=True):
    box: Box
    title: str


class Cards:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._card = cache(self._as_card)
        self._grid = cache(self._as_grid)
        self._positions = cache(self._positions_in)

    def around(self, passage: Passage) -> list[Card]:
        """The cards that hold the passage, outermost first."""
        cards = [
            self._card(box) for box in passage.box.lineage() if 1 < box.count <= _MOST_PASSAGES
        ]
        return [card for card in reversed(cards) if card]

    def grid_labels(self, passage: Passage) -> list[str]:
        """The row and column of a passage in a table that is made of other elements."""
        for cell in passage.box.lineage():
            if cell.count > 3 or cell.parent is None:
                break
            for box in filter(None, (cell.parent.parent, cell.parent)):
                if (grid := self._grid(box)) and (labels := grid.labels(cell)):
                    return labels
        return []

    def lone_title(self, passage: Passage) -> str | None:
        """The title over a price that has no cards beside it."""
        first = passage.heading.index + 1 if passage.heading else 0
        for box in passage.box.lineage():
            if box.start < first or box.count > _MOST_PASSAGES or box.tag in ("body", "main"):
                break
            above = self._outline.passages[box.start : passage.index]
            if any(find_prices(each.text) for each in above[:-1]):
                break  # the title may be that other price's
            if title := title_among(above[:_TITLE_WITHIN]):
                return title
        return None

    def _as_card(self, box: Box) -> Card | None:
        outline = self._outline
        if box.tag in ("p", "ul", "ol", "dl", "dd", "tr") or outline.size(box) > _MOST_CHARACTERS:
            return None
        neighbours = [each for each in self._neighbours(box) if self._are_alike(box, each)]
        if not neighbours:
            return None
        shared = frozenset(passage.text for each in neighbours for passage in outline.within(each))
        title = title_among(self._top(box), shared) or self._logo(box)
        return Card(box, title) if title else None

    def _logo(self, box: Box) -> str | None:
        picture = box.node.css_first("img[alt]") if self._is_priced(box) else None
        return " ".join((picture.attrs.get("alt") or "").split()) if picture else None

    def _top(self, box: Box) -> list[Passage]:
        """Where the title may be: not in the list of features, nor far below the price."""
        top = self._outline.within(box)[:_TITLE_WITHIN]
        listed = (at for at, each in enumerate(top) if each.box.tag == "li" and each.box is not box)
        top = top[: next(listed, None) or None]
        priced = next(
            (at for at, each in enumerate(top) if at and find_prices(each.text)), len(top)
        )
        return top[: priced + 1] + [
            each for each in top[priced + 1 :] if each.box.level and priced < 2
        ]

    def _neighbours(self, box: Box) -> list[Box]:
        if box.parent is None:
            return []
        at = self._positions(box.parent)[box]
        near = self._outline.children(box.parent)[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
        return [each for each in near if each is not box and each.count > 1]

    def _positions_in(self, parent: Box) -> dict[Box, int]:
        return {box: at for at, box in enumerate(self._outline.children(parent))}

    def _are_alike(self, box: Box, other: Box) -> bool:
        if box.tag != other.tag or other.count > _MOST_PASSAGES:
            return False
        if self._is_priced(box) and self._is_priced(other):
            return True
        mine, theirs = (set((each.attributes.get("class") or "").split()) for each in (box, other))
        shapes = ({passage.box.tag for passage in self._outline.within(b)} for b in (box, other))
        return 2 * len(mine & theirs) >= len(mine | theirs) and next(shapes) == next(shapes)

    def _is_priced(self, box: Box) -> bool:
        return any(is_price(passage.text) for passage in self._outline.within(box)[:10])

    def _as_grid(self, box: Box) -> Grid | None:
        children = self._outline.children
        rows = [cells for row in children(box) if len(cells := children(row)) > 1]
        rows = self._aligned(rows) or self._folded(children(box))
        return Grid(rows, self._outline) if rows else None

    def _aligned(self, rows: list[list[Box]]) -> list[list[Box]]:
        """Rows of as many short cells each, under a head that names the columns."""
        if len(rows) < 2 or len(rows[-1]) < 3:
            return []
        width, head = len(rows[-1]), rows[0]
        body = [row for row in rows[1:] if len(row) == width]
        if len(head) not in (width, width - 1) or 2 * len(body) < len(rows) - 1:
            return []
        if not all(self._is_cell(cell) for row in body[:20] for cell in row[1:]):
            return []
        return [_headed(head, width), *body] if self._is_head(head[1 - width :], body) else []

    def _folded(self, cells: list[Box]) -> list[list[Box]]:
        """Cells that a style sheet wraps into rows: only the head's words show how wide they are."""
        if not 6 <= len(cells) <= 2000 or not all(map(self._is_cell, cells)):
            return []
        for width in range(3, 8):
            corner = -len(cells) % width  # an empty corner has no box
            body = [cells[at : at + width] for at in range(width - corner, len(cells), width)]
            head = cells[: width - corner]
            if corner > 1 or not body or not self._is_head(head[1 - width :], body):
                continue
            if all(self._outline.text_of(row[0])[0].isalpha() for row in body) and any(
                all(self._is_figure(cell) for cell in row[1:]) and not self._is_figure(row[0])
                for row in body
            ):
                return [_headed(head, width), *body]
        return []

    def _is_cell(self, box: Box) -> bool:
        return box.count <= 3 and self._outline.size(box) <= _LONGEST_CELL

    def _is_figure(self, box: Box) -> bool:
        text = self._outline.text_of(box)
        return text[:1].isdigit() or bool(find_prices(text))

    def _is_head(self, head: list[Box], body: list[list[Box]]) -> bool:
        cells = (self._outline.within(cell) for cell in head)
        names = [
            title_among(each) or (each and not is_price(each[0].text) and each[0].text)
            for each in cells
        ]
        below = {self._outline.text_of(cell) for row in body[:20] for cell in row[1:]}
        if not all(name and not name[0].isdigit() for name in names) or below.issuperset(names):
            return False
        return any(self._is_figure(cell) for row in body[:20] for cell in row[1:])


def _headed(head: list[Box], width: int) -> list[Box]:
    cells = [head[0]] * (width - len(head)) + head
    return [Box(cell.node, "th", {}, None, cell.start, cell.end) for cell in cells]
