"""Two versions of a page, and what is remembered of it, become changes."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content import formats, walls
from sitewatch.content.addresses import REBUILT
from sitewatch.content.diff.counterparts import sides, unpaired_across_lists
from sitewatch.content.diff.describing import Describer, groups_of, without_doubles
from sitewatch.content.diff.edits import edits_between
from sitewatch.content.diff.lines import line_changes
from sitewatch.content.diff.references import mute_rebuilt_picture, reference_changes
from sitewatch.content.diff.three_way import Words
from sitewatch.content.diff.units import Edit
from sitewatch.content.extraction import extract
from sitewatch.content.fingerprints import fingerprint
from sitewatch.content.formats.rotation import sift
from sitewatch.content.formats.volatile import machine_values_muted
from sitewatch.content.html.places import Places
from sitewatch.content.html.text import sentences, squeezed
from sitewatch.content.ignoring import mute_returns, with_rules_named
from sitewatch.content.metadata import metadata_changes, mute_repeats
from sitewatch.content.noise.figures import NOMINATIONS, Figures
from sitewatch.content.noise.muting import mute
from sitewatch.content.noise.rebuilding import mute_rebuilt
from sitewatch.content.noise.rotation import Rotation
from sitewatch.content.patterns import Patterns
from sitewatch.content.regions.judging import judge_regions, last_read
from sitewatch.content.regions.repeats import Repeats, with_addresses
from sitewatch.content.stock.changes import one_per_product
from sitewatch.content.stock.shown import shown_changes
from sitewatch.content.values import (
    REPEATS,
    ROTATING,
    Capture,
    Change,
    Comparison,
    Data,
    Judgement,
    Memory,
    PlaceMemory,
    Sighting,
    Unreadable,
    Version,
)

UNSTABLE = "the page is marked `unstable`"

_DIGIT = re.compile(r"\d")


def compare(
    before: bytes,
    after: bytes,
    url: str = "https://example.org/",
    content_type: str = "text/html",
    *,
    rules: PageRules | None = None,
) -> Comparison:
    """Say what changed between two bodies of one page.

    The verdict is "fault", with a `cause`, when either is a wall, an error page or unreadable.
    """
    rules = rules or PageRules()
    try:
        old, new = (extract(Capture(url, body, content_type), rules) for body in (before, after))
    except Unreadable as fault:
        return Comparison("fault", cause=fault.cause)
    if old.not_found or new.not_found or walls.wall_among(old, new):
        return Comparison("fault", cause="blocked")
    found = judge(old, new, rules).changes
    changes = tuple(change for change in found if not change.muted)
    muted = tuple(change for change in found if change.muted)
    if new.empty_regions:
        return Comparison("fault", changes, muted, "region_empty")
    return Comparison("changed" if changes else "unchanged", changes, muted)


def judge(
    before: Version,
    after: Version,
    rules: PageRules,
    *,
    seen: Sighting = Sighting("", ""),  # noqa: B008 (it is frozen)
    memory: Memory = Memory(),  # noqa: B008
    again: Version | None = None,
    now: str = "",
) -> Judgement:
    """The changes from `before` to `after`, muted ones too, and the memory to keep for the page.

    `seen` is when `before` was last confirmed, and `again` a second fetch just after `after`.
    `now` is the time of this check.
    """
    figures = Figures(memory, (seen.observed_at, now))
    named, reported = judge_regions(
        before.readings,
        after.readings,
        rules,
        seen=seen,
        memory=memory.regions,
        again=again.readings if again else None,
        texts=(before.text, after.text),
    )
    earlier = last_read(before.readings, rules, memory.regions)
    repeats = Repeats(earlier, after.readings, rules)
    later_repeats = Repeats(after.readings, again.readings if again else (), rules)
    text, told, passages = _text_changes(
        (before, after, again), (repeats, later_repeats), rules, seen, memory.passages, figures
    )
    found = _other_changes(before, after, rules, text + told, repeats)
    if after.data:
        found = [_weighed(change, figures) for change in found]
    other, held = sift(
        found,
        _other_changes(after, again, rules, [], later_repeats) if again else [],
        _watched_fields(memory, found, before, rules),
        seen,
        after.data.delimiter if after.data else "",
    )
    if before.outline and after.outline:
        other = mute_repeats(other, text + told)
        other = [replace(c, aspect="metadata") if c.aspect == "text" else c for c in other]
        other = list(map(mute_rebuilt_picture, other))
        unnamed = repeats.without_echoes(text, other, named)
    else:
        unnamed = other
    changes = one_per_product(with_addresses(named, unnamed))
    recent: tuple[str, ...] = ()
    if rules.ignore_flapping:
        changes, recent = mute_returns(changes, memory.recent)
    if rules.unstable:
        changes = [c if c.muted or c.named else replace(c, muted=UNSTABLE) for c in changes]
    later = Memory(passages, held, reported, recent, fingerprint(rules) if held else "")
    later = figures.remembered(replace(later, checks=memory.checks + 1))
    changes = [_with_evidence(each, figures, later) if each.muted else each for each in changes]
    changes = with_rules_named(changes, rules, before, after)
    is_open = (
        memory.unsettled or later.unsettled or any(c.muted in (None, REBUILT) for c in changes)
    )
    return Judgement(tuple(changes), later, wants_second_look=is_open and again is None)


def _watched(
    places: tuple[PlaceMemory, ...], is_watched: Callable[[str], bool]
) -> list[PlaceMemory]:
    """The places, without the values of those that a rule now mutes, which only seem settled."""
    return [
        place
        if all(map(is_watched, place.shown))
        else replace(place, told=(), shown=(), since=None)
        for place in places
    ]


def _watched_passages(
    places: tuple[PlaceMemory, ...], edits: list[Edit], after: Version
) -> list[PlaceMemory]:
    edited = set(sides([each for each in edits if not each.muted])[0]) if places else set()
    text = squeezed(after.text) if places else ""

    def is_watched(line: str) -> bool:
        cells = line.partition(" (http")[0].split("|")  # addresses are no part of the text
        return line in edited or all(squeezed(cell) in text for cell in cells)

    return _watched(places, is_watched)


def _watched_fields(
    memory: Memory, changes: list[Change], before: Version, rules: PageRules
) -> list[PlaceMemory]:
    muted = {each.previous_value for each in changes if each.muted not in (None, REPEATS)}
    if memory.fingerprint in ("", fingerprint(rules)):
        return _watched(memory.fields, lambda line: line not in muted)
    metadata = "" if rules.select else repr(before.metadata)
    text = Patterns(rules.ignore_text).strip(before.text + metadata)
    return _watched(memory.fields, lambda line: line in text and line not in muted)


def _weighed(change: Change, figures: Figures) -> Change:
    """A data file's change, no longer muted if its figure had stood still."""
    value = change.current_value or ""
    if not _DIGIT.search(value):
        return change
    if change.previous_value is None or value.startswith(("{", "[")):
        figures.note_arrival()
        return change
    return replace(change, muted=figures.judge(change.region, change.region, value, change.muted))


def _with_evidence(change: Change, figures: Figures, memory: Memory) -> Change:
    """The muted change, with what the page's past says of it."""
    value = change.current_value or ""
    if change.muted in NOMINATIONS:
        found = map(figures.evidence.get, (value, *sentences(value)))
        return replace(change, muted_evidence=next(filter(None, found), None))
    waiting = (each for each in (*memory.passages, *memory.fields) if each.waiting)
    if change.muted == ROTATING and any(line in value for each in waiting for line in each.shown):
        return replace(change, muted_evidence="its rotation has shown this value before")
    return change


def _weigh(edits: list[Edit], figures: Figures) -> None:
    """Unmutes each edit whose figure had stood still."""
    for edit in edits:
        if edit.new and not edit.is_move and _DIGIT.search(edit.new.text):
            old, new = edit.old.text if edit.old else "", edit.new.text
            edit.muted = figures.judge(old, new, new, edit.muted)


def _text_changes(
    versions: tuple[Version, Version, Version | None],
    repeats: tuple[Repeats, Repeats],
    rules: PageRules,
    seen: Sighting,
    known: tuple[PlaceMemory, ...],
    figures: Figures,
) -> tuple[list[Change], list[Change], tuple[PlaceMemory, ...]]:
    """The page's own changes, those that its regions tell of, and the passages that rotate."""
    before, after, again = versions
    if not (before.outline and after.outline):
        return [], [], ()
    old, new = Places(before.outline), Places(after.outline)
    edits, told = _edits(old, new, rules, repeats[0])
    turns: list[Edit] = []
    if again and again.outline and again.digest != after.digest:
        turns, _ = _edits(new, Places(again.outline), rules, repeats[1])
        _mute_beside_turns(edits, turns, lambda rest: mute(rest, rules, old.outline, new.outline))
    _weigh(edits, figures)
    if turns or known:
        edits, turns = unpaired_across_lists(edits), unpaired_across_lists(turns)
    describer = Describer(old, new, (before.base_url, after.base_url))
    watched = _watched_passages(known, edits, after)
    edits, settled, places = Rotation(edits, turns, old, new).sift(watched, seen, describer.one)
    changes = without_doubles([*describer.all(edits), *settled])
    # Only JSON-LD is set against what the regions tell.
    echoed = told if after.metadata.json_ld else []
    return changes, list(map(describer.group, groups_of(echoed))), places


def _mute_beside_turns(
    edits: list[Edit], turns: list[Edit], mute_all: Callable[[list[Edit]], None]
) -> None:
    """A clock or a counter is noise also in a sentence that has a rotating word."""
    again = {(t.old.passage, t.old.key): t.unit.text for t in turns if t.old and not t.muted}
    rests: dict[Edit, Edit] = {}
    for edit in (each for each in edits if not (each.muted or each.is_move)):
        if edit.old and (second := again.get((edit.unit.passage, edit.unit.key))):
            text = Words().without_turns(edit.old.text, edit.unit.text, second)
            if text not in (edit.old.text, edit.unit.text):
                rests[edit] = Edit(edit.old, replace(edit.unit, text=text), edit.run)
    mute_all(list(rests.values()))
    for edit, rest in rests.items():
        edit.muted = rest.muted


def _edits(
    old: Places, new: Places, rules: PageRules, repeats: Repeats
) -> tuple[list[Edit], list[Edit]]:
    """The page's own edits, and those that a region tells of."""
    edits = edits_between(old, new)
    mute(edits, rules, old.outline, new.outline)
    mute_rebuilt(edits, old, new)
    told = repeats.among_edits(edits, old, new)
    return [each for each in edits if each not in told], [each for each in edits if each in told]


def _other_changes(
    before: Version,
    after: Version,
    rules: PageRules,
    visible: list[Change],
    repeats: Repeats,
) -> list[Change]:
    if before.data and after.data:
        return _data_changes(before.data, after.data, rules, repeats)
    if before.data or after.data:
        change = line_changes(after.title or "page", before.text, after.text)
        return [replace(change, layer="message")] if change else []
    unworded = _unworded_changes(before, after, rules)
    if rules.select:
        return unworded
    return unworded + metadata_changes(before.metadata, after.metadata, rules, visible + unworded)


def _unworded_changes(before: Version, after: Version, rules: PageRules) -> list[Change]:
    """Those of stock, links and pictures, which leave the text of a page as it was."""
    if not (before.outline and after.outline):
        return []
    pages = Places(before.outline), Places(after.outline), (before.base_url, after.base_url)
    found = [*shown_changes(*pages), *reference_changes(*pages)]
    return list(map(Patterns(rules.ignore_text).muting, found))


def _data_changes(before: Data, after: Data, rules: PageRules, repeats: Repeats) -> list[Change]:
    outside = list(map(machine_values_muted, formats.data_changes(before, after, rules)))
    if not (before.claimed or after.claimed):
        return outside
    old, new = (replace(side, claimed=frozenset()) for side in (before, after))
    changes = list(map(machine_values_muted, formats.data_changes(old, new, rules)))
    told = repeats.among_values(changes, outside)
    return [change for change in changes if change not in told]
