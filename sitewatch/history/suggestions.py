"""A rule that would mute a passage which changes on nearly every check."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from msgspec import Struct

from sitewatch.config.globs import is_glob
from sitewatch.config.model import Site
from sitewatch.events import EDIT_KINDS, Event
from sitewatch.urls import bare_host

MIN_CHANGES = 4
EVERY_PAGE = "*"
_NEARLY_EVERY = 0.75
_ANCHOR = 40  # characters of constant text that a pattern keeps on each side
_MIN_ANCHOR = 8


class Suggestion(Struct, frozen=True, kw_only=True):
    site: str
    url: str
    region: str
    changes: int
    checks: int
    rule: str  # TOML, to go below the site's `[[site]]`


def suggest(site: Site, url: str, events: Iterable[Event], checks: int) -> list[Suggestion]:
    """`events` are those of the page at `url`, over a time in which it had `checks` checks.

    A price or a named region is watched for its changes, so it gets no rule.
    """
    named = {region.name for region in site.regions}
    passages: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        is_edit = event.kind in EDIT_KINDS and not event.muted
        if is_edit and not event.currency and event.region not in named:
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
    """The narrowest rule that covers these edits of one passage, the latest last."""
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
    """A page as a rule names it: by its own `url`, wherever that redirects to, and by no glob."""
    parts = urlsplit(url)
    is_own = bare_host(url) == bare_host(site.url) and not parts.path.startswith("//")
    name = (parts.path or "/") + (parts.query and f"?{parts.query}") if is_own else url
    return name.replace("*", "%2A").replace("-", "%2D") if is_glob(name) else name


def literal(text: str) -> str:
    """A regular expression for this very text, with its spaces left readable."""
    return re.escape(text).replace("\\ ", " ")


def _pattern(values: list[str]) -> str | None:
    """The words that all the values start and end with, around anything."""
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
