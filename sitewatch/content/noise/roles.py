"""What a box's tag, ARIA role, class or id says that it is. That alone mutes nothing."""

import re
from functools import lru_cache

from sitewatch.content.html.elements import ADVERT_NAME
from sitewatch.content.html.outline import Box

TAGS: dict[str, str] = {}
_NAMES: dict[str, re.Pattern[str]] = {}


def _role(name: str, tags: str = "", names: str = "") -> str:
    """`names` is an expression for whole words of a class, an id or a custom tag."""
    TAGS.update(dict.fromkeys(tags.split(), name))
    _NAMES.update({name: re.compile(rf"\b(?:{names})\b", re.IGNORECASE)} if names else {})
    return name


# A role's name is also the reason that is given for muting such a box.
_CONSENT = r"cookie\w*|consent|gdpr|rgpd|cmp|onetrust|didomi|tarteaucitron\w*|usercentrics|cky"
COOKIES = _role("cookie banner", "", _CONSENT)
MENU = _role("navigation", "nav search", r"\w*nav|nav(?:bar|ig)\w*|\w*menu")
HEADER = _role("site header", "header", r"header|masthead|top ?bar")
FOOTER = _role("footer", "footer", r"(?<!card )(?<!panel )(?<!view )\w*footer|colophon|copyright")
SIDEBAR = _role("sidebar of links", "aside", r"\w*side ?bar\w*|aside")
_SELLING = rf"promo(?!ted)\w*|banner|announce\w*|{ADVERT_NAME}|newsletter|(?:top|hello) ?bar"
BANNER = _role("promotional banner", "", _SELLING)
POPUP = _role("pop-up", "dialog", r"modal|dialog|pop ?up|overlay|drawer|off ?canvas|toast")
RELATED = _role("recommendations", "", r"recommend\w+|recs|related|(?:up|cross) ?sells?")
CAROUSEL = _role("carousel", "", r"carousel|\w*slider|slides(?:how)?|swiper|slick|splide|ticker")
CALENDAR = _role("calendar", "table", r"calendars?|datepicker")
_EMBEDS = r"twitter (?:timeline|follow)|fb (?:page|like)|instagram feed|goog (?:te|gt)|disqus|rsbtn"
_CONTROLS = r"skiptranslate|gmnoprint|(?:mapboxgl|leaflet|vjs|mejs|jw|plyr) (?:ctrl|controls?)"
EMBED = _role("embedded widget", "", f"{_EMBEDS}|{_CONTROLS}")
SHARING = _role("sharing buttons", "", r"share|sharing|social|addthis")
FORM = _role("form outside the content", "form")
FALLBACK = _role("shown only without JavaScript", "noscript")
HIDDEN = _role("hidden, outside the content")
# These only say where a box stands.
_TRAILS = r"breadcrumbs?|pagination|pager|nav(?:header|footer)|prev next|skip ?(?:links?|to)"
PAGER = _role("pager", "", _TRAILS)
COLUMN = _role("column", "td", r"col(?:umns?|s)?|span|(?:left|right)\w*")
HERO = _role("first screen", "", r"hero|jumbotron")
ANY = _role("any box off the text")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGEST_ID = 30  # a longer or dotted one is a heading's anchor, and names a section's subject


def roles_of(box: Box) -> frozenset[str]:
    id_ = box.attributes.get("id")
    if id_ and (box.level or len(id_) >= _LONGEST_ID or "." in id_):
        id_ = None
    return _roles(box.tag, box.attributes.get("class"), id_)


@lru_cache(maxsize=8192)
def _roles(tag: str, classes: str | None, id_: str | None) -> frozenset[str]:
    if tag in ("html", "body", "main", "pre"):
        return frozenset()
    # A utility class such as `lg:pt-nav` or `top-[var(--header)]` names no part of the page.
    names = [name for name in f"{classes or ''} {id_ or ''}".split() if not {*":[("} & {*name}]
    words = " ".join(_WORD.findall(" ".join([tag, *names] if "-" in tag else names)))
    named = [role for role, pattern in _NAMES.items() if words and pattern.search(words)]
    return frozenset([*named, TAGS[tag]] if tag in TAGS else named)
