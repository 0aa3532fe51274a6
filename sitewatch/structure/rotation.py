"""What only a second fetch could tell. That fetch is not stored, so its verdict is reused."""

from collections.abc import Container, Iterable, Sequence

from msgspec.structs import replace

from sitewatch.content.values import ROTATING, Change, Sighting, Version
from sitewatch.structure.events import Event


def with_rotation_muted(
    changes: Iterable[Change], recorded: Sequence[Event], expired: Container[str] = ()
) -> list[Change]:
    """A change that the run found to rotate, in whole or in part, is told as the run told it.

    `expired` are regions known to rotate later on, whose muted events of that time are gone.
    """
    has_rotation = any(event.muted == ROTATING for event in recorded)
    found: list[Change] = []
    for change in changes:
        parts = _made_of(change, recorded) if has_rotation and not change.muted else []
        if any(part.muted == ROTATING for part in parts):
            found += (_as_recorded(change, part) for part in parts)
        elif change.region in expired and not any(_overlap(change, e) for e in recorded):
            found.append(replace(change, muted=change.muted or ROTATING))
        else:
            found.append(change)
    return found


def with_variants(changes: list[Change], recorded: Sequence[Event], shown: Version) -> list[Change]:
    """An A/B test was told as "one or other", which no single capture says."""
    watched = "\n".join([shown.text, *(reading.value for reading in shown.readings)])
    for event in recorded:
        both = event.current_value or ""
        first, is_pair, _ = both.partition(" or ")
        if is_pair and event.layer == "product" and first in watched and both not in watched:
            twins = [c for c in changes if c.previous_value == event.previous_value]
            if not any(twin.muted for twin in twins):
                changes = [c for c in changes if c not in twins[:1]] + [_from_event(event)]
    return changes


def with_settled(changes: list[Change], event: Event, since_calm: Iterable[Change]) -> list[Change]:
    """A passage that came to rest was told against its value from before it began to rotate.

    `since_calm` are today's changes from the capture that showed that value.
    """
    since = Sighting(event.previous_evidence_ref or "", event.previous_observed_at or "")
    settled = [replace(c, since=since) for c in since_calm if _overlap(c, event) and not c.named]
    return [c for c in changes if c.named or not _overlap(c, event)] + settled


def _text(edit: Change | Event) -> str:
    return edit.current_value or edit.previous_value or ""


def _overlap(change: Change, event: Event) -> bool:
    return _text(change) in _text(event) or _text(event) in _text(change)


def _made_of(change: Change, recorded: Sequence[Event]) -> list[Event]:
    """The recorded events that together spell the change, or none."""
    rest, before, parts = _text(change), change.previous_value or "", []
    for event in sorted(recorded, key=lambda event: len(_text(event)), reverse=True):
        if event.muted not in (None, ROTATING) or (change.named and event.region != change.region):
            continue
        if _text(event) in rest or (event.kind == "removed" and _text(event) in before):
            rest = rest.replace(_text(event), "", 1)
            parts.append(event)
    return [] if rest.strip() else parts


def _as_recorded(change: Change, event: Event) -> Change:
    if _text(change) == _text(event):
        return replace(change, muted=event.muted)
    return replace(_from_event(event), place=change.place)


def _from_event(event: Event) -> Change:
    shared = set(Change.__struct_fields__).intersection(Event.__struct_fields__)
    return Change(place=event.region, **{name: getattr(event, name) for name in shared})
