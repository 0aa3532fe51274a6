"""Evidence that a box is part of the frame that a site puts around each page."""

import re
from itertools import islice

from sitewatch.content.amounts import is_price
from sitewatch.content.html.outline import Box
from sitewatch.content.noise import lexicon, phrases
from sitewatch.content.noise.layout import Layout, links_in

_OF_A_PART = re.compile(r"(?:card|panel|table|post|entry|item|box|plan)[-_]*footer", re.IGNORECASE)


def is_navigation(box: Box, page: Layout) -> bool:
    if page.has_title(box) or _lists_the_content(box, page):
        return False
    if box.tag in ("nav", "search"):
        return page.is_around(box) or not page.has_offer(box)
    if not page.is_around(box):
        return False
    if page.is_outside_declared(box):
        return page.link_share(box) > 0.3 or not page.has_offer(box)
    if page.is_above_title(box) and page.title and page.title.box.level == 1:
        return len(links_in(box)) > 4 or (page.link_share(box) > 0.3 and not page.has_offer(box))
    return page.link_share(box) > 0.5 and not page.has_offer(box)


def _lists_the_content(box: Box, page: Layout) -> bool:
    """A table of contents, or the links that an index page is there for."""
    if page.is_around(box):
        return False
    links = links_in(box)
    within = sum(len(href) > 1 and href[0] == "#" for href in links)
    is_headed = box.start > 0 and page.outline.passages[box.start - 1].box.level > 0
    is_large = page.share(box) > 0.25 or page.part_of_main(box) > 0.4
    is_index = len(links) > 2 and (page.is_just_below_title(box) or is_headed or is_large)
    return 2 * within > len(links) or is_index or page.has_downloads(box)


def is_pager(box: Box, page: Layout) -> bool:
    is_short = page.outline.size(box) < 500 and box.count < 25 and not page.has_title(box)
    return is_short and box.node.css_first("a, button") is not None and not page.has_offer(box)


def is_unmarked_menu(box: Box, page: Layout) -> bool:
    """Several short links, before the page has begun or outside its declared content."""
    if not (page.is_above_title(box) or page.is_outside_declared(box)):
        return False
    if page.link_share(box) < 0.7 or page.outline.size(box) > 40 * box.count + 200:
        return False
    if page.continues_main(box) or (page.declared and page.part_of_main(box) > 0.4):
        return False
    return len(links_in(box)) > 2 and not page.has_downloads(box) and not page.has_offer(box)


def is_masthead(box: Box, page: Layout) -> bool:
    if page.has_title(box) or page.is_in_an_item(box) or page.has_a_headline(box):
        return False
    if page.is_outside_declared(box):
        return box.end <= page.main.start
    return page.is_around(box) and box.start < page.heart[0] and len(links_in(box)) > 1


def is_footer(box: Box, page: Layout) -> bool:
    if _is_a_price_tag(box, page):
        return False
    if page.is_outside_declared(box):
        return box.start >= page.main.end or box.tag == "footer"
    if page.is_in_an_item(box) or page.has_title(box):
        return False
    if page.is_above_the_footer(box) and _is_a_closing_note(box, page):
        return False
    if _is_signed(box, page) or _has_footer_links(box, page):
        return page.is_outside(box) or page.is_last(box) or box.tag == "footer"
    if page.has_a_twin(box) or page.has_offer(box) or _OF_A_PART.search(box.names):
        return False
    if box.tag == "footer" and not any(each.tag in ("section", "main") for each in box.lineage()):
        return True
    is_linked = page.link_share(box) > 0.5 and len(links_in(box)) > 2
    return page.is_outside(box) or (is_linked and page.is_last(box))


def is_unmarked_footer(box: Box, page: Layout) -> bool:
    if box.start < page.heart[1] or page.is_in_an_item(box) or page.outline.size(box) > 3000:
        return False
    if page.is_above_the_footer(box) or not _reads_like_a_footer(box, page):
        return False
    return not any(map(page.is_listed, islice(box.lineage(), 3)))


def _reads_like_a_footer(box: Box, page: Layout) -> bool:
    if box is page.sign_off:
        return True
    if page.link_share(box) < 0.5:
        is_brief = page.outline.size(box) < 300 and (page.share(box) < 0.1 or bool(page.declared))
        return is_brief and _is_signed(box, page) and page.is_last(box) and page.is_outside(box)
    # A list of links that is the page's content may stand in one box with the footer.
    if page.share(box) > 0.15 and box.count > 3:
        return False
    under_a_heading = (
        page.outline.passages[box.start - 1].box.level or page.outline.passages[box.start].box.level
    )
    if not page.is_outside(box) and under_a_heading and box.count < 8:
        return False
    return (_is_signed(box, page) or _has_footer_links(box, page)) and page.is_last(box)


def is_below_footer(box: Box, page: Layout) -> bool:
    if box.start < page.main.end or page.outline.size(box) > 1000:
        return False
    zones = page.outline.zones.items()
    footers = (each for each, why in zones if why == "footer" and each.start >= page.main.end)
    return any(each.end <= box.start for each in footers) and not page.has_offer(box)


def is_sidebar(box: Box, page: Layout) -> bool:
    is_after_text = box.start >= page.heart[1] and page.part_of_main(box) < 0.15 and box.count > 3
    is_linked = page.link_share(box) > (0.5 if page.is_around(box) else 0.9 if is_after_text else 1)
    return is_linked and not page.has_offer(box) and not page.has_downloads(box)


def _is_a_closing_note(box: Box, page: Layout) -> bool:
    """Small print of the content's own, or its date."""
    if box.tag == "footer" and _is_signed(box, page):
        return False
    return not links_in(box) or bool(lexicon.EFFECTIVE.search(page.outline.text_of(box)))


def _is_a_price_tag(box: Box, page: Layout) -> bool:
    """The foot of a card, or a bar with a product's price and its button."""
    passages = page.outline.within(box) if box.count < 5 else []
    return any(len(p.text) < 20 and is_price(p.text) for p in passages) and not _is_signed(
        box, page
    )


def _is_signed(box: Box, page: Layout) -> bool:
    return bool(phrases.COPYRIGHT.search(page.outline.text_of(box)))


def _has_footer_links(box: Box, page: Layout) -> bool:
    links = links_in(box)
    usual = [found[-1] for href in links if (found := phrases.FOOTER_LINK.findall(href))]
    is_varied = len(set(usual)) > 1  # a directory links to the same page of each of its entries
    is_terse = page.outline.size(box) < 60 * box.count + 200
    return is_varied and is_terse and len(usual) * 12 >= len(links)
