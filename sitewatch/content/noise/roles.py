"""What a box's tag, ARIA role, class or id says that it is. That alone mutes nothing."""

import re
from functools import cache, lru_cache

from sitewatch.content.html.outline import Box

# Each role is also the reason that is given for muting such a box.
COOKIES = "cookie banner"
MENU = "navigation"
HEADER = "site header"
FOOTER = "footer"
SIDEBAR = "sidebar of links"
BANNER = "promotional banner"
POPUP = "pop-up"
RELATED = "recommendations"
CAROUSEL = "carousel"
CALENDAR = "calendar"
EMBED = "embedded widget"
SHARING = "sharing buttons"
FEEDBACK = "feedback buttons"
FORM = "form outside the content"
FALLBACK = "shown only without JavaScript"
# These only say where a box stands.
PAGER, COLUMN, ANY = "pager", "column", "any box off the text"

_TAGS = {"nav": MENU, "search": MENU, "header": HEADER, "footer": FOOTER, "aside": SIDEBAR}
_TAGS |= {"dialog": POPUP, "form": FORM, "noscript": FALLBACK, "table": CALENDAR, "td": COLUMN}
_NAMES = {
    COOKIES: r"cookies?\w*|consent|gdpr|rgpd|cmp|onetrust|didomi|tarteaucitron\w*|usercentrics|cky",
    MENU: r"\w*nav|nav(?:bar|ig)\w*|\w*menu",
    PAGER: r"breadcrumbs?|pagination|pager|nav(?:header|footer)|prev next|skip ?(?:links?|to)",
    HEADER: r"header|masthead|top ?bar",
    FOOTER: r"(?<!card )(?<!panel )(?<!table )(?<!view )(?<!modal )\w*footer|colophon|copyright",
    SIDEBAR: r"\w*side ?bar\w*|aside",
    BANNER: r"promo(?!ted)\w*|banner|announce\w*|advert\w*|ads?|newsletter|(?:top|hello) ?bar",
    POPUP: r"modal|dialog|pop ?up|overlay|drawer|off ?canvas|toast",
    RELATED: r"recommend(?:ed|ations?)|recs|related|recently viewed|(?:up|cross) ?sells?|also like",
    CAROUSEL: r"carousel|slider|slideshow|swiper|slick|splide|ticker",
    CALENDAR: r"calendars?|datepicker",
    EMBED: r"twitter (?:timeline|follow)|fb (?:page|like)|instagram feed|goog (?:te|gt)|disqus"
    r"|skiptranslate|mapboxgl ctrl|leaflet control|gmnoprint|(?:vjs|mejs|jw|plyr) controls?|rsbtn",
    FEEDBACK: r"feedback|helpful|was this",
    SHARING: r"share|sharing|social|addthis",
    COLUMN: r"col(?:umns?|s)?|span|(?:left|right)\w*",
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGEST_ID = 30  # a longer or dotted one is a heading's anchor, and names a section's subject


def roles_of(box: Box) -> frozenset[str]:
    id_ = box.attributes.get("id")
    if id_ and (len(id_) >= _LONGEST_ID or "." in id_):
        id_ = None
    return _roles(box.tag, box.attributes.get("class"), id_)


@lru_cache(maxsize=8192)
def _roles(tag: str, classes: str | None, id_: str | None) -> frozenset[str]:
    if tag in ("html", "body", "main", "pre"):
        return frozenset()
    # A utility class such as `lg:pt-nav` or `top-[var(--header)]` names no part of the page.
    names = [name for name in f"{classes or ''} {id_ or ''}".split() if not {*":[("} & {*name}]
    words = " ".join(_WORD.findall(" ".join([tag, *names] if "-" in tag else names)))
    named = [role for role, pattern in _patterns() if words and pattern.search(words)]
    return frozenset([*named, _TAGS[tag]] if tag in _TAGS else named)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(role, re.compile(rf"\b(?:{names})\b", re.I)) for role, names in _NAMES.items()]
