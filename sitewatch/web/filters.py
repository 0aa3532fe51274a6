"""The templates' filters and functions: values as the review page shows them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from flask import request, url_for
from markupsafe import Markup, escape

from sitewatch.content.diff.words import Piece, word_diff
from sitewatch.content.regions.judging import counts_places
from sitewatch.events import EDIT_KINDS, KINDS, Event
from sitewatch.history.chart import chart
from sitewatch.history.series import percent
from sitewatch.web.context import now
from sitewatch.wording import events as wording
from sitewatch.wording.alerts import Alert
from sitewatch.wording.text import count, moment, one_line
from sitewatch.wording.verdicts import remark

_BRIEF = 240  # characters of each value in a list of events
_SHORT_VALUE = 24  # characters: two such values are shown whole, and not word by word
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_edit(event: Event) -> bool:
    """Whether it has two values to compare, as a change of look has not."""
    return event.kind in EDIT_KINDS and event.aspect != "appearance"


def can_mute(event: Event) -> bool:
    is_page_edit = is_edit(event) and event.doc_id is not None
    return is_page_edit and not event.muted


def subject(event: Event) -> str:
    """What an event is about, without its values."""
    if is_edit(event):
        return one_line(event.conclusion or event.region, 160)
    if event.aspect == "appearance":
        return "The page looks different"
    kind = KINDS[event.kind]
    if event.cause:
        place = "" if event.region == "page" else f" ({one_line(event.region, 80)})"
        return f"{kind.label}: {event.cause.replace('_', ' ')}{place}"
    return f"{kind.label}: {wording.fill(kind.subject, event, 140)}"


def detail(event: Event) -> str:
    """The line under the subject of an event that is no edit."""
    return wording.fill(KINDS[event.kind].detail, event)


def aside(event: Event) -> str:
    """The line under the detail, on the event's own page. Most kinds have none."""
    return wording.fill(KINDS[event.kind].aside, event)


def brief_words(event: Event) -> list[Piece]:
    """The event's two values, shortened and compared word by word."""
    return word_diff(*wording.both_values(event, _BRIEF))


def is_short(event: Event) -> bool:
    """Whether the event has two values, each of one short line."""
    values = (event.previous_value, event.current_value)
    return all(value and len(value) <= _SHORT_VALUE and "\n" not in value for value in values)


def by_day(alerts: list[Alert[Event]]) -> list[list[Alert[Event]]]:
    return [list(group) for _, group in groupby(alerts, lambda each: each.lead.observed_at[:10])]


def safe_url(url: str | None) -> str:
    """The URL if following it only opens a web page, and otherwise an empty text."""
    return url if url and wording.ORIGIN.match(url) else ""


def seen_from(url: str, other: str) -> str:
    """The URL's path, or the whole of it if `other` has another origin."""
    is_near = wording.ORIGIN.findall(url)[:1] == wording.ORIGIN.findall(other)[:1]
    return wording.path(url) if is_near else one_line(unquote(url), 120)


def with_code(text: str | None) -> Markup:
    """One of sitewatch's own sentences as HTML, with what is in backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text or ""))))


def ago(stamp: str) -> str:
    age = now() - datetime.fromisoformat(stamp)
    for unit, size in (("day", timedelta(1)), ("hour", timedelta(hours=1))):
        if age >= size:
            return f"{count(age // size, unit)} ago"
    return f"{age // timedelta(minutes=1)} min ago" if age >= timedelta(minutes=1) else "just now"


def day(stamp: str) -> str:
    date = datetime.fromisoformat(stamp).date()
    near = {0: "Today", 1: "Yesterday"}.get((now().date() - date).days)
    return f"{near or date.strftime('%A')}, {date.day} {date:%B %Y}"


def here(**changes: object) -> str:
    """This view's URL, with some parameters changed. None takes one out."""
    assert request.endpoint
    return link_to(request.endpoint, **{**(request.view_args or {}), **changes})


def link_to(endpoint: str, **changes: object) -> str:
    """Another view's URL, with this view's parameters, but not the event that it was `at`."""
    kept = {name: value for name, value in request.args.items() if value and name.isalpha()}
    for name in ("endpoint", "at"):
        kept.pop(name, None)
    values: dict[str, Any] = {**kept, **changes}
    return url_for(endpoint, **values)


FILTERS: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (is_edit, subject, detail, aside, brief_words, is_short, percent)},
    **{f.__name__: f for f in (safe_url, ago, day, by_day, unquote, can_mute, with_code)},
    **{f.__name__: f for f in (moment, one_line, seen_from, wording.headline, wording.when)},
    "chart": lambda series: Markup(chart(series)),  # which escapes what it takes from a page
    "counts_places": counts_places,
    "model_remark": remark,
    "path": wording.path,
    "reason": wording.reason_of,
    "counted": count,
    "grouped": "{:,}".format,
    "xml_text": lambda text: _NOT_XML.sub("\ufffd", text or ""),
}
GLOBALS: dict[str, Any] = {"KINDS": KINDS, "here": here, "link_to": link_to}
