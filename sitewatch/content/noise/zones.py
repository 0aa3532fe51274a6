"""The parts of a lone page that are muted whole: a table of rules, each a few named features."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct

from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.noise import features as f
from sitewatch.content.noise import roles as r
from sitewatch.content.noise import veto
from sitewatch.content.noise.layout import Layout

IGNORED = "matches an `ignore` rule"

_SMALL = 50  # passages
_MOST_READINGS = 30  # of the whole page, for larger candidates

Feature = Callable[[Box, Layout], bool]


class Rule(Struct, frozen=True):
    """Mutes a box that has the role and all the features. Without a role, any box off the text."""

    reason: str
    role: str | None
    features: tuple[Feature, ...]

    @property
    def evidence(self) -> str:
        marked = [f"marked up as {self.role}"] if self.role else []
        return ", ".join(marked + [each.__name__.replace("_", " ") for each in self.features])


_BESIDE = (f.a_list_of_links, f.small_against_the_content)
_LAST = (f.after_the_text, f.at_the_end, f.in_no_item)
RULES = (
    Rule(r.COOKIES, r.COOKIES, (f.around_the_content,)),
    Rule(r.COOKIES, r.COOKIES, (f.asking_for_consent,)),
    Rule(r.MENU, r.MENU, (f.outside_the_marked_content,)),
    Rule(r.MENU, r.MENU, (f.around_the_content, f.mostly_linked)),
    Rule(r.MENU, r.MENU, (f.above_the_content, f.several_links)),
    Rule(r.MENU, r.MENU, (*_BESIDE, f.not_under_a_heading, f.leading_off_the_page)),
    Rule(r.MENU, r.MENU, (f.before_the_text, f.many_links, f.leading_off_the_page)),
    Rule(r.MENU, r.PAGER, (f.short, f.with_controls)),
    Rule(r.HEADER, r.HEADER, (f.above_the_content, f.in_no_item, f.with_controls, f.no_headline)),
    Rule(r.FOOTER, r.FOOTER, (f.outside_the_content, f.in_no_item)),
    Rule(r.FOOTER, r.FOOTER, _LAST),
    Rule(r.FOOTER, r.FOOTER, (f.after_the_text, f.a_copyright_notice)),
    Rule(r.SIDEBAR, r.SIDEBAR, (f.around_the_content, f.mostly_linked)),
    Rule(r.MENU, None, (f.mostly_linked, f.beside_the_content, f.short_labels, f.many_links)),
    Rule(r.MENU, r.SIDEBAR, (*_BESIDE, f.short_labels, f.many_links)),
    Rule(r.SIDEBAR, r.SIDEBAR, _BESIDE),
    Rule(r.BANNER, r.BANNER, (f.around_the_content, f.in_no_item, f.short, f.no_headline)),
    Rule(r.BANNER, r.BANNER, (f.short, f.an_advertisement, f.in_no_item)),
    Rule(r.POPUP, r.POPUP, (f.around_the_content,)),
    Rule(r.RELATED, r.RELATED, (f.several_links, f.small_against_the_content)),
    Rule(r.CALENDAR, r.CALENDAR, (f.beside_the_content, f.a_grid_of_days)),
    Rule(r.CALENDAR, r.CALENDAR, (f.a_grid_of_days, f.without_entries)),
    Rule(r.EMBED, r.EMBED, (f.short, f.with_controls)),
    Rule(r.SHARING, r.SHARING, (f.short, f.short_labels, f.links_for_sharing)),
    Rule(r.FORM, r.FORM, (f.around_the_content, f.small_against_the_content)),
    Rule(r.FALLBACK, r.FALLBACK, (f.short,)),
    Rule(r.COOKIES, None, (f.short, f.about_cookies, f.asking_for_consent)),
    Rule(r.RELATED, None, (f.headed_as_recommendations, f.small_against_the_content)),
    Rule(r.MENU, None, (f.above_the_content, f.short_labels, f.a_list_of_links)),
    Rule(r.BANNER, None, (f.short, f.above_the_menu)),
    Rule(r.BANNER, None, (f.at_the_very_top, f.short, f.mostly_linked)),
    Rule(r.FOOTER, None, (*_LAST, f.a_copyright_notice)),
    Rule(r.FOOTER, None, (f.a_list_of_links, f.short_labels, *_LAST, f.legal_and_social_links)),
    Rule(r.SIDEBAR, None, (*_BESIDE, f.beside_the_content)),
    Rule(r.SIDEBAR, None, (f.outside_the_content, *_BESIDE, f.dated_entries)),
    Rule(r.SIDEBAR, None, (f.tiny_against_the_text, f.a_list_of_links, f.pictures_that_link)),
    Rule("hidden, outside the content", None, (f.hidden, f.outside_the_marked_content)),
    Rule("below the footer", None, (f.below_the_footer,)),
)


def mute_zones(outline: Outline, chosen: frozenset[int]) -> None:
    """`chosen` are the elements that `select` names, which are wanted whatever they look like."""
    page = Layout(outline)
    outline.main, done = page.main, 0
    first, last, recommending = page.text_span.start, page.text_span.stop, page.recommending
    # Unclosed tags nest thousands of candidates, each of which holds the rest of the page.
    budget = _MOST_READINGS * len(outline.passages)
    for box in outline.boxes:
        if box.start < done or box.start == box.end:
            continue
        is_off_the_text = box.end <= first or box.start >= last or box.start in recommending
        is_off_the_text = is_off_the_text or box.end <= page.bulk.start
        rules = _rules_for(page.roles.get(box, frozenset()), is_off_the_text)
        if rules and box.count > _SMALL:
            budget -= box.count
            rules = rules if budget > 0 else ()
        rule = next((r for r in rules if all(has(box, page) for has in r.features)), None)
        if rule and box.node.mem_id not in chosen and not veto.protects_box(box, page, rule.reason):
            outline.mute(box, rule.reason)
            outline.evidence[box] = rule.evidence
            done = box.end
    # Older markup leaves a menu's links loose in whatever wraps the page.
    for passage in outline.passages[:first]:
        if passage.linked == len(passage.text) and passage.box.end > first and not passage.files:
            passage.noise = passage.noise or r.MENU


def mute_ignored(outline: Outline, ignored: frozenset[int]) -> None:
    for box in outline.boxes if ignored else ():
        if box.node.mem_id in ignored:
            outline.mute(box, IGNORED)


@cache
def _rules_for(roles: frozenset[str], is_off_the_text: bool) -> tuple[Rule, ...]:
    return tuple(each for each in RULES if (each.role in roles if each.role else is_off_the_text))
