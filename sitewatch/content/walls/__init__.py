"""Pages that stand in for the one that was asked for: walls, errors, shells and "not found".

Only a short page can be one. The more it says, the more evidence it takes to doubt it.
"""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from sitewatch.content.noise.phrases import ACCEPT
from sitewatch.content.values import Unreadable
from sitewatch.content.walls import failures, refusals
from sitewatch.content.walls.glance import BRIEF, MAX_PROSE, TERSE, Glance, glance_at
from sitewatch.content.walls.machines import is_bot_wall, is_raw_failure
from sitewatch.content.walls.saying import bare, headlines, says, speaks
from sitewatch.content.walls.shells import is_shell
from sitewatch.content.walls.wording import Wording, any_of, folded

_MAX_TEXT = 20_000  # characters, with room for a cookie notice

_LOGIN_PATH = re.compile(
    r"(?<![a-z])(log[-_]?[io]n|sign[-_]?(in|on|up)|regist(er|ration)|auth|sso|(my-?)?account|password"
    r"|connexion|anmeld\w+|inloggen)(?![a-z])",
    re.IGNORECASE,
)
_WAY_BACK = re.compile(r"(next|return|redirect|continue|dest|goto|from|service)\w*=", re.IGNORECASE)

_BOT_WALL = (
    "The site answered with a bot check or refused access. Ask its owner to allow sitewatch,"
    " or raise `delay`."
)
_LOGIN_WALL = (
    "The site asks for a login in place of the page. Give a read-only account's token or cookie in"
    " `headers`, or leave the page out with `exclude`."
)
_CONSENT_WALL = (
    "The site asks for consent in place of the page. Accept in a browser, and give the cookie that"
    " it sets in `headers`."
)
_ERROR_PAGE = (
    "The site shows an error or maintenance page. The next check will try again; if it lasts,"
    " open the page in a browser."
)
_SHELL = 'The page is empty without JavaScript. Set `render = "auto"` to read it in a browser.'
_EMPTY = "The page has no text. Open it in a browser; if it is meant to be empty, `exclude` it."


def screen(tree: LexborHTMLParser, text: str, url: str) -> bool:
    """Whether the page says "not found". Raises Unreadable for any other stand-in.

    `text` is the page's visible text, and `url` the address that was asked for.
    """
    is_framed = not tree.body and tree.css_first("frameset > frame[src]")
    page = None if is_framed or _is_long(text) else glance_at(tree)
    if page is None:
        return False
    if is_bot_wall(page, tree):
        raise Unreadable("blocked", _BOT_WALL)
    if says(page, failures.NOT_FOUND):
        return True
    if says(page, failures.ERROR) or is_raw_failure(page):
        raise Unreadable("blocked", _ERROR_PAGE)
    if _asks_for_login(page) and not _is_login_page(url):
        raise Unreadable("blocked", _LOGIN_WALL)
    if _asks_for_consent(page):
        raise Unreadable("blocked", _CONSENT_WALL)
    if is_shell(page, tree):
        raise Unreadable("needs_js", _SHELL)
    if not (text.strip() or page.lines or page.typed_fields or tree.css_first("img[alt], a[href]")):
        raise Unreadable("empty", _EMPTY)
    return False


def is_bot_check(body: bytes) -> bool:
    """Of an answer with status 503, which is far more often a plain error page."""
    tree = LexborHTMLParser(body[:_MAX_TEXT])
    page = glance_at(tree)
    # Cloudflare's frame is the same around a refusal and around an origin that is down.
    is_error = page is None or says(page, failures.ERROR) or tree.css_first("#cf-error-details")
    return page is not None and not is_error and is_bot_wall(page, tree)


def screen_text(text: str) -> bool:
    """Whether a plain text only says "not found". Raises Unreadable if it only names an error."""
    if not any(map(str.isalpha, text[:TERSE])):
        return False
    if _only_names(text, refusals.BOT):
        raise Unreadable("blocked", _BOT_WALL)
    if _only_names(text, failures.ERROR):
        raise Unreadable("blocked", _ERROR_PAGE)
    return says_not_found(text)


def says_not_found(text: str) -> bool:
    return _only_names(text, failures.NOT_FOUND)


def _only_names(text: str, wording: Wording) -> bool:
    return len(text) < TERSE and bool(any_of(wording.name).fullmatch(bare(folded(text))))


def _is_long(text: str) -> bool:
    """Without a look at the tree. Menus have no sentences, and only a cookie notice has many."""
    if not 2 * MAX_PROSE < len(text) < _MAX_TEXT:
        return len(text) >= _MAX_TEXT
    return sum(map(text.count, (". ", ".\n", "。"))) > 10 and "ookie" not in text


def _asks_for_consent(page: Glance) -> bool:
    """Nothing but a cookie notice, with its buttons."""
    prose = [line for line in page.lines if line not in page.headings]
    can_accept = any(ACCEPT.search(text) for text in page.controls)
    is_notice = bool(prose) and all("cookie" in line.lower() for line in prose)
    return can_accept and is_notice and not page.has_furniture


def _asks_for_login(page: Glance) -> bool:
    has_password = "password" in page.fields
    prose = sum(len(line) for line in page.lines if line not in page.headings[:1])
    if (
        has_password
        and prose < TERSE / 4
        and len(page.controls) < 8
        and not re.search(r"\d", "".join(page.lines))
    ):
        return True
    titles = headlines(page)
    if any(map(any_of(refusals.LOGIN.hint).fullmatch, titles)):
        return page.size < (2 * BRIEF if has_password else TERSE) and not page.has_code
    return says(page, refusals.LOGIN) or (
        has_password and page.size < TERSE and speaks(page.lines, refusals.LOGIN)
    )


def _is_login_page(url: str) -> bool:
    """The site's own login page is a page like any other."""
    parts = urlsplit(url)
    last = parts.path.rstrip("/").rpartition("/")[2]
    return bool(_LOGIN_PATH.search(last)) and not _WAY_BACK.search(parts.query)
