"""What only a second fetch could tell. That fetch is not stored, so its verdict is reused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from sitewatch.content.values import ROTATING, Change, Sighting, Version
from sitewatch.events import Event


def with_rotation_muted(changes: Iterable[Change], recorded: Sequence[Event]) -> list[Change]:
    """Mute each change to a value that a run found to rotate."""
    rotating = {_text(event) for event in recorded if event.muted == ROTATING}
    return [
        replace(change, muted=change.muted or ROTATING) if _text(change) in rotating else change
        for change in changes
    ]


class WaveringRegions:
    """The regions of one page in which two fetches have disagreed.

    There, two captures cannot tell a turn of the rotation from an edit. So what a run reported
    stands unless today's rules mute it, and what it passed over in silence stays silent.
    """

    def __init__(self, regions: Iterable[str]) -> None:
        self._regions = set(regions)

    def resolve(
        self, changes: Sequence[Change], recorded: Sequence[Event], version: Version
    ) -> list[Change]:
        """`changes` lead to `version` under today's rules, as `recorded` did in their day."""
        watched = _Watched(version)
        rotating = [event for event in recorded if event.muted == ROTATING]
        self._regions.update(event.region for event in rotating)
        self._regions.update(e.region for e in recorded if _is_variants(e, watched))
        if not self._regions:
            return list(changes)
        turns = _Texts(rotating)
        by_rule = _Texts(event for event in recorded if event.muted not in (None, ROTATING))
        found, overruling = [], []
        for change in changes:
            wavers = change.region in self._regions or (not change.named and turns.overlap(change))
            if change.muted or not wavers or by_rule.overlap(change):
                found.append(change)
            if change.muted or (change.named and not wavers):
                overruling.append(change)
        overruled = _Texts(overruling)
        return found + [
            _as_change(event)
            for event in recorded
            if event.region in self._regions
            and not (event.muted or overruled.overlap(event))
            and _is_watched(event, watched)
        ]


class _Watched:
    """All that today's rules read in a version. Most versions are never asked for it."""

    def __init__(self, version: Version) -> None:
        self._version = version

    @cached_property
    def text(self) -> str:
        values = (reading.value for reading in self._version.readings)
        return "\n".join([self._version.text, repr(self._version.metadata), *values])

    @cached_property
    def words(self) -> set[str]:
        return _words(self.text)


class _Texts:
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

    def overlap(self, edit: Change | Event) -> bool:
        """Whether the edit's text is part of one of them, or one of them is part of it."""
        text = _text(edit)
        wholes = self._by_word[self._rarest(text)]
        parts = (part for word in _words(text) for part in self._by_rarest[word])
        return any(text in whole for whole in wholes) or any(part in text for part in parts)

    def _rarest(self, text: str) -> str:
        return min(_words(text), key=lambda word: (len(self._by_word[word]), -len(word), word))


def _is_variants(event: Event, watched: _Watched) -> bool:
    """An A/B test is told as "one or other", which no single capture says."""
    both = event.current_value or ""
    if event.layer != "product" or " or " not in both:
        return False
    return not (_words(both) <= watched.words and both in watched.text)


def _is_watched(event: Event, watched: _Watched) -> bool:
    """By words, since a value may join passages. Of two variants, the capture shows the first."""
    return _words((event.current_value or "").partition(" or ")[0]) <= watched.words


def _words(text: str) -> set[str]:
    """The empty word is among them, so that a text of signs alone has one too."""
    return {"", *re.findall(r"\w+", text)}


def _text(edit: Change | Event) -> str:
    return edit.current_value or edit.previous_value or ""


def _as_change(event: Event) -> Change:
    shared = set(Change.__struct_fields__).intersection(Event.__struct_fields__)
    since = Sighting(event.previous_evidence_ref or "", event.previous_observed_at or "")
    return Change(place=event.region, since=since, **{n: getattr(event, n) for n in shared})
