"""Stamps: dates and revisions that a site's software writes when a page is saved or built."""

import re
from collections import defaultdict
from urllib.parse import urlsplit

from sitewatch.content.moments import CTIME
from sitewatch.sitewide.acts.evidence import Finding
from sitewatch.sitewide.acts.words import prices
from sitewatch.sitewide.events import MANY_PAGES

BUILD = "build stamp: a date or revision that moved on most pages"
STAMP = "a date or revision that moved with the page's edit"

# Stricter than content/moments.py, as it has no label to go by: a date needs its year.
_MONTH = r"[^\W\d]{3,10}\.?"  # in any language
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"\b{CTIME}|"
    rf"(?:\b[^\W\d]{{3,10}}, (?=\d\d?\b|{_MONTH} \d))?(?:"  # the day of the week
    rf"{_YEAR}([-/.])\d\d?\1\d\d?(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?"
    rf"|\b\d\d?([-/.])\d\d?\2{_YEAR}\b|\b\d\d?/\d\d?/\d\d\b"
    r"|\b[0-3]\d([-.])[0-3]\d\3\d\d\b"  # padded, since 2.4.10 is a version
    rf"|{_YEAR} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日일])?"
    rf"|\b{_DAY} (?:de |of )?{_MONTH},? (?:de )?{_YEAR}|\b{_MONTH} {_DAY},? {_YEAR})",
    re.IGNORECASE,
)
_TIME = re.compile(r"\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?", re.IGNORECASE)
_REVISION = re.compile(
    r"(?<=[?&])\w+=\d+\b|\b(?:rev(?:ision)?|build|commit)\W{1,3}\d+\b(?!\.\d)"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b",
    re.IGNORECASE,
)
MINUTES = re.compile(r"\d ?(?:min|分)", re.IGNORECASE)
_LENGTH = re.compile(
    r"\d[\d.,]* ?(?:words|wörter|mots|palabras|字|min\w*\.?(?= (?:to |de )?(?:read|lect|lese)))",
    re.IGNORECASE,
)
# A deadline or the day of a concert may be edited along with other text. These are no such dates.
_OF_THE_PAGE = re.compile(
    r"updated|(?:last|latest) (?:update|review)|^\W*update\W*#|modifi|revised|revision\b|reviewed"
    r"|edited|changed|generated|built|as of|\bstand\b|aktuali"
    r"|geändert|bearbeitet|à jour|actualiz|atualiz|aggiorn|bijgewerkt|gewijzigd|uppdater|обновл"
    r"|измен|更新|修改|编辑|업데이트|수정",
    re.IGNORECASE,
)
_EFFECTIVE = re.compile(r"effective", re.IGNORECASE)  # an editor writes it, and no build
_LONGEST = 300  # characters; a stamp is a line


def follow_stamps(edits: list[Finding], recent: list[Finding], checked: int) -> None:
    """Mutes the stamps of a build, and those of a page that has another edit."""
    lines = {edit: line for edit in edits if edit.is_open and (line := stamp_line(edit))}
    causes: dict[str, Finding] = {}
    for edit in edits:
        if edit not in lines and not edit.origin.muted:
            causes.setdefault(edit.page, edit)
    reworded = {edit.page: edit for edit in reversed(edits) if edit not in lines and _is_own(edit)}
    for edit in [edit for edit, line in lines.items() if _EFFECTIVE.search(line)]:
        del lines[edit]
        if edit.page in reworded:
            edit.follow(reworded[edit.page], STAMP)
    on_pages: dict[str, set[str]] = defaultdict(set)
    for edit, line in lines.items():
        if edit.page not in causes:
            on_pages[line].add(edit.page)
    shared = {line: pages for line, pages in on_pages.items() if len(pages) >= MANY_PAGES}
    # A site in several languages words its stamp in each.
    is_on_most = 2 * len(set().union(*shared.values())) > checked
    builds = {line for line in shared if is_on_most or _OF_THE_PAGE.search(line)}
    builds.update(stamp_line(each) or "" for each in recent if each.muted == BUILD)
    for edit, line in lines.items():
        if edit.page in causes and (line in builds or _is_of_the_page(edit, line)):
            edit.follow(causes[edit.page], STAMP)
        elif line in builds:
            edit.muted = BUILD


def _is_own(edit: Finding) -> bool:
    """Whether it is in the page's content, and no echo."""
    return edit.event.aspect in ("text", "state") and not (edit.muted or edit.is_peripheral)


def without_stamps(text: str) -> str:
    """The text with a mark for each date, time, revision and length of an article."""
    return _LENGTH.sub("#", _REVISION.sub("#", _TIME.sub("#", _DATE.sub("#", text))))


def stamp_line(edit: Finding) -> str | None:
    """The text around the stamp, if nothing but a stamp differs and no offer hangs on it."""
    old, new = edit.event.previous_value, edit.event.current_value
    if edit.event.aspect == "picture":
        return None  # a date or a hash in its name tells of a new picture
    if not (old and new) or len(new) > _LONGEST or "%" in new or prices(new):
        return None
    line = without_stamps(new)
    if line != without_stamps(old) or line == new:
        return None
    # Without a date or a reading time, hours are opening hours and words are an allowance.
    marks = (_DATE, _REVISION, MINUTES, _OF_THE_PAGE)
    return line if any(mark.search(new) for mark in marks) else None


def _is_of_the_page(edit: Finding, line: str) -> bool:
    """Whether it says when the page was saved or how long it is, or links to its revision."""
    event = edit.event
    if _OF_THE_PAGE.search(f"{line} {event.region if event.aspect == 'metadata' else ''}"):
        return True
    value = event.current_value or ""
    page = urlsplit(event.source_url)
    is_permalink = page.netloc in value and bool(_REVISION.search(value))
    if event.aspect == "link":  # it may lead to any other page of the site
        return is_permalink and page.path.strip("/").rpartition("/")[2] in value
    is_length = _LENGTH.sub("", value) == _LENGTH.sub("", event.previous_value or "")
    return is_permalink or is_length or event.observed_at[:10] in value
