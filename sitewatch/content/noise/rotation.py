"""Rotating text, which differs between two fetches: muted, and reported once it has settled."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby, islice

from msgspec.structs import replace

from sitewatch.content.amounts import find_prices, is_price, with_amounts, without_prices
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Box
from sitewatch.content.html.places import Places
from sitewatch.content.html.text import digest, squeezed
from sitewatch.content.noise import phrases
from sitewatch.content.values import ROTATING, Change, RotatingSpot, Sighting
from sitewatch.vocabulary import EditKind

# Two fetches of a rotating passage often agree by chance, so one of its known values must stay.
_CALM_CHECKS = 3
_MOST_SPOTS = 20
_MOST_VARIANTS = 50
_MOST_OWED = 20_000  # characters for each spot


def _spot_of(unit: Unit) -> str:
    """Names a place by its markup alone, since the heading over it may rotate too."""
    boxes = islice(unit.passage.box.lineage(), 3)
    return digest(repr([(box.tag, box.attributes.get("class")) for box in boxes]), 12)


def _list_of(unit: Unit) -> tuple[str, str]:
    """Tells one list from another of the same markup."""
    passage, heading = unit.passage, unit.passage.heading
    while heading and (heading.level > 2 or heading.index == passage.index):
        heading = heading.parent
    return _spot_of(unit), heading.text if heading else ""


def _kind(unit: Unit) -> tuple[str, str | None]:
    box = unit.passage.box
    return box.tag, box.attributes.get("class")


class SecondFetch:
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
        self.spots = {_spot_of(unit) for unit in units}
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
            return edit.unit.passage.box.tag in self._shuffled or _spot_of(edit.unit) in self.spots
        if new is None:
            return edit.unit.key in self._back or _list_of(edit.unit) in self._list_names
        if turn := self._of.get(_identity(new)):
            return not (old and turn.new and _price_holds(old.text, new.text, turn.new.text))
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


class Rotation:
    """Mutes one check's rotating edits, given the spots that were `known` to rotate.

    Call `sift` once, and then keep `memory` for the next check.
    """

    def __init__(
        self, known: tuple[RotatingSpot, ...], seen: Sighting, describe: Callable[[Edit], Change]
    ) -> None:
        self._known = {each.spot: each for each in known}
        self._owed = {each.spot: list(each.owed) for each in known}
        self._seen, self._describe = seen, describe
        self._shown: dict[str, list[str]] = {}
        self._edited: set[str] = set()
        self._tested: set[str] = set()

    def sift(self, edits: list[Edit], second_fetch: SecondFetch) -> tuple[list[Edit], list[Change]]:
        """The edits to report or mute, and the changes of spots that settled or show two prices."""
        open_edits = [edit for edit in edits if not edit.muted]
        doubtful = second_fetch.contradicted(open_edits, self._has_rotated) | self._familiar(
            open_edits
        )
        tests = list(self._tests(edits, second_fetch))
        taken = {edit for edit, _ in tests}
        vacated = {
            (e.run, _spot_of(e.unit)) for e in open_edits if not e.new and self._continues(e)
        }
        for edit in open_edits:
            if edit in doubtful or edit in taken:
                edit.muted = ROTATING
                self._hold(edit)
            elif self._continues(edit) or (vacated and _fills(edit, vacated)):
                self._hold(edit)
                taken.add(edit)
        for edit in second_fetch.edits:
            self._note(_spot_of(edit.unit), edit)
        changes = [change for _, change in tests] + self._settle(second_fetch)
        return [edit for edit in edits if edit not in taken], changes

    @property
    def memory(self) -> tuple[RotatingSpot, ...]:
        spots = sorted(self._known.values(), key=lambda each: (not each.owed, each.calm))
        return tuple(spots[:_MOST_SPOTS])

    def _has_rotated(self, unit: Unit) -> bool:
        known = self._known.get(_spot_of(unit))
        return known is not None and _mark(unit.text) in known.variants

    def _familiar(self, edits: list[Edit]) -> set[Edit]:
        """Turns that a rotation has taken before."""
        found = set()
        for edit in edits if self._known else ():
            known = self._known.get(_spot_of(edit.unit))
            if known and known.rounds > 1 and _mark(edit.unit.text) in known.variants:
                found.add(edit)
        fresh = {edit.run for edit in edits if edit.new and edit not in found}
        return {edit for edit in found if edit.new or edit.run not in fresh}

    def _tests(self, edits: list[Edit], second_fetch: SecondFetch) -> Iterator[tuple[Edit, Change]]:
        leading = {(e.new.passage, e.new.key): e for e in edits if e.new and not e.is_move}
        for variant in second_fetch.variants():
            first, second = variant.old, variant.unit
            assert first
            spot = _spot_of(first)
            known = self._known[spot].variants if spot in self._known else ()
            self._tested.add(spot)
            if _mark(first.text) not in known or _mark(second.text) not in known:
                edit = leading.get((first.passage, first.key)) or Edit(first, first)
                change = replace(self._describe(edit), muted=None, layer="product")
                both = f"{first.text} or {second.text}"
                yield edit, with_amounts(replace(change, current_value=both))

    def _continues(self, edit: Edit) -> bool:
        owed = self._owed.get(_spot_of(edit.unit), []) if self._owed and not edit.is_move else []
        return any(_leads_to(each, edit) for each in owed)

    def _hold(self, edit: Edit) -> None:
        if edit.is_move:
            return
        spot = _spot_of(edit.unit)
        if edit.muted:
            self._note(spot, edit)
        self._edited.add(spot)
        owed = self._owed.setdefault(spot, [])
        if sum(len(each.previous_value or each.current_value or "") for each in owed) > _MOST_OWED:
            return
        change = replace(self._describe(edit), muted=None, since=self._seen)
        if earlier := next((each for each in owed if _leads_to(each, edit)), None):
            owed.remove(earlier)
            previous = earlier.previous_value if edit.old else change.current_value
            change = replace(change, previous_value=previous, since=earlier.since)
        if change.previous_value != change.current_value:
            owed.append(change)

    def _note(self, spot: str, edit: Edit) -> None:
        marks = [_mark(unit.text) for unit in (edit.old, edit.new) if unit]
        self._shown.setdefault(spot, []).extend(marks)

    def _settle(self, second_fetch: SecondFetch) -> list[Change]:
        changes: list[Change] = []
        for spot in dict.fromkeys([*self._known, *self._owed, *self._shown]):
            was = self._known.pop(spot, RotatingSpot(spot=spot))
            is_rotating = spot in second_fetch.spots or (spot in self._shown and not was.rounds)
            calm = 0 if is_rotating else 1 if spot in self._edited else was.calm + 1
            rounds = max(was.rounds + is_rotating, 2 * (spot in self._tested))
            owed = _netted(self._owed.get(spot, []), second_fetch.first_shows)
            due = self._due(owed, was, calm, second_fetch)
            changes += _merged(due)
            variants = tuple(dict.fromkeys([*self._shown.get(spot, []), *was.variants]))
            if is_rotating or rounds > 1:
                self._known[spot] = RotatingSpot(
                    spot=spot,
                    owed=tuple(each for each in owed if each not in due),
                    variants=variants[:_MOST_VARIANTS],
                    rounds=min(rounds, 2),
                    calm=min(calm, _CALM_CHECKS),
                )
        return changes

    def _due(
        self, owed: list[Change], was: RotatingSpot, calm: int, second_fetch: SecondFetch
    ) -> list[Change]:
        if not calm:
            # One passage may come to rest while another of the same markup goes on.
            shown = {*was.variants, *self._shown.get(was.spot, ())}
            return [
                each
                for each in owed
                if each.current_value and each.current_value not in second_fetch.text
                if _mark(each.current_value) not in shown
                or (each in was.owed and each.previous_value)
            ]
        is_new = any(_mark(c.current_value) not in was.variants for c in owed if c.current_value)
        is_gone = not any(each.current_value for each in owed)
        return owed if was.rounds < 2 or is_new or is_gone or calm >= _CALM_CHECKS else []


def _mark(text: str) -> str:
    return digest(text, 8)


def _fills(edit: Edit, vacated: set[tuple[int, str]]) -> bool:
    return edit.old is None and (edit.run, _spot_of(edit.unit)) in vacated


def _leads_to(owed: Change, edit: Edit) -> bool:
    if edit.old:
        return owed.current_value == edit.old.text
    return owed.current_value is None and owed.previous_value == edit.unit.text


def _netted(owed: list[Change], is_shown: Callable[[str], bool]) -> list[Change]:
    """Without the text that left one place in a list and came to another, or has gone again."""
    kept = {each.previous_value for each in owed} & {each.current_value for each in owed}
    rest = (
        replace(
            each,
            previous_value=None if each.previous_value in kept else each.previous_value,
            current_value=None
            if each.current_value in kept or not is_shown(each.current_value or "")
            else each.current_value,
        )
        for each in owed
    )
    return [each for each in rest if each.previous_value or each.current_value]


def _merged(owed: list[Change]) -> Iterator[Change]:
    for _, group in groupby(sorted(owed, key=lambda c: c.region), lambda c: c.region):
        parts = list(group)
        previous = " ".join(filter(None, (each.previous_value for each in parts))) or None
        current = " ".join(filter(None, (each.current_value for each in parts))) or None
        kind: EditKind = "changed" if previous and current else "added" if current else "removed"
        change = replace(parts[0], kind=kind, previous_value=previous, current_value=current)
        yield with_amounts(replace(change, previous_amount=None, current_amount=None))
