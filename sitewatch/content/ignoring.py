"""The user's own rules for muting: `ignore`, `ignore_text`, `ignore_order`, `ignore_flapping`."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.diff.lines import REORDERED
from sitewatch.content.diff.three_way import Lines
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Outline, Passage
from sitewatch.content.html.selectors import ignored_by
from sitewatch.content.html.text import digest, squeezed
from sitewatch.content.patterns import IGNORED_TEXT, Patterns, in_force
from sitewatch.content.values import Change, Document

IGNORED = "matches an `ignore` rule"
FLAPPING = "a return to a recent value (`ignore_flapping`)"

_MOST_SEEN = 100  # values of a page


def mute_ignored(outline: Outline, ignored: frozenset[int]) -> None:
    for box in outline.boxes if ignored else ():
        if box.node.mem_id in ignored:
            outline.mute(box, IGNORED)


def mute_by_rules(edits: list[Edit], rules: PageRules, before: Outline, after: Outline) -> None:
    patterns = Patterns(in_force(rules.ignore_text, before.texts, after.texts))
    for edit in edits:
        edit.muted = _by_rule(edit, rules, patterns, before, after)
    for edit in _in_ignored_text(edits, before, after) if patterns else ():
        edit.muted = edit.muted or IGNORED_TEXT


def _in_ignored_text(edits: list[Edit], before: Outline, after: Outline) -> Iterator[Edit]:
    """An expression may span sentences, and then only whole passages show that it matched."""
    was, now = ({"", *map(side.kept_text, side.passages)} for side in (before, after))
    # A row is told as a whole, so its first passage does not speak for it.
    for edit in (each for each in edits if not (each.is_move or each.unit.row)):
        sides = ((edit.old, before, now), (edit.new, after, was))
        kept = [
            (unit.passage.text, own.kept_text(unit.passage), other)
            for unit, own, other in sides
            if unit
        ]
        if all(rest != text and rest in other for text, rest, other in kept):
            yield edit
    for edit in edits:
        own, row = after if edit.new else before, edit.unit.row
        if row and not (edit.is_move or any(map(own.kept_text, own.within(row)))):
            yield edit


def _passages(unit: Unit, outline: Outline) -> list[Passage]:
    return outline.within(unit.row) if unit.row else [unit.passage]


def _by_rule(
    edit: Edit, rules: PageRules, patterns: Patterns, before: Outline, after: Outline
) -> str | None:
    """The user's own rule that mutes it."""
    old, new = edit.old, edit.new
    # News that stands where a muted text stood is still news.
    sides = ((old, before), (new, after))
    if all(p.noise == IGNORED for unit, own in sides if unit for p in _passages(unit, own)):
        return IGNORED
    if edit.is_move:
        return REORDERED if rules.ignore_order else None
    if not patterns or (old and new and old.files != new.files):
        return None
    was, now = (squeezed(patterns.strip(unit.text)) if unit else "" for unit in (old, new))
    return IGNORED_TEXT if was.strip("|") == now.strip("|") else None


def with_rules_named(
    changes: Sequence[Change], rules: PageRules, before: Document, after: Document
) -> list[Change]:
    """The changes, of which each that `ignore` or `ignore_text` muted has its rules as evidence."""
    outlines = [each.outline for each in (before, after) if each.outline]

    @cache
    def muted_text(css: str) -> list[str]:
        trees = (outline.boxes[0].node.parser for outline in outlines)
        matched = {mem_id for tree in trees for mem_id in ignored_by(tree, css)}
        boxes = ((each, box) for each in outlines for box in each.zones)
        inside = (each.within(box) for each, box in boxes if box.node.mem_id in matched)
        return [squeezed(passage.text) for passages in inside for passage in passages]

    @cache
    def matched_text(expression: str) -> list[str]:
        patterns = Patterns((expression,))
        edited = (p.text for each in outlines for p, kept in each.kept.items() if kept != p.text)
        return [squeezed(text) for text in edited if patterns.spans(text)]

    def named(change: Change) -> Change:
        lines = f"{change.previous_value or ''}\n{change.current_value or ''}".split("\n")
        keys = [key for line in lines for cell in line.split("|") if (key := squeezed(cell))]
        labelled = [label + line for line in lines for label in ("", f"{change.region}: ")]

        def shows(texts: list[str]) -> bool:
            return any(key in text for key in keys for text in texts) or any(
                key.startswith(f"{text}(http") for key in keys for text in texts
            )

        if change.muted == IGNORED:
            found = [css for css in rules.ignore if shows(muted_text(css))]
        else:
            found = [e for e in rules.ignore_text if any(map(Patterns((e,)).spans, labelled))]
            found = found or [each for each in rules.ignore_text if shows(matched_text(each))]
        return replace(change, muted_evidence=", ".join(map(cited, dict.fromkeys(found))) or None)

    return [named(each) if each.muted in (IGNORED, IGNORED_TEXT) else each for each in changes]


def cited(rule: str) -> str:
    """A rule as `muted_evidence` has it."""
    return f"`{rule}`"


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
