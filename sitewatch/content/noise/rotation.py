"""The places of an HTML page, for its memory: each passage or list that rotates, or once did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from sitewatch.content.diff import counterparts
from sitewatch.content.diff.counterparts import Groups, line_of, sides
from sitewatch.content.diff.units import SHORT, Edit, Unit
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.places import Places
from sitewatch.content.html.text import digest, sentences
from sitewatch.content.noise.memory import Look, advance, as_change, is_told, mark, worth_keeping
from sitewatch.content.values import ROTATING, Change, PlaceMemory, Sighting

_SPOT_DEPTH = 3  # elements: a passage's own, its item's and its list's
_DRAWN_SHARE = 1 / 3  # of a list's items; with fewer, each is a passage that rotates by itself
_ITEM_LEVEL = 3  # a heading from this level down names an item, and one above it a list


class Rotation:
    """Sorts one check's edits into the places that rotate, and has the memory judge each.

    `edits` lead from the `old` page to the `new`, and `turns` from there to the second fetch.
    """

    def __init__(self, edits: list[Edit], turns: list[Edit], old: Places, new: Places) -> None:
        self._all, self._old, self._new = edits, old, new
        self._edits, self._turns = (
            [each for each in side if not (each.muted or each.is_move)] for side in (edits, turns)
        )
        lists = _drawn_lists(self._turns, new.outline)
        self._listed = {passage: box for box in lists for passage in new.outline.within(box)}
        self._groups = Groups()  # of the passages, lists and remembered places that are one place
        for passage, box in self._listed.items():
            self._groups.join(passage, box)
        shuffled = {each.unit.passage.box.tag for each in turns if each.is_move}
        spots = set(map(_spot, [*self._listed, *(turn.unit.passage for turn in self._turns)]))
        for move in (each for each in edits if each.is_move and not each.muted):
            if move.unit.passage.box.tag in shuffled or _spot(move.unit.passage) in spots:
                move.muted = ROTATING

    def sift(
        self, known: Sequence[PlaceMemory], seen: Sighting, describe: Callable[[Edit], Change]
    ) -> tuple[list[Edit], list[Change], tuple[PlaceMemory, ...]]:
        """The edits that are left, with the rotating ones muted; the news; the places to keep."""
        edits = self._groups.sort(self._claimed(known), lambda edit: edit.unit.passage)
        turns = self._groups.sort(self._turns, lambda turn: turn.unit.passage)
        listed = self._groups.sort(self._listed, lambda passage: passage)
        parts = self._groups.sort(known, id)
        places, changes, told = [], [], set()
        for home in {**turns, **edits, **parts}:
            own, turned = edits[home], turns[home]
            leads = [e for e in own if e.new] + [Edit(t.old, t.old) for t in turned if t.old] + own
            spots = map(_spot, listed[home] + [each.unit.passage for each in own + turned])
            place = PlaceMemory.of(parts[home], spots, next(map(describe, leads), None))
            offers = sides([] if listed[home] else list(filter(counterparts.is_offer, turned)))
            pool = tuple(line for passage in listed[home] for line in sentences(passage.text))
            place, news = advance(place, Look(sides(own), sides(turned), offers, pool), seen)
            places.append(place)
            changes += [as_change(each, place, "\n" if place.is_list else " ") for each in news]
            for edit in own:
                edit.muted = ROTATING
            told |= {edit for edit in own if is_told(line_of(edit.unit), place, news)}
        return [each for each in self._all if each not in told], changes, worth_keeping(places)

    def _claimed(self, known: Sequence[PlaceMemory]) -> list[Edit]:
        """The edits that are a part of some place. It joins the passages that make each place."""
        left = {(turn.old.passage, turn.old.key) for turn in self._turns if turn.old}
        listed = {edit for edit in self._edits if edit.unit.passage in self._listed}
        doubted = {*listed, *self._displaced(), *self._remembered(known)}
        doubted -= {edit for edit in listed if _is_same_item(edit, self._new.outline)}
        doubted |= {edit for edit in self._edits if (edit.unit.passage, edit.unit.key) in left}
        self._groups.join_counterparts(self._edits, doubted)
        self._groups.join_counterparts(self._turns, set(self._turns))
        # A sentence that came or went beside a doubted one may be a part of the same turn.
        runs = {(self._groups.of(edit.unit.passage), edit.run) for edit in doubted}
        lone = (edit for edit in self._edits if not (edit.old and edit.new))
        doubted |= {edit for edit in lone if (self._groups.of(edit.unit.passage), edit.run) in runs}
        return [edit for edit in self._edits if edit in doubted]

    def _displaced(self) -> Iterator[Edit]:
        """The removals of what is back in the second fetch, or stood in a list that rotates."""
        back = {turn.new.key: turn.new.passage for turn in self._turns if turn.new}
        lists = {_list_name(passage): box for passage, box in self._listed.items()}
        for edit in (each for each in self._edits if self._turns and not each.new):
            if home := back.get(edit.unit.key) or lists.get(_list_name(edit.unit.passage)):
                self._groups.join(edit.unit.passage, home)
                yield edit

    def _remembered(self, known: Sequence[PlaceMemory]) -> Iterator[Edit]:
        """The edits and turns from or to a value that a remembered place has shown."""
        holders = defaultdict(list)
        for place in known:
            for value in {*place.seen, *map(mark, place.shown)}:
                holders[value].append(place)
        units: list[tuple[Edit | None, Unit, Places | None]]
        units = [(each, each.old, self._old) for each in self._edits if each.old]
        units += [(each, each.new, self._new) for each in self._edits if each.new]
        units += [(t, t.old, self._new) if t.old else (t, t.unit, None) for t in self._turns]
        units += [(None, Unit(each.text, "", each), None) for each in self._listed]
        for edit, unit, page in units if known else ():
            for place in holders[mark(line_of(unit))]:
                if _is_at(unit, page, place):
                    self._groups.join(unit.passage, id(place))
                    yield from [edit] if edit else []


def _spot(passage: Passage) -> str:
    """Names a place by its markup alone, since the heading over it may rotate too."""
    boxes = islice(passage.box.lineage(), _SPOT_DEPTH)
    return digest(repr([(box.tag, box.attributes.get("class")) for box in boxes]), 12)


def _is_at(unit: Unit, page: Places | None, place: PlaceMemory) -> bool:
    """A short text, such as a price, may stand on several cards of the same markup."""
    if _spot(unit.passage) not in place.keys:
        return False
    may_recur = len(unit.text) < SHORT and not (place.is_list or unit.row)
    return not (may_recur and page) or place.region in (None, page.of(unit.passage).region)


def _list_name(passage: Passage) -> tuple[str, ...]:
    """Tells one list from another of the same markup."""
    above = passage.heading.path if passage.heading else []
    chapters = [h.text for h in above if h.level < _ITEM_LEVEL and h.index != passage.index]
    return _spot(passage), *chapters[-1:]


def _is_same_item(edit: Edit, outline: Outline) -> bool:
    heading = edit.unit.passage.heading
    is_named = edit.unit.is_cell or (heading is not None and heading.level >= _ITEM_LEVEL)
    is_repriced = is_named and counterparts.is_offer(edit)
    return is_repriced or counterparts.is_reworded(edit, edit.unit, outline)


def _drawn_lists(turns: list[Edit], outline: Outline) -> Iterator[Box]:
    """The lists whose items are drawn anew for each fetch."""
    gone: Counter[Box] = Counter()
    for turn, old in ((turn, turn.old) for turn in turns if turn.old):
        is_a_value = old.is_cell or counterparts.is_offer(turn)
        if not (is_a_value or counterparts.is_reworded(turn, old, outline)):
            gone.update(dict.fromkeys(old.passage.box.lineage(), len(old.text)))
    replaced = (box for box, size in gone.items() if 2 * size >= outline.size(box))
    for box, count in Counter(item.parent for item in replaced if item.parent).items():
        is_drawn = count >= _DRAWN_SHARE * len(outline.children(box))
        if is_drawn and counterparts.is_list(box, outline):
            yield box
