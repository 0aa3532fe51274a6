"""Rotating values of a data file or of metadata: those that differ between two fetches."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sitewatch.content.amounts import with_amounts
from sitewatch.content.diff.lines import value_change
from sitewatch.content.formats.volatile import MOMENT
from sitewatch.content.values import ROTATING, Change, RotatingValue, Sighting

_FIELD = re.compile(rf"{MOMENT}|[^\s,;|]+", re.IGNORECASE)


def settle(
    found: Sequence[Change],
    rotating: Sequence[Change] | None,
    seen: Sighting,
    held: tuple[RotatingValue, ...],
    delimiter: str = "",
) -> tuple[list[Change], tuple[RotatingValue, ...]]:
    """Mute what the second fetch contradicts, and report what was muted once it holds still.

    `found` leads to the first fetch, and `rotating` from there to the second, if there was one.
    Returns the changes, and the values to hold until the next check.
    """
    waiting = {(each.region, each.current_value): each for each in held}
    turns = _by_first_line(change for change in rotating or () if not change.muted)
    stories = [
        (c, None if c.muted else waiting.pop((c.region, c.previous_value), None)) for c in found
    ]
    for each in waiting.values():
        standing = value_change(each.region, each.current_value, each.current_value, each.layer)
        stories.append((standing, each))
    changes, still_held = [], []
    for latest, earlier in stories:
        change = _resumed(latest, earlier, delimiter) if earlier else latest
        turn = None if change.muted else _contradiction(change, turns)
        if turn is None:
            if change.previous_value != change.current_value:
                changes.append(change)
            continue
        since = change.since or seen
        values = (change.previous_value, change.current_value)
        still_held.append(
            RotatingValue(
                change.region, *values, change.layer, since.evidence_ref, since.observed_at
            )
        )
        if not earlier and change.layer == "product" and _is_variant(change, turn):
            changes.append(replace(change, current_value=f"{values[1]} or {turn.current_value}"))
        elif latest.previous_value != latest.current_value:
            changes.append(replace(latest, muted=ROTATING))
    return changes, tuple(still_held)


def _resumed(latest: Change, earlier: RotatingValue, delimiter: str) -> Change:
    """From the value before the rotation began."""
    values = (earlier.previous_value, latest.current_value)
    change = value_change(latest.region, *values, latest.layer, latest.confidence)
    change = with_amounts(change, delimiter)
    since = Sighting(earlier.evidence_ref, earlier.observed_at)
    return replace(change, since=since, currency=change.currency or latest.currency)


def _by_first_line(rotating: Iterable[Change]) -> dict[tuple[str, str | None], Change]:
    """By each line that the first fetch showed, and the second did not."""
    return {(each.region, line): each for each in rotating for line in _lines(each.previous_value)}


def _contradiction(change: Change, turns: dict[tuple[str, str | None], Change]) -> Change | None:
    """Only if nothing of the new value held: a real edit beside a rotating line is reported."""
    found = [turns.get((change.region, line)) for line in _lines(change.current_value)]
    if change.current_value is None and found[0]:
        return found[0] if found[0].current_value == change.previous_value else None
    if not all(found) or _has_steady_edit(change, {turn for turn in found if turn}):
        return None
    return found[0]


def _has_steady_edit(change: Change, turns: set[Change]) -> bool:
    """Whether rows that rotate in a few fields have a new value, in both fetches, in another."""
    if change.confidence != "positional" or change.kind != "changed":
        return False
    if any(_has_steady_figure(change, turn) for turn in turns):
        return True
    first = _fields(change.current_value)
    steady = first & _fields(*(turn.current_value for turn in turns))
    is_mostly_steady = 2 * steady.total() > first.total()
    return is_mostly_steady and bool(steady - _fields(change.previous_value))


def _has_steady_figure(change: Change, turn: Change) -> bool:
    """Whether a column has the same new figure in both fetches, however many others rotate."""
    rows = (change.previous_value, change.current_value, turn.current_value)
    old, first, second = (_FIELD.findall(row or "") for row in rows)
    if not len(old) == len(first) == len(second):
        return False
    columns = zip(old, first, second, strict=True)
    return any(was != now == again and re.search(r"\d", now) for was, now, again in columns)


def _fields(*values: str | None) -> Counter[str]:
    return Counter(field for value in values for field in _FIELD.findall(value or ""))


def _is_variant(change: Change, turn: Change) -> bool:
    """Of a price or availability, rather than of which items are listed."""
    is_offer = change.currency or re.search(r"price|cost|stock|availab", change.region, re.I)
    return bool(is_offer) and change.kind == turn.kind == "changed"


def _lines(value: str | None) -> Sequence[str | None]:
    return [None] if value is None else value.split("\n")
