"""The order in which a crawl takes its URLs: the same, whatever the timing of the answers."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache

from msgspec import Struct

from sitewatch.urls import Address


class Age(IntEnum):
    """What the links to a URL say of it. The highest wins."""

    UNKNOWN = 0  # it comes from a page or sitemap that is read for the first time
    FRESH = 1  # the link has appeared since the last full run
    OLD = 2  # the link was there before, so only a rule or a limit kept the crawl from it


class Rank(IntEnum):
    """Who gets room first. What a URL leads to ranks no higher than the URL itself."""

    PLAIN = 0
    VARIANT = 1  # the same path as the page that links to it, with another query
    WAITING = 2  # it found no room in an earlier run


class Lead(Struct, gc=False):
    """A URL that a crawl may take for a page, and how it came by it."""

    address: Address
    depth: int
    age: Age = Age.UNKNOWN
    rank: Rank = Rank.PLAIN
    listed_in: str | None = None  # a sitemap or feed


class Frontier:
    """Breadth-first within each rank, and by key within each depth."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[Rank, int], dict[str, Lead]] = {}
        self._places: dict[str, tuple[Rank, int]] = {}

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def is_settled(self, key: str, depth: int) -> bool:
        """Whether the URL has had its turn, at this depth or nearer the start."""
        place = self._places.get(key)
        return place is not None and place[1] <= depth and key not in self._waiting.get(place, ())

    def offer(self, lead: Lead) -> None:
        """Queue a URL. One that has had its turn gets another only by a shorter way."""
        key = lead.address.key
        if self.is_settled(key, lead.depth):
            return
        place = self._places.get(key)
        if place and (queued := self._waiting.get(place, {}).pop(key, None)):
            lead = _merged(queued, lead)
        self.postpone(lead)

    def postpone(self, lead: Lead) -> None:
        """Queue a URL at exactly this rank and depth, although its turn has just come."""
        place = self._places[lead.address.key] = _place(lead.rank, lead.depth)
        self._waiting.setdefault(place, {})[lead.address.key] = lead

    def levels(self) -> Iterator[list[Lead]]:
        """Each level in turn, including those that are offered meanwhile."""
        while self._waiting:
            if level := self._waiting.pop(min(self._waiting)):
                yield [level[key] for key in sorted(level)]


@cache
def _place(rank: Rank, depth: int) -> tuple[Rank, int]:
    """One tuple for all the URLs of a level."""
    return rank, depth


def _merged(one: Lead, other: Lead) -> Lead:
    return Lead(
        one.address,
        min(one.depth, other.depth),
        max(one.age, other.age),
        min(one.rank, other.rank),
        one.listed_in or other.listed_in,
    )
