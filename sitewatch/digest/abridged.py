"""The digest laid out for reading: what each part shows, and how much it leaves out."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from sitewatch.digest.contents import Digest, DigestEvent, Gap, newest_first, noted_first
from sitewatch.digest.overview import Overview, overviews
from sitewatch.events import EDIT_KINDS, KINDS
from sitewatch.history.series import Point
from sitewatch.history.suggestions import Suggestion
from sitewatch.store.model_records import Summary
from sitewatch.wording.alerts import Alert, alerts_of, count_events, trimmed

MAX_SHOWN = 200  # lines in each part
_MAX_EARLIER = 10  # moves listed under the newest one of a value
_TITLES = {
    "high": ("Important", "Prices, availability, headlines and search"),
    "product": ("Product", "Prices, plans, specifications and availability"),
    "message": ("Message", "Headlines, copy and terms"),
    "site": ("Site", "Pages, robots rules and metadata"),
}


class Part(Struct, frozen=True, kw_only=True):
    """A section of the digest: what matters most, a layer's edits, a site's pages or the faults."""

    title: str
    about: str = ""
    shown: list[Alert[DigestEvent]]
    earlier: dict[str, list[DigestEvent]]  # the moves that led to a shown event, by its id
    total: int  # events

    @property
    def entries(self) -> list[DigestEvent]:
        """The events that have a line."""
        lines = [entry for alert in self.shown for entry in alert.lines]
        return [*lines, *(entry for moves in self.earlier.values() for entry in moves)]

    @property
    def left_out(self) -> int:
        return self.total - count_events(self.shown) - sum(map(len, self.earlier.values()))


class AbridgedDigest(Struct, frozen=True, kw_only=True):
    """A digest in sections, each cut to a length that can be read."""

    digest: Digest
    overviews: list[Overview]
    sites_left_out: int  # of the overviews
    quiet_sites: list[str]
    summaries: list[Summary]
    edits: list[Part]  # what matters most, then a part for each layer
    pages: list[Part]  # one for each site
    suggestions: list[Suggestion]
    faults: Part  # those that have ended
    gaps: list[Gap]

    @property
    def parts(self) -> list[Part]:
        return [*self.edits, *self.pages, self.faults]

    @property
    def lines(self) -> list[DigestEvent]:
        """The events that are shown in full: the lead of each alert, and then the others."""
        alerts = [alert for part in self.parts for alert in part.shown]
        return [alert.lead for alert in alerts] + [e for alert in alerts for e in alert.lines[1:]]

    @property
    def is_whole(self) -> bool:
        """Whether nothing was left out."""
        has_all_gaps = len(self.gaps) == len(self.digest.unchecked)
        return has_all_gaps and not (self.sites_left_out or any(p.left_out for p in self.parts))

    def captures(self) -> dict[str, tuple[str, str]]:
        """The URL and time of each capture that it refers to, the weightiest first."""
        found: dict[str, tuple[str, str]] = {}
        for entry in sorted((e for part in self.parts for e in part.entries), key=noted_first):
            for ref, at in _captures(entry):
                found.setdefault(ref, (entry.source_url, at))
        return found


def abridge(digest: Digest, limit: int = MAX_SHOWN) -> AbridgedDigest:
    """The digest's sections, with at most `limit` lines in each. An alert stands in one of them."""
    still_open = {(gap.site, gap.message) for gap in digest.unchecked}
    # An open fault is listed among the gaps, which have no place for a note.
    chains = _moves_by_value(
        [
            entry
            for entry in newest_first(digest.entries)
            if entry.notes or (entry.site, entry.current_value) not in still_open
        ]
    )
    edits: dict[str, list[Alert[DigestEvent]]] = {name: [] for name in _TITLES}
    pages: dict[str, list[Alert[DigestEvent]]] = defaultdict(list)
    faults = []
    for alert in alerts_of((chain[0] for chain in chains.values()), noted_first):
        if any(entry.model_reason for entry in alert.events):
            edits["high"].append(alert)
        elif edit := next((e for e in alert.events if e.kind in EDIT_KINDS), None):
            is_high = any(entry.priority == "high" for entry in alert.events)
            edits["high" if is_high else edit.layer].append(alert)
        elif KINDS[alert.lead.kind].group == "page":
            pages[alert.lead.site].append(alert)
        else:
            faults.append(alert)
    share, opening = max(1, limit // max(1, len(pages))), overviews(digest)
    with_news = {each.site for each in opening}
    return AbridgedDigest(
        digest=digest,
        overviews=opening[:limit],
        sites_left_out=len(opening[limit:]),
        quiet_sites=[site for site in digest.sites if site not in with_news],
        summaries=digest.summaries[:limit],
        edits=[_part(*_TITLES[name], each, chains, limit) for name, each in edits.items() if each],
        pages=[_part(site, "", each, chains, share) for site, each in sorted(pages.items())],
        suggestions=digest.suggestions[:limit],
        faults=_part("Faults in this period", "", faults, chains, limit),
        gaps=digest.unchecked[:limit],
    )


def _part(
    title: str,
    about: str,
    alerts: list[Alert[DigestEvent]],
    chains: dict[str, list[DigestEvent]],
    limit: int,
) -> Part:
    shown = trimmed(alerts, limit)
    return Part(
        title=title,
        about=about,
        shown=shown,
        earlier={
            entry.id: chains[entry.id][1 : 1 + min(limit, _MAX_EARLIER)]
            for alert in shown
            for entry in alert.events
        },
        total=sum(len(chains[entry.id]) for alert in alerts for entry in alert.events),
    )


def _moves_by_value(entries: list[DigestEvent]) -> dict[str, list[DigestEvent]]:
    """The moves of each value, newest first, by the id of the newest.

    A note starts a new chain, as does a model's reason.
    """
    chains: dict[str, list[DigestEvent]] = {}
    by_start: dict[tuple[str | None, str, Point], list[DigestEvent]] = {}
    for entry in entries:
        chain = []
        if entry.series:
            *_, before, after = entry.series.points
            chain = (
                []
                if entry.notes or entry.model_reason
                else by_start.pop((entry.doc_id, entry.region, after), [])
            )
            by_start[entry.doc_id, entry.region, before] = chain
        chain.append(entry)
        chains[chain[0].id] = chain
    return chains


def _captures(entry: DigestEvent) -> Iterator[tuple[str, str]]:
    if entry.evidence_ref:
        yield entry.evidence_ref, entry.observed_at
    if entry.previous_evidence_ref:
        yield entry.previous_evidence_ref, entry.previous_observed_at or entry.observed_at
