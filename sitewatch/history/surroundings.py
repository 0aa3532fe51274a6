"""The text that stands before and after an edit on its page."""

import re
from itertools import islice, takewhile

from sitewatch.config.model import PageRules
from sitewatch.content import Unreadable, extract
from sitewatch.events import Event
from sitewatch.store import captures
from sitewatch.store.database import Store

_SHOWN = 220  # characters on each side
_LINES = 2  # on each side, beside the edit's own
_COMPARED = 30  # characters on each side, by which places with the same value are told apart
_UNEDITED_PENALTY = 3  # outweighs a match on both sides
# Both bound the work, which is done while a person waits for the event's page.
_MOST_PLACES = 200
LARGEST_CAPTURE = 2_000_000


def surroundings(store: Store, event: Event) -> tuple[str, str]:
    """The text before and after an edit, as far as both of its captures have it.

    Both are empty if the captures do not show which place is meant.
    """
    sides = [
        (event.current_value or "", _text(store, event.evidence_ref, event.source_url)),
        (event.previous_value or "", _text(store, event.previous_evidence_ref, event.source_url)),
    ]
    (value, text), (other, other_text) = sides if event.current_value else sides[::-1]
    found = islice(re.finditer(re.escape(value), text), _MOST_PLACES if value else 0)
    places = _edited([match.span() for match in found], text, other_text, other)
    if len(places) != 1:
        return "", ""
    [(start, end)] = places
    lead = _next_to(text[:start][::-1], other_text[::-1])[::-1]
    return lead, _next_to(text[end:], other_text)


def _edited(
    places: list[tuple[int, int]], text: str, other_text: str, other: str
) -> list[tuple[int, int]]:
    """Of the places that hold a value, those where the other capture holds the other value."""

    def likeness(place: tuple[int, int]) -> int:
        start, end = place
        lead, tail = text[max(start - _COMPARED, 0) : start], text[end : end + _COMPARED]
        is_unedited = lead + text[start:end] + tail in other_text
        matching_sides = (lead + other in other_text) + (other + tail in other_text)
        return matching_sides - _UNEDITED_PENALTY * is_unedited

    scores = {place: likeness(place) for place in places}
    return [place for place, score in scores.items() if score == max(scores.values())]


def _next_to(text: str, other_text: str) -> str:
    """The first few lines of `text`, in whole words, as far as `other_text` has them too."""
    lines = "\n".join(text[: _SHOWN + 1].split("\n")[: _LINES + 1])
    ends = [word.end() for word in re.finditer(r"\S{1,30}", lines) if word.end() <= _SHOWN]
    shared = takewhile(lambda end: lines[:end].strip() in other_text, ends)
    end = max(shared, default=0)
    stops_mid_line = end and text[end : end + 1] not in ("", "\n")
    return lines[:end] + (" …" if stops_mid_line else "")


def _text(store: Store, ref: str | None, url: str) -> str:
    """The text of a stored capture. It is empty if that is gone, unreadable or too large."""
    capture = captures.find(store, ref, url) if ref else None
    if capture is None or len(capture.body) > LARGEST_CAPTURE:
        return ""
    try:
        text = extract(capture, PageRules(), any_format=True).text
    except Unreadable:
        return ""
    return re.sub(r"\n{2,}", "\n", text).strip()
