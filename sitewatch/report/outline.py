"""The digest laid out for reading: what each part shows, and how much it leaves out."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from sitewatch.report.digest import Digest, Entry, Gap, by_weight, newest_first
from sitewatch.report.notes import Note
from sitewatch.report.suggestions import Suggestion

MAX_SHOWN = 200  # events in each part
_EDITS = ("changed", "added", "removed")
_FAULTS = ("fault", "recovered")
_TITLES = {
    "product": ("Product", "Prices, plans, specifications and availability"),
    "message": ("Message", "Headlines, copy and terms"),
    "site": ("Site", "Pages, robots rules and metadata"),
}


class Part(Struct, frozen=True, kw_only=True):
    title: str
    about: str = ""
    notes: list[Note] = []
    shown: list[Entry]
    left_out: int

    @property
    def total(self) -> int:
        return len(self.shown) + self.left_out

    def continued(self) -> set[str]:
        """The events whose series a later one here goes on with."""
        series = {e.id: (e.doc_id, e.region, e.series.points) for e in self.shown if e.series}
        passed = {(doc, region, p) for doc, region, points in series.values() for p in points[:-1]}
        return {key for key, (doc, region, ps) in series.items() if (doc, region, ps[-1]) in passed}


class Outline(Struct, frozen=True, kw_only=True):
    digest: Digest
    layers: list[Part]
    pages: list[Part]  # one for each site
    suggestions: list[Suggestion]
    faults: Part  # those that have ended
    gaps: list[Gap]

    @property
    def parts(self) -> list[Part]:
        return [*self.layers, *self.pages, self.faults]

    @property
    def is_whole(self) -> bool:
        has_all_gaps = len(self.gaps) == len(self.digest.unchecked)
        return has_all_gaps and not any(part.left_out for part in self.parts)

    def captures(self) -> dict[str, tuple[str, str]]:
        """The URL and time of each capture that it refers to, the weightiest first."""
        found: dict[str, tuple[str, str]] = {}
        for entry in by_weight(entry for part in self.parts for entry in part.shown):
            for ref, at in _captures(entry):
                found.setdefault(ref, (entry.source_url, at))
        return found


def outline_of(digest: Digest, limit: int = MAX_SHOWN) -> Outline:
    entries = digest.entries
    layers = [
        _part(*_TITLES[each.layer], each.notes, [e for e in each.events if e.kind in _EDITS], limit)
        for each in digest.layers
    ]
    pages: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.kind not in _EDITS + _FAULTS:
            pages[entry.site].append(entry)
    share = max(1, limit // max(1, len(pages)))
    still_open = {(gap.site, gap.message) for gap in digest.unchecked}
    faults = [
        entry
        for entry in entries
        if entry.kind in _FAULTS
        and (entry.notes or (entry.site, entry.current_value) not in still_open)
    ]
    return Outline(
        digest=digest,
        layers=[part for part in layers if part.notes or part.total],
        pages=[_part(site, "", [], of_site, share) for site, of_site in sorted(pages.items())],
        suggestions=digest.suggestions[:limit],
        faults=_part("Faults in this period", "", [], faults, limit),
        gaps=digest.unchecked[:limit],
    )


def _part(title: str, about: str, notes: list[Note], entries: list[Entry], limit: int) -> Part:
    entries = newest_first(entries)
    kept = {entry.id for entry in by_weight(entries)[:limit]}
    shown = sorted(
        (entry for entry in entries if entry.id in kept),
        key=lambda entry: (entry.site, not entry.decision),
    )
    return Part(
        title=title, about=about, notes=notes, shown=shown, left_out=len(entries) - len(shown)
    )


def _captures(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.evidence_ref:
        yield entry.evidence_ref, entry.observed_at
    if entry.previous_evidence_ref:
        yield entry.previous_evidence_ref, entry.previous_observed_at or entry.observed_at
