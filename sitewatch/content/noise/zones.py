"""Mutes the parts of a lone page that a rule in zone_rules.py fits, such as menus and banners."""

from functools import cache

from sitewatch.content.html.outline import Outline
from sitewatch.content.noise import roles, veto
from sitewatch.content.noise.layout import Layout
from sitewatch.content.noise.zone_rules import RULES, Rule

_SMALL = 50  # passages
_MOST_READINGS = 30  # of the whole page, for larger candidates


def mute_zones(outline: Outline, chosen: frozenset[int]) -> None:
    """`chosen` are the elements that `select` names, which are wanted whatever they look like."""
    page = Layout(outline)
    outline.main, bulk, done = page.main, page.bulk, 0
    first, last, recommending = page.text_span.start, page.text_span.stop, page.recommending
    # Unclosed tags nest thousands of candidates, each of which holds the rest of the page.
    budget = _MOST_READINGS * len(outline.passages)
    for box in outline.boxes:
        if box.start < done or box.start == box.end:
            continue
        is_closing = box.parent is bulk and box.start >= last
        is_outside = box.end <= first or not bulk.holds(box.start)
        is_off_the_text = is_outside or is_closing or box.start in recommending
        rules = _rules_for(page.roles.get(box, frozenset()), is_off_the_text)
        if rules and box.count > _SMALL:
            budget -= box.count
            rules = rules if budget > 0 else ()
        rule = next((one for one in rules if all(has(box, page) for has in one.features)), None)
        if rule and box.node.mem_id not in chosen and not veto.protects_box(box, page, rule.reason):
            outline.mute(box, rule.reason)
            outline.evidence[box] = rule.evidence
            done = box.end
    # Older markup leaves a menu's links loose in whatever wraps the page.
    for passage in outline.passages[:first]:
        if passage.linked == len(passage.text) and passage.box.end > first and not passage.files:
            passage.noise = passage.noise or roles.MENU


@cache
def _rules_for(marked: frozenset[str], is_off_the_text: bool) -> tuple[Rule, ...]:
    held = marked | {roles.ANY} if is_off_the_text else marked
    return tuple(each for each in RULES if not held.isdisjoint(each.roles))
