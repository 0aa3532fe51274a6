"""What runs knew of a page's places, and its stored captures do not show.

Neither a second fetch nor a check that found nothing new leaves a capture, so `diff` and `replay`
reuse the verdicts that runs recorded.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from sitewatch.content.addresses import REBUILT, SAME_BYTES
from sitewatch.content.frames import TOLD_THERE
from sitewatch.content.html.text import sentences
from sitewatch.content.noise.figures import STILL
from sitewatch.content.noise.memory import mark
from sitewatch.content.values import ROTATING, Change, Figure, Memory, Sighting, Version
from sitewatch.events import Event


def with_rotating_muted(changes: Iterable[Change], recorded: Sequence[Event]) -> list[Change]:
    """The changes, with each muted whose value the `recorded` events found to rotate."""
    rotating = {_text(event) for event in recorded if event.muted == ROTATING}
    return [
        replace(change, muted=change.muted or ROTATING) if _text(change) in rotating else change
        for change in changes
    ]


def with_still_figures(memory: Memory, recorded: Sequence[Event]) -> Memory:
    """The memory, in which just those figures have stood still whose move the run reported."""
    told = [event for event in recorded if not event.muted]
    names = [name for e in told for name in (e.region, *sentences(e.previous_value or ""))]
    figures = tuple(Figure(mark(name), 0) for name in names)
    return replace(memory, figures=figures, checks=STILL, still_since=STILL)


def with_verdicts(
    changes: Sequence[Change], recorded: Sequence[Event], version: Version, regions: set[str]
) -> list[Change]:
    """The changes that lead to `version`, with the run's own verdicts where the page rotates.

    There, two captures cannot tell a turn from an edit. So what the run reported stands unless
    today's rules mute it, and what it passed over stays silent. `regions` are the page's in which
    two fetches have disagreed, and this adds those that `recorded` shows.
    """
    changes, watched = _with_fetched_verdicts(changes, recorded), _WatchedText(version)
    rotating = [event for event in recorded if event.muted == ROTATING]
    regions.update(event.region for event in rotating)
    regions.update(e.region for e in recorded if _reports_two_variants(e, watched))
    if not regions:
        return list(changes)
    known_to_rotate = _TextIndex(rotating)
    muted_by_rule = _TextIndex(e for e in recorded if e.muted not in (None, ROTATING))
    standing, overruling = [], []
    for change in changes:
        repeats_rotating_text = not change.named and known_to_rotate.overlaps(change)
        may_rotate = change.region in regions or repeats_rotating_text
        # Where a rule muted the edit, the run never said whether it rotates.
        if change.muted or not may_rotate or muted_by_rule.overlaps(change):
            standing.append(change)
        if change.muted or (change.named and not may_rotate):
            overruling.append(change)
    overruled = _TextIndex(overruling)
    reported = (e for e in recorded if e.region in regions and not e.muted)
    return standing + [
        _as_change(event)
        for event in reported
        if not overruled.overlaps(event) and _is_still_watched(event, watched)
    ]


def _with_fetched_verdicts(changes: Sequence[Change], recorded: Sequence[Event]) -> list[Change]:
    """The changes, as the run settled them by a picture's bytes or by a frame's own page."""
    verdicts = {(each.previous_value, each.current_value): each.muted for each in recorded}

    def settled(change: Change) -> Change:
        verdict = verdicts.get((change.previous_value, change.current_value), change.muted)
        is_open = change.muted in (None, REBUILT)
        is_settled = is_open and verdict in (None, SAME_BYTES, TOLD_THERE)
        return replace(change, muted=verdict) if is_settled else change

    return list(map(settled, changes))


class _WatchedText:
    """All the text that today's rules read in a version. Lazy, since few versions need it."""

    def __init__(self, version: Version) -> None:
        self._version = version

    @cached_property
    def text(self) -> str:
        values = (reading.value for reading in self._version.readings)
        return "\n".join([self._version.text, repr(self._version.metadata), *values])

    @cached_property
    def words(self) -> set[str]:
        return _words(self.text)


class _TextIndex:
    """The texts of some edits, indexed by word, so that none is set against all the others."""

    def __init__(self, edits: Iterable[Change | Event]) -> None:
        texts = set(map(_text, edits))
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_rarest: dict[str, list[str]] = defaultdict(list)
        for text in texts:
            for word in _words(text):
                self._by_word[word].append(text)
        for text in texts:
            self._by_rarest[self._rarest(text)].append(text)

    def overlaps(self, edit: Change | Event) -> bool:
        """Whether the edit's text is part of one of them, or one of them is part of it."""
        text = _text(edit)
        wholes = self._by_word[self._rarest(text)]
        parts = (part for word in _words(text) for part in self._by_rarest[word])
        return any(text in whole for whole in wholes) or any(part in text for part in parts)

    def _rarest(self, text: str) -> str:
        return min(_words(text), key=lambda word: (len(self._by_word[word]), -len(word), word))


def _reports_two_variants(event: Event, watched: _WatchedText) -> bool:
    """Whether the event tells of an A/B test as "one or other", which no single capture says."""
    both = event.current_value or ""
    if event.layer != "product" or " or " not in both:
        return False
    return not (_words(both) <= watched.words and both in watched.text)


def _is_still_watched(event: Event, watched: _WatchedText) -> bool:
    """Whether today's rules read the event's new value.

    It goes by words, since a value may join passages. Of two variants, the capture shows the first.
    """
    return _words((event.current_value or "").partition(" or ")[0]) <= watched.words


def _words(text: str) -> set[str]:
    """A text's words, with the empty word, so that a text of signs alone has one too."""
    return {"", *re.findall(r"\w+", text)}


def _text(edit: Change | Event) -> str:
    return edit.current_value or edit.previous_value or ""


def _as_change(event: Event) -> Change:
    shared = set(Change.__struct_fields__).intersection(Event.__struct_fields__)
    since = Sighting(event.previous_evidence_ref or "", event.previous_observed_at or "")
    return Change(place=event.region, since=since, **{n: getattr(event, n) for n in shared})
