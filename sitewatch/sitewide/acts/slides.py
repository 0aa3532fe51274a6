"""Teasers that arrive and leave: first those of pages that came or went, then those they push."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

from sitewatch.content.values import Teaser
from sitewatch.sitewide.acts.evidence import OTHER, Evidence, Finding, Side
from sitewatch.sitewide.acts.targets import target_of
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
    former: str = ""  # the text of the twin that is most like it


def explain_items(
    items: Sequence[Item],
    causes: Mapping[tuple[str, Side], Finding],
    slid: Mapping[tuple[Side, str], Finding],
    series: Mapping[str, str],
    evidence: Evidence,
) -> dict[str, Finding]:
    """Gives each item its cause, if it has one. Returns the cause of each listing so reached.

    `causes` has the event of each page that came (`after`) or went (`before`). `slid` is from
    `slid_earlier`, and `series` has one value for all the numbered pages of a listing.
    """
    slides = _Slides(items, series, evidence)
    for item in items:
        if cause := causes.get((item.target or "", item.side)):
            slides.explain(item, cause, TEASER)
        elif cause := slid.get((item.side, item.teaser.text.partition("\n")[0])):
            slides.explain(item, cause, SLIDE)
    slides.spread()
    if came_or_went := [each for each in causes.values() if each.side]:
        slides.cross_gaps(came_or_went[-1])
    slides.fall_off()
    return slides.reached


def slid_earlier(recent: Sequence[Finding]) -> dict[tuple[Side, str], Finding]:
    """What an earlier run saw leave one listing is due in another, and the reverse."""
    found: dict[tuple[Side, str], Finding] = {}
    for each in recent:
        if each.muted == SLIDE:
            # Any of its lines: a card that is alone in its listing is known only by its title.
            left, arrived = map(str.splitlines, each.texts)
            found.update({("before", line): each for line in arrived})
            found.update({("after", line): each for line in left})
    return found


def _forms(item: Item) -> tuple[str, int]:
    """What its twin in another listing is known by: the same text, or else as many lines."""
    return item.teaser.text, item.teaser.text.count("\n")


class _Slides:
    def __init__(
        self, items: Sequence[Item], series: Mapping[str, str], evidence: Evidence
    ) -> None:
        self._items, self._series, self._evidence = items, series, evidence
        self._gapped: set[str] = set()  # each series whose teasers slid through unwatched pages
        self._moved = {(item.listing, item.target) for item in items}
        self._targets = cache(self._targets_on)
        self._inner = cache(self._inner_targets)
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
                ending = (*both["before"], *both["after"]) if len(both) > 1 else ()
                # Listings differ in how much of an item they show, and its twin shows as much.
                forms = {(each.side, form): each for each in ending for form in _forms(each)}
                for each in ending:
                    alike = (forms.get((OTHER[each.side], form)) for form in _forms(each))
                    each.twins = both[OTHER[each.side]]
                    each.former = next(filter(None, alike), each.twins[0]).teaser.text
                    if not each.cause:
                        self.explain(each, self.reached[listing], SLIDE)

    def cross_gaps(self, likely: Finding) -> None:
        """Takes the slide up again beyond the pages of a listing that are not watched.

        A pager links to its last page, so `max_depth` reaches both ends of a long listing. If no
        watched page of it shows what pushed the teasers, their cause is the `likely` one.
        """
        series = self._series
        causes = {series[listing]: cause for listing, cause in self.reached.items()}
        pushed: Counter[str] = Counter()  # how many teasers the pages so far hand on
        for listing in self.reached:
            pushed[series[listing]] += self._gained[listing]
        far = [item for item in self._items if item.listing not in self.reached]
        ends = {(series[item.listing], item.target, item.side) for item in far}
        for item in far:
            its = series[item.listing]
            if (its, item.target, OTHER[item.side]) in ends:
                self.explain(item, causes.get(its, likely), SLIDE)
                self._gapped.add(its)
        self.spread()
        for item in far:
            its = series[item.listing]
            if pushed[its] and item.listing not in self.reached:  # it has no watched neighbour
                self.reached[item.listing], self._gained[item.listing] = causes[its], -pushed[its]

    def fall_off(self) -> None:
        """A listing of a fixed length loses its last item for each that it gains, and the reverse.

        An offer is one of those only if another listing, or the far end of its own, shows that it
        was not withdrawn.
        """
        for item in reversed(self._items):
            has_room = self._gained[item.listing] * _STEP[item.side] < 0
            if item.cause or not has_room or item.target in self._inner(item.listing, item.side):
                continue
            may_slide = not prices(item.teaser.text) or self._series[item.listing] in self._gapped
            if may_slide or (item.target, OTHER[item.side]) in self._offered:
                self.explain(item, self.reached[item.listing], SLIDE)

    def _targets_on(self, listing: str, side: Side) -> list[tuple[str | None, bool, bool]]:
        """Of each teaser in turn: its target, whether it is a card and whether it has a price."""
        return [
            (target_of(each.links, listing, self._evidence), each.is_card, bool(prices(each.text)))
            for each in self._evidence.text(listing, side).teasers
        ]

    def _inner_targets(self, listing: str, side: Side) -> set[str | None]:
        """Those of the teasers that stand between two of their form which stay."""
        inner: set[str | None] = set()
        for _, run in groupby(self._targets(listing, side), lambda each: (not each[0], each[1:])):
            targets = [target for target, _, _ in run]
            staying = [at for at, each in enumerate(targets) if (listing, each) not in self._moved]
            inner.update(targets[staying[0] : staying[-1]] if staying else ())
        return inner

    @cached_property
    def _offered(self) -> set[tuple[str | None, Side]]:
        """The pages that the listings show with a price."""
        return {
            (target, side)
            for listing in self.reached
            for side in OTHER
            for target, _, has_price in self._targets(listing, side)
            if has_price
        }
