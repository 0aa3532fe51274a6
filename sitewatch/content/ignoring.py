"""The user's own rules for muting: `ignore`, `ignore_text`, `ignore_order`, `ignore_flapping`."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.diff.lines import REORDERED
from sitewatch.content.diff.three_way import Lines
from sitewatch.content.diff.units import Edit
from sitewatch.content.html.outline import Outline
from sitewatch.content.html.text import digest, squeezed
from sitewatch.content.patterns import IGNORED_TEXT, Patterns
from sitewatch.content.values import Change

IGNORED = "matches an `ignore` rule"
FLAPPING = "a return to a recent value (`ignore_flapping`)"

_MOST_SEEN = 100  # values of a page


def mute_ignored(outline: Outline, ignored: frozenset[int]) -> None:
    for box in outline.boxes if ignored else ():
        if box.node.mem_id in ignored:
            outline.mute(box, IGNORED)


def mute_by_rules(edits: list[Edit], rules: PageRules, before: Outline, after: Outline) -> None:
    patterns = Patterns(rules.ignore_text)
    for edit in edits:
        edit.muted = _by_rule(edit, rules, patterns)
    for edit in _in_ignored_text(edits, before, after) if patterns else ():
        edit.muted = edit.muted or IGNORED_TEXT


def _in_ignored_text(edits: list[Edit], before: Outline, after: Outline) -> Iterator[Edit]:
    """An expression may span sentences, and then only whole passages show that it matched."""
    was, now = ({"", *map(side.kept_text, side.passages)} for side in (before, after))
    for edit in edits:
        sides = ((edit.old, before, now), (edit.new, after, was))
        kept = [
            (unit.passage.text, own.kept_text(unit.passage), other)
            for unit, own, other in sides
            if unit
        ]
        if all(rest != text and rest in other for text, rest, other in kept) and not edit.is_move:
            yield edit


def _by_rule(edit: Edit, rules: PageRules, patterns: Patterns) -> str | None:
    """The user's own rule that mutes it."""
    old, new = edit.old, edit.new
    if any(unit and unit.passage.noise == IGNORED for unit in (old, new)):
        return IGNORED
    if edit.is_move:
        return REORDERED if rules.ignore_order else None
    if not patterns or (old and new and old.files != new.files):
        return None
    was, now = (squeezed(patterns.strip(unit.text)) if unit else "" for unit in (old, new))
    return IGNORED_TEXT if was.strip("|") == now.strip("|") else None


def mute_returns(changes: Sequence[Change], recent: Lines) -> tuple[list[Change], Lines]:
    """For `ignore_flapping`: the changes, and the page's values to remember after them."""
    judged, left = list(changes), []
    for at, change in enumerate(changes):
        if not change.muted:
            left.append(_state(change, change.previous_value, change.current_value))
            if _state(change, change.current_value, change.previous_value) in recent:
                judged[at] = replace(change, muted=FLAPPING)
    return judged, (*(each for each in recent if each not in left), *left)[-_MOST_SEEN:]


def _state(change: Change, value: str | None, other: str | None) -> str:
    """An absence is known by what is absent."""
    return digest(repr((change.region, value or ("without", other))), 12)
