"""Pages that stand in for the one that was asked for: walls, errors, shells and "not found".

Only a short page can be one. The more it says, the more evidence it takes to doubt it.
"""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from sitewatch.content.noise.phrases import ACCEPT
from sitewatch.content.values import Unreadable
from sitewatch.content.walls import phrases
from sitewatch.content.walls.glance import BRIEF, MAX_PROSE, TERSE, Glance, glance_at
from sitewatch.content.walls.phrases import any_of, folded
from sitewatch.content.walls.saying import bare, headlines, is_topic, says, speaks
from sitewatch.content.walls.shells import MOUNT, is_shell

_MAX_TEXT = 20_000  # characters, with room for a cookie notice

# What the challenge pages of common firewalls hold, and the pages that they protect do not.
_CHALLENGE = """
    #challenge-form, #challenge-running, #challenge-error-text, #cf-error-details,
    #cf-challenge-running,
    .cf-browser-verification, #px-captcha, #sec-if-cpt-container, #sec-cpt-if,
    #anubis_challenge, #ddg-captcha,
    #main-frame-error,
    iframe[src*="captcha-delivery.com"], script[src*="captcha-delivery.com"],
    iframe[src*="_Incapsula_Resource"], form[action*="validateCaptcha"], meta[content*="sgcaptcha"]
"""
_CAPTCHA = '[class*="captcha" i], [id*="captcha" i], [src*="captcha" i], .cf-turnstile'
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
    "The site asks for a login in place of the page. Give a token or cookie in `headers`, or"
    " leave the page out with `exclude`."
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
    if _is_bot_wall(page, tree):
        raise Unreadable("blocked", _BOT_WALL)
    if says(page, phrases.NOT_FOUND):
        return True
    if says(page, phrases.ERROR) or _is_raw_failure(page):
        raise Unreadable("blocked", _ERROR_PAGE)
    if _asks_for_login(page) and not _is_login_page(url):
        raise Unreadable("blocked", _LOGIN_WALL)
    if _asks_for_consent(page):
        raise Unreadable("blocked", _CONSENT_WALL)
    if is_shell(page, tree):
        raise Unreadable("needs_js", _SHELL)
    if not (
        text.strip() or page.lines or _typed_fields(page) or tree.css_first("img[alt], a[href]")
    ):
        raise Unreadable("empty", _EMPTY)
    return False


def is_bot_check(body: bytes) -> bool:
    """Of an answer with status 503, which is far more often a plain error page."""
    tree = LexborHTMLParser(body[:_MAX_TEXT])
    page = glance_at(tree)
    # Cloudflare's frame is the same around a refusal and around an origin that is down.
    is_error = page is None or says(page, phrases.ERROR) or tree.css_first("#cf-error-details")
    return page is not None and not is_error and _is_bot_wall(page, tree)


def screen_text(text: str) -> None:
    """Raises Unreadable for a plain text that is no more than the name of an error."""
    if len(text) < TERSE and any(map(str.isalpha, text)):
        said = bare(folded(text))
        if any_of(phrases.BOT.name).fullmatch(said):
            raise Unreadable("blocked", _BOT_WALL)
        if any_of(phrases.ERROR.name).fullmatch(said) or any_of(phrases.NOT_FOUND.name).fullmatch(
            said
        ):
            raise Unreadable("blocked", _ERROR_PAGE)


def _is_long(text: str) -> bool:
    """Without a look at the tree. Menus have no sentences, and only a cookie notice has many."""
    if not 2 * MAX_PROSE < len(text) < _MAX_TEXT:
        return len(text) >= _MAX_TEXT
    return sum(map(text.count, (". ", ".\n", "。"))) > 10 and "ookie" not in text


def _is_bot_wall(page: Glance, tree: LexborHTMLParser) -> bool:
    if tree.css_first(_CHALLENGE):
        return True
    if len(_typed_fields(page)) > 1 or "email" in page.fields:  # a form that a captcha protects
        return False
    is_bare = not (page.has_furniture or page.size > TERSE)
    has_only_captcha = is_bare and not page.headings and tree.css_first(_CAPTCHA)
    return bool(has_only_captcha and not tree.css_first(MOUNT)) or says(page, phrases.BOT)


def _is_raw_failure(page: Glance) -> bool:
    """What a server or proxy writes when the site's own templates never ran."""
    if not (page.is_bare and page.lines):
        return False
    first, failure = folded(page.lines[0]), any_of(phrases.FAILURE)
    if not (page.title or page.controls) and page.size < TERSE:
        return bool(failure.search(first)) and not re.search(r"\b(no|0) ", first)
    is_failure = any(
        failure.search(each) and not is_topic(each) for each in (first, folded(page.title))
    )
    return is_failure and bool(any_of(phrases.EXCUSE).search(folded(" ".join(page.lines))))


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
    if any(map(any_of(phrases.LOGIN.hint).fullmatch, titles)):
        return page.size < (2 * BRIEF if has_password else TERSE) and not page.has_code
    return says(page, phrases.LOGIN) or (
        has_password and page.size < TERSE and speaks(page.lines, phrases.LOGIN)
    )


def _is_login_page(url: str) -> bool:
    """The site's own login page is a page like any other."""
    parts = urlsplit(url)
    last = parts.path.rstrip("/").rpartition("/")[2]
    return bool(_LOGIN_PATH.search(last)) and not _WAY_BACK.search(parts.query)


def _typed_fields(page: Glance) -> list[str]:
    return [kind for kind in page.fields if kind not in ("hidden", "submit", "button", "checkbox")]
