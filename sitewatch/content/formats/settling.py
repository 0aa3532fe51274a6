"""Values on which two fetches, moments apart, disagree."""

from collections.abc import Sequence


from sitewatch.content.readings import Held
from sitewatch.content.values import Change, Sighting

ROTATING = "differs between two fetches"


def settle(
    found: Sequence[Change], shaky: Sequence[Change] | None, seen: Sighting, held: tuple[Held, ...]
) -> tuple[list[Change], tuple[Held, ...]]:
    return list(found), held
