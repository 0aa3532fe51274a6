"""The values that one place on a page has had, one after the other."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise, takewhile

from msgspec import Struct

from sitewatch.events import Event

MAX_POINTS = 30
_RECENT = timedelta(days=30)
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


class Point(Struct, frozen=True):
    at: str  # when the value was first seen; for a series' first value, last seen
    value: str
    amount: str | None


class Series(Struct, frozen=True, kw_only=True):
    region: str
    currency: str | None
    points: tuple[Point, ...]  # oldest first; at least two
    trend: str | None  # "third rise in 30 days"

    @property
    def has_amounts(self) -> bool:
        return all(point.amount is not None for point in self.points)


class Chains:
    """One page's `changed` events, given oldest first, each tied to the one that it continues.

    They are tied by value as well as by region, since one section can hold several prices.
    """

    def __init__(self, changes: Iterable[Event]) -> None:
        self._earlier: dict[str, Event] = {}
        self._ends: dict[tuple[str, Decimal | str | None], list[Event]] = {}
        for event in changes:
            before = _identity(event.previous_amount, event.previous_value)
            ends = self._ends.get((event.region, before), [])
            if ends and ends[0].observed_at < event.observed_at:
                self._earlier[event.id] = ends.pop(0)
            after = _identity(event.current_amount, event.current_value)
            self._ends.setdefault((event.region, after), []).append(event)

    def up_to(self, event: Event) -> Series:
        chain = [event]
        while len(chain) < MAX_POINTS - 1 and chain[-1].id in self._earlier:
            chain.append(self._earlier[chain[-1].id])
        first = chain[-1]
        start = first.previous_observed_at or first.observed_at
        points = (
            Point(start, first.previous_value or "", first.previous_amount),
            *(Point(e.observed_at, e.current_value or "", e.current_amount) for e in chain[::-1]),
        )
        return Series(
            region=event.region, currency=event.currency, points=points, trend=_trend(points)
        )

    def latest(self) -> list[Series]:
        """Each series as it stands now."""
        ends = (event for events in self._ends.values() for event in events)
        return [self.up_to(event) for event in sorted(ends, key=lambda event: event.region)]


def percent(event: Event) -> str | None:
    """The size of a move: "+20%", or "−0.4%"."""
    before, after = Decimal(event.previous_amount or 0), Decimal(event.current_amount or 0)
    if before <= 0 or event.current_amount is None or before == after:
        return None
    size = abs(after - before) / before * 100
    digits = f"{size:,.0f}" if size >= 10 else f"{size:.1f}".removesuffix(".0")
    return None if digits == "0" else f"{'+' if after > before else '−'}{digits}%"


def _identity(amount: str | None, value: str | None) -> Decimal | str | None:
    return value if amount is None else Decimal(amount)


def _trend(points: tuple[Point, ...]) -> str | None:
    start = datetime.fromisoformat(points[-1].at) - _RECENT
    moves = [(_move(a, b), datetime.fromisoformat(b.at) >= start) for a, b in pairwise(points)]
    last = moves[-1][0]
    recent = [move for move, is_recent in moves if is_recent]
    if len(recent) > 1:
        noun = last if len(set(recent)) == 1 else "change"
        return f"{_ordinal(len(recent))} {noun} in {_RECENT.days} days"
    in_a_row = len(list(takewhile(lambda move: move[0] == last, reversed(moves))))
    if in_a_row > 1 and last != "change":
        return f"{_ordinal(in_a_row)} {last} in a row"
    return None


def _move(before: Point, after: Point) -> str:
    if before.amount is None or after.amount is None:
        return "change"
    step = Decimal(after.amount) - Decimal(before.amount)
    return "rise" if step > 0 else "fall" if step < 0 else "change"


def _ordinal(number: int) -> str:
    if number - 2 < len(_ORDINALS):
        return _ORDINALS[number - 2]
    if number >= MAX_POINTS - 1:
        return f"at least the {number}th"
    return f"{number}{ {21: 'st', 22: 'nd', 23: 'rd'}.get(number, 'th') }"
