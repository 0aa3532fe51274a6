"""A page's past: what `history --json` prints, and the same as lines for a person."""

import heapq
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from sitewatch.events import Event
from sitewatch.sitewide.state import PageState
from sitewatch.wording.events import headline
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import count, moment, one_line

SHORT_REF = 12
_SHOWN = 10
_STATES = {
    "missing": "The page is missing, and goes on being checked.",
    "unread": "The page is watched, and has never been read.",
    "broken": "This is a link that has never worked.",
    "skipped": "This is a link that redirects to another page, or leads to no document.",
    "unwatched": "The page is not watched: the rules or `max_pages` leave it out.",
    "forgotten": "The page is not watched: `sitewatch forget` named it.",
}


class PageVersion(Struct, frozen=True, kw_only=True):
    number: int  # from 1, among those that are kept
    at: str
    kind: Literal["baseline", "changed", "noise"]
    evidence_ref: str
    title: str
    section_count: int
    events: list[Event]  # with the muted ones


class History(Struct, frozen=True, kw_only=True):
    site: str
    doc_id: str
    url: str
    state: PageState
    checked_at: str | None
    versions: list[PageVersion]  # oldest first
    events: list[Event]  # those of no version: new, missing, moved, faults


def history_lines(history: History) -> Iterator[Line]:
    """Versions and the page's other events, in the order of time."""
    versions = count(len(history.versions), "version")
    yield Line(f"{history.url} ({history.site}): {versions}, times in UTC", "heading")
    # Each list is in its true order, which times from a wrong clock must not turn round.
    stored = ((version.at, list(_version_lines(version))) for version in history.versions)
    others = (
        (e.observed_at, [Line(f"      {moment(e.observed_at)}  {headline(e)}", "warning")])
        for e in history.events
    )
    for _, lines in heapq.merge(stored, others, key=lambda entry: entry[0]):
        yield from lines
    if history.checked_at:
        yield Line(f"Last checked {moment(history.checked_at)}.", "detail")
    if history.state in _STATES:
        yield Line(_STATES[history.state], "warning")


def _version_lines(version: PageVersion) -> Iterator[Line]:
    yield Line(
        f"{version.number:>4}  {moment(version.at)}  {version.kind:<8}"
        f"  {version.evidence_ref[:SHORT_REF]}  {one_line(version.title, 60)}".rstrip(),
        "detail" if version.kind == "noise" else "heading",
    )
    told = [event for event in version.events if not event.muted]
    for event in told[:_SHOWN]:
        yield Line(f"        {headline(event)}")
    if len(told) > _SHOWN:
        yield Line(f"        …and {len(told) - _SHOWN:,} more, which `--json` lists.")
    if reasons := [event.muted for event in version.events if event.muted]:
        why = one_line("; ".join(dict.fromkeys(reasons)), 120)
        yield Line(f"        {len(reasons):,} muted: {why}", "detail")
