"""The digest, read from the store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import asdict

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Site
from sitewatch.digest import note_queries as notes
from sitewatch.digest.shape import LAYERS, Digest, Entry, Gap, by_layer, gaps_of, pages_by_site
from sitewatch.events import Event
from sitewatch.history.series_reading import series_of
from sitewatch.history.suggestions import MIN_CHANGES, Suggestion, suggest
from sitewatch.store import briefing, pages, sites, status
from sitewatch.store import events as log
from sitewatch.store.database import Store
from sitewatch.vocabulary import LIMIT_ADVICE, Layer


def period_digest(
    store: Store, config: Config, since: datetime, now: datetime, site: str | None = None
) -> Digest:
    covered = [config.site(site)] if site else config.sites
    events = list(log.search(store, site=site, since=stamp(since)))
    return digest_of(store, covered, events, stamp(since), stamp(now))


def digest_of(
    store: Store,
    covered: Sequence[Site],
    events: list[Event],
    since: str,
    until: str,
    layers: Iterable[Layer] = LAYERS,
) -> Digest:
    """`layers` are those whose notes belong in it."""
    on_layers = [
        note
        for note in notes.every(store)
        if not note.event_id and note.layer in layers and since <= note.written_at <= until
    ]
    return Digest(
        since=since,
        until=until,
        sites=[site.name for site in covered],
        muted=briefing.count_muted(store, [site.name for site in covered], since),
        layers=by_layer(entries_of(store, events), on_layers),
        pages=pages_by_site(events),
        suggestions=list(_suggestions(store, covered, events, since)),
        unchecked=unchecked(store, covered, since, until),
    )


def entries_of(store: Store, events: list[Event]) -> list[Entry]:
    series, written = series_of(store, events), notes.on_events(store, (e.id for e in events))
    return [
        Entry(**asdict(event), series=series.get(event.id), notes=tuple(written.get(event.id, ())))
        for event in events
    ]


def unchecked(store: Store, covered: Sequence[Site], since: str, until: str) -> list[Gap]:
    gaps = []
    for site in covered:
        last = briefing.last_run_at(store, site.name)
        if message := _silence(store, site, last, since, until):
            gaps.append(
                Gap(site=site.name, urls=[site.url], cause=None, message=message, since=last)
            )
        gaps += gaps_of(sites.faults_of(store, site.name))
        if limit := status.limit_reached(store, site):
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
    by_name = {site.name: site for site in covered}
    by_page: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        if event.doc_id and event.site in by_name:
            by_page[event.site, event.doc_id].append(event)
    for (site, doc_id), of_page in by_page.items():
        if len(of_page) >= MIN_CHANGES and (page := pages.by_id(store, doc_id)):
            checks = briefing.count_checks(store, doc_id, since)
            yield from suggest(by_name[site], page.url, of_page, checks)
