"""Two versions of a page, and what is remembered of it, become changes."""

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content import formats, walls
from sitewatch.content.diff.describing import Describer, groups_of
from sitewatch.content.diff.edits import edits_between
from sitewatch.content.diff.lines import line_changes
from sitewatch.content.diff.units import Edit
from sitewatch.content.extraction import extract
from sitewatch.content.fingerprints import fingerprint
from sitewatch.content.formats.rotation import settle
from sitewatch.content.html.places import Places
from sitewatch.content.metadata import metadata_changes
from sitewatch.content.noise.echoes import without_doubles
from sitewatch.content.noise.flapping import mute_returns
from sitewatch.content.noise.muting import mute
from sitewatch.content.noise.rebuilding import mute_rebuilt
from sitewatch.content.noise.rotation import Rotation, SecondFetch
from sitewatch.content.regions.judging import judge_regions, last_read
from sitewatch.content.regions.repeats import Repeats, with_addresses
from sitewatch.content.values import (
    Capture,
    Change,
    Comparison,
    Data,
    Judgement,
    Memory,
    RotatingSpot,
    Sighting,
    Unreadable,
    Version,
)

UNSTABLE = "the page is marked `unstable`"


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
    found = judge(old, new, rules, seen=Sighting("", "")).changes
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
    seen: Sighting,
    memory: Memory = Memory(),  # noqa: B008 (it is frozen)
    again: Version | None = None,
) -> Judgement:
    """The changes from `before` to `after`, muted ones too, and the memory to keep for the page.

    `seen` is when `before` was last confirmed, and `again` a second fetch just after `after`.
    """
    if memory.fingerprint not in ("", fingerprint(rules)):
        memory = _still_watched(memory, before.text)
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
        (before, after, again), (repeats, later_repeats), rules, seen, memory.passages
    )
    rotating = _other_changes(after, again, rules, text + told, later_repeats) if again else None
    other, held = settle(
        _other_changes(before, after, rules, text + told, repeats),
        rotating,
        seen,
        memory.held,
        after.data.delimiter if after.data else "",
    )
    if before.outline and after.outline:
        other = [replace(change, aspect="metadata") for change in other]
        text, other = repeats.without_echoes(text, other, named), []
    changes = with_addresses(named, text + other)
    recent: tuple[str, ...] = ()
    if rules.ignore_flapping:
        changes, recent = mute_returns(changes, memory.recent)
    if rules.unstable:
        changes = [c if c.muted or c.named else replace(c, muted=UNSTABLE) for c in changes]
    later = Memory(passages, held, reported, recent, fingerprint(rules) if passages or held else "")
    is_open = memory.unsettled or later.unsettled or any(not change.muted for change in changes)
    return Judgement(tuple(changes), later, wants_second_look=is_open and again is None)


def _still_watched(memory: Memory, text: str) -> Memory:
    """A rule that mutes a rotating passage must not make it look as if it had settled."""

    def is_there(value: str | None) -> bool:
        return value is not None and value in text

    spots = (
        replace(spot, owed=tuple(each for each in spot.owed if is_there(each.current_value)))
        for spot in memory.passages
    )
    held = tuple(each for each in memory.held if is_there(each.current_value))
    return replace(memory, passages=tuple(spots), held=held)


def _text_changes(
    versions: tuple[Version, Version, Version | None],
    repeats: tuple[Repeats, Repeats],
    rules: PageRules,
    seen: Sighting,
    known: tuple[RotatingSpot, ...],
) -> tuple[list[Change], list[Change], tuple[RotatingSpot, ...]]:
    """The page's own changes, those that its regions tell of, and the passages that rotate."""
    before, after, again = versions
    if not (before.outline and after.outline):
        return [], [], ()
    old, new = Places(before.outline), Places(after.outline)
    edits, told = _edits(old, new, rules, repeats[0])
    second_fetch = SecondFetch([], new, new)
    if again and again.outline and again.digest != after.digest:
        second = Places(again.outline)
        second_fetch = SecondFetch(_edits(new, second, rules, repeats[1])[0], new, second)
    describer = Describer(old, new, (before.base_url, after.base_url))
    rotation = Rotation(known, seen, describer.one)
    edits, settled = rotation.sift(edits, second_fetch)
    changes = without_doubles([*describer.all(edits), *settled])
    # Only JSON-LD is set against what the regions tell.
    echoed = told if after.metadata.json_ld else []
    return changes, list(map(describer.group, groups_of(echoed))), rotation.memory


def _edits(
    old: Places, new: Places, rules: PageRules, repeats: Repeats
) -> tuple[list[Edit], list[Edit]]:
    """The page's own, and those that a region tells of."""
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
    return [] if rules.select else metadata_changes(before.metadata, after.metadata, rules, visible)


def _data_changes(before: Data, after: Data, rules: PageRules, repeats: Repeats) -> list[Change]:
    outside = formats.data_changes(before, after, rules)
    if not (before.claimed or after.claimed):
        return outside
    old, new = (replace(side, claimed=frozenset()) for side in (before, after))
    changes = formats.data_changes(old, new, rules)
    told = repeats.among_values(changes, outside)
    return [change for change in changes if change not in told]
