"""`ignore_flapping`: a return to a recently seen value."""

from collections.abc import Sequence

from msgspec.structs import replace

from sitewatch.content.html.text import digest
from sitewatch.content.values import Change

FLAPPING = "a return to a recent value (`ignore_flapping`)"

_REMEMBERED = 100


def mute_returns(
    changes: Sequence[Change], recent: tuple[str, ...]
) -> tuple[list[Change], tuple[str, ...]]:
    """The changes, and the values to remember after them."""
    left = [_state(c, c.previous_value, c.current_value) for c in changes if not c.muted]
    judged = [
        replace(change, muted=FLAPPING)
        if not change.muted
        and _state(change, change.current_value, change.previous_value) in recent
        else change
        for change in changes
    ]
    return judged, (*(each for each in recent if each not in left), *left)[-_REMEMBERED:]


def _state(change: Change, value: str | None, other: str | None) -> str:
    """An absence is known by what is absent."""
    return digest(repr((change.region, value or ("without", other))), 12)
