"""What only a second fetch could tell. That fetch is not stored, so its verdict is reused."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sitewatch.content.values import ROTATING, Change, Sighting, Version
from sitewatch.structure.events import Event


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
        rotating = [event for event in recorded if event.muted == ROTATING]
        self._regions.update(event.region for event in rotating)
        self._regions.update(e.region for e in recorded if _is_variants(e, version))
        if not self._regions:
            return list(changes)
        by_rule = [event for event in recorded if event.muted not in (None, ROTATING)]
        found, overruling = [], []
        for change in changes:
            wavers = change.region in self._regions or (
                not change.named and _overlaps(change, rotating)
            )
            if change.muted or not wavers or _overlaps(change, by_rule):
                found.append(change)
            if change.muted or (change.named and not wavers):
                overruling.append(change)
        return found + [
            _as_change(event)
            for event in recorded
            if event.region in self._regions
            and not (event.muted or _overlaps(event, overruling))
            and _is_watched(event, version)
        ]


def _is_variants(event: Event, version: Version) -> bool:
    """An A/B test is told as "one or other", which no single capture says."""
    both = event.current_value or ""
    return event.layer == "product" and " or " in both and both not in _watched(version)


def _is_watched(event: Event, version: Version) -> bool:
    """By words, since a value may join passages. Of two variants, the capture shows the first."""
    return _words((event.current_value or "").partition(" or ")[0]) <= _words(_watched(version))


def _watched(version: Version) -> str:
    return "\n".join([version.text, repr(version.metadata), *(r.value for r in version.readings)])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _text(edit: Change | Event) -> str:
    return edit.current_value or edit.previous_value or ""


def _overlaps(edit: Change | Event, others: Iterable[Change | Event]) -> bool:
    return any(_text(edit) in _text(other) or _text(other) in _text(edit) for other in others)


def _as_change(event: Event) -> Change:
    shared = set(Change.__struct_fields__).intersection(Event.__struct_fields__)
    since = Sighting(event.previous_evidence_ref or "", event.previous_observed_at or "")
    return Change(place=event.region, since=since, **{n: getattr(event, n) for n in shared})
