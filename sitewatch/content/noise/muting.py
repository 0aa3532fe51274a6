"""Gives each edit its reason to be muted, if it has one. The first that applies wins."""

from sitewatch.config.model import PageRules
from sitewatch.content.diff.units import Edit
from sitewatch.content.html.outline import Outline
from sitewatch.content.ignoring import IGNORED, mute_by_rules
from sitewatch.content.noise import veto
from sitewatch.content.noise.echoes import ECHOES
from sitewatch.content.noise.output import MACHINE_VALUES, rerun_output
from sitewatch.content.noise.shapes import shape_of
from sitewatch.content.noise.turnover import CHANGING, Turnover


def mute(edits: list[Edit], rules: PageRules, before: Outline, after: Outline) -> None:
    turnover = Turnover(before, after)
    mute_by_rules(edits, rules, before, after)
    for edit in edits:
        edit.muted = edit.muted or _by_zone(edit, after if edit.new else before, turnover)
    for edit in rerun_output(_unexplained(edits), after):
        edit.muted = MACHINE_VALUES
    for edit in edits:
        edit.muted = edit.muted or _by_shape(edit, after if edit.new else before, turnover)
    for reason, find in ECHOES:
        for edit in list(find(_unexplained(edits))):
            edit.muted = reason


def _unexplained(edits: list[Edit]) -> list[Edit]:
    return [edit for edit in edits if not (edit.muted or edit.is_move)]


def _by_zone(edit: Edit, outline: Outline, turnover: Turnover) -> str | None:
    passage = edit.unit.passage
    if not all(unit.passage.noise for unit in edit.units):
        return None
    if edit.unit.row and passage.noise == IGNORED:  # the rule is for one cell of the row
        return None
    if veto.protects_terms(passage, outline) or veto.protects_wording(edit, outline):
        return None
    if passage.noise in CHANGING and veto.is_among_content(passage, outline):
        return passage.noise if turnover.in_zones(passage.noise) else None
    return passage.noise


def _by_shape(edit: Edit, outline: Outline, turnover: Turnover) -> str | None:
    reason = None if edit.is_move else shape_of(edit.old, edit.new)
    reason = reason or turnover.reason(edit)
    return None if reason and veto.protects_edit(edit, outline, reason) else reason
