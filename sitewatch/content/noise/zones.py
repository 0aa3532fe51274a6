"""The parts of a lone page that are muted whole: a table of rules, each a few named features."""

from collections.abc import Callable
from functools import cache

from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.noise import features as f
from sitewatch.content.noise import roles as r
from sitewatch.content.noise import veto
from sitewatch.content.noise.layout import Layout

_SMALL = 50  # passages
_MOST_READINGS = 30  # of the whole page, for larger candidates

Feature = Callable[[Box, Layout], bool]


class Rule:
    """Mutes a box that has one of the roles and all the features. The first role is the reason."""

    def __init__(self, roles: str | tuple[str, ...], *features: Feature) -> None:
        self.roles = (roles,) if isinstance(roles, str) else roles
        self.reason, self.features = r.MENU if roles == r.PAGER else self.roles[0], features
        marked = [] if r.ANY in self.roles else ["marked as such"]
        self.evidence = ", ".join(marked + [each.__name__.replace("_", " ") for each in features])


def unmarked(reason: str, *features: Feature) -> Rule:
    """A rule for any box that stands off the page's text, as well as for those marked so."""
    return Rule((reason, r.ANY), *features)


_LINKS = (f.small_against_the_content, f.a_list_of_links)
_LAST = (f.after_the_text, f.at_the_end, f.in_no_item)
_LONG_MENU = (f.apart_from_the_text, f.mostly_linked, f.short_labels, f.many_links)
RULES = (
    Rule(r.COOKIES, f.around_the_content),
    Rule(r.COOKIES, f.asking_for_consent),
    Rule(r.COOKIES, f.short, f.named_a_banner),
    Rule(r.MENU, f.outside_the_marked_content),
    Rule(r.MENU, f.around_the_content, f.mostly_linked),
    Rule(r.MENU, f.above_the_content, f.several_links),
    Rule(r.MENU, *_LINKS, f.not_under_a_heading, f.leading_off_the_page),
    Rule((r.MENU, r.SIDEBAR, r.COLUMN), *_LONG_MENU, f.leading_off_the_page),
    Rule(r.PAGER, f.short, f.with_controls),
    Rule(r.HEADER, f.above_the_content, f.in_no_item, f.with_controls, f.no_headline),
    Rule(r.FOOTER, f.outside_the_content, f.in_no_item),
    Rule(r.FOOTER, *_LAST),
    Rule(r.SIDEBAR, f.around_the_content, f.mostly_linked),
    Rule(r.BANNER, f.around_the_content, f.in_no_item, f.short, f.no_headline),
    Rule(r.BANNER, f.short, f.an_advertisement, f.in_no_item),
    Rule(r.POPUP, f.around_the_content),
    Rule(r.RELATED, f.several_links, f.small_against_the_content),
    Rule(r.RELATED, f.under_its_heading, f.small_against_the_content),
    Rule(r.CALENDAR, f.beside_the_content, f.a_grid_of_days),
    Rule(r.CALENDAR, f.a_grid_of_days, f.without_entries),
    Rule(r.EMBED, f.short),
    Rule(r.SHARING, f.short, f.short_labels, f.links_for_sharing),
    Rule(r.FORM, f.around_the_content, f.small_against_the_content),
    Rule(r.FALLBACK, f.short),
    unmarked(r.COOKIES, f.short, f.about_cookies, f.asking_for_consent),
    unmarked(r.RELATED, f.headed_as_recommendations, f.small_against_the_content),
    unmarked(r.MENU, f.above_the_content, f.short_labels, f.a_list_of_links),
    unmarked(r.BANNER, f.short, f.above_the_menu),
    unmarked(r.BANNER, f.at_the_very_top, f.short, f.mostly_linked),
    unmarked(r.FOOTER, *_LAST, f.a_copyright_notice),
    unmarked(r.FOOTER, *_LAST, f.a_list_of_links, f.short_labels, f.legal_and_social_links),
    unmarked(r.SIDEBAR, f.beside_the_content, *_LINKS),
    unmarked(r.SIDEBAR, f.after_the_text, f.a_few_linked_pictures),
    unmarked(r.HIDDEN, f.hidden, f.outside_the_marked_content),
    unmarked("below the footer", f.below_the_footer),
)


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
        rule = next((r for r in rules if all(has(box, page) for has in r.features)), None)
        if rule and box.node.mem_id not in chosen and not veto.protects_box(box, page, rule.reason):
            outline.mute(box, rule.reason)
            outline.evidence[box] = rule.evidence
            done = box.end
    # Older markup leaves a menu's links loose in whatever wraps the page.
    for passage in outline.passages[:first]:
        if passage.linked == len(passage.text) and passage.box.end > first and not passage.files:
            passage.noise = passage.noise or r.MENU


@cache
def _rules_for(roles: frozenset[str], is_off_the_text: bool) -> tuple[Rule, ...]:
    held = roles | {r.ANY} if is_off_the_text else roles
    return tuple(each for each in RULES if not held.isdisjoint(each.roles))
