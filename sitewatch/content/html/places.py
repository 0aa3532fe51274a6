"""What a person would call the place where a passage stands."""

from functools import cache

from msgspec import Struct

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.caching import cached_method
from sitewatch.content.html.cards import TERMS, Cards, label_in
from sitewatch.content.html.outline import SEPARATOR, Box, Heading, Outline, Passage
from sitewatch.content.html.struck import unmarked
from sitewatch.content.html.tables import Grid, Grids, cells_of, table_of

_LONGEST_NAME = 80
_PAIR = 2  # passages: a term, and its price
_MOST_CARDS = 2  # one within another, whose titles name a place
_TERM_WITHIN = 50  # passages above its definition
_PRICE_WITHIN = 200  # passages from the top of a table or card
_LONGEST_FACT = 120  # a longer passage is prose, and its headings place it well enough


class Place(Struct, frozen=True):
    region: str
    shared: str  # without the page's own title, so that other pages can have the same
    is_anchored: bool
    is_item: bool = False  # in a table or on a card
    has_prices: bool = False  # that table or card has


class Places:
    """Names the place of each passage and row of one outline."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.cards = outline, Cards(outline)
        self._grids = Grids(outline)
        self.grid = cache(lambda table: Grid.of_table(table, outline))
        self._cells = cache(lambda row: cells_of(row, outline))

    def of_row(self, row: Box) -> Place:
        first, last = self.outline.passages[row.start], self.outline.children(row)[-1]
        table = table_of(row)
        labels = self.grid(table).row_labels(last) or [first.text]
        return self._named(first, [*self._caption(table), *labels], table)

    @cached_method
    def of(self, passage: Passage) -> Place:
        return self._named(passage, *self._labels(passage))

    def _named(self, passage: Passage, labels: list[str], item: Box | None) -> Place:
        headings = [] if passage.noise or not passage.heading else passage.heading.path
        path = [each for each in headings if each.level == 1 or self._is_over(each, passage, item)]
        names = [self._heading_name(each.index) for each in path]
        has_prices = item is not None and self._has_prices(item)
        region = _joined([*names, *labels])
        if not region:
            landmark = _landmark(passage) or passage.noise
            name = self._heading_over_ignored(passage) or landmark or "page"
            return Place(name, landmark or "page", landmark is not None)
        own = int(bool(path) and (path[0].level == 1 or self._is_first(path[0].index)))
        shared = _joined([*names[own:], *labels]) or "page"
        return Place(region, shared, True, item is not None, has_prices)

    def _heading_over_ignored(self, passage: Passage) -> str:
        """Content that a rule mutes is named by its headings, as it was before the rule."""
        is_content = self.outline.is_ignored(passage.box.node) and self.outline.is_in_main(passage)
        path = passage.heading.path if is_content and passage.heading else []
        return _joined([self._heading_name(each.index) for each in path])

    def _is_over(self, heading: Heading, passage: Passage, item: Box | None) -> bool:
        """A heading on the passage's card is one of its labels. One on another card is neither."""
        if item is None:
            return True
        cards = self.cards.around(self.outline.passages[heading.index])
        return not item.holds(heading.index) and all(
            card.box.holds(passage.index) for card in cards
        )

    def _heading_name(self, index: int) -> str:
        passage = self.outline.passages[index]
        return (find_prices(passage.text) and label_in(passage)) or passage.text

    def _is_first(self, index: int) -> bool:
        return all(passage.noise for passage in self.outline.passages[:index])

    def _labels(self, passage: Passage) -> tuple[list[str], Box | None]:
        """The names below the headings, and the table or card that gives them."""
        cell = passage.cell
        if cell and cell.parent and self._cells(cell.parent):
            table = table_of(cell.parent)
            labels = self.grid(table).labels(cell) or [label_in(self.outline.within(cell)[0])]
            return [*self._caption(table), *labels], table
        if passage.noise or len(passage.text) > _LONGEST_FACT:
            return self._terms(passage), None
        if labels := self._grids.labels(passage):
            return labels, passage.box
        own = self._own_label(passage)
        if cards := self.cards.around(passage):
            nearest = cards[-_MOST_CARDS:]
            return [*(card.title for card in nearest), *self._terms(passage), *own], nearest[0].box
        terms = self._terms(passage)
        is_unnamed = is_price(passage.text) and not (terms or any(own))
        if is_unnamed and (title := self.cards.lone_title(passage)):
            return [title], None
        return [*terms, *own], None

    def _caption(self, table: Box) -> list[str]:
        first = self.outline.children(table)[:1]
        return [self.outline.text_of(box) for box in first if box.tag == "caption"]

    def _own_label(self, passage: Passage) -> list[str]:
        """The words before a price on its line, and whether it is monthly or yearly."""
        if not find_prices(passage.text) or passage.text[-1] in ".。":
            return []
        before = self.outline.passages[passage.index - 1]
        is_term = passage.index and TERMS.fullmatch(before.text) and before.text[0].isupper()
        parent = passage.box.parent
        is_pair = parent is not None and before.box.parent is parent and parent.count == _PAIR
        return [before.text if is_term and is_pair else label_in(passage)]

    def _terms(self, passage: Passage) -> list[str]:
        """The terms of the definitions, and the summaries of the details, that hold it."""
        terms = []
        for box in passage.box.lineage():
            if passage.heading and box.holds(passage.heading.index):
                break
            if box.tag == "dd" and (term := self._term_over(box)):
                terms.append(term)
            elif box.tag == "details" and box.start < passage.index:
                terms.append(self.outline.passages[box.start].text)
        return terms[::-1]

    def _term_over(self, definition: Box) -> str | None:
        start = definition.parent.start if definition.parent else 0
        for at in range(definition.start - 1, max(start, definition.start - _TERM_WITHIN) - 1, -1):
            for box in self.outline.passages[at].box.lineage():
                if box.tag == "dt" and box.parent is definition.parent:
                    return self.outline.text_of(box)
        return None

    @cached_method
    def _has_prices(self, box: Box) -> bool:
        return any(is_price(passage.text) for passage in self.outline.within(box)[:_PRICE_WITHIN])


def _joined(names: list[str]) -> str:
    lines = (" ".join(unmarked(name).split()).rstrip(":： ") for name in names)
    short = (n if len(n) <= _LONGEST_NAME else n[:_LONGEST_NAME].rstrip() + "…" for n in lines)
    return SEPARATOR.join(dict.fromkeys(filter(None, short)))


def _landmark(passage: Passage) -> str | None:
    for box in passage.box.lineage():
        if box.tag in ("nav", "header", "footer", "aside", "dialog"):
            return {"nav": "navigation", "aside": "sidebar"}.get(box.tag, box.tag)
        if box.attributes.get("id") and box.tag != "body":
            return f"#{box.attributes['id']}"
    return None
