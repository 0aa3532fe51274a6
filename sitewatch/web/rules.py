"""A site's mute rules and regions for the page: checked, listed, written, taken back."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.keys import Key
from sitewatch.config.load import read_table
from sitewatch.config.model import LOCATORS, PAGE_KEYS, REGION_KEYS, Region, Site
from sitewatch.config.rules import names
from sitewatch.config.secrets import REFERENCE
from sitewatch.config.tables import Place, Tables
from sitewatch.content.extraction import normalize
from sitewatch.content.ignoring import cited
from sitewatch.content.mutes.reach import Mute, mutes_in, with_only
from sitewatch.content.regions.reading import amounts_in
from sitewatch.content.values import Capture, Reading, Unreadable
from sitewatch.errors import ConfigError, UsageError
from sitewatch.events import Event
from sitewatch.history.suggestions import EVERY_PAGE, match_for
from sitewatch.sitewide.state import Page


class Rule(Struct, frozen=True):
    """A mute, and the `match` of the pages that it is for."""

    match: str
    mute: Mute


class InTheWay(Struct, frozen=True):
    """The rules that mute text of a region."""

    rules: list[Rule] = []
    is_total: bool = False  # they leave it nothing to tell


def rules_of(site: Site) -> list[Rule]:
    """The site's own, then those of each `[[site.page]]`."""
    own = [Rule(EVERY_PAGE, mute) for mute in mutes_in(site)]
    for_pages = [Rule(o.match, mute) for o in site.overrides for mute in mutes_in(o.values)]
    return list(dict.fromkeys(own + for_pages))


def rules_on(site: Site, page: Page) -> list[Rule]:
    """Those in force on the page, which include the rules of its former addresses."""
    in_force, rules = mutes_in(page.rules(site)), rules_of(site)
    found = [r for r in rules if r.mute in in_force and names(r.match, site, page.url)]
    missing = set(in_force) - {rule.mute for rule in found}
    return found + [rule for rule in rules if rule.mute in missing]


def rules_behind(event: Event, site: Site, page: Page) -> list[Rule]:
    """The rules that muted the event, as far as they are still in force."""
    evidence = event.muted_evidence or ""
    return [rule for rule in rules_on(site, page) if cited(rule.mute.value) in evidence]


def check_mutes(match: str, mutes: Sequence[Mute]) -> None:
    """Raises UsageError unless these can be written."""
    if not mutes:
        raise UsageError("Nothing is chosen. Tick a part, click one in the page, or write a rule.")
    for mute in mutes:
        _validated({"match": match, mute.key: [mute.value]}, PAGE_KEYS)


def region_of(site: Site, given: Mapping[str, str], replaced: Region | None = None) -> Region:
    """The region with the keys `given`, less the empty ones, or a UsageError."""
    table: dict[str, object] = {key: value.strip() for key, value in given.items() if value.strip()}
    if "name" not in table or sum(key in table for key in LOCATORS) != 1:
        raise UsageError("A region needs a name, and one selector that finds it on the page.")
    region = Region(**_validated(table, REGION_KEYS))
    others = (each for each in site.regions if each not in (region, replaced))
    if any((each.name, each.page) == (region.name, region.page) for each in others):
        raise _name_taken(region)
    return region


def region_on(site: Site, page: Page, given: Mapping[str, str]) -> Region:
    """As `region_of`, for this page."""
    region = region_of(site, {**given, "page": match_for(site, page.url)})
    if any(each.name == region.name and each != region for each in page.rules(site).regions):
        raise _name_taken(region)
    return region


def try_region(capture: Capture, site: Site, page: Page, region: Region) -> InTheWay:
    """What mutes the region. Raises UsageError if it reads nothing, which a check would fault."""
    own = replace(page.rules(site), regions=(region,), select=())

    def reading(rules: Sequence[Rule]) -> Reading:
        return normalize(capture, with_only(own, [r.mute for r in rules]), True).readings[0]

    try:
        whole, in_force = reading([]), rules_on(site, page)
        left = reading(in_force) if in_force else whole
        found = [rule for rule in in_force if left != whole and reading([rule]) != whole]
    except Unreadable as problem:
        raise UsageError(problem.message) from None
    if whole.is_empty:
        raise UsageError(
            f"In the page's latest capture, {region.css or region.xpath or region.json!r} finds no"
            f" {region.kind}. Choose another part or another kind."
        )
    is_amount = region.kind in ("price", "number")
    has_lost_amount = (
        is_amount and amounts_in(region, whole.items) and not amounts_in(region, left.items)
    )
    return InTheWay(found, is_total=bool(has_lost_amount) or not left.items)


def add_rules(tables: Tables, site_name: str, rules: Sequence[Rule]) -> None:
    for rule in rules:
        site = tables.draft.result().site(site_name)
        if rule in rules_of(site):
            continue
        key, value = rule.mute.key, rule.mute.value
        if holders := _holders(site, rule.match, key):
            place, values = holders[0 if rule.match == EVERY_PAGE else -1]
            tables.set(place, {key: [*values, value]})
        else:
            tables.add("page", site_name, {"match": rule.match, key: [value]})


def take_back(tables: Tables, site_name: str, rules: Sequence[Rule]) -> None:
    """One that comes from [defaults] stays for the other sites."""
    for rule in rules:
        site, key = tables.draft.result().site(site_name), rule.mute.key
        if rule not in rules_of(site):
            raise UsageError(f"{site_name} no longer has the rule {cited(rule.mute.value)}.")
        for place, values in reversed(_holders(site, rule.match, key)):
            if rule.mute.value not in values:
                continue
            tables.set(place, {key: [each for each in values if each != rule.mute.value] or None})
            if place.kind == "page" and list(tables.shown(place)) == ["match"]:
                tables.remove(place)
        if rule in rules_of(tables.draft.result().site(site_name)):
            tables.set(Place("site", site_name), {key: []})


def keys_of_region(region: Region) -> dict[str, Any]:
    """Its keys as a table has them, with None for one that has its default."""
    plain = Region(name="")
    values = {key: getattr(region, key) for key in REGION_KEYS}
    return {key: None if value == getattr(plain, key) else value for key, value in values.items()}


def _holders(site: Site, match: str, key: str) -> list[tuple[Place, tuple[str, ...]]]:
    """The tables for exactly these pages, each with its values of the key."""
    own = [(Place("site", site.name), getattr(site, key))] if match == EVERY_PAGE else []
    return own + [
        (Place("page", site.name, number), getattr(override.values, key))
        for number, override in enumerate(site.overrides)
        if override.match == match
    ]


def _name_taken(region: Region) -> UsageError:
    return UsageError(f"This page already has a region named {region.name!r}. Choose another.")


def _validated(table: dict[str, object], known: dict[str, Key]) -> dict[str, Any]:
    if REFERENCE.search(repr(table)):
        raise UsageError(r"${…} is not accepted here. In a pattern, write those signs as `\$\{`.")
    try:
        return read_table(table, known, "The rule")
    except ConfigError as error:
        raise UsageError(str(error)) from None
