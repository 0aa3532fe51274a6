"""Parts of a page that are muted whole. A rule is one function and one entry in ZONES.

A tag or a name only makes a box a candidate. Its rule then looks for evidence.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from sitewatch.content.noise import phrases
from sitewatch.content.noise.layout import Layout
from sitewatch.content.page.outline import Box, Outline

IGNORED = "matches an `ignore` rule"

_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Zone(Struct, frozen=True):
    reason: str
    is_shown: Callable[[Box, Layout], bool]
    tags: tuple[str, ...] = ()
    names: str = ""  # an expression for whole words of a class, id, label or custom tag
    edges: bool = False  # whether any box above the title or outside the content is a candidate


def _is_navigation(box: Box, page: Layout) -> bool:
    if _is_table_of_contents(box, page):
        return False
    if box.tag in ("nav", "search"):
        return page.is_outside(box) or page.is_above_title(box) or not page.has_price(box)
    if page.is_outside_declared(box):
        return page.link_share(box) > 0.3 or not page.has_price(box)
    is_at_edge = page.is_outside(box) or page.is_above_title(box)
    return is_at_edge and page.link_share(box) > 0.5 and not page.has_price(box)


def _is_table_of_contents(box: Box, page: Layout) -> bool:
    if page.is_outside(box) or page.is_above_title(box):
        return False
    links = [link.attrs.get("href") or "" for link in box.node.css("a")]
    within = sum(len(href) > 1 and href[0] == "#" for href in links)
    return 2 * within > len(links) or (len(links) > 4 and page.is_just_below_title(box))


def _is_pager(box: Box, page: Layout) -> bool:
    is_short = page.outline.size(box) < 400 and not page.has_price(box)
    return is_short and not page.has_title(box) and box.node.css_first("a, button") is not None


def _is_menu(box: Box, page: Layout) -> bool:
    """Unmarked: several short links, before the page has begun."""
    is_before = page.is_above_title(box) or page.is_outside_declared(box)
    if not is_before or page.link_share(box) < 0.7 or page.outline.size(box) > 40 * box.count + 200:
        return False
    has_files = any(passage.files for passage in page.outline.within(box))
    return len(box.node.css("a")) > 2 and not has_files and not page.has_price(box)


def _is_masthead(box: Box, page: Layout) -> bool:
    if page.has_title(box) or _is_in_article(box):
        return False
    is_first = page.is_above_title(box) or box.end <= page.main.start
    return is_first and (page.is_outside_declared(box) or len(box.node.css("a")) > 1)


def _is_footer(box: Box, page: Layout) -> bool:
    if page.is_outside_declared(box):
        return box.start >= page.main.end or box.tag == "footer"
    if _is_in_article(box) or _has_a_twin(box, page):
        return False
    rest = page.outline.passages[box.end : box.end + 50]
    is_last = sum(len(each.text) for each in rest if not each.noise) < 300
    if box.tag == "footer" and (page.is_outside(box) or box.parent is page.main):
        return not (page.declared and page.has_price(box))
    is_signed = phrases.COPYRIGHT.search(page.outline.text_of(box))
    is_linked = page.link_share(box) > 0.5 and len(box.node.css("a")) > 2
    return bool(is_signed or (is_last and page.is_outside(box)) or (is_last and is_linked))


def _is_sidebar(box: Box, page: Layout) -> bool:
    return page.is_outside(box) and page.link_share(box) > 0.5 and not page.has_price(box)


def _is_consent(box: Box, page: Layout) -> bool:
    text = page.outline.text_of(box)
    if page.has_title(box) or not phrases.CONSENT.search(text):
        return False
    if page.is_outside_declared(box) or box.tag == "dialog":
        return True
    asks = phrases.ACCEPT.search(" ".join(each.text() for each in box.node.css("button, a")))
    return bool(asks or (phrases.OVERLAY.search(box.names) and len(text) < 600))


def _is_promotion(box: Box, page: Layout) -> bool:
    if page.has_title(box) or page.outline.size(box) > 600:
        return False
    if page.is_outside_declared(box):
        return True
    return page.is_above_title(box) and not page.declared and not _is_in_article(box)


def _is_overlay(box: Box, page: Layout) -> bool:
    return page.is_outside(box) and not page.has_title(box) and not page.has_price(box)


def _is_recommendation(box: Box, page: Layout) -> bool:
    if page.has_title(box) or (page.is_just_below_title(box) and not page.is_outside(box)):
        return False
    says_so = phrases.RECOMMENDED.search(page.outline.passages[box.start].text[:80])
    return bool(says_so) or page.is_outside_declared(box) or page.link_share(box) > 0.3


def _is_carousel(box: Box, page: Layout) -> bool:
    return not page.has_title(box) and not page.has_price(box) and _is_recommendation(box, page)


def _is_fallback(box: Box, page: Layout) -> bool:
    return page.outline.size(box) < 600


def _is_in_article(box: Box) -> bool:
    return any(each.tag in ("article", "blockquote", "li", "figure") for each in box.lineage())


def _has_a_twin(box: Box, page: Layout) -> bool:
    """Each card of a list has its own header and footer."""
    return page.twins[box.tag, box.attributes.get("class")] > 1


ZONES = (
    Zone(
        "cookie banner",
        _is_consent,
        ("dialog",),
        r"cookies?\w*|consent|gdpr|rgpd|cmp|onetrust|didomi|tarteaucitron\w*|usercentrics|cky",
    ),
    Zone("navigation", _is_navigation, ("nav", "search"), r"\w*nav|nav(?:bar|igation)\w*|\w*menu"),
    Zone(
        "navigation",
        _is_pager,
        names=r"breadcrumbs?|pagination|pager|nav(?:header|footer)|prev next|skip ?(?:links?|to)",
    ),
    Zone("site header", _is_masthead, ("header",), r"header|masthead|top ?bar"),
    Zone("footer", _is_footer, ("footer",), r"\w*footer|colophon|copyright"),
    Zone("sidebar of links", _is_sidebar, ("aside",), r"\w*side ?bar\w*"),
    Zone(
        "promotional banner",
        _is_promotion,
        names=r"promo\w*|banner|announce\w*|advert\w*|ads?|newsletter|(?:top|hello) ?bar",
    ),
    Zone("pop-up", _is_overlay, ("dialog",), r"modal|pop ?up|drawer|offcanvas|toast"),
    Zone(
        "recommendations",
        _is_recommendation,
        names=r"recommendations?|related|recently viewed|(?:up|cross) ?sells?|also like|trending",
    ),
    Zone("carousel", _is_carousel, names=r"carousel|slider|swiper|slick|splide|ticker"),
    Zone("shown only without JavaScript", _is_fallback, ("noscript",)),
    Zone("navigation", _is_menu, edges=True),
)


def mute_zones(outline: Outline, ignored: frozenset[int], chosen: frozenset[int]) -> None:
    """`chosen` are the elements that `select` names, which are wanted whatever they look like."""
    page = Layout(outline)
    outline.main, done = page.main, 0
    for box in outline.boxes[1:]:
        if box.start >= done and (reason := _reason(box, page)) and box.node.mem_id not in chosen:
            outline.mute(box, reason)
            done = box.end
    for box in outline.boxes if ignored else ():
        if box.node.mem_id in ignored:
            outline.mute(box, IGNORED)


def _reason(box: Box, page: Layout) -> str | None:
    get = box.attributes.get
    is_edge = page.is_outside(box) or page.is_above_title(box)
    for zone in _candidates(box.tag, get("class"), get("id"), is_edge):
        if box.count and zone.is_shown(box, page) and not page.is_the_content(box):
            return zone.reason
    return None


@lru_cache(maxsize=4096)
def _candidates(tag: str, classes: str | None, id_: str | None, is_edge: bool) -> list[Zone]:
    words = " ".join(_NAME_PARTS.findall(f"{tag * ('-' in tag)} {classes or ''} {id_ or ''}"))
    return [
        zone
        for zone, names in _named()
        if tag in zone.tags or (zone.edges and is_edge) or (names and names.search(words))
    ]


@lru_cache
def _named() -> list[tuple[Zone, re.Pattern[str] | None]]:
    return [(z, re.compile(rf"\b(?:{z.names})\b", re.I) if z.names else None) for z in ZONES]
