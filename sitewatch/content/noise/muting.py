"""Gives each edit its reason to be muted, if it has one. The first that applies wins."""

from collections.abc import Iterator

from sitewatch.config.model import PageRules
from sitewatch.content.diff.lines import REORDERED
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Outline
from sitewatch.content.html.text import squeezed
from sitewatch.content.noise import lexicon
from sitewatch.content.noise.echoes import ECHOES
from sitewatch.content.noise.output import MACHINE_VALUES, rerun_output
from sitewatch.content.noise.shapes import shape_of
from sitewatch.content.noise.zones import IGNORED
from sitewatch.content.patterns import IGNORED_TEXT, Patterns


def mute(edits: list[Edit], rules: PageRules, before: Outline, after: Outline) -> None:
    patterns = Patterns(rules.ignore_text)
    for edit in edits:
        edit.muted = _reason(edit, rules, patterns, after if edit.new else before)
    for edit in _in_ignored_text(edits, before, after) if patterns else ():
        edit.muted = edit.muted or IGNORED_TEXT
    for edit in rerun_output(_unexplained(edits), after):
        edit.muted = MACHINE_VALUES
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


def _reason(edit: Edit, rules: PageRules, patterns: Patterns, outline: Outline) -> str | None:
    old, new = edit.old, edit.new
    zones = [unit.passage.noise for unit in (old, new) if unit]
    if IGNORED in zones:
        return IGNORED
    if all(zones) and not _states_terms(edit.unit, outline):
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


def _states_terms(unit: Unit, outline: Outline) -> bool:
    """The content's date or version is never muted for being on a banner, a slide or a header."""
    passage, main = unit.passage, outline.main
    if main is None or passage.linked > 0.7 * len(passage.text):
        return False
    if passage.noise == "site header":
        is_last = not all(p.noise for p in outline.passages[passage.index : passage.index + 3])
        return is_last and bool(lexicon.EFFECTIVE.search(unit.text))
    if passage.noise not in ("promotional banner", "carousel") or not main.holds(passage.index):
        return False
    is_within = not all(p.noise for p in outline.passages[main.start : passage.index])
    return is_within and bool(lexicon.TERMS.search(unit.text))
