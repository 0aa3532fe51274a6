"""The digest laid out for reading: what each part shows, and how much it leaves out."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from sitewatch.digest.contents import Digest, Entry, Gap, by_weight, newest_first
from sitewatch.digest.queries import Note
from sitewatch.events import EDIT_KINDS, KINDS
from sitewatch.history.series import Point
from sitewatch.history.suggestions import Suggestion

MAX_SHOWN = 200  # events in each part
_MAX_EARLIER = 10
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
    earlier: dict[str, list[Entry]]  # the moves that led to a shown one, by its id
    total: int

    @property
    def entries(self) -> list[Entry]:
        return [*self.shown, *(entry for moves in self.earlier.values() for entry in moves)]

    @property
    def left_out(self) -> int:
        return self.total - len(self.entries)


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
        for entry in by_weight(entry for part in self.parts for entry in part.entries):
            for ref, at in _captures(entry):
                found.setdefault(ref, (entry.source_url, at))
        return found


def outline_of(digest: Digest, limit: int = MAX_SHOWN) -> Outline:
    entries = digest.entries
    layers = [
        _part(
            *_TITLES[each.layer],
            each.notes,
            [e for e in each.events if e.kind in EDIT_KINDS],
            limit,
        )
        for each in digest.layers
    ]
    pages: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if KINDS[entry.kind].group == "page":
            pages[entry.site].append(entry)
    share = max(1, limit // max(1, len(pages)))
    still_open = {(gap.site, gap.message) for gap in digest.unchecked}
    faults = [
        entry
        for entry in entries
        if KINDS[entry.kind].group == "fault"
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
    runs = _runs(newest_first(entries))
    shown = by_weight(run[0] for run in runs.values())[:limit]
    return Part(
        title=title,
        about=about,
        notes=notes,
        shown=sorted(shown, key=lambda entry: entry.site),
        earlier={entry.id: runs[entry.id][1 : 1 + min(limit, _MAX_EARLIER)] for entry in shown},
        total=len(entries),
    )


def _runs(entries: list[Entry]) -> dict[str, list[Entry]]:
    """The moves of each value, newest first, by the id of the newest. A note starts a new run."""
    runs: dict[str, list[Entry]] = {}
    by_start: dict[tuple[str | None, str, Point], list[Entry]] = {}
    for entry in entries:
        run = []
        if entry.series:
            *_, before, after = entry.series.points
            run = [] if entry.notes else by_start.pop((entry.doc_id, entry.region, after), [])
            by_start[entry.doc_id, entry.region, before] = run
        run.append(entry)
        runs[run[0].id] = run
    return runs


def _captures(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.evidence_ref:
        yield entry.evidence_ref, entry.observed_at
    if entry.previous_evidence_ref:
        yield entry.previous_evidence_ref, entry.previous_observed_at or entry.observed_at
