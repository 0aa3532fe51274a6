"""A group of edits as a Change: its values, place, layer and selector."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from sitewatch.content.amounts import find_prices, is_price, with_amounts
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import SEPARATOR, Box, Outline
from sitewatch.content.html.places import Place, Places
from sitewatch.content.html.selectors import selector_of
from sitewatch.content.noise import phrases
from sitewatch.content.values import Change
from sitewatch.vocabulary import Layer

_SELECTOR_BUDGET = 1_000_000  # boxes searched; each selector costs a search of the whole page
_UNSPACED_END = ("。", "！", "？", "」")
_PRODUCT_PLACE = re.compile(
    r"pric(?:e|ing)|\bplans?\b|spec(?:s\b|ification)|features|tarif|preis|precio|prezz|料金|价格|цен",
    re.IGNORECASE,
)


class Describer:
    def __init__(self, before: Places, after: Places) -> None:
        self._before, self._after = before, after
        self._selector = cache(lambda box: selector_of(box.node))

    def one(self, edit: Edit) -> Change:
        return self.group([edit])

    def group(self, edits: Sequence[Edit]) -> Change:
        old, new = [e.old for e in edits if e.old], [e.new for e in edits if e.new]
        for units in (old, new):
            units.sort(key=lambda unit: unit.passage.index)
        places, units = (self._after, new) if new else (self._before, old)
        place = _place(places, units, is_move=edits[0].is_move)
        main, index = places.outline.main, units[0].passage.index
        change = Change(
            kind="changed" if old and new else "added" if new else "removed",
            region=place.region,
            place=place.shared,
            previous_value=_value(old, new),
            current_value=_value(new, old),
            layer=_layer(place, [*old, *new]),
            confidence="anchored" if place.is_anchored else "positional",
            muted=edits[0].muted,
            selector=self._selector_for(units, places.outline),
            peripheral=main is not None and not main.holds(index) and not place.is_item,
        )
        return change if edits[0].is_move or change.muted else with_amounts(change)

    def _selector_for(self, units: list[Unit], outline: Outline) -> str | None:
        if self._selector.cache_info().currsize * len(outline.boxes) > _SELECTOR_BUDGET:
            return None
        first, last = units[0].passage, units[-1].passage
        boxes: list[Box] = [box for box in first.box.lineage() if box.holds(last.index)]
        box = next((box for box in boxes if box in outline.zones), next(iter(boxes), None))
        # A rule for the whole of the content would mute far more than this.
        is_whole = box is None or box is outline.main or box.tag in ("html", "body")
        return self._selector(first.box if is_whole else box)


def _place(places: Places, units: list[Unit], is_move: bool) -> Place:
    first, last = units[0], units[-1]
    place = places.of_row(first.row) if first.row else places.of(first.passage)
    if last.passage is first.passage or (first.passage.is_heading and not is_move):
        return place
    other = places.of_row(last.row) if last.row else places.of(last.passage)
    region, shared = _common(place.region, other.region), _common(place.shared, other.shared)
    if not region and not is_move:
        return place
    return Place(region or "page", shared or "page", bool(region), place.is_item, place.has_prices)


def _common(one: str, other: str) -> str:
    pairs = zip(one.split(SEPARATOR), other.split(SEPARATOR), strict=False)
    return SEPARATOR.join(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _value(units: list[Unit], others: list[Unit]) -> str | None:
    """An address is shown where the other side has no link to it."""
    known = {address for unit in others for _, address in unit.files}
    parts: list[str] = []
    for at, unit in enumerate(units):
        if at and units[at - 1].passage is unit.passage and unit.passage.box.tag != "pre":
            parts.append("" if parts[-1].endswith(_UNSPACED_END) else " ")
        elif at:
            parts.append("\n")
        parts.append((unit.row and unit.text.strip(" |")) or unit.text)
        parts += [f" ({address})" for _, address in unit.files if address not in known]
    return "".join(parts) or None


def _layer(place: Place, units: list[Unit]) -> Layer:
    short = [unit.text for unit in units[:50] if len(unit.text) < 80]
    if units[0].passage.noise:
        return "site"
    if place.has_prices or any(is_price(text) and find_prices(text) for text in short):
        return "product"
    if any(phrases.AVAILABILITY.search(text) and len(text.split()) < 7 for text in short):
        return "product"
    is_fact = units[0].row or units[0].is_cell or units[0].passage.box.tag in ("li", "dd")
    has_figure = units[0].is_cell and any(text[0].isdigit() for text in short)
    return (
        "product" if has_figure or (is_fact and _PRODUCT_PLACE.search(place.region)) else "message"
    )
