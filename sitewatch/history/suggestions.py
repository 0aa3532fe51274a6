"""A rule that would mute a passage which changes on nearly every check."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.config.rules import is_glob
from sitewatch.events import EDIT_KINDS, Event
from sitewatch.urls import bare_host, route_of

MIN_CHANGES = 4  # fewer may be an editor's busy week
EVERY_PAGE = "*"
_NEARLY_EVERY = 0.75  # of the checks: text that rotates shows the same value now and then
_ANCHOR = 40  # characters of constant text that a pattern keeps on each side
_MIN_ANCHOR = 8  # with less constant text, a pattern would match other passages too


class Suggestion(Struct, frozen=True, kw_only=True):
    """A passage that changed on `changes` of a page's `checks`, and the rule to mute it."""

    site: str
    url: str
    region: str
    changes: int
    checks: int
    rule: str  # TOML, to go below the site's `[[site]]`


def suggest(site: Site, url: str, events: Iterable[Event], checks: int) -> list[Suggestion]:
    """A suggestion for each passage of the page at `url` that changed on nearly every check.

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
        if changes >= max(MIN_CHANGES, _NEARLY_EVERY * checks):
            last = edits[-1]
            found.append(
                Suggestion(
                    site=site.name,
                    url=last.source_url,
                    region=last.region,
                    changes=changes,
                    checks=max(checks, changes),
                    rule=rule_for(site, url, edits),
                )
            )
    return found


def rule_for(site: Site, url: str, edits: Sequence[Event]) -> str:
    """The narrowest rule, as TOML, that covers these edits of one passage, the latest last."""
    import tomlkit

    last = edits[-1]
    rule: dict[str, object]
    if last.selector:
        rule = {"ignore": [last.selector]}
    elif pattern := _pattern([v for e in edits for v in (e.previous_value, e.current_value) if v]):
        rule = {"ignore_text": [pattern]}
    else:
        rule = {"unstable": True}
    match = EVERY_PAGE if last.pages and "unstable" not in rule else match_for(site, url)
    return "[[site.page]]\n" + tomlkit.dumps({"match": match, **rule})


def match_for(site: Site, url: str) -> str:
    """The `match` that names this page and no other: its own `url`, with no glob in it."""
    parts = urlsplit(url)
    is_own = bare_host(url) == bare_host(site.url) and not parts.path.startswith("//")
    path = (parts.path or "/") + (parts.query and f"?{parts.query}") + route_of(url)
    name = path if is_own else url
    return name.replace("*", "%2A").replace("-", "%2D") if is_glob(name) else name


def literal(text: str) -> str:
    """A regular expression for this very text, with its spaces left readable."""
    return re.escape(text).replace("\\ ", " ")


def _pattern(values: list[str]) -> str | None:
    """A pattern of the words that all the values start and end with. None if they are few."""
    if any("\n" in value for value in values):
        return None
    words = [value.split(" ") for value in values]
    head = _shared_start(words)
    tail = _shared_start([each[len(head) :][::-1] for each in words])[::-1]
    start, end = " ".join(head), " ".join(tail)
    if len(start + end) < _MIN_ANCHOR:
        return None
    return f"{literal(start[-_ANCHOR:])}.*{literal(end[:_ANCHOR])}"


def _shared_start(texts: list[list[str]]) -> list[str]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return [column[0] for column in columns]
