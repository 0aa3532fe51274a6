"""What a page remembers of a place, and what that makes of the place's next move.

A place is a passage, a list, a field or a region, and its value is some lines. What two fetches
disagree on is rotating, and waits. What they agree on is told, from the value that was told last.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from sitewatch.content.amounts import with_amounts
from sitewatch.content.diff.lines import value_change
from sitewatch.content.diff.three_way import LineEdit, Lines, Words, minus, paired
from sitewatch.content.html.text import digest
from sitewatch.content.values import Change, PlaceMemory, Sighting

_PROVEN = 2  # checks whose fetches disagreed; a single one may have met a deployment
_PATIENCE = 3  # checks that a known value must stay, since two fetches often agree by chance
_MOST_PLACES = 20  # of a page's; those that rotate or wait are kept beyond it
_MOST_SEEN = 100  # values of a place
_OF_THE_PLACE = ("place", "aspect", "product", "confidence", "selector", "peripheral")


class Look(NamedTuple):
    """What one check saw at a place."""

    edit: tuple[Lines, Lines]  # the lines that went and came, up to the first fetch
    turn: tuple[Lines, Lines]  # and from there to the second
    offers: tuple[Lines, Lines] = ((), ())  # those of `turn` that are two prices of one item
    pool: Lines = ()  # all the lines of a list whose items are drawn anew
    words: Words = Words()  # how a line is cut
    is_named: bool = False  # a region, where nothing waits that both fetches show


class News(NamedTuple):
    previous: Lines
    current: Lines
    since: Sighting | None  # None: the previous lines are those of the last check
    other: str = ""  # what the second fetch offered in place of the current line


def mark(text: str) -> str:
    return digest(text, 8)


def advance(place: PlaceMemory, look: Look, seen: Sighting) -> tuple[PlaceMemory, list[News]]:
    """The place after a check, and what there is to tell. `seen` is the check before."""
    (gone, come), (left, arrived) = look.edit, look.turn
    standing = minus(place.shown, gone)
    standing += minus(left, come + standing)
    before, first = standing + gone, standing + come
    second = minus(first, left) + arrived
    told, since = place.told + minus(before, place.shown), place.since or seen
    is_rotating = sorted(first) != sorted(second)
    steady_edits = partial(_steady_edits, place, look, first, second)

    news = list(_new_offers(place, look, paired(told, first), since))
    edits = list(steady_edits(told))
    waiting = mark(repr([edit.words for edit in edits])) if edits else ""
    stayed = place.stayed + 1 if waiting == place.waiting else 1
    is_due = look.is_named or stayed >= _PATIENCE or not _is_known(place, edits, first)
    if edits and is_due:
        whole, latest = _news(edits, first, since), list(steady_edits(before))
        is_of_this_check = [edit.words for edit in latest] == [edit.words for edit in edits]
        news.append(_news(latest, first, None) if is_rotating and is_of_this_check else whole)
        told, waiting = minus(told, whole.previous) + whole.current, ""

    if is_rotating:
        values = [*map(mark, _rotating_values(look, told, first, second)), *place.seen]
        rounds = _PROVEN if any(look.offers) else min(place.rounds + 1, _PROVEN)
        place = replace(place, seen=tuple(dict.fromkeys(values))[:_MOST_SEEN], rounds=rounds)
    settled = minus(first, minus(first, told) + minus(first, second))
    told, shown = minus(told, settled), minus(first, settled)
    place = replace(place, told=told, shown=shown, since=None if told == shown else since)
    place = replace(place, is_rotating=is_rotating, is_list=place.is_list or bool(look.pool))
    return replace(place, waiting=waiting, stayed=stayed if waiting else 0), news


def _new_offers(
    place: PlaceMemory, look: Look, pairs: list[tuple[str, str]], since: Sighting
) -> Iterator[News]:
    """Two prices for one item are told once, together."""
    earlier = {new: old for old, new in pairs if old}
    for one, other in zip(*look.offers, strict=True):
        words = look.words.differing(one, other)
        if not (_has_seen(place, one, other) or _has_seen(place, *words)):
            yield News((earlier.get(one, one),), (one,), since, other)


def _steady_edits(
    place: PlaceMemory, look: Look, first: Lines, second: Lines, earlier: Lines
) -> Iterator[LineEdit]:
    """The edits from `earlier` that both fetches show."""
    turns, pairs, words = dict(paired(first, second)), paired(earlier, first), look.words
    if turns and (place.is_list or look.pool):
        return
    # When a rotation begins, what went may have made room for it. Later, its own lines are known.
    replaced = (new in turns and not words.are_alike(old, new) for old, new in pairs if new)
    has_made_room = not place.is_rotating and any(replaced)
    for old, new in pairs:
        if not new or new not in turns:
            may_rotate = has_made_room or old in second or _has_seen(place, old)
            is_turn = turns and may_rotate and not words.are_alike(old, new)
            was = "" if is_turn else old
            yield from [LineEdit(was, new, words.differing(was, new))] if was != new else []
        elif steady := words.steady(old, new, turns[new], partial(_has_seen, place)):
            yield LineEdit(old, new, steady)


def _is_known(place: PlaceMemory, edits: list[LineEdit], first: Lines) -> bool:
    """Whether the edits only lead to a value that the place's rotation has shown."""
    if place.rounds < _PROVEN or not (first or _has_seen(place, "")):
        return False
    return all(_has_seen(place, e.new or e.old) or _has_seen(place, *e.words) for e in edits)


def _has_seen(place: PlaceMemory, *values: str) -> bool:
    return all(mark(value) in place.seen for value in values)


def _rotating_values(look: Look, told: Lines, first: Lines, second: Lines) -> Iterator[str]:
    """The lines that rotate, and their words where only some do. An empty place shows ""."""
    for one, other in (*paired(first, second), *paired(first, told)):
        yield from filter(None, (one, other))
        if one in look.offers[0] or look.words.are_alike(one, other):
            yield from look.words.differing(one, other)
    yield from look.pool if first and second else ("", *look.pool)


def _news(edits: list[LineEdit], first: Lines, since: Sighting | None) -> News:
    unedited = minus(first, tuple(edit.new for edit in edits))
    return News(tuple(edit.old for edit in edits if edit.old), minus(first, unedited), since)


def is_told(line: str, place: PlaceMemory, news: list[News]) -> bool:
    """Whether the news stands for the edit that brought this line, or took it away."""
    return any(not place.is_rotating or line in each.previous + each.current for each in news)


def as_change(news: News, place: PlaceMemory, joint: str = "\n", delimiter: str = "") -> Change:
    about = place.about
    assert about
    was, now = (joint.join(lines) or None for lines in (news.previous, news.current))
    change = value_change(about.region, was, news.other if was == now else now, about.layer)
    change = replace(with_amounts(change, delimiter), since=news.since)
    change = replace(change, **{name: getattr(about, name) for name in _OF_THE_PLACE})
    if change.previous_amount or change.current_amount:
        change = replace(change, currency=change.currency or about.currency)
    both = f"{now} or {news.other}"
    return replace(change, current_value=both, layer="product") if news.other else change


def worth_keeping(places: list[PlaceMemory]) -> tuple[PlaceMemory, ...]:
    """All that are unsettled, and then the first of those whose values may come again."""
    unsettled = [each for each in places if each.is_unsettled]
    resting = [each for each in places if each.rounds >= _PROVEN and not each.is_unsettled]
    return (*unsettled, *resting[: max(_MOST_PLACES - len(unsettled), 0)])
