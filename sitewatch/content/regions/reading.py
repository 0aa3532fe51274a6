"""From what a locator matched to what a region holds."""

import re
from collections.abc import Iterable

from sitewatch.config.model import Region
from sitewatch.content.amounts import Price, find_prices, read_numbers, read_prices
from sitewatch.content.html.text import one_line
from sitewatch.content.patterns import Patterns
from sitewatch.content.values import Reading

_FORMERLY = re.compile(
    r"\b(was|before|previously|(regular|list|original|old) price|rrp|msrp|instead of|save|statt|uvp"
    r"|vorher|au lieu de|avant|antes|anziché|voorheen)\W{0,3}$",
    re.IGNORECASE,
)
_LABEL_LENGTH = 30  # characters before a price, in which such a word is sought


def reading_of(
    region: Region, patterns: Patterns, texts: Iterable[str], shown: Iterable[str] | None = None
) -> Reading:
    """The region's value, from the texts of its matches.

    `shown` is given where the page shows more than the `texts` that count.
    """
    kept = _tidied(texts)
    whole = kept if shown is None else _tidied(shown)
    items = _tidied(map(patterns.strip, kept))
    if region.kind == "list":
        items, whole = tuple(dict.fromkeys(items)), tuple(dict.fromkeys(whole))
    return Reading(region.name, items, whole)


def amounts_in(region: Region, items: tuple[str, ...]) -> list[Price]:
    """The prices or numbers of a region of one of those kinds."""
    if region.kind == "price":
        priced = [(item, price) for item in items for price in find_prices(item, region.decimal)]
        current = [
            price
            for item, price in priced
            if not _FORMERLY.search(item[: price.start][-_LABEL_LENGTH:])
        ]
        bare = (price for item in items for price in read_prices(item, region.decimal))
        return current or list(bare)
    return [number for item in items for number in read_numbers(item, region.decimal)]


def _tidied(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(one_line, texts)))
