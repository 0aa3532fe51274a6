"""What a digest holds, which is also its JSON, and how that is read from the store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Site
from sitewatch.digest import queries
from sitewatch.digest.announcements import Announcement, announcements
from sitewatch.digest.notes import noted_events
from sitewatch.digest.queries import Note
from sitewatch.events import KINDS, Event
from sitewatch.history.series import Series, series_of
from sitewatch.history.suggestions import MIN_CHANGES, Suggestion, suggest
from sitewatch.sitewide.faults import WHOLE_SITE, Fault
from sitewatch.store import coverage, pages, sites
from sitewatch.store.database import Store
from sitewatch.store.events import search
from sitewatch.store.model_records import Summary
from sitewatch.vocabulary import LAYERS, LIMIT_ADVICE, Cause, Layer, Limit
from sitewatch.wording.alerts import weight
from sitewatch.wording.events import headline, path

_NOTES_ABOVE_SUMMARY = 5


class DigestEvent(Event, frozen=True, kw_only=True):
    """An event with the history of its value, and people's notes on it."""

    series: Series | None = None
    notes: tuple[Note, ...] = ()


class LayerNews(Struct, frozen=True):
    layer: Layer
    notes: list[Note]
    events: list[DigestEvent]


class SitePages(Struct, frozen=True):
    """The URLs that a site has gained and lost."""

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
    """What changed on some sites in a period, and what could not be checked."""

    since: str
    until: str
    sites: list[str]
    muted: int
    layers: list[LayerNews]
    pages: list[SitePages]
    announcements: list[Announcement]
    suggestions: list[Suggestion]
    unchecked: list[Gap]
    noted: list[DigestEvent] = []  # other events, muted or earlier, with the period's notes
    captures: dict[str, str] = {}  # a link for each `evidence_ref` that has one
    summaries: list[Summary] = []  # a language model's
    unsummarized: list[str] = []  # the sites of which it should have given one, and did not
    event_links: dict[str, str] = {}  # to the review page, for the events that summaries name

    @property
    def entries(self) -> list[DigestEvent]:
        return [entry for layer in self.layers for entry in layer.events]

    @property
    def standing(self) -> list[DigestEvent]:
        """The entries, newest first, without a conclusion that a later edit has overtaken."""
        entries = newest_first(self.entries)
        latest = {(e.site, e.source_url, e.region): e.observed_at for e in reversed(entries)}
        return [
            entry
            for entry in entries
            if not entry.conclusion
            or entry.observed_at == latest[entry.site, entry.source_url, entry.region]
        ]

    @property
    def notes(self) -> list[Note]:
        """Those on whole layers."""
        return [note for layer in self.layers for note in layer.notes]

    @property
    def opening_notes(self) -> list[tuple[str, Note]]:
        """The notes that have no entry to stand above, each after what it is on."""
        return [(note.layer, note) for note in self.notes] + [
            (f"{each.site} {path(each.source_url)} ({headline(each, 80)})", note)
            for each in self.noted
            for note in each.notes
        ]

    def notes_on(self, site: str) -> list[Note]:
        """The latest notes on the site's events, which stand above a model's summary of it."""
        notes = (note for entry in self.entries if entry.site == site for note in entry.notes)
        return sorted(notes, key=lambda note: note.written_at)[-_NOTES_ABOVE_SUMMARY:]


def _by_layer(entries: list[DigestEvent], notes: list[Note]) -> list[LayerNews]:
    """The layers that have an event or a note, each with its own."""
    layers = (
        LayerNews(
            layer,
            [note for note in notes if note.layer == layer],
            [entry for entry in entries if entry.layer == layer],
        )
        for layer in LAYERS
    )
    return [layer for layer in layers if layer.notes or layer.events]


def _pages_by_site(events: Iterable[Event]) -> list[SitePages]:
    sites: dict[str, SitePages] = {}
    for event in events:
        if listed_as := KINDS[event.kind].listed_as:
            pages = sites.setdefault(event.site, SitePages(event.site, [], []))
            (pages.new if listed_as == "new" else pages.missing).append(event.source_url)
    return list(sites.values())


def _gaps_of(faults: list[Fault]) -> Iterator[Gap]:
    """One site's faults as gaps. Pages that fail alike share one, and the site's comes first."""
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


def newest_first(entries: Iterable[DigestEvent]) -> list[DigestEvent]:
    return sorted(entries, key=lambda entry: entry.observed_at, reverse=True)


def noted_first(entry: DigestEvent) -> tuple[int, ...]:
    """A key for the order in which a reader should see events. The last are left out first."""
    return (not entry.notes, *weight(entry))


def period_digest(
    store: Store, config: Config, since: datetime, now: datetime, site: str | None = None
) -> Digest:
    """The digest of the unmuted events since a time, for one site or for all."""
    covered = [config.site(site)] if site else config.sites
    events = list(search(store, site=site, since=stamp(since)))
    period = stamp(since), stamp(now)
    announced = [each for site in covered for each in announcements(store, site, *period)]
    listed = {event.id for event in events}
    noted = [
        e for e in noted_events(store, *period) if e.id not in listed and site in (None, e.site)
    ]
    return digest_of(store, covered, events, announced, *period, noted=noted)


def digest_of(
    store: Store,
    covered: Sequence[Site],
    events: list[Event],
    announced: list[Announcement],
    since: str,
    until: str,
    layers: Iterable[Layer] = LAYERS,
    noted: Iterable[Event] = (),
) -> Digest:
    """The digest of these events. The period's notes on `layers` and on `noted` belong in it."""
    written = [note for note in queries.all_notes(store) if since <= note.written_at <= until]
    on_layers = [note for note in written if not note.event_id and note.layer in layers]
    return Digest(
        since=since,
        until=until,
        sites=[site.name for site in covered],
        muted=queries.count_muted(store, [site.name for site in covered], since),
        layers=_by_layer(entries_of(store, events), on_layers),
        pages=_pages_by_site(events),
        announcements=announced,
        suggestions=list(_suggestions(store, covered, events, since)),
        unchecked=unchecked(store, covered, since, until),
        noted=[
            DigestEvent(**asdict(e), notes=tuple(n for n in written if n.event_id == e.id))
            for e in noted
        ],
    )


def entries_of(store: Store, events: list[Event]) -> list[DigestEvent]:
    """The events, each with its series and its notes."""
    series, written = (
        series_of(store, events),
        queries.notes_on_events(store, (e.id for e in events)),
    )
    return [
        DigestEvent(
            **asdict(event), series=series.get(event.id), notes=tuple(written.get(event.id, ()))
        )
        for event in events
    ]


def unchecked(store: Store, covered: Sequence[Site], since: str, until: str) -> list[Gap]:
    """What could not be checked on the sites: silences, open faults and limits reached."""
    gaps = []
    for site in covered:
        last = queries.last_run_at(store, site.name)
        if message := _silence(store, site, last, since, until):
            gaps.append(
                Gap(site=site.name, urls=[site.url], cause=None, message=message, since=last)
            )
        gaps += _gaps_of(sites.faults_of(store, site.name))
        if limit := coverage.limit_reached(store, site):
            gaps.append(
                Gap(
                    site=site.name,
                    urls=[site.url],
                    cause=None,
                    message=LIMIT_ADVICE[limit],
                    since=None,
                    truncated_by=limit,
                )
            )
    return gaps


def _silence(store: Store, site: Site, last: str | None, since: str, until: str) -> str | None:
    """Why a site's lack of events says nothing, if that is so."""
    if sites.state_of(store, site.name).paused_by_user:
        return "The site is paused. Start it again with `sitewatch resume`."
    if last is None:
        return "The site has never been checked. Run `sitewatch check`."
    idle = datetime.fromisoformat(until) - datetime.fromisoformat(last)
    if last < since and idle > site.quick_every:
        return "No run has checked the site in this period. See that its schedule still runs."
    return None


def _suggestions(
    store: Store, covered: Sequence[Site], events: list[Event], since: str
) -> Iterator[Suggestion]:
    """Rules that would mute the passages that keep changing."""
    by_name = {site.name: site for site in covered}
    by_page: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        if event.doc_id and event.site in by_name:
            by_page[event.site, event.doc_id].append(event)
    for (site, doc_id), of_page in by_page.items():
        if len(of_page) >= MIN_CHANGES and (page := pages.by_id(store, doc_id)):
            checks = queries.count_checks(store, doc_id, since)
            yield from suggest(store, by_name[site], page, of_page, checks)
