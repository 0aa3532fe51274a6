"""The text that stands before and after an edit on its page."""

import re
from itertools import islice

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Unreadable, extract
from sitewatch.errors import UsageError
from sitewatch.operations.history import find_capture
from sitewatch.store.database import Store
from sitewatch.structure.events import Event

_SHOWN, _COMPARED = 220, 30  # characters on each side
_MOST_PLACES = 200
_LARGEST_CAPTURE = 2_000_000


def surroundings(store: Store, event: Event) -> tuple[str, str]:
    """Empty where the captures are gone, or do not show which place on the page is meant."""
    value, other = event.current_value, event.previous_value
    refs = [event.evidence_ref, event.previous_evidence_ref]
    if not value:
        value, other, refs = other, value, refs[::-1]
    text = _text(store, refs[0], event.source_url) if value else ""
    places = [m.span() for m in islice(re.finditer(re.escape(value or ""), text), _MOST_PLACES)]
    if len(places) > 1:
        places = _edited(places, text, _text(store, refs[1], event.source_url), other or "")
    if not text or len(places) != 1:
        return "", ""
    [(start, end)] = places
    return _lead(text[:start]), _lead(text[end : end + _SHOWN + 1][::-1])[::-1]


def _edited(
    places: list[tuple[int, int]], text: str, other_text: str, other: str
) -> list[tuple[int, int]]:
    """Of the places that hold a value, those where the other capture holds the other value."""

    def likeness(place: tuple[int, int]) -> int:
        start, end = place
        lead, tail = text[max(start - _COMPARED, 0) : start], text[end : end + _COMPARED]
        is_unedited = lead + text[start:end] + tail in other_text
        return (lead + other in other_text) + (other + tail in other_text) - 3 * is_unedited

    scores = {place: likeness(place) for place in places}
    return [place for place, score in scores.items() if score == max(scores.values())]


def _lead(text: str) -> str:
    """The end of a text: at most three lines and the start of a fourth, in whole words."""
    kept = "\n".join(text[-_SHOWN:].split("\n")[-4:])
    is_cut = len(kept) == _SHOWN < len(text)
    return "… " + kept.split(" ", 1)[-1] if is_cut else kept


def _text(store: Store, ref: str | None, url: str) -> str:
    try:
        stored = find_capture(store, ref or "")
        if len(stored.body) > _LARGEST_CAPTURE:
            return ""
        text = extract(Capture(url, stored.body, stored.content_type), PageRules(), True).text
    except (UsageError, Unreadable):
        return ""
    return re.sub(r"\n{2,}", "\n", text).strip()
