"""Pages that stand in for the one that was asked for: walls, errors, shells and "not found".

`classify` reads the signs on one page. `screen` then sets the page against its baseline.
"""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from sitewatch.content.html.builder import Marks, read_outline
from sitewatch.content.html.elements import SCRIPT
from sitewatch.content.html.outline import Outline
from sitewatch.content.values import Unreadable, Version, Wall, WallKind
from sitewatch.content.walls import phrases
from sitewatch.content.walls.collapse import is_collapse
from sitewatch.content.walls.signs import SIGNS
from sitewatch.content.walls.view import TERSE, View

_LOGIN_PATH = re.compile(
    r"(?<![a-z])(log[-_]?[io]n|sign[-_]?(in|on|up)|regist(er|ration)|auth|sso|(my-?)?account|password"
    r"|connexion|anmeld\w+|inloggen)(?![a-z])[^/]*/?$",
    re.IGNORECASE,
)
_WAY_BACK = re.compile(r"(next|return|redirect|continue|dest|goto|from|service)\w*=", re.IGNORECASE)
_QUOTE = 300  # characters of a wall that its fault shows
_LOADING_TEXT, _LONGEST_CHECK = 50, 20_000  # characters of a placeholder; bytes of a bot check

MESSAGES: dict[WallKind | None, str] = {
    "bot": "The site answered with a bot check or refused access. Ask its owner to allow"
    " sitewatch, or raise `delay`.",
    "login": "The site asks for a login in place of the page. Give the site a `login` with a"
    " read-only account, or its token in `headers`, or leave the page out with `exclude`.",
    "consent": "The site asks for consent in place of the page. Accept in a browser, and give the"
    " cookie that it sets in `headers`.",
    "error": "The site shows an error or maintenance page. The next check will try again.",
    "shell": 'The page is empty without JavaScript. Set `render = "auto"` to read it in a browser.',
    "blank": "The page has no text. Open it in a browser; if it is meant to be so, `exclude` it.",
    None: "The page has lost its content and the site's template. The next check will try again.",
}


def classify(outline: Outline, url: str) -> WallKind | None:
    """What the page at `url` looks like. Raises Unreadable for one with nothing to read."""
    page = View(outline)
    kind = next((kind for kind, holds in SIGNS if page.is_short and holds(page)), None)
    if kind in ("shell", "blank"):
        raise Unreadable("needs_js" if kind == "shell" else "empty", MESSAGES[kind])
    address = urlsplit(url)
    is_login_page = _LOGIN_PATH.search(address.path) and not _WAY_BACK.search(address.query)
    return None if kind == "login" and is_login_page else kind


def classify_text(text: str) -> WallKind | None:
    """The kind of a plain text that is no more than a wall's headline."""
    kinds: tuple[WallKind, ...] = ("bot", "error", "not_found")
    has_words = len(text) < TERSE and any(map(str.isalpha, text))
    return next((kind for kind in kinds if has_words and phrases.is_headline(text, kind)), None)


def screen(page: Version, baseline: Version | None) -> Wall | None:
    """The wall that `page` is, or None if it is content. `baseline` is known to be content."""
    if not _is_wall(page, baseline):
        return None
    new = View.of(page)
    text = " ".join(" ".join(new.content).split()) or new.title
    quote = text if len(text) <= _QUOTE else f"{text[:_QUOTE]}…"
    may_be_loading = not page.wall and len(text) < _LOADING_TEXT and bool(new.css(SCRIPT))
    return Wall(MESSAGES[page.wall], quote, may_be_loading)


def _is_wall(page: Version, baseline: Version | None) -> bool:
    if baseline is None:
        return page.wall is not None
    if page.wall is None or (page.wall, page.title) == (baseline.wall, baseline.title):
        return is_collapse(baseline, page)
    template = View.of(baseline).template  # a wall may borrow its header or footer, but not most
    return page.wall == "login" or 2 * len(template & View.of(page).texts) <= len(template)


def wall_among(first: Version, second: Version) -> tuple[int, Wall] | None:
    """Which of two captures without a history is a wall, by its index, and that wall."""
    for index, page, other in ((0, first, second), (1, second, first)):
        if wall := screen(page, None if other.wall else other):
            return index, wall
    return None


def is_bot_check(body: bytes) -> bool:
    """Of an answer with status 503, which is far more often a plain error page."""
    root = LexborHTMLParser(body[:_LONGEST_CHECK]).body
    page = View(read_outline(root, [root], Marks(), "") if root else None)
    kinds = {kind for kind, holds in SIGNS if page.is_short and holds(page)}
    # Cloudflare's frame is the same around a refusal and around an origin that is down.
    return "bot" in kinds and "error" not in kinds and not page.css("#cf-error-details")
