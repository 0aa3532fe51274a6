"""Pages that stand in for the one that was asked for: walls, errors, shells and "not found".

Only a short page can be one. The more it says, the more evidence it takes to doubt it.
"""

import re
from functools import cache
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.amounts import find_prices
from sitewatch.content.values import Unreadable
from sitewatch.content.walls import phrases
from sitewatch.content.walls.glance import MAX_PROSE, Glance, glance_at
from sitewatch.content.walls.phrases import Wording

_MAX_TEXT = 20_000  # characters, with room for a cookie notice
_BRIEF, _TERSE = 500, 200

# What the challenge pages of common firewalls hold, and the pages that they protect do not.
_CHALLENGE = """
    #challenge-form, #challenge-running, #challenge-error-text, #cf-error-details,
    #cf-challenge-running,
    .cf-browser-verification, #px-captcha, #sec-if-cpt-container, #sec-cpt-if,
    #anubis_challenge, #ddg-captcha,
    iframe[src*="captcha-delivery.com"], script[src*="captcha-delivery.com"],
    iframe[src*="_Incapsula_Resource"], form[action*="validateCaptcha"], meta[content*="sgcaptcha"]
"""
_CAPTCHA = '[class*="captcha" i], [id*="captcha" i], [src*="captcha" i], .cf-turnstile'
_MOUNT = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-view], [ui-view]"
_SCRIPT = 'script:not([type*="json"]):not([type*="template"])'
_LOGIN_PATH = re.compile(
    r"(?<![a-z])(log[-_]?[io]n|sign[-_]?(in|on|up)|regist(er|ration)|auth|sso|(my-?)?account|password"
    r"|connexion|anmeld\w+|inloggen)(?![a-z])",
    re.IGNORECASE,
)
_WAY_BACK = re.compile(r"(next|return|redirect|continue|dest|goto|from|service)\w*=", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|(?<!\w)[\'‘].*?\'(?!\w)')
_BETWEEN_PARTS = re.compile(r"\s[-–—·•»/]\s|::|[|｜]|:\s|(?<=\w)[.!]\s")

_BOT_WALL = (
    "The site answered with a bot check or refused access. Ask its owner to allow sitewatch,"
    " or raise `delay`."
)
_LOGIN_WALL = (
    "The site asks for a login in place of the page. Give a token or cookie in `headers`, or"
    " leave the page out with `exclude`."
)
_ERROR_PAGE = (
    "The site shows an error or maintenance page. The next check will try again; if it lasts,"
    " open the page in a browser."
)
_SHELL = 'The page is empty without JavaScript. Set `render = "auto"` to read it in a browser.'
_EMPTY = "The page has no text. Open it in a browser; if it is meant to be empty, `exclude` it."

_any_of = cache(phrases.any_of)


def screen(tree: LexborHTMLParser, text: str, url: str) -> bool:
    """Whether the page says "not found". Raises Unreadable for any other stand-in.

    `text` is the page's visible text, and `url` the address that was asked for.
    """
    page = None if _is_long(text) else glance_at(tree)
    if page is None:
        return False
    if _is_bot_wall(page, tree):
        raise Unreadable("blocked", _BOT_WALL)
    if _says(page, phrases.NOT_FOUND):
        return True
    if _says(page, phrases.ERROR) or _is_raw_failure(page):
        raise Unreadable("blocked", _ERROR_PAGE)
    if _asks_for_login(page) and not _is_login_page(url):
        raise Unreadable("blocked", _LOGIN_WALL)
    if _is_shell(page, tree):
        raise Unreadable("needs_js", _SHELL)
    if not (
        text.strip() or page.lines or _typed_fields(page) or tree.css_first("img[alt], a[href]")
    ):
        raise Unreadable("empty", _EMPTY)
    return False


def screen_text(text: str) -> None:
    """Raises Unreadable for a plain text that is no more than the name of an error."""
    if len(text) < _TERSE and any(map(str.isalpha, text)):
        said = _bare(_folded(text))
        if phrases.BOT.name.fullmatch(said):
            raise Unreadable("blocked", _BOT_WALL)
        if phrases.ERROR.name.fullmatch(said) or phrases.NOT_FOUND.name.fullmatch(said):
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
    is_bare = not (page.has_furniture or page.size > _TERSE)
    has_only_captcha = is_bare and not page.headings and tree.css_first(_CAPTCHA)
    return bool(has_only_captcha and not tree.css_first(_MOUNT)) or _says(page, phrases.BOT)


def _is_raw_failure(page: Glance) -> bool:
    """What a server or proxy writes when the site's own templates never ran."""
    if page.title or page.has_furniture or page.controls or not 0 < page.size < _TERSE:
        return False
    first = _folded(page.lines[0])
    return bool(_any_of(phrases.FAILURE).search(first)) and not re.search(r"\b(no|0) ", first)


def _asks_for_login(page: Glance) -> bool:
    has_password = "password" in page.fields
    if has_password and not page.headings and page.size < _TERSE / 4 and len(page.controls) < 8:
        return True
    headlines = _headlines(page)
    if any(map(phrases.LOGIN.hint.fullmatch, headlines)):
        return page.size < (2 * _BRIEF if has_password else _TERSE) and not page.has_code
    return _says(page, phrases.LOGIN) or (
        has_password and page.size < _TERSE and _speaks(page.lines, phrases.LOGIN)
    )


def _is_login_page(url: str) -> bool:
    """The site's own login page is a page like any other."""
    parts = urlsplit(url)
    last = parts.path.rstrip("/").rpartition("/")[2]
    return bool(_LOGIN_PATH.search(last)) and not _WAY_BACK.search(parts.query)


def _says(page: Glance, wording: Wording) -> bool:
    """Whether the page as a whole says this, rather than mentions it."""
    headlines = _headlines(page)
    is_named = any(map(wording.name.fullmatch, headlines))
    is_hinted = any(map(wording.hint.fullmatch, headlines))
    leads = _speaks([page.title, *page.headings[:1]], wording, whole=True)
    speaks = _speaks(page.lines, wording)
    if (is_named and (speaks or leads)) or (leads and page.size < 2 * _BRIEF):
        return not page.has_code or page.size < _BRIEF
    if is_named:
        return page.size < (_TERSE if page.has_code else _BRIEF)
    if is_hinted and speaks:
        return page.size < 2 * _BRIEF and not page.has_code
    if is_hinted:
        return page.size < _TERSE / 2 and (len(page.lines) < 2 or not page.has_furniture)
    return speaks and page.size < _BRIEF and not _has_own_subject(page)


def _has_own_subject(page: Glance) -> bool:
    """A heading within the site's usual menus, or one that is more than the site's name."""
    heading = _bare(_folded(page.headings[0])) if page.headings else ""
    if not heading:
        return False
    is_priced = any(map(find_prices, page.lines))
    return (
        page.has_furniture
        or is_priced
        or len(heading.split()) > 3
        or "status" in page.title.lower()
    )


def _headlines(page: Glance) -> list[str]:
    """The title and the first headings, whole and in their parts, without filler."""
    lines = [page.title, *(page.headings[:1] or [x for x in page.lines[:1] if not x.isdigit()])]
    if page.headings and not any(map(str.isalpha, page.headings[0])):
        lines += page.headings[1:2]
    parts: list[str] = []
    for line in map(_folded, lines):
        pieces = _BETWEEN_PARTS.split(line)
        # "Access denied: what it means for you" is an article's headline.
        is_about = line != _folded(page.title) and any(len(p.split()) > 4 for p in pieces[1:])
        parts += [line] if is_about else [line, *pieces]
    return [bare for part in parts if (bare := _bare(part))]


def _bare(headline: str) -> str:
    words = " ".join(re.sub(r"[^\w'-]+|\B-\B", " ", headline).split())
    return " ".join(_any_of(phrases.FILLER).sub("", words).split())


def _speaks(lines: list[str], wording: Wording, whole: bool = False) -> bool:
    """`whole` asks that a line says little else."""
    for line in lines:
        said = _QUOTED.sub("", _folded(line))
        match = wording.speech.search(said)
        if match and not (whole and _is_about(said, match)):
            return True
    return False


def _is_about(line: str, match: re.Match[str]) -> bool:
    topic = re.search(r"\b(how|why|what|fix\w*|means?|explained|when|guide|errors|pages)\b", line)
    return bool(topic) or len(line[: match.start()].split()) > 4


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")


def _typed_fields(page: Glance) -> list[str]:
    return [kind for kind in page.fields if kind not in ("hidden", "submit", "button", "checkbox")]


def _is_shell(page: Glance, tree: LexborHTMLParser) -> bool:
    if page.size > _BRIEF or not tree.css_first(_SCRIPT):
        return False
    said = [line for line in page.lines if not _is_placeholder(line)]
    waits = len(said) < len(page.lines) or any(map(_is_vacant, tree.css(f"{_MOUNT}, main")))
    if not waits:
        return not said and _shows_nothing(page, tree)
    rest = [line for line in said if line not in page.headings[:1]]
    return (
        sum(map(len, rest)) < 20 and not re.search(r"\d", "".join(rest)) and len(page.controls) < 8
    )


def _shows_nothing(page: Glance, tree: LexborHTMLParser) -> bool:
    """Of a page without prose. An application draws its tabs before it has any content."""
    if tree.css_first(_MOUNT):
        return len(page.controls) < 20 and all(len(text.split()) < 3 for text in page.controls)
    return not (page.controls or page.fields or (page.has_media and page.has_furniture))


def _is_placeholder(line: str) -> bool:
    said = _folded(line)
    asks = len(said) < _TERSE and _any_of(phrases.ASKS_FOR_SCRIPTS).search(said)
    return bool(asks or _any_of(phrases.LOADING).fullmatch(said))


def _is_vacant(node: LexborNode) -> bool:
    return not node.text(strip=True) and not node.css_first("img[alt], iframe, video, form")
