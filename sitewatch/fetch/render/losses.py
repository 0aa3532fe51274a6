"""Decides whether a script or data that could not be had leaves a page unfinished.

Most real pages lose something: robots.txt forbids a tracker, or `/api/me` answers 401. A loss is a
fault only if the page shows that it is the worse for it.
"""

import re
from collections.abc import Iterable

from msgspec import Struct
from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from sitewatch.content.script_signs import WAITING
from sitewatch.fetch.answers import header
from sitewatch.fetch.render.dom import Call, Line, View
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import Url, parse_url, registered_domain

# A placeholder or an error notice is a few words. A longer line is content.
_PLACEHOLDER_WORDS = 6
_NOTICE_WORDS = 20
_PLACEHOLDER = re.compile(
    rf"^\W*(?:{WAITING})\b|\b(?:{WAITING})\W*$|加载中|載入中|正在加载|読み込み中|로딩 ?중", re.I
)
_ERROR_NOTICE = re.compile(
    r"\b(?:(?:could ?n.?t|can ?n?.?t|unable to) (?:be )?(?:load|fetch|get|retrieve|reach|show)\w*"
    r"|failed|\w*error|went wrong|try again|unavailable|not available|undefined|NaN"
    r"|fehler|nicht geladen|erreur|errore|erro|ошибка)\b",
    re.I,
)
_WORD = re.compile(r"\w+")


class Loss(Struct, frozen=True, kw_only=True):
    """A script or data that the page asked for and did not get."""

    url: str
    failure: Failure
    kind: str  # Playwright's resource type
    is_own: bool  # on the page's own domain
    is_gone: bool = False  # a 404 or a 410
    is_outage: bool = False  # may be over by the next run, unlike a refusal
    is_for_members: bool = False  # a 401 to a request without credentials, as any visitor gets
    error_text: str = ""  # what came in its place

    def fault(self, advice: str) -> Failure:
        message = f"The page could not load {self.url[:200]}. {self.failure.message} {advice}"
        return Failure(cause=self.failure.cause, message=message.strip())


class _Signs(Struct, frozen=True, kw_only=True):
    filled: bool  # scripts have added content
    waiting: bool  # a placeholder, a spinner or a script's error notice shows
    written: frozenset[str]  # the lines that scripts have added


def is_first_party(page: Url, part: Url) -> bool:
    """Whether both have one registered domain, which `shop.co.uk` and `ads.co.uk` have not."""
    is_numeric = ":" in page.host or page.host.replace(".", "").isdecimal()
    if is_numeric:
        return page.origin == part.origin
    return registered_domain(page.host) == registered_domain(part.host)


def likeliest_first(losses: Iterable[Loss]) -> list[Loss]:
    """In the order in which to blame them, which does not depend on which came first."""
    return sorted(losses, key=lambda x: (x.is_for_members, not x.is_own, x.kind == "script", x.url))


def needed(losses: Iterable[Loss], view: View, page: Url, document: Response) -> Loss | None:
    """The loss that left the page unfinished, if one did."""
    signs = _signs(view, document)
    calls = {address.href: call for call in view.calls if (address := parse_url(call.url))}
    for loss in likeliest_first(losses):
        if loss.kind == "script":
            is_needed = _needs_script(loss, view, signs)
        elif loss.kind in ("websocket", "eventsource"):
            is_needed = _shows_nothing(view, signs) or (loss.is_own and signs.waiting)
        else:
            # A worker's request, or a preload, is not among the calls.
            is_needed = _needs_data(loss, calls.get(loss.url), view, signs, page)
        if is_needed:
            return loss
    return None


def _needs_script(loss: Loss, view: View, signs: _Signs) -> bool:
    if not loss.is_own:
        # A library that is missing makes the page's own code throw. A widget does not.
        return _shows_nothing(view, signs) or (signs.waiting and view.threw)
    if signs.waiting or _shows_nothing(view, signs) or (loss.is_outage and not view.is_scoped):
        return True
    return view.has_slot and not signs.filled and loss.url not in view.async_scripts


def _needs_data(loss: Loss, call: Call | None, view: View, signs: _Signs, page: Url) -> bool:
    if call and not call.awaited:
        return False
    if _shows_nothing(view, signs):
        return True
    caller = parse_url(call.caller) if call else None
    if caller and not loss.is_own and not is_first_party(page, caller):
        return False  # one third party's business with another
    if signs.waiting or (loss.is_own and loss.is_outage and not view.is_scoped):
        return True
    if loss.is_for_members or call is None:
        return False
    left_a_gap = not signs.filled or (loss.is_own and call.unhandled)
    return (view.has_slot and left_a_gap) or loss.error_text in signs.written


def _shows_nothing(view: View, signs: _Signs) -> bool:
    """Scripts have added no content, to a page that has none or says that it is to come."""
    is_shell = not view.lines or (view.is_short and view.has_slot)
    return not signs.filled and (signs.waiting or is_shell)


def _signs(view: View, document: Response) -> _Signs:
    served = _words_of(document)
    written = [line for line in view.lines if not served.issuperset(_WORD.findall(line.text))]
    notices = set(filter(_is_placeholder, view.lines)) | set(filter(_is_error_notice, written))
    return _Signs(
        filled=any(line not in notices for line in written),
        waiting=bool(notices) or view.has_spinner,
        written=frozenset(line.text for line in written),
    )


def _is_placeholder(line: Line) -> bool:
    if line.is_label and not line.text.endswith(("…", "...")):
        return False
    return len(line.text.split()) <= _PLACEHOLDER_WORDS and bool(_PLACEHOLDER.search(line.text))


def _is_error_notice(line: Line) -> bool:
    is_brief = len(line.text.split()) <= _NOTICE_WORDS
    return is_brief and not line.is_label and bool(_ERROR_NOTICE.search(line.text))


def _words_of(document: Response) -> set[str]:
    tree = LexborHTMLParser(html_to_unicode(header(document, "Content-Type"), document.body)[1])
    tree.strip_tags(["script", "style", "noscript"])
    return set(_WORD.findall(tree.body.text(separator=" "))) if tree.body else set()
