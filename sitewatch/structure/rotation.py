"""What only a second fetch could tell. That fetch is not stored, so its verdict is reused."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sitewatch.content.values import Change
from sitewatch.structure.events import Event


def is_rotation(event: Event) -> bool:
    return "two fetches" in (event.muted or "")


def as_first_seen(changes: Iterable[Change], recorded: Sequence[Event]) -> list[Change]:
    """The changes, with those muted that a run found to differ between two fetches."""
    rotating = [event for event in recorded if is_rotation(event)]
    return [
        change
        if change.muted
        else replace(change, muted=next((e.muted for e in rotating if _is(change, e)), None))
        for change in changes
    ]


def _is(change: Change, event: Event) -> bool:
    return change.current_value == event.current_value
