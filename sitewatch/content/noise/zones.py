"""Parts of a page that are muted whole. A rule is an entry in ZONES.

A tag or a name only makes a box a candidate. The rule's function then looks for evidence.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from msgspec import Struct

from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.noise import frame, widgets
from sitewatch.content.noise.layout import Layout
from sitewatch.content.noise.phrases import CONSENT_NAME

IGNORED = "matches an `ignore` rule"

_SMALL = 50  # passages
_MOST_READINGS = 30  # of the whole page, for larger candidates
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Zone(Struct, frozen=True):
    """With neither tags nor names, its candidates are the boxes that lie around the content."""

    reason: str
    is_shown: Callable[[Box, Layout], bool]
    tags: tuple[str, ...] = ()
    names: str = ""  # an expression for whole words of a class, an id or a custom tag


ZONES = (
    Zone(
        "cookie banner",
        widgets.is_consent,
        ("dialog",),
        CONSENT_NAME,
    ),
    Zone("navigation", frame.is_navigation, ("nav", "search"), r"\w*nav|nav(?:bar|ig)\w*|\w*menu"),
    Zone(
        "navigation",
        frame.is_pager,
        names=r"breadcrumbs?|pagination|pager|nav(?:header|footer)|prev next|skip ?(?:links?|to)",
    ),
    Zone("site header", frame.is_masthead, ("header",), r"header|masthead|top ?bar"),
    Zone("footer", frame.is_footer, ("footer",), r"\w*footer|colophon|copyright"),
    Zone("sidebar of links", frame.is_sidebar, ("aside",), r"\w*side ?bar\w*"),
    Zone(
        "promotional banner",
        widgets.is_promotion,
        names=r"promo(?!ted)\w*|banner|announce\w*|advert\w*|ads?|newsletter|(?:top|hello) ?bar",
    ),
    Zone("pop-up", widgets.is_overlay, ("dialog",), r"modal|dialog|pop ?up|drawer|offcanvas|toast"),
    Zone(
        "recommendations",
        widgets.is_recommendation,
        names=r"recommend(?:ed|ations?)|recs|related"
        r"|recently viewed|(?:up|cross) ?sells?|also like",
    ),
    Zone("carousel", widgets.is_carousel, names=r"carousel|slider|swiper|slick|splide|ticker"),
    Zone("sharing buttons", widgets.is_toolbar, names=r"share|sharing|social|toolbar"),
    Zone("feedback buttons", widgets.is_feedback, names=r"feedback|helpful|was this"),
    Zone("form outside the content", widgets.is_side_form, ("form",)),
    Zone("shown only without JavaScript", widgets.is_fallback, ("noscript",)),
    Zone("cookie banner", widgets.is_unmarked_consent),
    Zone("navigation", frame.is_unmarked_menu),
    Zone("footer", frame.is_unmarked_footer),
    Zone("promotional banner", widgets.is_unmarked_banner),
    Zone("recommendations", widgets.is_unmarked_recommendation),
    Zone("hidden, outside the content", widgets.is_hidden),
    Zone("below the footer", frame.is_below_footer),
)


def mute_zones(outline: Outline, chosen: frozenset[int]) -> None:
    """`chosen` are the elements that `select` names, which are wanted whatever they look like."""
    page = Layout(outline)
    outline.main, done = page.main, 0
    (first, last), teasers = page.heart, page.teasers
    # Unclosed tags nest thousands of candidates, each of which holds the rest of the page.
    budget = _MOST_READINGS * len(outline.passages)
    for box in outline.boxes:
        start, attributes = box.start, box.attributes
        if start < done or start == box.end:
            continue
        id_ = _wordy(attributes["id"]) if "id" in attributes else None
        zones = _named_zones(box.tag, attributes.get("class"), id_)
        if box.end <= first or start >= last or start in teasers:
            zones += _UNNAMED
        if zones and box.count > _SMALL:
            budget -= box.count
            zones = zones if budget > 0 else ()
        for zone in zones:
            if zone.is_shown(box, page):
                if not (page.is_the_content(box) or box.node.mem_id in chosen):
                    outline.mute(box, zone.reason)
                    done = box.end
                break


def mute_ignored(outline: Outline, ignored: frozenset[int]) -> None:
    for box in outline.boxes if ignored else ():
        if box.node.mem_id in ignored:
            outline.mute(box, IGNORED)


_UNNAMED = tuple(zone for zone in ZONES if not (zone.tags or zone.names))


def _wordy(id_: str | None) -> str | None:
    """A long or dotted id is a heading's anchor, and says what the section is about."""
    return id_ if id_ and len(id_) < 30 and "." not in id_ else None


@lru_cache(maxsize=8192)
def _named_zones(tag: str, classes: str | None, id_: str | None) -> tuple[Zone, ...]:
    if tag in ("html", "body", "main", "pre"):
        return ()
    # A utility class such as `lg:pt-nav` or `top-[var(--header)]` names no part of the page.
    names = [name for name in f"{classes or ''} {id_ or ''}".split() if not {*":[("} & {*name}]
    words = " ".join(_NAME_PARTS.findall(" ".join([tag, *names] if "-" in tag else names)))
    return tuple(z for z in ZONES if tag in z.tags or (z.names and _words(z.names).search(words)))


@cache
def _words(names: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{names})\b", re.IGNORECASE)
