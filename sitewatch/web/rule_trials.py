"""Rules that a person proposes from an event or a capture: tried on the past, then written."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config import edit
from sitewatch.config.keys import Key
from sitewatch.config.load import read_table
from sitewatch.config.model import PAGE_KEYS, REGION_KEYS, Config, PageOverride, Region, Site
from sitewatch.content.noise.zones import IGNORED
from sitewatch.content.patterns import IGNORED_TEXT
from sitewatch.errors import ConfigError, UsageError
from sitewatch.events import EDIT_KINDS, Event
from sitewatch.history.replay import ReplayFault, Stepwise, replay_stepwise
from sitewatch.history.suggestions import EVERY_PAGE, match_for
from sitewatch.sitewide.state import Page
from sitewatch.store import inbox, pages
from sitewatch.store.database import Store

PAGES_REPLAYED, VERSIONS_REPLAYED = 20, 100
_EVENTS_READ = 500


class Preview(Struct, kw_only=True):
    versions: int = 0
    pages: int = 0
    affected: list[Event] = []  # what the rule would have muted or reported, newest first
    untouched: int = 0  # the events that would have been reported as they were
    faults: list[ReplayFault] = []


def mute_rule(site: Site, page: Page | None, by: str, value: str) -> PageOverride:
    """`by` "css" or by "text"; for one page, or without one, for every page of the site."""
    if not value.strip():
        raise UsageError(f"Say what to mute: the {'selector' if by == 'css' else 'text'} is empty.")
    table = {"ignore" if by == "css" else "ignore_text": [value]}
    match = match_for(site, page.url) if page else EVERY_PAGE
    return PageOverride.of(**_checked({"match": match, **table}, PAGE_KEYS))


def region_rule(site: Site, page: Page, **given: str) -> Region:
    """`given` are region keys. Empty ones are left out."""
    table: dict[str, object] = {key: value.strip() for key, value in given.items() if value.strip()}
    if "name" not in table or "css" not in table:
        raise UsageError("Click a part of the page, or type its selector, and give it a name.")
    region = Region(**_checked({**table, "page": match_for(site, page.url)}, REGION_KEYS))
    if any(r.name == region.name and r != region for r in page.rules(site).regions):
        raise UsageError(f"This page already has a region named {region.name!r}. Choose another.")
    return region


def preview_mute(store: Store, site: Site, page: Page, rule: PageOverride) -> Stepwise[Preview]:
    """A rule for every page is also tried on the pages that were edited last."""
    altered = replace(site, overrides=(*site.overrides, rule))
    others = _edited_last(store, site) if rule.match == EVERY_PAGE else []
    found, kept = Preview(), set()
    muted: dict[str, Event] = {}
    for doc_id in list(dict.fromkeys([page.doc_id, *others]))[:PAGES_REPLAYED]:
        each = pages.by_id(store, doc_id) or page
        result = yield from replay_stepwise(store, altered, page=each)
        anyway = yield from _silenced_anyway(store, site, each, result.silenced)
        muted |= {event.id: event for event in result.silenced if event.id not in anyway}
        kept |= {event.id for event in result.kept}
        found.pages += 1
        found.versions += result.versions
        found.faults += result.faults
        if found.versions >= VERSIONS_REPLAYED:
            break
    found.affected = sorted(muted.values(), key=lambda event: event.observed_at, reverse=True)
    found.untouched = len(kept - set(muted))
    return found


def preview_region(store: Store, site: Site, page: Page, region: Region) -> Stepwise[Preview]:
    regions = tuple(dict.fromkeys((*site.regions, region)))
    result = yield from replay_stepwise(store, replace(site, regions=regions), page=page)
    named = [event for event in result.new + result.kept if event.region == region.name]
    return Preview(
        versions=result.versions,
        pages=1,
        affected=sorted(named, key=lambda event: event.observed_at, reverse=True),
        untouched=sum(event.region != region.name for event in result.kept),
        faults=result.faults,
    )


def save_mute(config: Config, site: Site, rule: PageOverride) -> None:
    if rule.match == EVERY_PAGE and rule.values.ignore:
        edit.add_ignore(config.path, site.name, rule.values.ignore[0])
    else:
        edit.add_page_rule(
            config.path,
            site.name,
            rule.match,
            ignore=rule.values.ignore,
            ignore_text=rule.values.ignore_text,
        )


def _silenced_anyway(
    store: Store, site: Site, page: Page, silenced: list[Event]
) -> Stepwise[set[str]]:
    """The ids of the events that today's rules mute already. Often that needs no second replay."""
    rules = page.rules(site)
    is_first_rule = not (rules.ignore or rules.ignore_text)
    if all(is_first_rule and event.muted in (IGNORED, IGNORED_TEXT) for event in silenced):
        return set()
    today = yield from replay_stepwise(store, site, page=page)
    return {event.id for event in today.silenced}


def _checked(table: dict[str, object], known: dict[str, Key]) -> dict[str, Any]:
    try:
        return read_table(table, known, "The rule")
    except ConfigError as error:
        raise UsageError(str(error)) from None


def _edited_last(store: Store, site: Site) -> list[str]:
    events = inbox.newest(store, inbox.Filter(site=site.name), _EVENTS_READ)
    edits = (event for event in events if event.kind in EDIT_KINDS)
    return [event.doc_id for event in edits if event.doc_id]
