"""The rules that mute a part of a page whole, and the features of a box that they are made of.

A feature takes the box and its page. Its name, with spaces, is shown as evidence.
"""

from collections.abc import Callable
from itertools import islice

from msgspec.structs import replace

from sitewatch.content.html.elements import is_undisplayed, shown_text
from sitewatch.content.html.outline import Box
from sitewatch.content.noise import lexicon, roles
from sitewatch.content.noise.layout import FEWEST_LINKS, Layout, links_in

_LINK_DENSE = 0.6  # of a box's characters; lists of news have dates and headings between links
_MOST_PICKED = 20  # links; an editor picks fewer for one page, and a section's menu has more
_LATEST = 50  # zones, among which a footer is looked for
_LABEL = 40  # characters, on average, in the entries of a menu
_SHORT = 600  # characters: a notice of a few sentences
_CLOSING = 300  # characters outside links: a sign-off and an address
_MINOR, _TINY = 1 / 3, 0.05  # of the content's characters
_ITEMS = frozenset(("article", "blockquote", "li", "figure"))
_BUTTONS = "button, [role=button], a[class]"
_WEEK = (7, 8)  # cells, without or with the number of the week
_MONTH = range(28, 300)  # passages, with entries on many days
_DAYS = [str(day) for day in range(1, 29)]

# Position


def outside_the_content(box: Box, page: Layout) -> bool:
    return box.end <= page.main.start or box.start >= page.main.end


def outside_the_marked_content(box: Box, page: Layout) -> bool:
    return page.declared is not None and outside_the_content(box, page)


def above_the_content(box: Box, page: Layout) -> bool:
    return box.end <= (page.title.index if page.title else page.main.start)


def around_the_content(box: Box, page: Layout) -> bool:
    return outside_the_content(box, page) or above_the_content(box, page)


def beside_the_content(box: Box, page: Layout) -> bool:
    """A sidebar, in a side column, or outside what the page marks as its content."""
    is_marked = roles.SIDEBAR in page.roles.get(box, ()) or outside_the_marked_content(box, page)
    return is_marked or not page.side_columns.isdisjoint(box.lineage())


def apart_from_the_text(box: Box, page: Layout) -> bool:
    return not page.bulk.holds(box.start) or box.tag == "aside"


def after_the_text(box: Box, page: Layout) -> bool:
    return box.start >= page.text_span.stop


def above_the_menu(box: Box, page: Layout) -> bool:
    menu = page.first_menu
    return menu is not None and box.end <= menu.start and above_the_content(menu, page)


def at_the_very_top(box: Box, page: Layout) -> bool:
    return box.start == 0 and outside_the_content(box, page)


def below_the_footer(box: Box, page: Layout) -> bool:
    latest = islice(reversed(page.outline.zones.items()), _LATEST)
    footers = (each for each, reason in latest if reason == roles.FOOTER)
    closing = (each for each in footers if page.bulk.end <= each.start < box.start)
    return any(each.tag == "footer" or each.count >= FEWEST_LINKS for each in closing)


def at_the_end(box: Box, page: Layout) -> bool:
    """With a few words after it at most, and not the end of a content that a footer follows."""
    rest = page.weight(replace(page.root, start=box.end))
    # A marked footer may have several parts.
    end = page.main.end if roles.FOOTER in page.roles.get(box, ()) else box.end
    is_followed = any(each.start >= end for each in page.marked[roles.FOOTER][-1:])
    return rest < _CLOSING and (outside_the_content(box, page) or not is_followed)


def in_no_item(box: Box, page: Layout) -> bool:
    """An article, a card or a quotation has a header and a footer of its own."""
    is_listed = not outside_the_marked_content(box, page) and page.has_peers(box)
    return not (is_listed or any(each.tag in _ITEMS for each in box.lineage()))


def hidden(box: Box, page: Layout) -> bool:
    return is_undisplayed(box.attributes)


# Link density


def mostly_linked(box: Box, page: Layout) -> bool:
    return page.link_share(box) > _LINK_DENSE


def a_list_of_links(box: Box, page: Layout) -> bool:
    return mostly_linked(box, page) and len(box.node.css("a[href]")) >= FEWEST_LINKS


def several_links(box: Box, page: Layout) -> bool:
    return len(set(links_in(box))) >= FEWEST_LINKS


def many_links(box: Box, page: Layout) -> bool:
    return len(links_in(box)) > _MOST_PICKED


def short_labels(box: Box, page: Layout) -> bool:
    return page.outline.size(box) < _LABEL * box.count + _LABEL * FEWEST_LINKS


def leading_off_the_page(box: Box, page: Layout) -> bool:
    """A table of contents leads within it, and is content."""
    links = links_in(box)
    return 2 * sum(len(href) > 1 and href[0] == "#" for href in links) <= len(links)


# Size


def short(box: Box, page: Layout) -> bool:
    return page.outline.size(box) < _SHORT


def small_against_the_content(box: Box, page: Layout) -> bool:
    """Links count in full here, since they are all that an index page has."""
    size, content = page.outline.size(box), page.outline.size(page.main)
    return size < _MINOR * (content + size if outside_the_content(box, page) else content)


def not_under_a_heading(box: Box, page: Layout) -> bool:
    return not (box.start and page.outline.passages[box.start - 1].box.level)


def no_headline(box: Box, page: Layout) -> bool:
    """A header or a banner may be the page's first screen, the more so below the site's menu."""
    is_below = page.first_menu is not None and page.first_menu.end <= box.start
    if is_below and box.tag == "header" and not mostly_linked(box, page):
        return box.node.css_first("a img, a svg, input, nav") is not None  # a logo, or a search
    levels, least = ((1, 2, 3), 0) if is_below else ((1, 2), _LABEL / 2)
    headings = (each for each in page.outline.within(box) if each.box.level in levels)
    return all(page.is_framed(p) for p in headings if len(p.text) > least and not p.linked)


# Role, where the markup does not name it


def about_cookies(box: Box, page: Layout) -> bool:
    opening = " ".join(each.text for each in page.outline.within(box)[:FEWEST_LINKS])
    return bool(lexicon.CONSENT.search(opening))


def named_a_banner(box: Box, page: Layout) -> bool:
    return not page.roles[box].isdisjoint((roles.BANNER, roles.POPUP))


def asking_for_consent(box: Box, page: Layout) -> bool:
    """A policy's own section on cookies has no such button, or has a table of them."""
    if not around_the_content(box, page) and box.node.css_first("table, dl"):
        return False
    labels = (shown_text(each).strip() for each in box.node.css(_BUTTONS))
    return any(len(label) < _LABEL and lexicon.ACCEPT.search(label) for label in labels)


def a_copyright_notice(box: Box, page: Layout) -> bool:
    """A few words of it, and not a paragraph or a section of the text under the title."""
    section = page.title.box.parent if page.title else page.bulk
    is_apart = not (section and section.holds(box.start))
    is_headed = page.outline.passages[box.start].box.level or not not_under_a_heading(box, page)
    is_brief = page.outline.prose(box) < _CLOSING and not is_headed
    if not (is_brief and (is_apart or mostly_linked(box, page))):
        return False
    return bool(lexicon.NOTICE.search(page.outline.text_of(box)))


def legal_and_social_links(box: Box, page: Layout) -> bool:
    """Of several kinds: a directory links to the same page of each of its entries."""
    kinds = {found[-1] for href in links_in(box) if (found := lexicon.FOOTER_LINK.findall(href))}
    return len(kinds) > 1


def under_its_heading(box: Box, page: Layout) -> bool:
    return box.start in page.recommending


def headed_as_recommendations(box: Box, page: Layout) -> bool:
    heading = page.recommending.get(box.start)
    if heading is None or box.count <= 1 or len(set(links_in(box))) <= 1:
        return False
    others = (each.box.level for each in page.outline.within(box) if each is not heading)
    return all(level == 0 or level > heading.box.level for level in others)


def a_few_linked_pictures(box: Box, page: Layout) -> bool:
    is_tiny = page.outline.size(box) < _TINY * page.outline.prose(page.main)
    return is_tiny and mostly_linked(box, page) and len(box.node.css("a img")) >= FEWEST_LINKS


def links_for_sharing(box: Box, page: Layout) -> bool:
    links = links_in(box)
    return 2 * sum(bool(lexicon.SHARING.search(href)) for href in links) >= max(len(links), 1)


def a_grid_of_days(box: Box, page: Layout) -> bool:
    """It counts through a month, with a week in each row of a table."""
    openings = (words[:1] for words in _days(box))
    return all([day] in openings for day in _DAYS)


def without_entries(box: Box, page: Layout) -> bool:
    return all(len(words) <= 1 for words in _days(box))


def an_advertisement(box: Box, page: Layout) -> bool:
    """Labelled as one, or a box that can be closed or that asks for an e-mail address."""
    control = box.node.css_first("input[type=email], [data-dismiss], [data-bs-dismiss], .close")
    return bool(control or lexicon.ADVERT.fullmatch(page.outline.passages[box.start].text))


def with_controls(box: Box, page: Layout) -> bool:
    return box.node.css_first("a, button, input, select") is not None


def _days(box: Box) -> list[list[str]]:
    """The words of each cell, in the rows that could be weeks."""
    rows = (row.css("td") for row in box.node.css("tr")) if box.count in _MONTH else ()
    return [cell.text(separator=" ").split() for row in rows if len(row) in _WEEK for cell in row]


# The rules

Feature = Callable[[Box, Layout], bool]


class Rule:
    """Mutes a box that has one of the roles and all the features. The first role is the reason."""

    def __init__(self, role: str | tuple[str, ...], *features: Feature) -> None:
        self.roles, self.features = (role,) if isinstance(role, str) else role, features
        self.reason = roles.MENU if role == roles.PAGER else self.roles[0]
        marked = [] if roles.ANY in self.roles else ["marked as such"]
        self.evidence = ", ".join(marked + [each.__name__.replace("_", " ") for each in features])


def _anywhere(reason: str, *features: Feature) -> Rule:
    """A rule for any box that stands off the page's text, as well as for those marked so."""
    return Rule((reason, roles.ANY), *features)


_LINKS = (small_against_the_content, a_list_of_links)
_LAST = (after_the_text, at_the_end, in_no_item)
_LONG_MENU = (apart_from_the_text, mostly_linked, short_labels, many_links)
RULES = (
    Rule(roles.COOKIES, around_the_content),
    Rule(roles.COOKIES, asking_for_consent),
    Rule(roles.COOKIES, short, named_a_banner),
    Rule(roles.MENU, outside_the_marked_content),
    Rule(roles.MENU, around_the_content, mostly_linked),
    Rule(roles.MENU, above_the_content, several_links),
    Rule(roles.MENU, *_LINKS, not_under_a_heading, leading_off_the_page),
    Rule((roles.MENU, roles.SIDEBAR, roles.COLUMN), *_LONG_MENU, leading_off_the_page),
    Rule(roles.PAGER, short, with_controls),
    Rule(roles.HEADER, above_the_content, in_no_item, with_controls, no_headline),
    Rule(roles.FOOTER, outside_the_content, in_no_item),
    Rule(roles.FOOTER, *_LAST),
    Rule(roles.SIDEBAR, around_the_content, mostly_linked),
    Rule(roles.BANNER, around_the_content, in_no_item, short, no_headline),
    Rule(roles.BANNER, short, an_advertisement, in_no_item),
    Rule(roles.POPUP, around_the_content),
    Rule(roles.RELATED, several_links, small_against_the_content),
    Rule(roles.RELATED, under_its_heading, small_against_the_content),
    Rule(roles.CALENDAR, beside_the_content, a_grid_of_days),
    Rule(roles.CALENDAR, a_grid_of_days, without_entries),
    Rule(roles.EMBED, short),
    Rule(roles.SHARING, short, short_labels, links_for_sharing),
    Rule(roles.FORM, around_the_content, small_against_the_content),
    Rule(roles.FALLBACK, short),
    _anywhere(roles.COOKIES, short, about_cookies, asking_for_consent),
    _anywhere(roles.RELATED, headed_as_recommendations, small_against_the_content),
    _anywhere(roles.MENU, above_the_content, short_labels, a_list_of_links),
    _anywhere(roles.BANNER, short, above_the_menu),
    _anywhere(roles.BANNER, at_the_very_top, short, mostly_linked),
    _anywhere(roles.FOOTER, *_LAST, a_copyright_notice),
    _anywhere(roles.FOOTER, *_LAST, a_list_of_links, short_labels, legal_and_social_links),
    _anywhere(roles.SIDEBAR, beside_the_content, *_LINKS),
    _anywhere(roles.SIDEBAR, after_the_text, a_few_linked_pictures),
    _anywhere(roles.HIDDEN, hidden, outside_the_marked_content),
    _anywhere("below the footer", below_the_footer),
)
