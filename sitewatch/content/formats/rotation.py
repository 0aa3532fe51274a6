"""The places of a data file or of metadata, for the page's memory: each field is one."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from sitewatch.content.diff.three_way import Lines, Words
from sitewatch.content.noise import memory
from sitewatch.content.values import ORDER, REPEATS, ROTATING, Change, PlaceMemory, Sighting

_OFFER_NAME = re.compile(r"(price|cost|stock|availab)\w*(\W(value|amount|#text))?$", re.IGNORECASE)


def sift(
    changes: Sequence[Change],
    turns: Sequence[Change],
    known: Sequence[PlaceMemory],
    seen: Sighting,
    delimiter: str = "",
) -> tuple[list[Change], tuple[PlaceMemory, ...]]:
    """The changes, with the rotating ones muted and the news among them; the places to keep.

    `changes` lead to the first fetch, and `turns` from there to the second.
    """
    found, turned, parts = defaultdict(list), defaultdict(list), defaultdict(list)
    for change in changes:
        found[_key(change)].append(change)
    for turn in (each for each in turns if not each.muted):
        turned[_key(turn)].append(turn)
    for place in known:
        parts[place.keys[0]].append(place)
    places, judged, claimed = [], [], set()
    for region in {**turned, **parts}:
        about = next(iter(turned[region] + found[region]), None)
        place, moved = PlaceMemory.of(parts[region], [region], about), _sides(turned[region])
        doubted = {*place.seen, *map(memory.mark, (*place.shown, *moved[0], *moved[1]))}
        own = [c for c in found[region] if c.muted in (None, REPEATS) and _touches(c, doubted)]
        # A live rate is another at every fetch, so only the first two prices are told.
        offers = _sides([] if place.is_rotating else list(filter(_is_offer, turned[region])))
        pool = moved[0] if region.endswith(ORDER) else ()
        look = memory.Look(_sides(own), moved, offers, pool, Words(delimiter))
        place, news = memory.advance(place, look, seen)
        places.append(place)
        judged += [memory.as_change(each, place, "\n", delimiter) for each in news]
        for change in own:
            gone, come = _sides([change])
            if not all(memory.is_told(line, place, news) for line in come or gone):
                judged.append(replace(change, muted=ROTATING))
        claimed.update(own)
    return [each for each in changes if each not in claimed] + judged, memory.worth_keeping(places)


def _key(change: Change) -> str:
    """A section's pictures may rotate while its links and its stock do not."""
    return change.region if change.aspect == "text" else f"{change.region} ({change.aspect})"


def _sides(changes: list[Change]) -> tuple[Lines, Lines]:
    gone = tuple(line for each in changes for line in _lines(each.region, each.previous_value))
    return gone, tuple(line for each in changes for line in _lines(each.region, each.current_value))


def _lines(region: str, value: str | None) -> list[str]:
    """A new order has the same lines as the old, so it counts whole."""
    if value is None:
        return []
    return [value] if region.endswith(ORDER) else list(filter(None, value.split("\n")))


def _touches(change: Change, marks: set[str]) -> bool:
    """A field is one place. A text has many lines under one name, and most are no part of it."""
    is_field = change.confidence == "anchored"
    return is_field or any(memory.mark(line) in marks for side in _sides([change]) for line in side)


def _is_offer(turn: Change) -> bool:
    """Whether it is between two prices or states of one item, rather than between two items."""
    gone, come = _sides([turn])
    is_priced = turn.currency or _OFFER_NAME.search(turn.region)
    return turn.layer == "product" and bool(is_priced) and len(gone) == len(come) == 1
