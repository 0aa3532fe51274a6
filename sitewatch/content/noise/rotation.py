"""Mutes what differs between two fetches, and reports it once it has settled."""

from collections.abc import Callable, Iterator
from itertools import groupby

from msgspec.structs import replace

from sitewatch.content.amounts import with_amounts
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.text import digest
from sitewatch.content.noise.wobble import Wobble, spot_of
from sitewatch.content.values import ROTATING, Change, Sighting, Wavering
from sitewatch.vocabulary import EditKind

# Two fetches of a rotating passage often agree by chance, so one of its known values must stay.
_CALM_CHECKS = 3
_MOST_SPOTS = 20
_MOST_VARIANTS = 50
_MOST_OWED = 20_000  # characters for each spot


class Rotation:
    """One check's reckoning with the passages of a page that waver."""

    def __init__(
        self, known: tuple[Wavering, ...], seen: Sighting, describe: Callable[[Edit], Change]
    ) -> None:
        self._known = {each.spot: each for each in known}
        self._owed = {each.spot: list(each.owed) for each in known}
        self._seen, self._describe = seen, describe
        self._shown: dict[str, list[str]] = {}
        self._stirred: set[str] = set()
        self._tested: set[str] = set()

    def sift(self, edits: list[Edit], wobble: Wobble) -> tuple[list[Edit], list[Change]]:
        """The edits that stand, muted or not, and the changes that only memory can tell."""
        open_edits = [edit for edit in edits if not edit.muted]
        doubtful = wobble.contradicted(open_edits, self._has_rotated) | self._familiar(open_edits)
        tests = list(self._tests(edits, wobble))
        taken = {edit for edit, _ in tests}
        vacated = {(e.run, spot_of(e.unit)) for e in open_edits if not e.new and self._continues(e)}
        for edit in open_edits:
            if edit in doubtful or edit in taken:
                edit.muted = ROTATING
                self._hold(edit)
            elif self._continues(edit) or (vacated and _fills(edit, vacated)):
                self._hold(edit)
                taken.add(edit)
        for edit in wobble.edits:
            self._note(spot_of(edit.unit), edit)
        changes = [change for _, change in tests] + self._settle(wobble)
        return [edit for edit in edits if edit not in taken], changes

    @property
    def memory(self) -> tuple[Wavering, ...]:
        spots = sorted(self._known.values(), key=lambda each: (not each.owed, each.calm))
        return tuple(spots[:_MOST_SPOTS])

    def _has_rotated(self, unit: Unit) -> bool:
        known = self._known.get(spot_of(unit))
        return known is not None and _mark(unit.text) in known.variants

    def _familiar(self, edits: list[Edit]) -> set[Edit]:
        """Turns that a rotation has taken before."""
        found = set()
        for edit in edits if self._known else ():
            known = self._known.get(spot_of(edit.unit))
            if known and known.rounds > 1 and _mark(edit.unit.text) in known.variants:
                found.add(edit)
        fresh = {edit.run for edit in edits if edit.new and edit not in found}
        return {edit for edit in found if edit.new or edit.run not in fresh}

    def _tests(self, edits: list[Edit], wobble: Wobble) -> Iterator[tuple[Edit, Change]]:
        leading = {(e.new.passage, e.new.key): e for e in edits if e.new and not e.is_move}
        for variant in wobble.variants():
            first, second = variant.old, variant.unit
            assert first
            spot = spot_of(first)
            known = self._known[spot].variants if spot in self._known else ()
            self._tested.add(spot)
            if _mark(first.text) not in known or _mark(second.text) not in known:
                edit = leading.get((first.passage, first.key)) or Edit(first, first)
                change = replace(self._describe(edit), muted=None, layer="product")
                both = f"{first.text} or {second.text}"
                yield edit, with_amounts(replace(change, current_value=both))

    def _continues(self, edit: Edit) -> bool:
        owed = self._owed.get(spot_of(edit.unit), []) if self._owed and not edit.is_move else []
        return any(_leads_to(each, edit) for each in owed)

    def _hold(self, edit: Edit) -> None:
        if edit.is_move:
            return
        spot = spot_of(edit.unit)
        if edit.muted:
            self._note(spot, edit)
        self._stirred.add(spot)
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

    def _settle(self, wobble: Wobble) -> list[Change]:
        changes: list[Change] = []
        for spot in dict.fromkeys([*self._known, *self._owed, *self._shown]):
            was = self._known.pop(spot, Wavering(spot=spot))
            is_shaky = spot in wobble.spots or (spot in self._shown and not was.rounds)
            calm = 0 if is_shaky else 1 if spot in self._stirred else was.calm + 1
            rounds = max(was.rounds + is_shaky, 2 * (spot in self._tested))
            owed = _netted(self._owed.get(spot, []), wobble.first_shows)
            due = self._due(owed, was, calm, wobble)
            changes += _merged(due)
            variants = tuple(dict.fromkeys([*self._shown.get(spot, []), *was.variants]))
            if is_shaky or rounds > 1:
                self._known[spot] = Wavering(
                    spot=spot,
                    owed=tuple(each for each in owed if each not in due),
                    variants=variants[:_MOST_VARIANTS],
                    rounds=min(rounds, 2),
                    calm=min(calm, _CALM_CHECKS),
                )
        return changes

    def _due(self, owed: list[Change], was: Wavering, calm: int, wobble: Wobble) -> list[Change]:
        if not calm:
            # One passage may come to rest while another of the same markup goes on.
            shown = {*was.variants, *self._shown.get(was.spot, ())}
            return [
                each
                for each in owed
                if each.current_value and each.current_value not in wobble.text
                if _mark(each.current_value) not in shown
                or (each in was.owed and each.previous_value)
            ]
        is_new = any(_mark(c.current_value) not in was.variants for c in owed if c.current_value)
        is_gone = not any(each.current_value for each in owed)
        return owed if was.rounds < 2 or is_new or is_gone or calm >= _CALM_CHECKS else []


def _mark(text: str) -> str:
    return digest(text, 8)


def _fills(edit: Edit, vacated: set[tuple[int, str]]) -> bool:
    return edit.old is None and (edit.run, spot_of(edit.unit)) in vacated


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
