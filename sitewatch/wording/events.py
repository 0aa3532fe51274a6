"""An event in words. What is particular to a kind comes from the table in sitewatch/events.py."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from sitewatch.events import KINDS, Event
from sitewatch.urls import bare_host
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import and_other_pages, moment, one_line, printable
from sitewatch.wording.verdicts import remark

ORIGIN = re.compile(r"https?://[^/?#]*", re.IGNORECASE)
_INDENTATION = re.compile(r"^[ \t]+", re.MULTILINE)
_LEAD_IN = 30  # characters kept before the place where two long values differ: a few words
_WHOLES = ("page", "site", "listing")  # the `region` of an event that is about no one part
_REASONS = {
    "404": "HTTP 404",
    "410": "HTTP 410",
    "soft_404": 'says "not found" or leads to the home page',
    "not_discovered": "still answers, but nothing links to it",
    "moved": "moved",
}


def fill(wording: str, event: Event, limit: int = 120) -> str:
    """A text of the table of kinds, with the event's values in place of the names in braces."""
    text = event.current_value or event.previous_value or ""
    title, _, below_title = text.partition("\n")
    region, is_whole = one_line(event.region, limit), event.region in _WHOLES
    before, after = both_values(event, limit)
    reason = reason_of(event.reason)
    return wording.format(
        # On one line, cut to `limit`.
        region=region,
        in_region="" if is_whole else f" in {region}",
        before=before,
        after=after,
        title=one_line(title, limit),
        # On one line, with room for a whole address, or for a fault's cause and its next step.
        value=one_line(event.current_value, 300),
        explanation=one_line(event.current_value, 1000),
        path=path(event.source_url),
        # As they are stored, so only for a template that escapes them.
        text=text,
        below_title=below_title,
        previous_text=event.previous_value or "",
        new_path=_new_path(event, text) if "{new_path}" in wording else "",
        Region=f"The {event.region}" if is_whole else f"“{event.region}”",
        # sitewatch's own words.
        cause=event.cause,
        reason=reason,
        Reason=reason[0].upper() + reason[1:],
    )


def headline(event: Event, limit: int = 120) -> str:
    """One line, with each value cut to `limit`: "Team plan price: $249 → $299"."""
    if event.aspect == "appearance":
        return one_line(event.current_value, 300)
    return fill(KINDS[event.kind].headline, event, limit)


def event_lines(event: Event, indent: str = "") -> Iterator[Line]:
    """The event for a terminal: its headline, then where and when."""
    tone = KINDS[event.kind].tone
    yield Line(indent + headline(event), "plain" if tone == "info" else tone)
    if event.conclusion:
        yield Line(f"{indent}  {printable(event.conclusion)}", "warning")
    yield Line(f"{indent}  {where(event)}, {when(event)}", "detail")
    if event.decision:
        yield Line(f"{indent}  Touches: {printable(event.decision)}", "detail")
    if verdict := remark(event):
        yield Line(f"{indent}  {verdict}", "detail")
    if event.muted:
        evidence = f" ({event.muted_evidence})" if event.muted_evidence else ""
        yield Line(f"{indent}  Muted: {printable(event.muted + evidence)}", "detail")


def both_values(event: Event, limit: int) -> tuple[str, str]:
    """The old and the new value, each cut to `limit` so that where they differ still shows."""
    before, after = event.previous_value or "", event.current_value or ""
    if before != after and before.split() == after.split():
        before, after = (_INDENTATION.sub(_as_dots, value) for value in (before, after))
    shared = next(
        (at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b),
        min(len(before), len(after)),
    )
    if max(len(before), len(after)) > limit and shared > _LEAD_IN:
        start = before.find(" ", shared - _LEAD_IN, shared) + 1 or shared - _LEAD_IN
        before, after = "…" + before[start:], "…" + after[start:]
    return one_line(before, limit), one_line(after, limit)


def _as_dots(indentation: re.Match[str]) -> str:
    return "·" * len(indentation[0].expandtabs(4))


def reason_of(reason: str | None) -> str:
    """Why a page is missing, in words."""
    return _REASONS.get(reason or "", "gone")


def where(event: Event) -> str:
    """The event's URL, and how many other pages it is on."""
    return printable(event.source_url) + and_other_pages(len(event.pages or ()))


def when(event: Event) -> str:
    """In UTC: "between Mon 2026-03-02 07:00 and Tue 2026-03-03 07:00 UTC"."""
    now, before = moment(event.observed_at), event.previous_observed_at
    if before is None or moment(before) == now:
        return f"at {now} UTC"
    return f"between {moment(before)} and {now} UTC"


def path(url: str) -> str:
    """The URL without its origin, decoded and on one line."""
    return one_line(unquote(ORIGIN.sub("", url, 1)) or "/", 120)


def _new_path(event: Event, url: str) -> str:
    """Where a page has moved to: a path on the same host, or else the whole URL."""
    return path(url) if bare_host(url) == bare_host(event.source_url) else url
