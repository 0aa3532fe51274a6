"""A rule that would mute a passage which changes on nearly every check."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.config.rules import is_glob
from sitewatch.events import EDIT_KINDS, Event
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.urls import bare_host, route_of

if TYPE_CHECKING:
    from sitewatch.content.mutes.reach import Mute

MIN_CHANGES = 4  # fewer may be an editor's busy week
EVERY_PAGE = "*"
_NEARLY_EVERY = 0.75  # of the checks: text that rotates shows the same value now and then


class Suggestion(Struct, frozen=True, kw_only=True):
    """A passage that changed on `changes` of a page's `checks`, and the rule to mute it."""

    site: str
    url: str
    region: str
    changes: int
    checks: int
    rule: str  # TOML, to go below the site's `[[site]]`


def suggest(
    store: Store, site: Site, page: Page, events: Iterable[Event], checks: int
) -> list[Suggestion]:
    """A suggestion for each passage of the page that changed on nearly every check.

    `events` are the page's, over a time in which it had `checks` checks. A price or a named region
    is watched for its changes, so it gets no rule.
    """
    named = {region.name for region in site.regions}
    passages: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        is_edit = event.kind in EDIT_KINDS and not event.muted and event.aspect != "appearance"
        is_wanted = event.currency or event.region in named
        if is_edit and not is_wanted:
            passages[event.selector or event.region].append(event)
    found = []
    for edits in passages.values():
        changes = len({edit.observed_at for edit in edits})
        is_constant = changes >= max(MIN_CHANGES, _NEARLY_EVERY * checks)
        if is_constant and (rule := _rule_for(store, site, page, edits)):
            last = edits[-1]
            found.append(
                Suggestion(
                    site=site.name,
                    url=last.source_url,
                    region=last.region,
                    changes=changes,
                    checks=max(checks, changes),
                    rule=rule,
                )
            )
    return found


def _rule_for(store: Store, site: Site, page: Page, edits: list[Event]) -> str | None:
    """A safe rule for what keeps changing in one passage's edits, the latest last, if any."""
    # Only now, since a run that has nothing to compare never loads the parsers.
    from sitewatch.history.mutes import StoredSite

    mutes, is_for_site = StoredSite(store, site).lasting(page, edits[-MIN_CHANGES:])
    match = EVERY_PAGE if is_for_site else match_for(site, page.url)
    return as_toml(match, mutes) if mutes else None


def as_toml(match: str, mutes: "Sequence[Mute]") -> str:
    """A `[[site.page]]` table with these rules."""
    import tomlkit

    keys: dict[str, list[str]] = defaultdict(list)
    for mute in mutes:
        keys[mute.key].append(mute.value)
    return "[[site.page]]\n" + tomlkit.dumps({"match": match, **keys})


def match_for(site: Site, url: str) -> str:
    """The `match` that names this page and no other: its own `url`, with no glob in it."""
    parts = urlsplit(url)
    is_own = bare_host(url) == bare_host(site.url) and not parts.path.startswith("//")
    path = (parts.path or "/") + (parts.query and f"?{parts.query}") + route_of(url)
    name = path if is_own else url
    name = name.replace("${", "$%7B")  # or it would read as a reference to a secret
    return name.replace("*", "%2A").replace("-", "%2D") if is_glob(name) else name
