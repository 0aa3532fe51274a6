"""Cards made of any elements: known by standing beside others of their shape."""

from functools import cache

from msgspec import Struct

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.titles import title_among, with_name_above

_MOST_PASSAGES = 80
_MOST_CHARACTERS = 3000
_TITLE_WITHIN = 6  # passages from the top
_NEIGHBOURS = 4


class Card(Struct, frozen=True):
    box: Box
    title: str


class Cards:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._card = cache(self._as_card)
        self._positions = cache(self._positions_in)

    def around(self, passage: Passage) -> list[Card]:
        """The cards that hold the passage, outermost first."""
        cards = [
            self._card(box) for box in passage.box.lineage() if 1 < box.count <= _MOST_PASSAGES
        ]
        return [card for card in reversed(cards) if card]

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
        before = self._outline.passages[max(passage.index - 1, first) : passage.index]
        is_bold = before and before[0].box.node.css_first("b, strong") and before[0].box.count == 1
        return title_among(before) if is_bold and not find_prices(before[0].text) else None

    def _as_card(self, box: Box) -> Card | None:
        outline = self._outline
        if box.tag in ("p", "ul", "ol", "dl", "dd", "tr") or outline.size(box) > _MOST_CHARACTERS:
            return None
        neighbours = [each for each in self._neighbours(box) if self._are_alike(box, each)]
        if not neighbours:
            return None
        shared = frozenset(passage.text for each in neighbours for passage in outline.within(each))
        top = self._top(box)
        extras = self._extras(box, top, neighbours)
        title = title_among(top, shared, extras) or self._logo(box)
        if title and len(title.split()) > 3 and self._is_priced(box):
            title = with_name_above(title, [p for p in top if p not in extras], shared)
        return Card(box, title) if title else None

    def _extras(self, box: Box, top: list[Passage], neighbours: list[Box]) -> list[Passage]:
        """What a card has above its price and the others lack: a badge, in any language."""
        plainest = min(neighbours, key=lambda each: len(self._top(each)))
        theirs = self._top(plainest)
        if len(top) <= len(theirs) or not self._is_priced(box):
            return []
        positions = {_position(each, plainest) for each in theirs}
        odd = [each for each in top if _position(each, box) not in positions]
        return odd or top[: len(top[1].text.split()) < 4]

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


def _position(passage: Passage, card: Box) -> tuple[str, int]:
    return passage.box.tag, sum(
        box.start >= card.start and box.end <= card.end for box in passage.box.lineage()
    )
