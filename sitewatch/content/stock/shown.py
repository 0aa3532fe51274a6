"""The changes of stock between two versions that only their markup shows."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.lines import value_change
from sitewatch.content.html.outline import Box, Passage
from sitewatch.content.html.places import Places
from sitewatch.content.html.teasers import Teasers
from sitewatch.content.html.text import squeezed
from sitewatch.content.stock.marks import SIZE, Mark, box_around, marks_in
from sitewatch.content.stock.products import product_at
from sitewatch.content.stock.wording import is_buy_button, stock_label
from sitewatch.content.values import Change
from sitewatch.vocabulary import Availability

MICRODATA = "microdata availability"

_WORDS = {"in_stock": "in stock", "out_of_stock": "out of stock", "preorder": "pre-order"}

_MOST_SEARCHED = 200  # passages of a box, for the one that has a label

Key = tuple[str, str]  # a product, and the label of one of its elements


def shown_changes(before: Places, after: Places, bases: tuple[str, str]) -> list[Change]:
    """A change for each element that is on both pages, and shows another state."""
    old, new = _Page(before, bases[0]), _Page(after, bases[1])
    return [
        *_swapped_labels(old, new),
        *_marked(old, new),
        *_reworded(old, new),
        *_microdata(old, new),
    ]


class _Page:
    def __init__(self, places: Places, base: str) -> None:
        self._places, self._outline = places, places.outline
        self._teasers = Teasers(places, base)
        self.states: dict[Key, Availability] = {}
        self.microdata: dict[Key, Availability] = {}
        self.labels: list[Key] = []  # those that a class marks
        self.hidden: Counter[Key] = Counter()
        self._passages: dict[Key, Passage] = {}
        for mark in marks_in(self._outline):
            box = box_around(mark.node, self._boxes)
            if self._counts(mark, box):
                self._note(mark, box)

    def _counts(self, mark: Mark, box: Box) -> bool:
        outline = self._outline
        if box.parent is None:  # outside what `select` matches
            return False
        if all(each.noise for each in outline.within(box)) or outline.is_ignored(mark.node):
            return False
        return mark.by != "size" or bool(SIZE.fullmatch(mark.label)) or self._sells

    def _note(self, mark: Mark, box: Box) -> None:
        product = product_at(box, self._places)
        is_whole = mark.by == "class" and box.count > 1 and box.node.mem_id == mark.node.mem_id
        key = product, "" if is_whole else mark.label
        content = [each for each in self._outline.within(box)[:_MOST_SEARCHED] if not each.noise]
        labelled = (each for each in content if _has(each, key[1] or product))
        self._passages.setdefault(key, next(labelled, (content or self._content)[0]))
        if mark.by == "class" and key[1]:
            self.labels.append(key)
        if mark.by == "hiding":
            self.hidden[key] += 1
        elif mark.by == "microdata":
            variant = sum(each[0] == product for each in self.microdata)
            self.microdata[product, "*" * variant] = mark.availability
        elif self.states.get(key) != "out_of_stock":
            self.states[key] = mark.availability

    @cached_property
    def _boxes(self) -> dict[int, Box]:
        return {box.node.mem_id: box for box in self._outline.boxes}

    @cached_property
    def _content(self) -> list[Passage]:
        return [each for each in self._outline.passages if not each.noise]

    @cached_property
    def _sells(self) -> bool:
        return any(find_prices(each.text) or is_buy_button(each.text) for each in self._content)

    @cached_property
    def _by_product(self) -> dict[str, list[Passage]]:
        found: dict[str, list[Passage]] = {}
        for each in self._content:
            found.setdefault(product_at(each.box, self._places), []).append(each)
        return found

    @cached_property
    def _lines(self) -> set[Key]:
        return {(name, each.text) for name, its in self._by_product.items() for each in its}

    @cached_property
    def _swatches(self) -> set[Key]:
        """The elements that have a name in place of a text."""
        return {
            (product_at(box_around(node, self._boxes), self._places), name)
            for node in self._outline.boxes[0].node.css("[aria-label], [title]")
            if (name := node.attrs.get("aria-label") or node.attrs.get("title"))
        }

    def has(self, key: Key) -> bool:
        is_known = key in self.states or key in self._lines
        return is_known or bool(self.count(key)) or key in self._swatches

    def count(self, key: Key) -> int:
        """How many of the product's passages show the label."""
        return sum(_has(each, key[1]) for each in self._by_product.get(key[0], ()))

    def change(self, key: Key, was: str, now: str, other: "_Page") -> Change:
        """A change of stock at the key's mark, on this page or else on the other."""
        page = self if key in self._passages else other
        passage = page._passages[key]
        place = page._places.of(passage)
        # On a listing, these lead to the product's own page, which may tell of the same.
        teasers = tuple(page._teasers.among([(passage, passage.text)])) if key[0] else ()
        change = value_change(place.region, was or None, now or None, "product")
        teasers = tuple(each for each in teasers if each.links)
        change = replace(change, previous_teasers=teasers, current_teasers=teasers)
        return replace(change, place=place.shared, aspect="state", product=key[0])


def _has(passage: Passage, label: str) -> bool:
    """A short label is a word of its own, or one element's: "M" is in "S M L", not in "Men"."""
    if len(label) > len("XXL"):
        return squeezed(label) in squeezed(passage.text)
    return not label or label in passage.seamed.replace("\0", " ").split()


def _marked(old: _Page, new: _Page) -> Iterator[Change]:
    for key in {**old.states, **new.states}:
        was, now = (page.states.get(key, "in_stock") for page in (old, new))
        if was != now and old.has(key) and new.has(key):
            name = key[1] or key[0]
            values = (f"{name} ({_WORDS[each]})" if name else _WORDS[each] for each in (was, now))
            yield replace(new.change(key, next(values), next(values), old), availability=now)


def _reworded(old: _Page, new: _Page) -> Iterator[Change]:
    """A label whose words changed with its mark, which tells the state in any language."""
    gone, come = (
        {key[0]: key for key in page.labels if not other.has(key)}
        for page, other in ((old, new), (new, old))
    )
    for product in filter(come.__contains__, gone):
        was, now = gone[product], come[product]
        if old.states[was] != new.states[now]:
            yield replace(new.change(now, was[1], now[1], old), availability=new.states[now])


def _microdata(old: _Page, new: _Page) -> Iterator[Change]:
    if len(old.microdata) != len(new.microdata) and all(not key[0] for key in new.microdata):
        return  # variants without a name are known only by their turn
    for key, now in new.microdata.items():
        if (was := old.microdata.get(key, now)) != now:
            region = f"{key[0]} {MICRODATA}".strip()
            change = value_change(region, _WORDS[was], _WORDS[now], "product")
            yield replace(change, aspect="state", availability=now, product=key[0])


def _swapped_labels(old: _Page, new: _Page) -> Iterator[Change]:
    """Labels that both pages have, and only one hides. "In stock" alone may be an opened tab."""
    hidden, shown = (
        [key for key in keys if old.count(key) == new.count(key)]
        for keys in (new.hidden - old.hidden, old.hidden - new.hidden)
    )
    for product, key in {key[0]: key for key in (*hidden, *shown)}.items():
        was, now = ([label for of, label in keys if of == product] for keys in (hidden, shown))
        before, after = _state(was), _state(now)
        if before != after:
            change = new.change(key, "\n".join(was), "\n".join(now), old)
            yield replace(change, availability=after)


def _state(labels: list[str]) -> Availability:
    states = (stock.availability for stock in map(stock_label, labels) if stock)
    return next((each for each in states if each != "in_stock"), "in_stock")
