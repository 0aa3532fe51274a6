"""Which product a part of a page is about."""

import re

from sitewatch.content.amounts import find_prices
from sitewatch.content.html.outline import Box, Passage
from sitewatch.content.html.places import Places
from sitewatch.content.html.struck import unmarked
from sitewatch.content.html.tables import cells_of
from sitewatch.content.stock.wording import stock_label

_OF_A_PRICE = re.compile(r"price|preis|prix|precio|prezzo|preço|prijs|^\W*sale\W*$", re.I)
_LONGEST_SIZE = 4  # characters, as in "XXL" and "42.5"


def product_at(box: Box, places: Places) -> str:
    """The name of the card, row or item that holds the box, or "" for the page's own product."""
    outline = places.outline
    for each in box.lineage():
        if each is outline.main or each.tag in ("body", "html"):
            break
        if each.tag == "tr" and cells_of(each, outline):
            return _name(outline.passages[each.start].text)
        if each.tag == "li" and each.count == 1 and (name := _item(outline.passages[each.start])):
            return name
        is_item = each.tag == "li" and each.count > 1
        if (is_item or places.cards.of(each)) and (name := _card(each, outline.within(each))):
            return name
    return ""


def _card(box: Box, passages: list[Passage]) -> str:
    """Blocks of one product's page look like cards too, but have no title over an offer."""
    if any(each.box.level == 1 for each in passages):
        return ""
    named = [p for p in passages if _name(p.text) and not _OF_A_PRICE.search(p.text)]
    headings, links = [p for p in named if p.box.level], [p for p in named if p.linked]
    if not any(find_prices(each.text) for each in passages):
        is_item = box.tag in ("li", "article") or any(each.linked for each in headings)
        titles = headings or links if is_item else headings
    else:
        has_stock = any(stock_label(each.text) for each in passages)
        titles = headings or links or (named if has_stock else [])
    return _name(titles[0].text) if titles else ""


def _item(passage: Passage) -> str:
    name = _name(passage.text)
    is_offer = passage.linked or find_prices(passage.text) or stock_label(passage.text)
    return name if is_offer and len(name) > _LONGEST_SIZE else ""


def _name(text: str) -> str:
    """Without its price and its stock, which come and go."""
    text = unmarked(text)
    prices = find_prices(text)
    text = text[: prices[0].start] if prices else text
    stock = stock_label(text)
    words = stock.rest if stock else text
    return " ".join("".join(c if c.isalnum() else " " for c in words).split())
