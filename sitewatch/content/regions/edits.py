"""The difference between two values of one region."""

import re
from decimal import Decimal

from msgspec.structs import replace

from sitewatch.config.model import Region
from sitewatch.content.amounts import Price, as_text, first_difference, with_amounts, without_prices
from sitewatch.content.formats.lines import edited_lines, value_change
from sitewatch.content.regions.reading import amounts_in
from sitewatch.content.regions.text import sentences_of
from sitewatch.content.values import Change
from sitewatch.vocabulary import Confidence

Items = tuple[str, ...]
SAME_AMOUNT = "same amount"

_BY_PLACE = re.compile(r":nth-|:(?:first|last)-|\[\s*(?:-?\d+|last\(\)|position\(\))")
_DIGIT = re.compile(r"\d")
_SPACING = re.compile(r"\s|(?<!\d)[.,:]|[.,:](?!\d)")
_SHOWN_WHOLE = 120  # characters


def edit_of(region: Region, old: Items, new: Items) -> Change | None:
    """None when they are the same. A move under `min_change` is muted."""
    if region.kind in ("price", "number"):
        return _move(region, old, new) if old != new else None
    gone, come = differing(region, old, new)
    if not (gone or come):
        return None
    change = with_amounts(named_change(region, gone, come))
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


def named_change(region: Region, old: Items, new: Items) -> Change:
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
    before, after = sentences_of(old), sentences_of(new)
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
    change = named_change(region, *differing(region, old, new))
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


def _confidence(region: Region) -> Confidence:
    locator = region.css or region.xpath or region.json or ""
    return "positional" if _BY_PLACE.search(locator) else "anchored"
