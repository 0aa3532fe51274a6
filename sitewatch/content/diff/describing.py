"""Which edits make one event, and that event as a Change: its values, place and selector."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise, takewhile

from msgspec.structs import replace
from rapidfuzz.fuzz import ratio

from sitewatch.content.amounts import find_prices, is_price, with_amounts
from sitewatch.content.diff.units import Edit, Unit, units_by_side
from sitewatch.content.html.outline import SEPARATOR, Box, Heading, Outline, Passage
from sitewatch.content.html.places import Place, Places
from sitewatch.content.html.selectors import selector_of
from sitewatch.content.html.struck import struck_out
from sitewatch.content.html.teasers import Teasers
from sitewatch.content.html.text import squeezed
from sitewatch.content.stock.products import product_at
from sitewatch.content.stock.wording import says_stock, stock_label
from sitewatch.content.values import Change
from sitewatch.vocabulary import Aspect, Layer

_MOST_ROWS = 20  # more rows than this, added or removed together, make one event

_MOST_ITEMS = 10  # more edited items of one list than this make one event
_ITEMS = frozenset(("li", "tr", "dt", "dd", "option"))

_REWORDED = 80  # per cent alike; a heading that is less so names another item
_FACT_LENGTH = 80  # characters; a longer text is prose, even with a price in it
_PRICE_TAG = 30  # characters; so short a value says no more than its amount
_SAMPLE = 50  # units that a change's layer is told by
_SELECTOR_BUDGET = 1_000_000  # boxes searched; each selector costs a search of the whole page
_UNSPACED_END = ("。", "！", "？", "」")
_PRODUCT_PLACE = re.compile(
    r"pric(?:e|ing)|\bplans?\b|spec(?:s\b|ification)|features|tarif|preis|precio|prezz|料金|价格|цен",
    re.IGNORECASE,
)


def groups_of(edits: list[Edit]) -> Iterator[list[Edit]]:
    """Neighbours in one section go together. A price, a cell, a row and a card each stand alone."""
    runs: dict[tuple[int, Passage | None], list[Edit]] = {}
    sections = {
        (edit.run, edit.unit.passage.heading)
        for edit in edits
        if edit.unit.passage.is_heading and not ((edit.old and edit.new) or edit.unit.stranger)
    }
    for edit in edits:
        # A section that came or went takes its cards with it.
        is_taken = edit.unit.stranger and (edit.run, edit.unit.stranger.heading) in sections
        runs.setdefault((edit.run, None if is_taken else edit.unit.stranger), []).append(edit)
    for (_, card), run in runs.items():
        for reason in dict.fromkeys(edit.muted for edit in run):
            alike = [edit for edit in run if edit.muted == reason]
            is_one = reason or card or alike[0].is_move or _is_one_excerpt(alike)
            yield from [alike] if is_one else chain.from_iterable(map(_by_product, _split(alike)))


def _by_product(group: list[Edit]) -> list[list[Edit]]:
    """Neighbours in a list that each say a product's stock stand alone."""
    is_listed = all(edit.old and edit.new and edit.new.passage.box.tag == "li" for edit in group)
    is_stock = is_listed and all(_is_of_stock([edit]) for edit in group)
    return [[edit] for edit in group] if is_stock else [group]


def _is_of_stock(edits: Sequence[Edit]) -> bool:
    units = (unit for edit in edits[:_MOST_ITEMS] for unit in edit.units)
    return any(stock_label(unit.text, in_sentence=True) for unit in units)


def _is_one_excerpt(run: list[Edit]) -> bool:
    """What an entry of a listing says is one text, even with a heading in it."""
    entry = run[0].unit.entry
    return all(entry and e.unit.entry == entry and not (e.unit.row or _is_repriced(e)) for e in run)


def _split(run: list[Edit]) -> Iterator[list[Edit]]:
    rows = [edit for edit in run if edit.unit.row]
    is_table = len(rows) > _MOST_ROWS or any(edit.unit.passage.is_heading for edit in run)
    renamed = {edit.unit.heading for edit in run if _is_another_item(edit)}
    groups: list[list[Edit]] = []
    # The group that each section's edits go to, on either side.
    owners: dict[Heading | None, list[Edit]] = {}
    former = {} if renamed else _former_prices(run)
    for edit in run:
        if edit in former:
            continue
        is_lone_row = edit.unit.row and not is_table
        if is_lone_row or (_is_repriced(edit) and edit.unit.heading not in renamed):
            groups.append([edit, *(each for each, price in former.items() if price is edit)])
            continue
        sections = [_owner(unit, owners) for unit in edit.units]
        found = [owners[each] for each in sections if each in owners]
        group = found[0] if found else _same_section(edit.unit, groups) or []
        if found and found[-1] is not group:  # the text shows that two headings are one section's
            group += found[-1]
            found[-1].clear()
        if not (group or found):
            groups.append(group)
        group.append(edit)
        owners.update(dict.fromkeys(sections, group))
    yield from filter(None, groups)


def _former_prices(run: list[Edit]) -> dict[Edit, Edit]:
    """Each struck-out price that came or went beside a new price, with that price's edit."""
    return {
        edit: other
        for pair in pairwise(run)
        for edit, other in (pair, pair[::-1])
        if _is_struck_price(edit) and _is_repriced(other) and not other.unit.row
    }


def _is_struck_price(edit: Edit) -> bool:
    text = edit.unit.text
    former = {price.amount for each in struck_out(text) for price in find_prices(each)}
    is_only_former = bool(former) and former >= {price.amount for price in find_prices(text)}
    return not (edit.old and edit.new) and is_price(text) and is_only_former


def _owner(unit: Unit, owners: dict[Heading | None, list[Edit]]) -> Heading | None:
    """A section that came or went takes its subsections with it."""
    section = unit.passage.section
    for heading in section.path if section else ():
        first = next(iter(owners.get(heading, ())), None)
        if first and not (first.old and first.new) and first.unit.passage.index == heading.index:
            return heading
    return section


def _same_section(unit: Unit, groups: list[list[Edit]]) -> list[Edit] | None:
    """The text that came, for the text that went from under the same heading."""
    if unit.passage.is_heading:
        return None
    for group in filter(None, groups[:1] + groups[-1:]):
        first = group[0]
        if first.unit.heading == unit.heading and not (first.unit.row or _is_repriced(first)):
            return group
    return None


def _is_repriced(edit: Edit) -> bool:
    if not (edit.old and edit.new):
        return False
    was, now = ([p.amount for p in find_prices(unit.text)] for unit in (edit.old, edit.new))
    return was != now and (bool(was and now) or all(is_price(unit.text) for unit in edit.units))


def _is_another_item(edit: Edit) -> bool:
    if not (edit.new and edit.new.passage.is_heading) or is_price(edit.new.text):
        return False
    return edit.old is None or ratio(edit.old.text, edit.new.text) < _REWORDED


def _listing_of(group: list[Edit]) -> tuple[object, object] | None:
    """The list and the item that the edits stand in, if they may be told with its other items."""
    if any(e.muted or e.is_move or e.unit.stranger or _touches_an_offer(e) for e in group):
        return None
    unit = group[0].unit
    if unit.entry:
        # Headings that lead nowhere part a document into sections, and each is its own place.
        title = unit.entry[1]
        is_section = title.is_heading and not title.is_mostly_linked
        return None if is_section else unit.entry
    if unit.passage.is_heading:
        return None
    for item in unit.passage.box.lineage():
        if item.tag in _ITEMS and item.parent:
            # An item that went stands in the earlier page, so its list is known by its place.
            return (unit.heading, item.parent.tag, item.parent.names), item
    return None


def _touches_an_offer(edit: Edit) -> bool:
    texts = [unit.text if unit else "" for unit in (edit.old, edit.new)]
    was, now = ([(p.amount, p.currency) for p in find_prices(text)] for text in texts)
    return was != now or any(map(says_stock, texts))


class Describer:
    """Makes a Change of one edit, or of a group of them."""

    def __init__(self, before: Places, after: Places, bases: tuple[str, str]) -> None:
        self._before, self._after = before, after
        self._teasers = Teasers(before, bases[0]), Teasers(after, bases[1])
        self._selector = cache(lambda box: selector_of(box.node))

    def all(self, edits: list[Edit]) -> list[Change]:
        """A Change for each group of the edits, but only one for a much edited list."""
        groups = list(groups_of(edits))
        spots = [_listing_of(group) if len(groups) > _MOST_ITEMS else None for group in groups]
        sizes = Counter(listing for listing, _ in set(filter(None, spots)))
        events: dict[object, list[list[Edit]]] = {}
        for at, (group, spot) in enumerate(zip(groups, spots, strict=True)):
            is_folded = spot and sizes[spot[0]] > _MOST_ITEMS
            events.setdefault(spot[0] if spot and is_folded else at, []).append(group)
        return [self._list(each) if each[1:] else self.group(each[0]) for each in events.values()]

    def _list(self, groups: list[list[Edit]]) -> Change:
        """Each line of its values says which item it is of, where the item has a name."""
        whole = self.group([edit for group in groups for edit in group])
        was: list[str] = []
        now: list[str] = []
        for group in groups:
            old, new = units_by_side(group)
            place = _place(self._after if new else self._before, new or old, is_move=False)
            name = place.region.removeprefix(whole.region).removeprefix(SEPARATOR)
            for lines, value in ((was, _value(old, new)), (now, _value(new, old))):
                if value:
                    lines.append(value if name in value else f"{name}: {value}")
        values = {"previous_value": "\n".join(was) or None, "current_value": "\n".join(now) or None}
        return replace(whole, **values)

    def one(self, edit: Edit) -> Change:
        """Without teasers, since it may be an edit between two fetches."""
        return self._change([edit])

    def group(self, edits: Sequence[Edit]) -> Change:
        change = self._change(edits)
        return change if change.muted else self._with_teasers(change, *units_by_side(edits))

    def _change(self, edits: Sequence[Edit]) -> Change:
        old, new = units_by_side(edits)
        places, units = (self._after, new) if new else (self._before, old)
        place = _place(places, units, is_move=edits[0].is_move)
        change = Change(
            kind="changed" if old and new else "added" if new else "removed",
            region=place.region,
            place=place.shared,
            previous_value=_value(old, new),
            current_value=_value(new, old),
            layer=_layer(place, [*old, *new]),
            aspect=_aspect(edits),
            product=product_at(units[0].passage.box, places) if _is_of_stock(edits) else "",
            confidence="anchored" if place.is_anchored else "positional",
            muted=edits[0].muted,
            muted_evidence=_zone_evidence(edits[0].muted, units[0].passage, places.outline),
            selector=self._selector_for(units, places.outline),
            peripheral=not (place.is_item or places.outline.is_in_main(units[0].passage)),
        )
        return change if edits[0].is_move or change.muted else with_amounts(change)

    def _with_teasers(self, change: Change, old: list[Unit], new: list[Unit]) -> Change:
        before, after = (
            tuple(teasers.among([(unit.passage, unit.text) for unit in units]))
            for teasers, units in zip(self._teasers, (old, new), strict=True)
        )
        if not any(teaser.links for teaser in (*before, *after)):
            return change
        return replace(change, previous_teasers=before, current_teasers=after)

    def _selector_for(self, units: list[Unit], outline: Outline) -> str | None:
        if self._selector.cache_info().currsize * len(outline.boxes) > _SELECTOR_BUDGET:
            return None
        first, last = units[0].passage, units[-1].passage
        boxes: list[Box] = [box for box in first.box.lineage() if box.holds(last.index)]
        box = next((box for box in boxes if box in outline.zones), next(iter(boxes), None))
        # A rule for the whole of the content would mute far more than this.
        is_whole = box is None or box is outline.main or box.tag in ("html", "body")
        return self._selector(first.box if is_whole else box)


def without_doubles(changes: list[Change]) -> list[Change]:
    """Pages hold one price twice: for phones and desktops, or for eyes and screen readers."""
    first: dict[object, Change] = {}
    for change in changes:
        values = change.previous_value, change.current_value
        is_price_tag = change.currency and len(change.current_value or "") < _PRICE_TAG
        if is_price_tag and change.kind == "changed":
            values = change.previous_amount, change.current_amount
        first.setdefault((change.region, change.muted, change.currency, values), change)
    return list(first.values())


def _zone_evidence(reason: str | None, passage: Passage, outline: Outline) -> str | None:
    """The features for which the passage's zone is muted, if that is the reason."""
    zones = (box for box in passage.box.lineage() if reason and outline.zones.get(box) == reason)
    return next(map(outline.evidence.get, zones), None)


def _place(places: Places, units: list[Unit], is_move: bool) -> Place:
    first, last = units[0], units[-1]
    if first.stranger and not first.row:  # its date may stand above its title
        first = next((unit for unit in units if unit.passage is first.stranger), first)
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
        if at and units[at - 1].passage is unit.passage and "\n" not in unit.passage.text:
            parts.append("" if parts[-1].endswith(_UNSPACED_END) else " ")
        elif at:
            parts.append("\n")
        parts.append((unit.row and unit.text.strip(" |")) or unit.text)
        parts += [f" ({address})" for _, address in unit.files if address not in known]
    return "".join(parts) or None


def _aspect(edits: Sequence[Edit]) -> Aspect:
    """An edit that touches any words is one of the text."""
    if all(e.old and e.new and not e.is_move and _label(e.old) == _label(e.new) for e in edits):
        return "link" if any(e.old and e.old.files != e.unit.files for e in edits) else "text"
    units = (unit for edit in edits for unit in edit.units)
    return "picture" if all(unit.passage.box.tag == "img" for unit in units) else "text"


def _label(unit: Unit) -> str:
    """Its own words. A download's link that has none goes by the name of the file."""
    is_unlabelled = any(not label and at.endswith(f"/{unit.text}") for label, at in unit.files)
    return "" if is_unlabelled else squeezed(unit.text)


def _layer(place: Place, units: list[Unit]) -> Layer:
    short = [unit.text for unit in units[:_SAMPLE] if len(unit.text) < _FACT_LENGTH]
    if units[0].passage.noise:
        return "site"
    if place.has_prices or any(is_price(text) and find_prices(text) for text in short):
        return "product"
    if any(map(says_stock, short)):
        return "product"
    is_fact = units[0].row or units[0].is_cell or units[0].passage.box.tag in ("li", "dd")
    has_figure = units[0].is_cell and any(text[0].isdigit() for text in short)
    is_of_a_product = has_figure or (is_fact and _PRODUCT_PLACE.search(place.region))
    return "product" if is_of_a_product else "message"
