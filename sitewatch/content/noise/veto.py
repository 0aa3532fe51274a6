"""What no automatic rule may mute: a page's title and bulk, and the offers in its content."""

import re

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.units import Edit
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.noise import features, lexicon, roles
from sitewatch.content.noise.layout import Layout, links_in
from sitewatch.content.noise.shapes import COUNTER
from sitewatch.content.stock.wording import says_stock

_MOST_SEARCHED = 60  # passages of a box, and sliders of a page
_DOWNLOADS = 3  # a box is a list of downloads if one passage in so many has one
_PRICE_TAG = 4  # passages in a bar with a product's price and its button
_PLAN = 20  # passages; a plan's features are no farther from its price
_ROUND = re.compile(r"(?<![\d.,])(?:[1-9]\d?0|[1-9]\d?(?:[,. ]?000?)+|[1-9]\d?[kM])\b(?![.,]\d)")
_GUESSED = (roles.MENU, roles.HEADER, roles.SIDEBAR)
_LANDMARKS = frozenset(("nav", "header", "aside", "search"))
# Such parts quote prices that have their own place in some page's content.
_QUOTING = frozenset((roles.MENU, roles.HEADER, roles.BANNER, roles.COOKIES))


def protects_box(box: Box, page: Layout, reason: str) -> bool:
    """Whether the box stays content, though a rule would mute it for this reason."""
    if page.has_title(box) or (box.start <= page.bulk.start and page.bulk.end <= box.end):
        return True
    if reason == roles.RELATED:  # which shows the prices of other pages
        return False
    passages = page.outline.within(box)
    is_in_a_bar = page.is_framed(passages[0]) or features.above_the_menu(box, page)
    if not is_in_a_bar and _is_mostly_slides(box, page):
        return True  # turnover.py tells an edited slide from one that took its turn
    is_a_bill_of_fare = reason == roles.MENU and box.start >= page.main.end and box.tag != "nav"
    is_quoted = not is_a_bill_of_fare or features.mostly_linked(box, page)
    if reason in _QUOTING and is_quoted and features.around_the_content(box, page):
        return False
    if reason == roles.FOOTER:
        return box.count <= _PRICE_TAG and holds_an_offer(passages)
    has_downloads = _DOWNLOADS * sum(bool(each.files) for each in passages) >= box.count
    return has_downloads or holds_an_offer(passages)


def protects_terms(passage: Passage, outline: Outline) -> bool:
    """Whether it is the content's date or version, which may stand on a banner or in a header."""
    is_near = passage.noise == roles.HEADER or is_among_content(passage, outline)
    is_label = 2 * passage.linked > len(passage.text)
    return is_near and not is_label and bool(lexicon.EFFECTIVE.search(passage.text))


def protects_wording(edit: Edit) -> bool:
    """Whether it rewords a label within `main`, in a part that only a guess sets apart from it."""
    if not (edit.old and edit.new and edit.new.passage.noise in _GUESSED) or edit.is_move:
        return False
    lineage = list(edit.new.passage.box.lineage())
    tags = {box.tag for box in lineage}
    is_marked = tags & _LANDMARKS or any(roles.PAGER in roles.roles_of(box) for box in lineage)
    has_same_links = links_in(edit.old.passage.box) == links_in(lineage[0])
    return "main" in tags and has_same_links and not is_marked


def protects_edit(edit: Edit, outline: Outline, reason: str) -> bool:
    """Whether it changes a price, a download or a quota, whatever it has the shape of."""
    units = [unit for unit in (edit.old, edit.new) if unit]
    offers = [([price.amount for price in find_prices(u.text)], u.files) for u in units]
    if offers[0] != (offers[1] if len(units) > 1 else ([], ())):
        return True
    if reason != COUNTER:
        return False
    if len(units) > 1 and all(_ROUND.search(unit.text) for unit in units):
        return True  # people pick such figures, and a count seldom goes from one to another
    at = edit.unit.passage.index
    near = outline.passages[max(at - _PLAN, 0) : at + _PLAN]
    is_for_sale = not re.search(lexicon.REACTIONS, edit.unit.text, re.IGNORECASE)
    return is_for_sale and any(find_prices(each.text) for each in near if not each.noise)


def is_among_content(passage: Passage, outline: Outline) -> bool:
    """Whether it stands within the main content, once that has begun."""
    main = outline.main
    if main is None or not main.holds(passage.index):
        return False
    return any(not outline.passages[at].noise for at in range(main.start, passage.index))


def _is_mostly_slides(box: Box, page: Layout) -> bool:
    sliders = page.marked[roles.CAROUSEL][:_MOST_SEARCHED]
    return any(2 * (min(box.end, s.end) - max(box.start, s.start)) > box.count for s in sliders)


def holds_an_offer(passages: list[Passage]) -> bool:
    """Whether any of the first of them states a price or availability."""
    texts = (each.text for each in passages[:_MOST_SEARCHED])
    return any(find_prices(t) or says_stock(t) for t in texts)
