"""What a region's new value means, given the last one that was reported."""

from collections.abc import Sequence
from zlib import crc32

from msgspec.structs import replace

from sitewatch.config.model import PageRules, Region
from sitewatch.content.formats.lines import REORDERED
from sitewatch.content.noise.phrases import AVAILABILITY
from sitewatch.content.readings import Reading, Reported
from sitewatch.content.regions.edits import SAME_AMOUNT, Items, edit_of, named_change
from sitewatch.content.values import Change, Sighting

_CONTEXT = 30  # characters
_MAX_VARIANTS = 8
# Two fetches can agree by chance while a test runs, so its variants are remembered for a while.
_CHECKS_TO_FORGET = 5


def judge_regions(
    before: Sequence[Reading],
    after: Sequence[Reading],
    rules: PageRules,
    *,
    seen: Sighting,
    memory: tuple[Reported, ...] = (),
    again: Sequence[Reading] | None = None,
    texts: tuple[str, str] = ("", ""),
) -> tuple[list[Change], tuple[Reported, ...]]:
    """The regions' changes, and what to remember. `texts` are those of the two whole pages."""
    changes, remembered = [], []
    for region in rules.regions:
        old, new, second = (_reading(region, side) for side in (before, after, again or after))
        last = _last_reported(_remembered(region, rules, memory), old, seen)
        if last.items is None:
            continue
        if new.is_empty:
            remembered.append(last)
            continue
        change, kept = _verdict(region, last, new.items, (new if second.is_empty else second).items)
        if change and (change.muted is None or old.items != new.items):
            if rules.ignore_order and sorted(last.items) == sorted(new.items):
                change = replace(change, muted=REORDERED)
            changes.append(_dated(_unless_only_moved(change, region, texts), last, seen))
        elif not old.is_empty and old.items == new.items:
            changes += _ignored(region, old, new)
        if kept.items is not None or kept.variants:
            remembered.append(kept)
    return changes, tuple(remembered)


def last_read(
    readings: Sequence[Reading], rules: PageRules, memory: tuple[Reported, ...]
) -> list[Reading]:
    """The readings, with its last reported value for each region that matched nothing."""

    def filled(region: Region) -> Reading:
        reading, last = _reading(region, readings), _remembered(region, rules, memory).items
        return replace(reading, items=last) if reading.is_empty and last else reading

    return list(map(filled, rules.regions))


def _remembered(region: Region, rules: PageRules, memory: tuple[Reported, ...]) -> Reported:
    way = (region.css, region.xpath, region.json, region.attr, region.kind, region.decimal)
    rule = f"{crc32(repr((way, rules.ignore, rules.ignore_text)).encode()):08x}"
    known = (each for each in memory if (each.name, each.rule) == (region.name, rule))
    return next(known, Reported(region.name, rule))


def _last_reported(known: Reported, old: Reading, seen: Sighting) -> Reported:
    if known.items is not None or old.is_empty:
        return known
    return replace(
        known, items=old.items, evidence_ref=seen.evidence_ref, observed_at=seen.observed_at
    )


def _verdict(
    region: Region, last: Reported, first: Items, second: Items
) -> tuple[Change | None, Reported]:
    wobble = edit_of(region, first, second)
    if wobble and not wobble.muted and _is_an_offer(region, wobble):
        return _variants(region, last, first, second)
    change = edit_of(region, last.items or (), first)
    if last.variants:
        is_over = last.agreed + 1 >= _CHECKS_TO_FORGET or first not in last.variants
        last = replace(last, variants=() if is_over else last.variants, agreed=last.agreed + 1)
    is_creeping = change and change.muted not in (None, SAME_AMOUNT)
    return change, last if is_creeping else replace(last, items=None)


def _is_an_offer(region: Region, edit: Change) -> bool:
    if region.kind == "price":
        return True
    words = f"{edit.previous_value} {edit.current_value}"
    return region.kind == "text" and bool(edit.currency or AVAILABILITY.search(words))


def _variants(
    region: Region, last: Reported, first: Items, second: Items
) -> tuple[Change | None, Reported]:
    """Two prices for one item are news, once."""
    old, known = last.items or (), last.variants
    change = edit_of(region, old, first if _is_news(edit_of(region, old, first)) else second)
    if change is None or (first in known and second in known):
        return None, replace(last, agreed=0)
    both = " or ".join(" ".join(variant) for variant in (first, second))
    known = (*(each for each in known if each not in (first, second)), first, second)
    change = replace(change, kind="changed", current_value=both, muted=None)
    return change, replace(last, variants=known[-_MAX_VARIANTS:], agreed=0)


def _is_news(change: Change | None) -> bool:
    return change is not None and change.muted is None


def _ignored(region: Region, old: Reading, new: Reading) -> list[Change]:
    if sorted(old.shown) == sorted(new.shown):
        return []
    return [
        replace(
            named_change(region, old.shown, new.shown),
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


def _dated(change: Change, last: Reported, seen: Sighting) -> Change:
    since = Sighting(last.evidence_ref, last.observed_at)
    return change if since == seen else replace(change, since=since)


def _reading(region: Region, readings: Sequence[Reading]) -> Reading:
    return next((each for each in readings if each.name == region.name), Reading(region.name))
