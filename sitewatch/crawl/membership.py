"""What a site's sitemaps and feeds list now, against what they listed before."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sitewatch.content.values import Sighting
from sitewatch.crawl.frontier import Age, Lead
from sitewatch.sitewide.outcome import SourceEdit
from sitewatch.sitewide.state import Source
from sitewatch.urls import Address

_FEWEST_MOVED_DATES = 3


class Entry(NamedTuple):
    address: Address
    date: str | None


Entries = dict[str, Entry]  # by key; only those within the site's scope


@dataclass
class Reading:
    """One sitemap or feed in one run. Its entries are parsed only if they are asked for."""

    source: Source
    earlier: Source | None
    is_comparable: bool  # what it adds has just appeared, rather than just come into view
    entries_of: Callable[[Source], Entries]

    @property
    def has_changed(self) -> bool:
        return self.source.capture != (self.earlier.capture if self.earlier else None)

    @cached_property
    def after(self) -> Entries:
        return self.entries_of(self.source)

    @cached_property
    def before(self) -> Entries:
        if not self.has_changed:
            return self.after
        return self.entries_of(self.earlier) if self.earlier else {}

    def leads(self) -> Iterator[Lead]:
        added = Age.FRESH if self.is_comparable else Age.UNKNOWN
        for key, entry in self.after.items():
            age = Age.OLD if key in self.before else added
            yield Lead(entry.address, 0, age, listed_in=self.source.url)

    def redated(self) -> list[Address]:
        return [
            entry.address
            for key, entry in self.after.items()
            if key in self.before and entry.date not in (None, self.before[key].date)
        ]

    def moves_most_dates(self) -> bool:
        moved = len(self.redated())
        dated = sum(key in self.before and bool(entry.date) for key, entry in self.after.items())
        return moved >= _FEWEST_MOVED_DATES and 2 * moved > dated


def appeared(readings: Iterable[Reading]) -> list[Lead]:
    changed = [reading for reading in readings if reading.has_changed]
    listed = set().union(*(reading.before for reading in changed))
    leads = (lead for reading in changed for lead in reading.leads())
    return [lead for lead in leads if lead.address.key not in listed]


def sitemap_edits(readings: Iterable[Reading], at: str) -> list[SourceEdit]:
    """The URLs that entered or left the sitemaps as a whole, by the file that shows it."""
    sitemaps = [reading for reading in readings if reading.source.kind == "sitemap"]
    changed = [reading for reading in sitemaps if reading.has_changed]
    if all(reading.before.keys() == reading.after.keys() for reading in changed):
        return []
    before = set().union(*(reading.before for reading in sitemaps))
    after = set().union(*(reading.after for reading in sitemaps))
    # What seems to have left may be in a sitemap that has just appeared, and could not be read.
    is_whole = all(r.earlier or r.source.capture or r.source.absent for r in sitemaps)
    edits = []
    for reading in changed:
        entered = _take(reading.after, before) if reading.is_comparable else ()
        left = _take(reading.before, after) if is_whole else ()
        if entered or left:
            edits.append(
                SourceEdit(
                    url=reading.source.url,
                    at=at,
                    evidence_ref=reading.source.capture,
                    previous=sighting_of(reading.earlier),
                    entered=entered,
                    left=left,
                )
            )
    return edits


def sighting_of(source: Source | None) -> Sighting | None:
    if source and source.capture and source.confirmed_at:
        return Sighting(source.capture, source.confirmed_at)
    return None


def _take(entries: Entries, accounted_for: set[str]) -> tuple[str, ...]:
    """The URLs that are not accounted for yet. From now on they are."""
    keys = entries.keys() - accounted_for
    accounted_for |= keys
    return tuple(sorted(entries[key].address.url for key in keys))
