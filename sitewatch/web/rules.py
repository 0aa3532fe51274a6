"""Rules that a person makes from an event or a capture: proposed, tried on the past, written."""

import re
from itertools import pairwise
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config import edit
from sitewatch.config.keys import Key
from sitewatch.config.load import read_table
from sitewatch.config.model import PAGE_KEYS, REGION_KEYS, Config, PageOverride, Region, Site
from sitewatch.content.diff.words import word_diff
from sitewatch.content.ignoring import IGNORED
from sitewatch.content.patterns import IGNORED_TEXT
from sitewatch.errors import ConfigError, UsageError
from sitewatch.events import EDIT_KINDS, Event
from sitewatch.history.replay import ReplayFault, Stepwise, replay_stepwise
from sitewatch.history.suggestions import EVERY_PAGE, literal, match_for
from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.web import queries

# A preview stops at whichever comes first, since a person waits for it.
PAGES_REPLAYED, VERSIONS_REPLAYED = 20, 100
_EVENTS_READ = 500  # to find the pages that were edited last
_LONGEST_PATTERN = 300
_ANY_NUMBER = r"[\d.,:]+"
_TYPES_WITH_FIELDS = ("html", "json", "xml")


class MuteProposal(Struct, frozen=True, kw_only=True):
    """What the form "mute this" is first filled with."""

    by: Literal["css", "text"]  # the steadier of the two
    css: str
    text: str
    scope: Literal["page", "site"]


class Preview(Struct, kw_only=True):
    """What a rule would have done over the stored versions of some pages."""

    versions: int = 0
    pages: int = 0
    affected: list[Event] = []  # what the rule would have muted or reported, newest first
    untouched: int = 0  # the events that would have been reported as they were
    faults: list[ReplayFault] = []


def edited_selector(event: Event, site: Site | None, page: Page | None) -> str | None:
    """The selector of the part that was edited: the event's own, or its named region's."""
    regions = page.rules(site).regions if site and page else ()
    return event.selector or next((r.css for r in regions if r.name == event.region), None)


def propose_mute(event: Event, site: Site, page: Page) -> MuteProposal:
    """A selector and a pattern, either of which would mute edits like this one.

    Metadata, JSON and XML have no selector, but `ignore_text` also sees `region: value`.
    """
    css, text = edited_selector(event, site, page) or "", text_pattern(event)
    content_type = page.baseline.content_type.lower() if page.baseline else ""
    if not css and any(kind in content_type for kind in _TYPES_WITH_FIELDS):
        text = f"^{literal(event.region)}: .*"
    # A selector that counts places is upset by one new paragraph.
    only_numbers_vary = _ANY_NUMBER in text and ".*" not in text
    is_text_steadier = ":nth-" in css and only_numbers_vary
    return MuteProposal(
        by="text" if is_text_steadier or not css else "css",
        css=css,
        text=text,
        scope="site" if event.pages else "page",
    )


def text_pattern(event: Event) -> str:
    """A regular expression that fits both of an event's values: what differs may be anything."""
    before, after = (
        (value or "").partition("\n")[0][:_LONGEST_PATTERN]
        for value in (event.previous_value, event.current_value)
    )
    parts = [""]
    for piece in word_diff(before or after, after or before):
        if piece.kind == "same":
            parts.append(literal(piece.text))
        elif re.fullmatch(_ANY_NUMBER, piece.text):
            parts.append(_ANY_NUMBER)
        else:
            parts.append(".*")
    pattern = "".join(now for was, now in pairwise(parts) if now != was)
    is_specific = re.search(r"(?<!\\)[^\W\d]{2}", pattern)
    fits = is_specific and all(re.search(pattern, value) for value in (before, after) if value)
    literals = (f"^{literal(value)}$" for value in (before, after) if value)
    return pattern if fits else "|".join(literals)


def mute_rule(site: Site, page: Page | None, by: str, value: str) -> PageOverride:
    """The rule that mutes `value`, `by` "css" or "text", on the page or else on every page."""
    if not value.strip():
        raise UsageError(f"Say what to mute: the {'selector' if by == 'css' else 'text'} is empty.")
    table = {"ignore" if by == "css" else "ignore_text": [value]}
    match = match_for(site, page.url) if page else EVERY_PAGE
    return PageOverride.of(**_validated({"match": match, **table}, PAGE_KEYS))


def region_rule(site: Site, page: Page, **given: str) -> Region:
    """The page's region with the keys `given`, less the empty ones, or a UsageError."""
    table: dict[str, object] = {key: value.strip() for key, value in given.items() if value.strip()}
    if "name" not in table or "css" not in table:
        raise UsageError("Click a part of the page, or type its selector, and give it a name.")
    region = Region(**_validated({**table, "page": match_for(site, page.url)}, REGION_KEYS))
    if any(r.name == region.name and r != region for r in page.rules(site).regions):
        raise UsageError(f"This page already has a region named {region.name!r}. Choose another.")
    return region


def preview_mute(store: Store, site: Site, page: Page, rule: PageOverride) -> Stepwise[Preview]:
    """The events that the rule would have muted.

    A rule for every page is also tried on the pages that were edited last.
    """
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
    """The events that the region would have reported."""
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
    """Write the rule into the configuration file."""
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


def _validated(table: dict[str, object], known: dict[str, Key]) -> dict[str, Any]:
    try:
        return read_table(table, known, "The rule")
    except ConfigError as error:
        raise UsageError(str(error)) from None


def _edited_last(store: Store, site: Site) -> list[str]:
    """The `doc_id` of the page of each of the site's latest edits, newest first."""
    events = queries.newest_events(store, queries.EventFilter(site=site.name), _EVENTS_READ)
    edits = (event for event in events if event.kind in EDIT_KINDS)
    return [event.doc_id for event in edits if event.doc_id]
