"""Gives each edit its reason to be muted, if it has one. The first that applies wins."""

from collections.abc import Iterator

from sitewatch.config.model import PageRules
from sitewatch.content.diff.lines import REORDERED
from sitewatch.content.diff.units import Edit
from sitewatch.content.html.outline import Outline
from sitewatch.content.html.text import squeezed
from sitewatch.content.noise import roles, veto
from sitewatch.content.noise.echoes import ECHOES
from sitewatch.content.noise.output import MACHINE_VALUES, rerun_output
from sitewatch.content.noise.shapes import shape_of
from sitewatch.content.noise.turnover import CHANGING, Turnover
from sitewatch.content.noise.zones import IGNORED
from sitewatch.content.patterns import IGNORED_TEXT, Patterns


def mute(edits: list[Edit], rules: PageRules, before: Outline, after: Outline) -> None:
    patterns, turnover = Patterns(rules.ignore_text), Turnover(before, after)
    for edit in edits:
        outline = after if edit.new else before
        edit.muted = _by_rule(edit, rules, patterns) or _by_zone(edit, outline, turnover)
    for edit in _in_ignored_text(edits, before, after) if patterns else ():
        edit.muted = edit.muted or IGNORED_TEXT
    for edit in rerun_output(_unexplained(edits), after):
        edit.muted = MACHINE_VALUES
    for edit in edits:
        edit.muted = edit.muted or _by_shape(edit, after if edit.new else before, turnover)
    for reason, find in ECHOES:
        for edit in list(find(_unexplained(edits))):
            edit.muted = reason


def _unexplained(edits: list[Edit]) -> list[Edit]:
    return [edit for edit in edits if not (edit.muted or edit.is_move)]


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


def _by_zone(edit: Edit, outline: Outline, turnover: Turnover) -> str | None:
    passage = edit.unit.passage
    if not all(unit.passage.noise for unit in (edit.old, edit.new) if unit):
        return None
    if veto.protects_terms(passage, outline) or veto.protects_wording(edit):
        return None
    if passage.noise in CHANGING and veto.is_among_content(passage, outline):
        return passage.noise if turnover.in_zones(passage.noise) else None
    return passage.noise


def _by_shape(edit: Edit, outline: Outline, turnover: Turnover) -> str | None:
    reason = None if edit.is_move else shape_of(edit.old, edit.new)
    reason = reason or (roles.CAROUSEL if turnover.in_a_slider(edit) else None)
    return None if reason and veto.protects_edit(edit, outline, reason) else reason
