"""An event in words, for a terminal or a message."""

from __future__ import annotations

import re
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitewatch.sitewide.events import Event

# Control characters, and those that turn the direction of the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LEAD_IN = 30
_REASONS = {
    "404": "HTTP 404",
    "410": "HTTP 410",
    "soft_404": 'says "not found" or leads to the home page',
    "not_discovered": "still answers, but nothing links to it",
    "moved": "moved",
}


def printable(text: str) -> str:
    """Text from a page, made unable to steer a terminal."""
    lines = text.replace("\r", "").replace("\v", "\n").replace("\f", "\n")
    return _UNPRINTABLE.sub("\ufffd", lines)


def one_line(text: str | None, limit: int) -> str:
    lines = (" ".join(line.split()) for line in (text or "")[: 4 * limit].splitlines())
    line = printable(" / ".join(filter(None, lines)))
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def both_values(event: Event, limit: int) -> tuple[str, str]:
    """Long values are cut so that the place where they differ still shows."""
    before, after = event.previous_value or "", event.current_value or ""
    shared = next(
        (at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b),
        min(len(before), len(after)),
    )
    if max(len(before), len(after)) > limit and shared > _LEAD_IN:
        start = before.find(" ", shared - _LEAD_IN, shared) + 1 or shared - _LEAD_IN
        before, after = "…" + before[start:], "…" + after[start:]
    return one_line(before, limit), one_line(after, limit)


def headline(event: Event, limit: int = 120) -> str:
    """One line, with each value cut to `limit`: "Team plan price: $249 → $299"."""
    region = one_line(event.region, limit)
    before, after = both_values(event, limit)
    title = one_line((event.current_value or event.previous_value or "").partition("\n")[0], limit)
    subject = "" if event.region in ("page", "site", "listing") else f" in {region}"
    return {
        "changed": f"{region}: {before} → {after}",
        "added": f"{region}: added {after}",
        "removed": f"{region}: removed {before}",
        "page_new": f"New page: {title}",
        "page_missing": f"Missing page: {title} ({reason_of(event.reason)})",
        "page_moved": f"Moved page: now at {one_line(event.current_value, 300)}",
        "page_restored": f"Page is back: {title}",
        "link_broken": f"Broken link: {one_line(event.current_value, 300)}",
        "fault": f"Fault{subject} ({event.cause}): {one_line(event.current_value, 400)}",
        "recovered": f"Recovered{subject} from {event.cause}",
    }[event.kind]


def reason_of(reason: str | None) -> str:
    return _REASONS.get(reason or "", "gone")


def where(event: Event) -> str:
    others = len(event.pages or ()) - 1
    return printable(event.source_url) + (
        f" and {count(others, 'other page')}" if others > 0 else ""
    )


def when(event: Event) -> str:
    """In UTC: "between Mon 2026-03-02 07:00 and Tue 2026-03-03 07:00 UTC"."""
    now, before = moment(event.observed_at), event.previous_observed_at
    if before is None or moment(before) == now:
        return f"at {now} UTC"
    return f"between {moment(before)} and {now} UTC"


def moment(stamp: str) -> str:
    return datetime.fromisoformat(stamp).strftime("%a %Y-%m-%d %H:%M")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
