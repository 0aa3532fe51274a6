"""What a region's new value means, given the last one that was reported."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from zlib import crc32

from msgspec.structs import replace

from sitewatch.config.model import PageRules, Region
from sitewatch.content.amounts import Price, as_text, first_difference, with_amounts, without_prices
from sitewatch.content.diff.lines import REORDERED, edited_lines, value_change
from sitewatch.content.html.text import sentences
from sitewatch.content.noise.memory import Look, advance
from sitewatch.content.regions.reading import amounts_in
from sitewatch.content.stock.wording import stock_label
from sitewatch.content.values import SAME_AMOUNT, Change, PlaceMemory, Reading, Sighting
from sitewatch.vocabulary import Confidence

_CONTEXT = 30  # characters

Items = tuple[str, ...]

_BY_PLACE = re.compile(r":nth-|:(?:first|last)-|\+ \w+ \+ |\[\s*(?:-?\d+|last\(\)|position\(\))")
_DIGIT = re.compile(r"\d")
_SPACING = re.compile(r"\s|(?<!\d)[.,:]|[.,:](?!\d)")
_SHOWN_WHOLE = 120  # characters


def judge_regions(
    before: Sequence[Reading],
    after: Sequence[Reading],
    rules: PageRules,
    *,
    seen: Sighting,
    memory: tuple[PlaceMemory, ...] = (),
    again: Sequence[Reading] | None = None,
    texts: tuple[str, str] = ("", ""),
) -> tuple[list[Change], tuple[PlaceMemory, ...]]:
    """The regions' changes, and what to remember. `texts` are those of the two whole pages."""
    changes, remembered = [], []
    for region in rules.regions:
        old, new, second = (_reading(region, side) for side in (before, after, again or after))
        place = _remembered(region, rules, memory)
        if not (place.told or old.is_empty):
            place = replace(place, told=_as_line(old), since=seen)
        if not place.told:
            continue
        if new.is_empty:
            remembered.append(replace(place, is_rotating=False))
            continue
        change, kept = _verdict(region, place, new, new if second.is_empty else second)
        if change and (change.muted is None or old.items != new.items):
            if rules.ignore_order and sorted(_told(place)) == sorted(new.items):
                change = replace(change, muted=REORDERED)
            since = None if place.since == seen else place.since
            changes.append(replace(_unless_only_moved(change, region, texts), since=since))
        elif not old.is_empty and old.items == new.items:
            changes += _ignored(region, old, new)
        if kept.told or kept.seen:
            remembered.append(kept)
    return changes, tuple(remembered)


def last_read(
    readings: Sequence[Reading], rules: PageRules, memory: tuple[PlaceMemory, ...]
) -> list[Reading]:
    """The readings, with its last reported value for each region that matched nothing."""

    def filled(region: Region) -> Reading:
        reading, last = _reading(region, readings), _told(_remembered(region, rules, memory))
        return replace(reading, items=last) if reading.is_empty and last else reading

    return list(map(filled, rules.regions))


def _remembered(region: Region, rules: PageRules, memory: tuple[PlaceMemory, ...]) -> PlaceMemory:
    """By its name and by how it is read, since a value read another way is not comparable."""
    way = (region.css, region.xpath, region.json, region.attr, region.kind, region.decimal)
    keys = region.name, f"{crc32(repr((way, rules.ignore, rules.ignore_text)).encode()):08x}"
    return next((each for each in memory if each.keys == keys), PlaceMemory(keys=keys))


def _told(place: PlaceMemory) -> Items:
    return tuple(item for line in place.told for item in json.loads(line))


def _as_line(reading: Reading) -> Items:
    """To the memory, all of a region's items are one line."""
    return (json.dumps(reading.items),)


def _verdict(
    region: Region, place: PlaceMemory, first: Reading, second: Reading
) -> tuple[Change | None, PlaceMemory]:
    """Nothing in a region is muted for rotating, but two prices for one item are news only once."""
    told, turn = _told(place), _edit_of(region, first.items, second.items)
    change = _edit_of(region, told, first.items)
    is_offer = turn is not None and not turn.muted and _is_an_offer(region, turn)
    offers = (_as_line(first), _as_line(second)) if is_offer else ((), ())
    look = Look((place.told, _as_line(first)), offers, offers, is_named=True)
    assert place.since
    later, news = advance(replace(place, shown=place.told), look, place.since)
    if not is_offer:
        is_creeping = change and change.muted not in (None, SAME_AMOUNT)
        return change, replace(later, told=place.told, since=place.since) if is_creeping else later
    change = change if _is_news(change) else _edit_of(region, told, second.items)
    later = replace(later, since=place.since)
    if not (news and change):
        return None, later
    both = " or ".join(" ".join(each.items) for each in (first, second))
    return replace(change, kind="changed", current_value=both, muted=None), later


def _is_an_offer(region: Region, edit: Change) -> bool:
    if region.kind == "price":
        return True
    words = f"{edit.previous_value} {edit.current_value}"
    return region.kind == "text" and bool(edit.currency or stock_label(words, in_sentence=True))


def _is_news(change: Change | None) -> bool:
    return change is not None and change.muted is None


def _ignored(region: Region, old: Reading, new: Reading) -> list[Change]:
    if sorted(old.shown) == sorted(new.shown):
        return []
    return [
        replace(
            _named_change(region, old.shown, new.shown),
            muted="only ignored or struck-through text changed",
        )
    ]


def _unless_only_moved(change: Change, region: Region, texts: tuple[str, str]) -> Change:
    """The region's edge moved over text that stands where it stood.

    In a list such as `li.in-stock`, that is the very news.
    """
    if change.kind == "changed" or region.kind == "list" or region.attr or region.json:
        return change
    before, after = ("".join(text.split()) for text in texts)
    for line in (change.previous_value or change.current_value or "").split("\n"):
        text = "".join(line.split())
        if not (places := _places(text, before)) or places != _places(text, after):
            return change
    return replace(change, muted="only entered or left the region")


def _places(text: str, page: str) -> list[str]:
    return [before[-_CONTEXT:] for before in page.split(text)[:-1]]


def _reading(region: Region, readings: Sequence[Reading]) -> Reading:
    return next((each for each in readings if each.name == region.name), Reading(region.name))


def _edit_of(region: Region, old: Items, new: Items) -> Change | None:
    """The change between two values, or None. A move under `min_change` is muted."""
    if region.kind in ("price", "number"):
        return _move(region, old, new) if old != new else None
    gone, come = differing(region, old, new)
    if not (gone or come):
        return None
    change = with_amounts(_named_change(region, gone, come))
    return replace(change, layer=region.layer or change.layer)


def differing(region: Region, old: Items, new: Items) -> tuple[Items, Items]:
    """What an event shows of each of the two values."""
    if region.kind == "list":
        return _list_edit(old, new)
    if region.kind == "text":
        return _text_edit(old, new)
    if len(old) != len(new):
        return old, new
    pairs = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    return tuple(was for was, _ in pairs), tuple(now for _, now in pairs)


def _named_change(region: Region, old: Items, new: Items) -> Change:
    is_amount = region.kind in ("price", "number")
    change = value_change(region.name, "\n".join(old) or None, "\n".join(new) or None)
    return replace(
        change,
        layer=region.layer or ("product" if is_amount else "message"),
        confidence=_confidence(region),
        decision=region.decision,
        named=True,
    )


def _list_edit(old: Items, new: Items) -> tuple[Items, Items]:
    kept = set(old) & set(new)
    return tuple(i for i in old if i not in kept), tuple(i for i in new if i not in kept)


def _text_edit(old: Items, new: Items) -> tuple[Items, Items]:
    """A short value whole, and of a long one the sentences that differ."""
    if " ".join(old) == " ".join(new):
        return (), ()
    if len(old) == len(new) == 1 and max(len(old[0]), len(new[0])) <= _SHOWN_WHOLE:
        return old, new
    before, after = sentences("\n".join(old)), sentences("\n".join(new))
    edits = edited_lines(before, after)
    gone = tuple(line for was, _ in edits for line in before[was])
    return gone, tuple(line for _, now in edits for line in after[now])


def _terms(region: Region, items: Items) -> str:
    """What is said around the amounts, such as "for 5 seats". "Free" is such a word too."""

    compared = set(amounts_in(region, items))

    def rest(item: str) -> str:
        amounts = (each for each in amounts_in(region, (item,)) if each in compared)
        return without_prices(item, [p for p in amounts if _DIGIT.search(item, p.start, p.end)])

    return _SPACING.sub("", " ".join(map(rest, items)))


def _move(region: Region, old: Items, new: Items) -> Change:
    was, now = amounts_in(region, old), amounts_in(region, new)
    change = _named_change(region, *differing(region, old, new))
    moved = first_difference(was, now)
    earlier, later = moved or (next(iter(was), None), next(iter(now), None))
    return replace(
        change,
        previous_amount=as_text(earlier.amount) if earlier else None,
        current_amount=as_text(later.amount) if later else None,
        currency=(later and later.currency) or (earlier and earlier.currency) or None,
        muted=_reason(region, old, new, was, now),
    )


def _reason(
    region: Region, old: Items, new: Items, was: list[Price], now: list[Price]
) -> str | None:
    if not was or [price.currency for price in was] != [price.currency for price in now]:
        return None
    if _terms(region, old) != _terms(region, new):
        return None
    moves = [(a.amount, b.amount) for a, b in zip(was, now, strict=True) if a.amount != b.amount]
    if not moves:
        return SAME_AMOUNT
    if region.min_change and all(_is_small(*move, region.min_change) for move in moves):
        return f"under min_change ({region.min_change})"
    return None


def _is_small(was: Decimal, now: Decimal, min_change: str) -> bool:
    least = Decimal(min_change.removesuffix("%"))
    return abs(now - was) < (abs(was) * least / 100 if min_change.endswith("%") else least)


def counts_places(locator: str) -> bool:
    return bool(_BY_PLACE.search(locator))


def _confidence(region: Region) -> Confidence:
    locator = region.css or region.xpath or region.json or ""
    return "positional" if counts_places(locator) else "anchored"
