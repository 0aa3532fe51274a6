"""What shows that a short page is no content, when there is no baseline to hold it against."""

import re
from collections.abc import Callable
from functools import partial

from sitewatch.content.html.elements import SCRIPT
from sitewatch.content.values import WallKind
from sitewatch.content.walls import phrases
from sitewatch.content.walls.phrases import pattern
from sitewatch.content.walls.view import BRIEF, MENU, TERSE, View

_VENDOR_MARKS = ", ".join(phrases.data_file("marks.toml").values())
_MOUNT = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-view], [ui-view]"
_CAPTCHA = '[class*="captcha" i], [id*="captcha" i], iframe[src*="captcha" i], .cf-turnstile'
_INCIDENT = re.compile(
    r"\b(ip\b.*|(support|request|ray|incident) )id\W+(is\W+)?[a-z.-]*\d[\w.-]{3}"
)
_LABEL = 20  # characters: a word or two, which say nothing that could be watched


def _is_captcha(page: View) -> bool:
    return page.is_bare and page.size < TERSE and not page.fields and bool(page.css(_CAPTCHA))


def _waits_and_reloads(page: View) -> bool:
    """Until a cookie is set, or the visitor's turn has come."""
    if not page.is_bare or page.size > TERSE or re.search(r"\d", "".join(page.lines)):
        return False
    if "".join(page.lines).endswith(("…", "...")) and page.css("meta[http-equiv=refresh i]"):
        return True
    scripts = " ".join(node.text() for node in page.css("script"))
    return "document.cookie" in scripts and "location.reload" in scripts


def _shows_incident_id(page: View) -> bool:
    text = "" if page.css("main") else " ".join(page.lines).lower()  # a site's own page has `main`
    return page.is_bare and page.size < TERSE and bool(_INCIDENT.search(text))


def _is_raw_error(page: View) -> bool:
    """A line or two that open with a word for failure, under no title or one that has it too."""
    if not page.is_bare or page.size > TERSE or phrases.is_article(page):
        return False
    openings = [line.lower() for line in (page.title, *page.lines[:1]) if line]
    is_denied = re.search(r"\b(no|0) ", " ".join(openings))  # as in "0 errors"
    return bool(openings) and all(map(pattern("error", "word").search, openings)) and not is_denied


def _is_password_form(page: View) -> bool:
    """With nothing beside it but a heading and a line."""
    rest = "".join(line for line in page.lines if line not in page.headings[:1])
    is_alone = len(rest) < TERSE / 4 and len(page.controls) < MENU and not re.search(r"\d", rest)
    return is_alone and "password" in page.fields


def _has_login_heading(page: View) -> bool:
    room = 2 * BRIEF if "password" in page.fields else TERSE
    return page.size < room and phrases.is_titled(page, "login", "hint")


def _is_cookie_notice(page: View) -> bool:
    prose = [line.lower() for line in page.lines if line not in page.headings]
    is_notice = bool(prose) and all("cookie" in line for line in prose)
    return is_notice and page.is_bare and bool(page.css("button, [type=submit]"))


def _is_shell(page: View) -> bool:
    """It has scripts, and either nothing to show, or a heading over a place that they will fill."""
    if page.size > BRIEF or not page.css(SCRIPT) or page.css("frame[src]"):
        return False
    said = [line for line in page.lines if not _is_placeholder(line.lower())]
    places = page.css(f"{_MOUNT}, main")
    empty = (each for each in places if not each.css_first("img[alt], iframe, video, form"))
    if len(said) < len(page.lines) or not all(each.text(strip=True) for each in empty):
        rest = "".join(line for line in said if line not in page.headings[:1])
        return len(rest) < _LABEL and len(page.controls) < MENU and not re.search(r"\d", rest)
    if page.css(_MOUNT):
        return not said and all(len(label) < _LABEL for label in page.controls)
    has_picture = not page.is_bare and page.css("img, video, iframe, object, embed")
    return not (said or page.controls or page.fields or has_picture)


def _is_placeholder(line: str) -> bool:
    asks_for_scripts = len(line) < TERSE and pattern("shell", "sentence").search(line)
    return bool(asks_for_scripts or pattern("shell", "headline").fullmatch(line))


def _is_blank(page: View) -> bool:
    return not (page.content or page.fields or page.css("img[alt], a[href], frame[src]"))


# What a page is, and a test that shows it. The first that holds decides.
SIGNS: list[tuple[WallKind, Callable[[View], bool]]] = [
    ("bot", lambda page: bool(page.css(_VENDOR_MARKS))),
    ("bot", _is_captcha),
    ("bot", _waits_and_reloads),
    ("bot", partial(phrases.has_headline, "bot")),
    ("bot", partial(phrases.has_sentence, "bot")),
    ("not_found", partial(phrases.has_headline, "not_found")),
    ("not_found", partial(phrases.has_sentence, "not_found")),
    ("error", partial(phrases.has_headline, "error")),
    ("error", partial(phrases.has_hint, "error")),
    ("error", partial(phrases.has_sentence, "error")),
    ("error", _is_raw_error),
    ("bot", _shows_incident_id),
    ("login", _is_password_form),
    ("login", _has_login_heading),
    ("login", partial(phrases.has_headline, "login")),
    ("login", partial(phrases.has_sentence, "login")),
    ("consent", _is_cookie_notice),
    ("shell", _is_shell),
    ("blank", _is_blank),
]
