"""Which passages of two pages stand for each other, and how the two sides of an edit relate."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from sitewatch.content.amounts import find_prices, is_price, without_prices
from sitewatch.content.diff.three_way import Lines, Words
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.stock.wording import says_stock

Thing = TypeVar("Thing")

_ITEM_TAGS = ("li", "div", "article", "tr")
_NAME = 4  # characters by which a name before a price is told from another
_NEIGHBOURS = 10  # passages on either side, which reach into the next items of a list


class Groups:
    """Things that are joined, two at a time, into groups."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def of(self, thing: Hashable) -> Hashable:
        """The member that stands for the thing's group."""
        while thing in self._parents:
            thing = self._parents[thing]
        return thing

    def join(self, thing: Hashable, other: Hashable) -> None:
        if self.of(thing) != self.of(other):
            self._parents[self.of(thing)] = self.of(other)

    def join_counterparts(self, edits: list[Edit], favoured: Collection[Edit]) -> None:
        for old, new in _counterparts(edits, favoured) if favoured else ():
            self.join(old, new)

    def sort(
        self, things: Iterable[Thing], member: Callable[[Thing], Hashable]
    ) -> defaultdict[Hashable, list[Thing]]:
        """The things, by the group of the member that each belongs to."""
        groups = defaultdict(list)
        for each in things:
            groups[self.of(member(each))].append(each)
        return groups


def _counterparts(edits: list[Edit], favoured: Collection[Edit]) -> list[tuple[Passage, Passage]]:
    """Each earlier passage with the later one that it became, or that took its place.

    Of those that only came or went, it looks at the `favoured` edits and their neighbours.
    """
    pairs = [(edit.old.passage, edit.new.passage) for edit in edits if edit.old and edit.new]
    taken = {passage for pair in pairs for passage in pair}
    first = {edit.unit.passage for edit in favoured}
    runs: dict[object, tuple[dict[Passage, None], dict[Passage, None]]] = {}
    for edit in edits:
        passage = edit.unit.passage
        if not (edit.old and edit.new):
            markup = passage.box.tag, passage.box.attributes.get("class")
            runs.setdefault((edit.run, markup), ({}, {}))[bool(edit.new)][passage] = None
    for gone, come in runs.values():
        if first.isdisjoint([*gone, *come]):
            continue
        arrivals = sorted(come, key=lambda passage: passage not in first)
        pairs += _replacements([each for each in gone if each not in taken], arrivals, taken, first)
    return pairs


def _replacements(
    gone: list[Passage], come: list[Passage], taken: set[Passage], first: set[Passage]
) -> Iterator[tuple[Passage, Passage]]:
    """Of passages with one markup. A plain paragraph that is left over may really have gone."""
    for new in (each for each in come if each not in taken):
        if gone:
            size = len(new.text)
            old = min(gone, key=lambda each: (each not in first, abs(len(each.text) - size)))
            gone.remove(old)
            yield old, new
    for old in gone if come else ():
        if old.box.tag != "p" or old.box.attributes.get("class"):
            yield old, come[0]
    yield from pairwise(each for each in (*gone, *come) if each in first)


def unpaired_across_lists(edits: list[Edit]) -> list[Edit]:
    """The edits, with two for each that leads from an item of a list to text outside any."""
    found = []
    for edit in edits:
        sides = [_is_in_an_item(unit.passage) for unit in edit.units]
        if sides[0] == sides[-1] or edit.is_move or edit.muted:
            found.append(edit)
        else:
            found += [Edit(edit.old, None, edit.run), Edit(None, edit.new, edit.run)]
    return found


def _is_in_an_item(passage: Passage) -> bool:
    return any(box.tag in ("li", "tr") for box in passage.box.lineage())


def line_of(unit: Unit) -> str:
    return unit.text + "".join(f" ({address})" for _, address in unit.files)


def sides(edits: list[Edit]) -> tuple[Lines, Lines]:
    """The lines that the edits took away, and those that they brought."""
    gone = tuple(line_of(edit.old) for edit in edits if edit.old)
    return gone, tuple(line_of(edit.new) for edit in edits if edit.new)


def is_offer(edit: Edit) -> bool:
    """Whether it leads from one price or state of stock to another, under the same heading."""
    if not (edit.old and edit.new) or edit.old.text == edit.new.text:
        return False
    texts = edit.old.text, edit.new.text
    if edit.old.heading != edit.new.heading and not edit.new.passage.is_heading:
        return False
    if len({without_prices(text, find_prices(text)) for text in texts}) == 1:
        return True
    is_renamed = texts[0][0].isalpha() and texts[0][:_NAME] != texts[1][:_NAME]
    if all(map(is_price, texts)) and not is_renamed:
        return True
    return all(map(says_stock, texts))


def is_reworded(edit: Edit, unit: Unit, outline: Outline) -> bool:
    """Whether its two sides are more like each other than `unit`, one of them, is like a neighbour.

    "Gift idea 3" for "Gift idea 7" is another item, if its list is full of gift ideas.
    """
    words = Words()
    if not (edit.old and edit.new and words.are_alike(edit.old.text, edit.new.text)):
        return False
    at, shared = unit.passage.index, words.shared(edit.old.text, edit.new.text)
    near = outline.passages[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
    return all(words.shared(unit.text, each.text) < shared for each in near if each.index != at)


def is_list(box: Box, outline: Outline) -> bool:
    """Whether its children can stand for each other, which the columns of a layout cannot."""
    children = outline.children(box)
    tags = {child.tag for child in children}
    classes = {child.attributes.get("class") for child in children}
    if len(children) == 1 or len(tags) != 1 or not tags.issubset(_ITEM_TAGS):
        return False
    is_layout = tags == {"div"} and (len(classes) > 1 or classes == {None})
    return not (is_layout or any(each.box.level == 1 for each in outline.within(box)))
