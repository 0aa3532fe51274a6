"""Where an edit stands in each of its two captures.

An event keeps its values and no positions. So the captures are compared again, which works for an
event of any age.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from selectolax.lexbor import LexborNode, SelectolaxError

from sitewatch.content.addresses import addresses_in
from sitewatch.content.diff import matching
from sitewatch.content.diff.describing import Describer, groups_of
from sitewatch.content.diff.edits import edits_between
from sitewatch.content.diff.units import Edit, Unit, sentences_of, unit_of, units_by_side
from sitewatch.content.html.outline import Outline, Passage, is_within, lineage
from sitewatch.content.html.places import Places
from sitewatch.content.html.references import references_in
from sitewatch.content.html.struck import unmarked
from sitewatch.content.html.text import squeezed, visible
from sitewatch.content.values import Document
from sitewatch.events import Event

Edge = Literal["before", "after", "within"]

MOST_OUTLINED = 100  # elements on one side
_MOST_CANDIDATES = 200  # edits with the very same values; each costs a search of the page
_MOST_HOLDERS = 2000  # passages with one line of a value


class Spot(Struct, frozen=True):
    """The elements that show one side's value. With an `edge`, the one at which it is absent."""

    elements: tuple[LexborNode, ...] = ()
    edge: Edge | None = None


def locate(
    event: Event, before: Document, after: Document, region_css: str | None = None
) -> tuple[Spot, Spot]:
    """The edit's spot in each document, empty where that does not show it.

    `region_css` is the selector of the event's region, if that is a named one.
    """
    if not (before.outline and after.outline) or event.aspect == "metadata":
        return Spot(), Spot()
    outlines, bases = (before.outline, after.outline), (before.base_url, after.base_url)
    values = event.previous_value, event.current_value
    if event.aspect in ("link", "picture") and (found := _references(outlines, bases, values)):
        return found
    places = Places(before.outline), Places(after.outline)
    edits = edits_between(*places)
    edited = units_by_side(edits)
    group = [] if region_css else _group_of(event, edits, Describer(*places, bases))
    units, spots = units_by_side(group), []
    for side, value in enumerate(values):
        in_region = _matching(outlines[side], region_css)
        if value and not group:
            units[side].extend(_showing(value, event.region, places[side], edited[side], in_region))
        # A selector that counts places holds only in the capture that it was made from.
        has_selector = side == (event.current_value is not None)
        selected = in_region or _matching(outlines[side], event.selector if has_selector else None)
        elements = [_element(unit) for unit in units[side]] or (selected if value else [])
        spots.append(Spot(tuple({e.mem_id: e for e in elements}.values())[:MOST_OUTLINED]))
    for side, other in ((0, 1), (1, 0)):
        if not values[side] and units[other]:
            own, absent = (_kept(outlines[each], edited[each]) for each in (other, side))
            spots[side] = _gap(units[other], own, absent)
    return spots[0], spots[1]


def _index(unit: Unit) -> int:
    return unit.passage.index


def _key(text: str) -> str:
    return squeezed(unmarked(text)).strip("|")


def _matching(outline: Outline, css: str | None) -> list[LexborNode]:
    with suppress(SelectolaxError):
        return outline.boxes[0].node.parser.css(css) if css else []
    return []


def _group_of(event: Event, edits: list[Edit], describer: Describer) -> list[Edit]:
    """The edits that make this very event. None do if rules or a release cut it otherwise."""
    values = event.previous_value, event.current_value
    keys = [_key(value or "") for value in values]

    def is_shown(group: list[Edit]) -> bool:
        sides = zip(units_by_side(group), keys, strict=True)
        return all(_key(unit.text) in key for units, key in sides for unit in units)

    best: list[Edit] = []
    best_fit = -1
    for group in list(filter(is_shown, groups_of(edits)))[:_MOST_CANDIDATES]:
        change = describer.group(group)
        fit = 2 * (change.region == event.region) + (change.selector == event.selector)
        if (change.previous_value, change.current_value) == values and fit > best_fit:
            best, best_fit = group, fit
    return best


def _showing(
    value: str, region: str, places: Places, edited: list[Unit], in_region: list[LexborNode]
) -> list[Unit]:
    """For each line or cell of a value, the likeliest passage that shows it."""
    keys = {passage: _key(passage.text) for passage in places.outline.passages}
    touched = {passage for unit in edited for passage in unit.passages(places.outline)}
    regions = {node.mem_id for node in in_region}
    around_regions = {node.mem_id for each in in_region for node in lineage(each)}
    found: list[Unit] = []

    def likelihood(passage: Passage, key: str) -> tuple[int, ...]:
        node = passage.box.node
        is_in_region = bool(regions) and (node.mem_id in around_regions or is_within(node, regions))
        is_edited = passage in touched
        is_so_named = is_edited and places.of(passage).region == region
        distance = abs(passage.index - _index(found[-1]) - 1) if found else 0
        return is_in_region, is_edited, is_so_named, keys[passage] == key, -distance

    lines = [line.partition(" (http")[0] for line in value.split("\n")]
    for text in [cell for line in lines for cell in line.split(" | ")][:MOST_OUTLINED]:
        # A line of a much edited list starts with the name of its item.
        for key in filter(None, (_key(text), _key(text.partition(": ")[2]))):
            if holders := [passage for passage, own in keys.items() if key in own]:
                ranks = {each: likelihood(each, key) for each in holders[:_MOST_HOLDERS]}
                found.append(unit_of(text, max(ranks, key=ranks.__getitem__)))
                break
    return sorted(found, key=_index)


def _element(unit: Unit) -> LexborNode:
    """The unit's row or block, or the one element within it that holds all its text."""
    node, key = (unit.row or unit.passage.box).node, _key(unit.text)
    while not unit.row and key != _key(unit.passage.text):
        holders = [
            child
            for child in node.iter()
            if child.is_element_node and key in squeezed(visible(child.text()))
        ]
        if len(holders) != 1:
            break
        [node] = holders
    return node


def _references(
    outlines: tuple[Outline, Outline], bases: tuple[str, str], values: Iterable[str | None]
) -> tuple[Spot, Spot] | None:
    """The links or pictures with the values' addresses, but for those that stand as they did."""
    sides = [list(references_in(*side)) for side in zip(outlines, bases, strict=True)]
    spots = []
    for own, others, value in zip(sides, sides[::-1], values, strict=True):
        addresses = set(addresses_in(value))
        standing = {(each.url, each.label, each.title) for each in others}
        named = [each for each in own if each.url in addresses]
        moved = [each for each in named if (each.url, each.label, each.title) not in standing]
        spots.append(Spot(tuple(each.node for each in moved or named)[:MOST_OUTLINED]))
    return (spots[0], spots[1]) if all(spot.elements for spot in spots) else None


def _kept(outline: Outline, edited: list[Unit]) -> list[Unit]:
    """The page's sentences that no edit has touched."""
    rows = {passage for unit in edited if unit.row for passage in unit.passages(outline)}
    touched = {(unit.passage, unit.text) for unit in edited}
    return [
        sentence
        for passage in outline.passages
        if passage not in rows and (passage, passage.text) not in touched
        for sentence in sentences_of(unit_of(passage.text, passage))
        if (passage, sentence.text) not in touched
    ]


def _gap(units: list[Unit], own: list[Unit], absent: list[Unit]) -> Spot:
    """Where `units` would stand in the other capture, given the sentences that each has kept."""
    same = matching.equal_pairs([unit.key for unit in own], [unit.key for unit in absent])
    pairs = [(own[i].passage, absent[j].passage) for i, j in same]
    first, last = units[0].passage, units[-1].passage
    if within := next((there for here, there in pairs if here in (first, last)), None):
        return Spot((within.box.node,), "within")
    above = [pair for pair in pairs if pair[0].index < first.index][-1:]
    below = [pair for pair in pairs if pair[0].index > last.index][:1]
    choices = [_beside(first, *pair, "after") for pair in above]
    choices += [_beside(last, *pair, "before") for pair in below]
    return max(choices, key=lambda choice: choice[0], default=(0, Spot()))[1]


def _beside(passage: Passage, here: Passage, there: Passage, edge: Edge) -> tuple[int, Spot]:
    """How closely a neighbour is related to the passage, and its spot in the other capture.

    That is the neighbour's whole card or row, if the passage is in the next one.
    """
    above = {node.mem_id for node in lineage(passage.box.node)}
    path, other_path = list(lineage(here.box.node)), list(lineage(there.box.node))
    shared = sum(node.mem_id in above for node in path)
    steps = min(len(path) - shared, len(other_path))
    spot = Spot((other_path[steps - 1],), edge) if steps else Spot((other_path[0],), "within")
    return shared, spot
