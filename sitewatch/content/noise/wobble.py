"""What the second fetch says about each edit that the first one showed."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from sitewatch.content.amounts import find_prices, is_price, without_prices
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Box
from sitewatch.content.html.places import Places
from sitewatch.content.html.text import digest, squeezed
from sitewatch.content.noise import phrases


def spot_of(unit: Unit) -> str:
    """Names a place by its markup alone, since the heading over it may rotate too."""
    boxes = islice(unit.passage.box.lineage(), 3)
    return digest(repr([(box.tag, box.attributes.get("class")) for box in boxes]), 12)


def _list_of(unit: Unit) -> tuple[str, str]:
    """Tells one list from another of the same markup."""
    passage, heading = unit.passage, unit.passage.heading
    while heading and (heading.level > 2 or heading.index == passage.index):
        heading = heading.parent
    return spot_of(unit), heading.text if heading else ""


def _kind(unit: Unit) -> tuple[str, str | None]:
    box = unit.passage.box
    return box.tag, box.attributes.get("class")


class Wobble:
    """The differences between two fetches of a page, moments apart."""

    def __init__(self, edits: list[Edit], first: Places, second: Places) -> None:
        self._first, self._second = first, second
        self.edits = [edit for edit in edits if not edit.muted and not edit.is_move]
        self._of = {_identity(edit.old): edit for edit in self.edits if edit.old}
        self._back = {edit.new.key for edit in self.edits if edit.new}
        self._shuffled = {edit.unit.passage.box.tag for edit in edits if edit.is_move}
        self._lists = list(self._rotating_lists())
        outline = first.outline
        listed = [Unit(p.text, "", p) for box in self._lists for p in outline.within(box)]
        self._list_names = {_list_of(unit) for unit in listed}
        units = [*listed, *(edit.old or edit.unit for edit in self.edits)]
        self.spots = {spot_of(unit) for unit in units}
        self.text = "\n".join(dict.fromkeys(unit.passage.text for unit in units))

    def contradicted(self, edits: list[Edit], has_rotated: Callable[[Unit], bool]) -> set[Edit]:
        found = {edit for edit in edits if self._contradicts(edit)}
        arrivals: dict[int, list[Unit]] = {}
        runs: dict[int, list[Edit]] = {}
        for edit in edits if found else ():
            runs.setdefault(edit.run, []).append(edit)
            if edit.new and edit in found:
                arrivals.setdefault(edit.run, []).append(edit.new)
        for run, units in arrivals.items():
            neighbours = runs[run]
            passages = {unit.passage for unit in units}
            # What left a paragraph may have made room for a sentence that stays.
            if not any(
                e.new and e.new.passage in passages and not e.old and e not in found
                for e in neighbours
            ):
                found.update(
                    _replaced([edit for edit in neighbours if edit.old], units, has_rotated)
                )
        return found

    def first_shows(self, value: str) -> bool:
        """Whether the first fetch has this sentence, cell or row. Addresses are not its text."""
        cells = value.partition(" (http")[0].split("|")
        return all(squeezed(cell) in self._first_text for cell in cells)

    @cached_property
    def _first_text(self) -> str:
        return squeezed("".join(passage.text for passage in self._first.outline.passages))

    def variants(self) -> Iterator[Edit]:
        """Two prices, or two states of stock, for one and the same item: an A/B test."""
        for edit in self.edits:
            old, new = edit.old, edit.new
            if old and new and _is_offer(old.text, new.text) and not self._is_listed(old):
                places = self._first.of(old.passage), self._second.of(new.passage)
                if places[0].region == places[1].region:
                    yield edit

    def _contradicts(self, edit: Edit) -> bool:
        old, new = edit.old, edit.new
        if edit.is_move:
            return edit.unit.passage.box.tag in self._shuffled or spot_of(edit.unit) in self.spots
        if new is None:
            return edit.unit.key in self._back or _list_of(edit.unit) in self._list_names
        if wobble := self._of.get(_identity(new)):
            return not (old and wobble.new and _price_holds(old.text, new.text, wobble.new.text))
        is_repriced = old is not None and self._is_same_item(old, new)
        return self._is_listed(new) and not is_repriced

    def _is_same_item(self, old: Unit, new: Unit) -> bool:
        return (
            _is_offer(old.text, new.text)
            and old.heading == new.heading != ""
            and (new.passage.heading is not None and new.passage.heading.level > 2)
        )

    def _is_listed(self, unit: Unit) -> bool:
        return any(box.holds(unit.passage.index) for box in self._lists)

    def _rotating_lists(self) -> Iterator[Box]:
        """Lists of which a third of the items are others in the second fetch."""
        outline = self._first.outline
        gone: Counter[Box] = Counter()
        for edit in self.edits:
            old = edit.old
            if old and not (edit.new and _is_offer(old.text, edit.new.text)):
                gone.update(dict.fromkeys(old.passage.box.lineage(), len(old.text)))
        items = Counter(box.parent for box, size in gone.items() if 2 * size >= outline.size(box))
        for box, count in items.items():
            children = outline.children(box) if box else []
            tags = {child.tag for child in children}
            is_list = (
                len(children) > 1 and len(tags) == 1 and tags <= {"li", "div", "article", "tr"}
            )
            if (
                box
                and is_list
                and 3 * count >= len(children)
                and not _is_a_layout(box, self._first)
            ):
                yield box


def _is_a_layout(box: Box, places: Places) -> bool:
    children = places.outline.children(box)
    classes = {child.attributes.get("class") for child in children}
    is_plain = children[0].tag == "div" and (len(classes) > 1 or classes == {None})
    return is_plain or any(each.box.level == 1 for each in places.outline.within(box))


def _identity(unit: Unit) -> tuple[int, str]:
    return unit.passage.index, unit.key


def _replaced(
    edits: list[Edit], arrivals: list[Unit], has_rotated: Callable[[Unit], bool]
) -> Iterator[Edit]:
    """What the rotating text took the place of. A paragraph beside it may really have gone."""
    passages = {unit.passage for unit in arrivals}
    kinds = {_kind(unit) for unit in arrivals}
    stay = {e.old.passage for e in edits if e.old and e.new and e.new.passage not in passages}
    gone = list(dict.fromkeys(e.old.passage for e in edits if e.old and e.old.passage not in stay))
    paired = {e.old.passage for e in edits if e.old and e.new and e.new.passage in passages}
    bare = [
        each for each in gone if (each.box.tag, each.box.attributes.get("class")) == ("p", None)
    ]
    known = {edit.old.passage for edit in edits if edit.old and has_rotated(edit.old)}
    size = sum(len(each.text) for each in passages) / len(passages)
    bare.sort(key=lambda each: (each not in known, each not in paired, abs(len(each.text) - size)))
    spared = {*bare[len(passages) :], *stay}
    for edit in edits:
        if (
            edit.old
            and not edit.new
            and _kind(edit.old) in kinds
            and edit.old.passage not in spared
        ):
            yield edit


def _is_offer(one: str, other: str) -> bool:
    rests = (without_prices(text, find_prices(text)) for text in (one, other))
    if next(rests) == next(rests):
        return True
    is_bare = is_price(one) and is_price(other) and not (one[0].isalpha() and one[:4] != other[:4])
    is_short = max(len(one), len(other)) < 80
    return is_bare or (is_short and all(map(phrases.AVAILABILITY.search, (one, other))))


def _price_holds(old: str, first: str, second: str) -> bool:
    """A new price in a sentence whose other words rotate."""
    was, now, again = ([p.amount for p in find_prices(text)] for text in (old, first, second))
    return bool(now) and was != now == again and old[:8] == first[:8] == second[:8]
