"""What a rule would have done to the stored past. It is all `replay`, with the rule added."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import PageOverride, PageRules, Region, Site
from sitewatch.content.ignoring import IGNORED
from sitewatch.content.mutes.reach import MUTE_KEYS, Mute, mutes_in, values_of
from sitewatch.content.patterns import IGNORED_TEXT
from sitewatch.events import EDIT_KINDS, Event
from sitewatch.history.replay import Replay, ReplayFault, Stepwise, replay_stepwise, rest_of
from sitewatch.history.suggestions import EVERY_PAGE
from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.web import queries

# A preview stops at whichever comes first, since a person waits for it.
PAGES_REPLAYED, VERSIONS_REPLAYED = 20, 100
_EVENTS_READ = 500  # to find the pages that were edited last


class Preview(Struct, kw_only=True):
    """What a rule would have done over the stored versions of some pages."""

    versions: int = 0
    pages: int = 0
    affected: list[Event] = []  # what the rule would have muted whole or reported, newest first
    shortened: list[Event] = []  # what it would have left of those that it mutes in part
    shortened_ids: set[str] = set()  # of those events as they were
    untouched: int = 0  # the events that would have been reported as they were
    faults: list[ReplayFault] = []


def preview_mute(
    store: Store, site: Site, page: Page, match: str, mutes: Sequence[Mute]
) -> Stepwise[Preview]:
    """The events that the rules would have muted.

    Rules for every page are also tried on the pages that were edited last.
    """
    added = PageOverride.of(match, **{key: values_of(mutes, key) for key in MUTE_KEYS})
    altered = replace(site, overrides=(*site.overrides, added))
    others = _edited_last(store, site) if match == EVERY_PAGE else []
    found, kept = Preview(), set()
    touched: dict[str, tuple[Event, list[Event]]] = {}
    for doc_id in list(dict.fromkeys([page.doc_id, *others]))[:PAGES_REPLAYED]:
        each = pages.by_id(store, doc_id) or page
        result = yield from replay_stepwise(store, altered, page=each)
        today = yield from _left_today(store, site, each, result)
        for event in result.silenced:
            if (rest := rest_of(event, result.new)) != today.get(event.id):
                touched[event.id] = event, rest
        kept |= {event.id for event in result.kept}
        found.pages += 1
        found.versions += result.versions
        found.faults += result.faults
        if found.versions >= VERSIONS_REPLAYED:
            break
    found.affected = _newest_first([event for event, rest in touched.values() if not rest])
    found.shortened = _newest_first([each for _, rest in touched.values() for each in rest])
    found.shortened_ids = {event.id for event, rest in touched.values() if rest}
    found.untouched = len(kept - set(touched))
    return found


def preview_region(store: Store, site: Site, page: Page, region: Region) -> Stepwise[Preview]:
    """The events that the region would have reported."""
    regions = tuple(dict.fromkeys((*site.regions, region)))
    result = yield from replay_stepwise(store, replace(site, regions=regions), page=page)
    return Preview(
        versions=result.versions,
        pages=1,
        affected=_newest_first([e for e in result.new + result.kept if e.region == region.name]),
        untouched=sum(event.region != region.name for event in result.kept),
        faults=result.faults,
    )


def without(site: Site, mutes: Sequence[Mute]) -> Site:
    """The site as it would be if none of its tables had these rules."""

    def less(table: Site | PageRules) -> dict[str, tuple[str, ...]]:
        kept = [mute for mute in mutes_in(table) if mute not in mutes]
        return {key: values_of(kept, key) for key in MUTE_KEYS}

    overrides = (replace(o, values=replace(o.values, **less(o.values))) for o in site.overrides)
    return replace(site, overrides=tuple(overrides), **less(site))


def _left_today(
    store: Store, site: Site, page: Page, altered: Replay
) -> Stepwise[dict[str, list[Event]]]:
    """What today's rules leave of each event that they mute. Often that needs no second replay."""
    is_first_rule = not mutes_in(page.rules(site))
    if all(is_first_rule and event.muted in (IGNORED, IGNORED_TEXT) for event in altered.silenced):
        return {}
    today = yield from replay_stepwise(store, site, page=page)
    return {event.id: rest_of(event, today.new) for event in today.silenced}


def _newest_first(events: list[Event]) -> list[Event]:
    return sorted(dict.fromkeys(events), key=lambda event: event.observed_at, reverse=True)


def _edited_last(store: Store, site: Site) -> list[str]:
    """The `doc_id` of the page of each of the site's latest edits, newest first."""
    events = queries.newest_events(store, queries.EventFilter(site=site.name), _EVENTS_READ)
    edits = (event for event in events if event.kind in EDIT_KINDS)
    return [event.doc_id for event in edits if event.doc_id]
