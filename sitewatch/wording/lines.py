"""Lines for a terminal, each with the tone that it is shown in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from sitewatch.wording.events import headline, printable, when, where

if TYPE_CHECKING:
    from sitewatch.sitewide.events import Event

Tone = Literal["heading", "plain", "detail", "good", "bad", "warning"]
_TONES: dict[str, Tone] = {
    "added": "good",
    "page_new": "good",
    "page_restored": "good",
    "recovered": "good",
    "removed": "warning",
    "page_missing": "warning",
    "link_broken": "warning",
    "fault": "bad",
}
LIMIT_ADVICE = {
    "max_pages": "The site has more pages than `max_pages` lets it watch. Raise it, or narrow the"
    " crawl with `include` or `exclude`.",
    "max_depth": "Some links lie deeper than `max_depth`, and were not followed. Raise it to watch"
    " them.",
}


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


def event_lines(event: Event, indent: str = "") -> Iterator[Line]:
    yield Line(indent + headline(event), _TONES.get(event.kind, "plain"))
    yield Line(f"{indent}  {where(event)}, {when(event)}", "detail")
    if event.decision:
        yield Line(f"{indent}  Touches: {printable(event.decision)}", "detail")
    if event.muted:
        yield Line(f"{indent}  Muted: {printable(event.muted)}", "detail")
