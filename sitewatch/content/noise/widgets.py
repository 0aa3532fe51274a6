"""Evidence that a box is a banner, a pop-up or another widget."""

from sitewatch.content.html.outline import Box
from sitewatch.content.noise import phrases
from sitewatch.content.noise.layout import Layout, links_in


def is_consent(box: Box, page: Layout) -> bool:
    if page.has_title(box):
        return False
    text = page.outline.text_of(box)
    if page.is_outside_declared(box) and not page.has_offer(box):
        return box.tag != "dialog" or bool(phrases.CONSENT.search(text))
    if not phrases.CONSENT.search(text):
        return False
    is_overlay = box.tag == "dialog" or (phrases.OVERLAY.search(box.names) and len(text) < 600)
    if page.is_around(box):
        return (
            bool(is_overlay)
            or _asks_to_accept(box)
            or (len(text) < 300 and not page.has_offer(box))
        )
    # A policy's own section on cookies has no buttons, and nor does it read like a notice.
    is_notice = len(text) < 1500 and _asks_to_accept(box, "button, [role=button], a[class]")
    return bool(is_overlay) or (is_notice and not _is_data(box, page))


def is_unmarked_consent(box: Box, page: Layout) -> bool:
    if not 30 < page.outline.size(box) < 1000 or box.count > 12 or page.has_title(box):
        return False
    opening = " ".join(each.text for each in page.outline.within(box)[:2])
    if "cookie" not in opening.lower() or _is_data(box, page):
        return False
    return _asks_to_accept(box, "button, [role=button], a[class]")


def _is_data(box: Box, page: Layout) -> bool:
    """A policy's table of cookies, or a baker's."""
    return not page.is_around(box) and bool(box.node.css_first("table, dl") or page.has_offer(box))


def _asks_to_accept(box: Box, controls: str = "button, [role=button], a") -> bool:
    labels = (each.text().strip() for each in box.node.css(controls))
    return any(len(label) < 40 and phrases.ACCEPT.search(label) for label in labels)


def is_promotion(box: Box, page: Layout) -> bool:
    if page.has_title(box) or page.outline.size(box) > 600 or "hero" in box.names.lower():
        return False
    if _is_the_first_screen(box, page) or page.is_listed(box):
        return False
    if page.is_outside_declared(box):
        return True
    if page.is_above_title(box) and not page.declared:
        return not page.is_in_an_item(box)
    # Among the content, a banner must also sell something, or be one that can be closed.
    control = box.node.css_first("input[type=email], [data-dismiss], [data-bs-dismiss], .close")
    if phrases.ADVERT.fullmatch(page.outline.passages[box.start].text):
        return True
    if page.has_offer(box) or box.count > 7:
        return False
    text = page.outline.text_of(box)
    is_advert = phrases.ADVERT_NAME.search(box.names) and page.link_share(box) > 0.5
    is_sale = phrases.PROMOTION_NAME.search(box.names) and (
        "%" in text or "!" in text or links_in(box)
    )
    return control is not None or bool(is_advert or is_sale)


def _is_the_first_screen(box: Box, page: Layout) -> bool:
    """A headline just before content that has no title of its own."""
    return page.title is None and box.end == page.main.start and page.has_a_headline(box)


def is_unmarked_banner(box: Box, page: Layout) -> bool:
    """A line with a link or a button, at the very top, above the site's own navigation."""
    if box.start > 3 or not page.is_above_title(box) or page.outline.size(box) > 250:
        return False
    is_by_the_title = page.title is not None and page.title.index - box.end < 4
    if not page.is_outside(box) and (is_by_the_title or box.count > 6):
        return False
    return box.node.css_first("a, button") is not None or page.link_share(box) == 1


def is_overlay(box: Box, page: Layout) -> bool:
    return page.is_around(box) and page.outline.size(box) < 3000 and not page.has_offer(box)


def is_recommendation(box: Box, page: Layout) -> bool:
    if page.has_title(box) or _is_an_offer(box, page) or _is_the_listing(box, page):
        return False
    if box.start in page.teasers:
        return True
    if page.is_outside_declared(box):
        return page.link_share(box) > 0 or box.count > 1
    if page.is_just_below_title(box) or page.has_downloads(box) or page.share(box) > 0.5:
        return False
    if page.has_offer(box) and len(links_in(box)) < (3 if "recommended" in box.names else 2):
        return False  # the plan or the add-on that the site recommends
    return page.link_share(box) > (0.3 if len(links_in(box)) > 1 else 0.9)


def is_unmarked_recommendation(box: Box, page: Layout) -> bool:
    if box.count < 2 or page.has_title(box):
        return False
    if heading := page.teasers.get(box.start):
        if _is_an_offer(box, page) or _is_the_listing(box, page):
            return False
        others = (each.box.level for each in page.outline.within(box) if each is not heading)
        is_one_section = all(level == 0 or level > heading.box.level for level in others)
        return is_one_section and page.link_share(box) > 0.1 and not page.has_downloads(box)
    # Linked pictures with captions, as a short tail to a long text.
    if box.start < page.heart[1] or page.link_share(box) < 0.8 or page.share(box) > 0.05:
        return False
    pictures = len(box.node.css("a img"))
    return pictures > 2 and page.outline.size(box) > 25 * pictures and not page.has_offer(box)


def _is_an_offer(box: Box, page: Layout) -> bool:
    """A plan under a badge such as "Recommended for you", beside other plans."""
    if box.parent is None or len(links_in(box)) > 1 or not page.has_offer(box):
        return False
    passages = page.outline.passages
    beside = (passages[at] for at in (box.start - 1, box.end) if box.parent.holds(at))
    others = (each for one in beside for each in one.box.lineage() if each.parent is box.parent)
    return any(
        each.tag == box.tag and page.has_offer(each) and not page.has_title(each) for each in others
    )


def _is_the_listing(box: Box, page: Layout) -> bool:
    """Under "More articles", a blog's index lists its articles."""
    heading = page.teasers.get(box.start)
    return bool(heading and phrases.LISTING.search(heading.text)) and page.part_of_main(box) > 0.3


def is_carousel(box: Box, page: Layout) -> bool:
    """Plans and products are also put on slides, so one with a price is content."""
    if page.has_title(box) or page.has_offer(box) or page.part_of_main(box) > 0.5:
        return False
    turns = box.node.css_first(
        "[data-ride], [data-bs-ride], [aria-roledescription], [data-autoplay]"
    )
    is_linked = page.link_share(box) > 0.3 and not page.is_just_below_title(box)
    is_named = "carousel" in box.names.lower() and len(page.outline.children(box)) > 0
    return (
        page.is_around(box)
        or turns is not None
        or is_linked
        or (is_named and page.share(box) < 0.25)
    )


def is_toolbar(box: Box, page: Layout) -> bool:
    is_small = page.outline.size(box) < min(200, 25 * box.count + 40) and not page.has_title(box)
    return is_small and any(map(phrases.SHARING.search, links_in(box))) and not page.has_offer(box)


def is_feedback(box: Box, page: Layout) -> bool:
    is_question = page.outline.size(box) < 200 and "?" in page.outline.text_of(box)
    return is_question and box.node.css_first("button, input, a") is not None


def is_side_form(box: Box, page: Layout) -> bool:
    is_aside = page.is_outside(box) and page.share(box) < 0.25 and not page.has_title(box)
    return is_aside and box.node.css_first("input") is not None and not page.has_offer(box)


def is_fallback(box: Box, page: Layout) -> bool:
    return page.outline.size(box) < 600 and not page.has_offer(box)


def is_hidden(box: Box, page: Layout) -> bool:
    style = (box.attributes.get("style") or "").replace(" ", "")
    if not ("hidden" in box.attributes or "display:none" in style):
        return False
    # Within the content, what is hidden is a closed tab or the other billing period.
    is_apart = page.is_outside_declared(box) or (page.is_outside(box) and page.share(box) < 0.02)
    return is_apart and not page.has_offer(box)
