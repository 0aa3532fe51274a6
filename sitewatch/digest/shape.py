"""The digest's shape, which is also its JSON. See docs/digest.md."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from sitewatch.digest.note_shape import Note
from sitewatch.events import KINDS, Event
from sitewatch.history.series import Series
from sitewatch.history.suggestions import Suggestion
from sitewatch.sitewide.faults import WHOLE_SITE, Fault
from sitewatch.vocabulary import Cause, Layer, Limit

LAYERS: tuple[Layer, ...] = ("product", "message", "site")


class Entry(Event, frozen=True, kw_only=True):
    series: Series | None = None
    notes: tuple[Note, ...] = ()


class LayerNews(Struct, frozen=True):
    layer: Layer
    notes: list[Note]
    events: list[Entry]


class SitePages(Struct, frozen=True):
    site: str
    new: list[str]
    missing: list[str]


class Gap(Struct, frozen=True, kw_only=True):
    """Something that could not be checked."""

    site: str
    urls: list[str]
    cause: Cause | None  # None when the site was paused, no run checked it, or a limit cut it
    message: str
    since: str | None
    truncated_by: Limit | None = None

    @property
    def label(self) -> str:
        return f"cut by {self.truncated_by}" if self.truncated_by else self.cause or "not checked"


class Digest(Struct, frozen=True, kw_only=True):
    since: str
    until: str
    sites: list[str]
    muted: int
    layers: list[LayerNews]
    pages: list[SitePages]
    suggestions: list[Suggestion]
    unchecked: list[Gap]
    captures: dict[str, str] = {}  # a link for each `evidence_ref` that has one

    @property
    def entries(self) -> list[Entry]:
        return [entry for layer in self.layers for entry in layer.events]


def by_layer(entries: list[Entry], notes: list[Note]) -> list[LayerNews]:
    layers = (
        LayerNews(
            layer,
            [note for note in notes if note.layer == layer],
            [entry for entry in entries if entry.layer == layer],
        )
        for layer in LAYERS
    )
    return [layer for layer in layers if layer.notes or layer.events]


def pages_by_site(events: Iterable[Event]) -> list[SitePages]:
    sites: dict[str, SitePages] = {}
    for event in events:
        if listed_as := KINDS[event.kind].listed_as:
            pages = sites.setdefault(event.site, SitePages(event.site, [], []))
            (pages.new if listed_as == "new" else pages.missing).append(event.source_url)
    return list(sites.values())


def gaps_of(faults: list[Fault]) -> Iterator[Gap]:
    """Of one site. Pages that fail in the same way share a gap, and the whole site comes first."""
    alike: dict[tuple[Cause, str], list[Fault]] = defaultdict(list)
    for fault in sorted(faults, key=lambda fault: fault.subject != WHOLE_SITE):
        alike[fault.cause, fault.message].append(fault)
    for (cause, message), group in alike.items():
        yield Gap(
            site=group[0].site,
            urls=list(dict.fromkeys(fault.url for fault in group)),
            cause=cause,
            message=message,
            since=min(fault.since for fault in group),
        )


def newest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.observed_at, reverse=True)


def by_weight(entries: Iterable[Entry]) -> list[Entry]:
    """What a reader should see first, and what stays when there is no room for all."""
    return sorted(
        entries,
        key=lambda entry: (
            not entry.notes,
            entry.cause != "degraded",
            not entry.decision,
            LAYERS.index(entry.layer),
            entry.current_amount is None,
            KINDS[entry.kind].tone != "bad",
        ),
    )
