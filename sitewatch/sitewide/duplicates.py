"""Which addresses may be one page, and whether what they show is the same.

Like content alone is not enough: two placeholders, or two releases of a manual, are two pages.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from urllib.parse import unquote_plus

from sitewatch.content.values import Change
from sitewatch.sitewide.outcome import Outcome
from sitewatch.urls import Address, address_of

_EXTENSION = r"\.(?:[sx]?html?|php|aspx?|jsp|cfm)"
_OPTIONAL_ENDING = re.compile(rf"(?:/(?:index|default){_EXTENSION}|/index|{_EXTENSION}|/)$")
_OPTIONAL_IN_ROUTE = re.compile(r"^!|(?:/home|/index|/readme|\.md|/)$")
_ASIDE = re.compile(r"[(\uff08](.*)[)\uff09]")
_LONGEST_NOTE = 50  # characters beside the page's name, in any language's "Redirected from"


def stem(key: str) -> str:
    """What `/about`, `/About/`, `/about.html` and `/about/index.html` have in common."""
    document, _, route = key.partition("#")
    path, _, query = document.partition("?")
    route = _OPTIONAL_IN_ROUTE.sub("", route.lower())
    return f"{_OPTIONAL_ENDING.sub('', path.lower())}?{query}{route and '#'}{route}"


def groups(canonicals: Mapping[str, str]) -> list[list[str]]:
    """The keys that are spelled alike or joined by a canonical. Takes each key's canonical key."""
    naming = {key: canonical for key, canonical in canonicals.items() if canonical}
    # Most keys stand alone, and on a large site a list for each would double the run's memory.
    joined = {one for one, other in pairwise(sorted(map(stem, canonicals))) if one == other}
    joined.update(map(stem, naming), map(stem, naming.values()))
    by_stem: dict[str, list[str]] = defaultdict(list)
    for key in canonicals if joined else ():
        if stem(key) in joined:
            by_stem[stem(key)].append(key)
    for key, canonical in naming.items():
        own = by_stem[stem(key)]
        other = by_stem.get(stem(canonical), own)
        if other is not own:
            smaller, larger = sorted((own, other), key=len)
            larger += smaller
            by_stem.update(dict.fromkeys(map(stem, smaller), larger))
    distinct = {id(group): group for group in by_stem.values() if len(group) > 1}
    return list(distinct.values())


def has_disowned_address(outcome: Outcome) -> bool:
    """Whether the page's canonical, which was none or its own address, now names another."""
    if not (outcome.baseline and outcome.baseline.canonical):
        return False
    before = (change.previous_value for change in outcome.changes if change.region == "canonical")
    return any(not url or address_of(url).key == outcome.key for url in before)


def have_same_edits(one: Outcome | None, other: Outcome | None) -> bool:
    """Whether two addresses that showed the same still do. One that was not read has no edits."""
    return _edits(one) == _edits(other)


def only_tell_addresses(changes: Iterable[Change], redirecting: Iterable[Address]) -> bool:
    """Whether two pages differ only in their canonicals, and in a wiki's "(Redirected from …)".

    `redirecting` are those of the two whose canonical names another page.
    """
    names = [_name(address) for address in redirecting]
    return all(
        change.muted or change.region == "canonical" or _is_redirect_note(change, names)
        for change in changes
    )


def _edits(outcome: Outcome | None) -> list[tuple[str, str | None, str | None]]:
    changes = outcome.changes if outcome else ()
    return [(c.region, c.previous_value, c.current_value) for c in changes if not c.muted]


def _name(address: Address) -> str:
    title = dict(address.parameters).get("title") or unquote_plus(address.path)
    return title.rstrip("/").rpartition("/")[2].replace("_", " ").casefold()


def _is_redirect_note(change: Change, names: list[str]) -> bool:
    shorter, longer = sorted((change.previous_value or "", change.current_value or ""), key=len)
    aside = _ASIDE.fullmatch(longer.replace(shorter, "", 1).strip()) if shorter in longer else None
    note = aside[1].replace("+", " ").casefold() if aside else ""
    return any(name and name in note and len(note) <= len(name) + _LONGEST_NOTE for name in names)
