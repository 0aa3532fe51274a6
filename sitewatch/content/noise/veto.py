"""What no automatic rule may mute: a page's title and bulk, and the offers in its content."""

import re

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.three_way import Words
from sitewatch.content.diff.units import Edit
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.noise import lexicon, roles, zone_rules
from sitewatch.content.noise.layout import Layout, links_in
from sitewatch.content.noise.shapes import COUNTER
from sitewatch.content.stock.wording import says_stock

_MOST_SEARCHED = 60  # passages of a box, and sliders of a page
_DOWNLOADS = 3  # a box is a list of downloads if one passage in so many has one
_PRICE_TAG = 4  # passages in a bar with a product's price and its button
_FEATURES, _PLAN = 3, 20  # passages: a plan's shortest list, and the farthest from its price
_QUOTA = re.compile(r"(?<![\d.,])(?:[1-9]\d?0|[1-9]\d?(?:[,. ]?000?)+|[1-9]\d?[kM])\b(?![.,]\d)")
_OF_LABELS = (roles.MENU, roles.HEADER, roles.SIDEBAR)
_OF_SENTENCES = (roles.BANNER, roles.RELATED, roles.POPUP, roles.FORM)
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
    is_in_a_bar = page.is_framed(passages[0]) or zone_rules.above_the_menu(box, page)
    if not is_in_a_bar and _is_on_show(box, page):
        return True  # turnover.py tells an edited slide from one that took its turn
    is_a_bill_of_fare = reason == roles.MENU and box.start >= page.main.end and box.tag != "nav"
    is_quoted = not is_a_bill_of_fare or zone_rules.mostly_linked(box, page)
    if reason in _QUOTING and is_quoted and zone_rules.around_the_content(box, page):
        return False
    if reason == roles.FOOTER:
        return box.count <= _PRICE_TAG and holds_an_offer(passages)
    has_downloads = _DOWNLOADS * sum(bool(each.files) for each in passages) >= box.count
    return has_downloads or holds_an_offer(passages)


def protects_terms(passage: Passage, outline: Outline) -> bool:
    """Whether it is the content's date or version, which may stand on a banner or in a header."""
    is_near = passage.noise == roles.HEADER or is_among_content(passage, outline)
    return is_near and not passage.is_mostly_linked and bool(lexicon.EFFECTIVE.search(passage.text))


def protects_wording(edit: Edit, outline: Outline) -> bool:
    """Whether it rewords a text of the content, in a part that only a guess sets apart from it."""
    if not (edit.old and edit.new) or edit.is_move:
        return False
    old, new, lineage = edit.old, edit.new, list(edit.new.passage.box.lineage())
    tags = {box.tag for box in lineage}
    if tags & _LANDMARKS or any(roles.PAGER in roles.roles_of(box) for box in lineage):
        return False
    if new.passage.noise in _OF_LABELS:
        is_long = lineage[0].count > _MOST_SEARCHED
        return "main" in tags and (is_long or links_in(old.passage.box) == links_in(lineage[0]))
    footers = (box.start for box, why in outline.zones.items() if why == roles.FOOTER)
    # Where nothing marks the content, it may go on up to the footer.
    main, end = outline.main, max(footers, default=0)
    goes_on = main is not None and main.tag != "main" and main.end <= new.passage.index < end
    is_inside = "main" in tags or goes_on or is_among_content(new.passage, outline)
    was, now = (re.sub(r"\d", "", unit.text) for unit in (old, new))  # figures move by themselves
    is_reworded = was != now and Words().are_alike(was, now)
    return is_inside and is_reworded and new.passage.noise in _OF_SENTENCES


def protects_edit(edit: Edit, outline: Outline, reason: str) -> bool:
    """Whether it changes a price, a download or a quota, whatever it has the shape of."""
    units = edit.units
    offers = [([price.amount for price in find_prices(u.text)], u.files) for u in units]
    if offers[0] != (offers[1] if len(units) > 1 else ([], ())):
        return True
    if reason != COUNTER:
        return False
    if len(units) > 1 and all(_QUOTA.search(unit.text) for unit in units):
        return True  # a count seldom goes from one round figure to another
    own = edit.unit.passage
    near = outline.passages[max(own.index - _PLAN, 0) : own.index + _PLAN]
    is_a_feature = own.box.tag == "li" and (own.box.parent or own.box).count >= _FEATURES
    is_for_sale = is_a_feature or not re.search(lexicon.REACTIONS, edit.unit.text, re.IGNORECASE)
    return is_for_sale and any(find_prices(each.text) for each in near if not each.noise)


def is_among_content(passage: Passage, outline: Outline) -> bool:
    """Whether it stands within the main content, once that has begun."""
    main = outline.main
    before = range(main.start, passage.index) if main and main.holds(passage.index) else ()
    return any(not outline.passages[at].noise for at in before)


def _is_on_show(box: Box, page: Layout) -> bool:
    """Whether most of it is a slider or the page's first screen."""
    shown = (page.marked[roles.HERO] + page.marked[roles.CAROUSEL])[:_MOST_SEARCHED]
    return any(2 * (min(box.end, s.end) - max(box.start, s.start)) > box.count for s in shown)


def holds_an_offer(passages: list[Passage]) -> bool:
    """Whether any of the first of them states a price or availability."""
    return any(find_prices(p.text) or says_stock(p.text) for p in passages[:_MOST_SEARCHED])
