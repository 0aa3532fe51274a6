"""The digest laid out for reading: what each part shows, and how much it leaves out."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from sitewatch.digest.contents import Digest, DigestEvent, Gap, by_weight, newest_first
from sitewatch.digest.queries import Note
from sitewatch.events import EDIT_KINDS, KINDS
from sitewatch.history.series import Point
from sitewatch.history.suggestions import Suggestion

MAX_SHOWN = 200  # events in each part
_MAX_EARLIER = 10  # moves listed under the newest one of a value
_TITLES = {
    "product": ("Product", "Prices, plans, specifications and availability"),
    "message": ("Message", "Headlines, copy and terms"),
    "site": ("Site", "Pages, robots rules and metadata"),
}


class Part(Struct, frozen=True, kw_only=True):
    """A section of the digest: a layer's edits, a site's pages, or the faults."""

    title: str
    about: str = ""
    notes: list[Note] = []
    shown: list[DigestEvent]
    earlier: dict[str, list[DigestEvent]]  # the moves that led to a shown one, by its id
    total: int

    @property
    def entries(self) -> list[DigestEvent]:
        return [*self.shown, *(entry for moves in self.earlier.values() for entry in moves)]

    @property
    def left_out(self) -> int:
        return self.total - len(self.entries)


class AbridgedDigest(Struct, frozen=True, kw_only=True):
    """A digest in sections, each cut to a length that can be read."""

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
        """Whether nothing was left out."""
        has_all_gaps = len(self.gaps) == len(self.digest.unchecked)
        return has_all_gaps and not any(part.left_out for part in self.parts)

    def captures(self) -> dict[str, tuple[str, str]]:
        """The URL and time of each capture that it refers to, the weightiest first."""
        found: dict[str, tuple[str, str]] = {}
        for entry in by_weight(entry for part in self.parts for entry in part.entries):
            for ref, at in _captures(entry):
                found.setdefault(ref, (entry.source_url, at))
        return found


def abridge(digest: Digest, limit: int = MAX_SHOWN) -> AbridgedDigest:
    """The digest's sections, with at most `limit` events in each."""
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
    pages: dict[str, list[DigestEvent]] = defaultdict(list)
    for entry in entries:
        if KINDS[entry.kind].group == "page":
            pages[entry.site].append(entry)
    share = max(1, limit // max(1, len(pages)))
    still_open = {(gap.site, gap.message) for gap in digest.unchecked}
    # An open fault is listed among the gaps, which have no place for a note.
    faults = [
        entry
        for entry in entries
        if KINDS[entry.kind].group == "fault"
        if entry.notes or (entry.site, entry.current_value) not in still_open
    ]
    return AbridgedDigest(
        digest=digest,
        layers=[part for part in layers if part.notes or part.total],
        pages=[_part(site, "", [], of_site, share) for site, of_site in sorted(pages.items())],
        suggestions=digest.suggestions[:limit],
        faults=_part("Faults in this period", "", [], faults, limit),
        gaps=digest.unchecked[:limit],
    )


def _part(
    title: str, about: str, notes: list[Note], entries: list[DigestEvent], limit: int
) -> Part:
    chains = _moves_by_value(newest_first(entries))
    shown = by_weight(chain[0] for chain in chains.values())[:limit]
    return Part(
        title=title,
        about=about,
        notes=notes,
        shown=sorted(shown, key=lambda entry: entry.site),
        earlier={entry.id: chains[entry.id][1 : 1 + min(limit, _MAX_EARLIER)] for entry in shown},
        total=len(entries),
    )


def _moves_by_value(entries: list[DigestEvent]) -> dict[str, list[DigestEvent]]:
    """The moves of each value, newest first, by the id of the newest. A note starts a new chain."""
    chains: dict[str, list[DigestEvent]] = {}
    by_start: dict[tuple[str | None, str, Point], list[DigestEvent]] = {}
    for entry in entries:
        chain = []
        if entry.series:
            *_, before, after = entry.series.points
            chain = [] if entry.notes else by_start.pop((entry.doc_id, entry.region, after), [])
            by_start[entry.doc_id, entry.region, before] = chain
        chain.append(entry)
        chains[chain[0].id] = chain
    return chains


def _captures(entry: DigestEvent) -> Iterator[tuple[str, str]]:
    if entry.evidence_ref:
        yield entry.evidence_ref, entry.observed_at
    if entry.previous_evidence_ref:
        yield entry.previous_evidence_ref, entry.previous_observed_at or entry.observed_at
