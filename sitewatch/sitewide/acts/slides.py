"""Teasers that arrive and leave: first those of pages that came or went, then those they push."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sitewatch.content.values import Teaser
from sitewatch.sitewide.acts.evidence import OTHER, Finding, Side
from sitewatch.sitewide.acts.words import prices

TEASER = "a teaser of a page that came, went or moved"
SLIDE = "a teaser that slid along a listing"

_STEP: dict[Side, int] = {"before": -1, "after": 1}


@dataclass(eq=False)
class Item:
    """A teaser that left a listing (`before`) or arrived in it (`after`)."""

    listing: str
    side: Side
    teaser: Teaser
    target: str | None  # the page that it leads to
    cause: Finding | None = None
    reason: str = TEASER
    twins: Sequence["Item"] = ()  # itself, in the listings that it slid from or to


def explain_items(
    items: Sequence[Item], causes: Mapping[tuple[str, Side], Finding], recent: Sequence[Finding]
) -> dict[str, Finding]:
    """Gives each item its cause, if it has one. Returns the cause of each listing so reached.

    `causes` has the event of each page that came (`after`) or went (`before`).
    """
    slides = _Slides(items)
    slid = _slid_earlier(recent)
    for item in items:
        if cause := causes.get((item.target or "", item.side)):
            slides.explain(item, cause, TEASER)
        elif cause := slid.get((item.side, _first_line(item.teaser.text))):
            slides.explain(item, cause, SLIDE)
    slides.spread()
    slides.fall_off()
    return slides.reached


def _slid_earlier(recent: Sequence[Finding]) -> dict[tuple[Side, str], Finding]:
    """What an earlier run saw leave one listing is due in another, and the reverse."""
    found: dict[tuple[Side, str], Finding] = {}
    for each in recent:
        if each.muted == SLIDE:
            found["after", _first_line(each.event.previous_value)] = each
            found["before", _first_line(each.event.current_value)] = each
    return found


def _first_line(text: str | None) -> str:
    return (text or "").partition("\n")[0]


class _Slides:
    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self.reached: dict[str, Finding] = {}
        self._queue: deque[str] = deque()
        self._gained: Counter[str] = Counter()  # a listing's explained arrivals, less its leavings

    def explain(self, item: Item, cause: Finding, reason: str) -> None:
        item.cause, item.reason = cause, reason
        self._gained[item.listing] += _STEP[item.side]
        if item.listing not in self.reached:
            self.reached[item.listing] = cause
            self._queue.append(item.listing)

    def spread(self) -> None:
        """Follows each teaser that left one listing and arrived in another, from page to page."""
        ends: dict[str | None, dict[Side, list[Item]]] = defaultdict(lambda: defaultdict(list))
        by_listing: dict[str, list[Item]] = defaultdict(list)
        for item in self._items:
            ends[item.target][item.side].append(item)
            by_listing[item.listing].append(item)
        while self._queue:
            listing = self._queue.popleft()
            for item in by_listing[listing]:
                both = ends.pop(item.target, {})
                for each in (*both["before"], *both["after"]) if len(both) > 1 else ():
                    each.twins = both[OTHER[each.side]]
                    if not each.cause:
                        self.explain(each, self.reached[listing], SLIDE)

    def fall_off(self) -> None:
        """A listing of a fixed length loses its last item for each that it gains, and the reverse.

        An offer is never taken for one of those: nothing shows that it was not withdrawn.
        """
        for item in reversed(self._items):
            has_room = self._gained[item.listing] * _STEP[item.side] < 0
            if has_room and not item.cause and not prices(item.teaser.text):
                self.explain(item, self.reached[item.listing], SLIDE)
