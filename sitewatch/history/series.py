"""The values that one place on a page has had in turn, and their trend."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby, pairwise, takewhile

from msgspec import Struct

from sitewatch.events import Event
from sitewatch.history import queries
from sitewatch.history.places import Places
from sitewatch.store.database import Store

MAX_POINTS = 30
_WHOLE_PERCENT_FROM = 10  # from this size on, a decimal adds nothing to a move
_RECENT = timedelta(days=30)
_ORDINALS = dict(
    enumerate(
        ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"), 2
    )
)

Continues = Callable[[Event, Event], bool]  # whether the second edit goes on from the first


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

    They are tied by value as well as by region, since one section can hold several prices. An
    amount also goes on under another region's name if `is_renamed` says so.
    """

    def __init__(self, changes: Iterable[Event], is_renamed: Continues = lambda *_: False) -> None:
        self._earlier: dict[str, Event] = {}
        self._ends: dict[Decimal | str | None, list[Event]] = defaultdict(list)
        for _, at_one_time in groupby(changes, lambda event: event.observed_at):
            events = list(at_one_time)
            loose = [e for e in events if not self._tie(e, lambda a, b: a.region == b.region)]
            for event in loose:
                self._tie(event, is_renamed)
            for event in events:
                self._ends[_identity(event.current_amount, event.current_value)].append(event)

    def _tie(self, event: Event, continues: Continues) -> bool:
        """Tie the event to the oldest open end that it continues. False if there is none."""
        ends = self._ends[_identity(event.previous_amount, event.previous_value)]
        for end in ends:
            if end.observed_at < event.observed_at and continues(end, event):
                ends.remove(end)
                self._earlier[event.id] = end
                return True
        return False

    def up_to(self, event: Event) -> Series:
        """The series that ends with this event, of at most MAX_POINTS values."""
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
        """Each of the page's series as it stands now, by region."""
        ends = (event for events in self._ends.values() for event in events)
        return [self.up_to(event) for event in sorted(ends, key=lambda event: event.region)]


def series_of(store: Store, events: Iterable[Event]) -> dict[str, Series]:
    """The series up to each `changed` event of a page, by the event's id."""
    by_page: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if event.kind == "changed" and event.doc_id and event.aspect != "appearance":
            by_page[event.doc_id].append(event)
    found: dict[str, Series] = {}
    for doc_id, changes in by_page.items():
        chains = _chains_on(store, doc_id)
        found |= {event.id: chains.up_to(event) for event in changes}
    return found


def amounts_on_page(store: Store, doc_id: str) -> list[Series]:
    """The series of each price or number on a page that has moved, up to its latest value."""
    latest = _chains_on(store, doc_id).latest()
    return [series for series in latest if series.has_amounts]


def percent(event: Event) -> str | None:
    """The size of an event's move, such as "+20%" or "−0.4%". None if it has none to show."""
    before, after = Decimal(event.previous_amount or 0), Decimal(event.current_amount or 0)
    if before <= 0 or event.current_amount is None or before == after:
        return None
    size = abs(after - before) / before * 100
    digits = f"{size:,.0f}" if size >= _WHOLE_PERCENT_FROM else f"{size:.1f}".removesuffix(".0")
    return None if digits == "0" else f"{'+' if after > before else '−'}{digits}%"


def _chains_on(store: Store, doc_id: str) -> Chains:
    return Chains(queries.changes_on(store, doc_id), Places(store, doc_id).are_one)


def _identity(amount: str | None, value: str | None) -> Decimal | str | None:
    """What a value is matched by: its amount if it has one, or else its text."""
    return value if amount is None else Decimal(amount)


def _trend(points: tuple[Point, ...]) -> str | None:
    """Such as "third rise in 30 days" or "second fall in a row". None for a lone move."""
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
    if number in _ORDINALS:
        return _ORDINALS[number]
    if number >= MAX_POINTS - 1:
        return f"at least the {number}th"
    return f"{number}{ {21: 'st', 22: 'nd', 23: 'rd'}.get(number, 'th') }"
