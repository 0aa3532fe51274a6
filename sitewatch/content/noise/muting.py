"""Gives each edit its reason to be muted, if it has one. The first that applies wins."""

from sitewatch.config.model import PageRules
from sitewatch.content.diff.units import Edit
from sitewatch.content.formats.lines import REORDERED
from sitewatch.content.noise.echoes import ECHOES
from sitewatch.content.noise.shapes import shape_of
from sitewatch.content.noise.zones import IGNORED
from sitewatch.content.page.text import squeezed
from sitewatch.content.patterns import IGNORED_TEXT, Patterns


def mute(edits: list[Edit], rules: PageRules) -> None:
    patterns = Patterns(rules.ignore_text)
    for edit in edits:
        edit.muted = _reason(edit, rules, patterns)
    for reason, find in ECHOES:
        for edit in list(find([edit for edit in edits if not (edit.muted or edit.is_move)])):
            edit.muted = reason


def _reason(edit: Edit, rules: PageRules, patterns: Patterns) -> str | None:
    old, new = edit.old, edit.new
    zones = [unit.passage.noise for unit in (old, new) if unit]
    if IGNORED in zones:
        return IGNORED
    if all(zones):
        return zones[-1]
    if edit.is_move:
        return REORDERED if rules.ignore_order else None
    if old and new and old.files != new.files:
        return None
    if patterns:
        was, now = (squeezed(patterns.strip(unit.text)) if unit else "" for unit in (old, new))
        if was.strip("|") == now.strip("|"):
            return IGNORED_TEXT
    return shape_of(old, new)
