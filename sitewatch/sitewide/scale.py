"""Whether an edit that a small run has met may be on every page of its site."""

from collections import Counter
from collections.abc import Iterable

from sitewatch.content.values import Change
from sitewatch.sitewide.outcome import Outcome

_SET_BY_TEMPLATES = ("title", "canonical", "robots")

# Each phrase that went, with the one that came: the same on each page, whatever is around it.
Swap = frozenset[tuple[str, str]]


def suspects(outcomes: Iterable[Outcome]) -> set[Swap]:
    """The edits that lie outside a page's own content, or that several pages share."""
    found: set[Swap] = set()
    holders: Counter[Swap] = Counter()
    for outcome in outcomes:
        holders.update(swaps(outcome))
        found.update(
            _swap(change)
            for change in outcome.changes
            if not change.muted and (change.peripheral or change.region in _SET_BY_TEMPLATES)
        )
    return found.union(swap for swap, pages in holders.items() if pages > 1)


def swaps(outcome: Outcome) -> set[Swap]:
    """Those of the page's unmuted edits."""
    return {_swap(change) for change in outcome.changes if not change.muted}


def _swap(change: Change) -> Swap:
    # Imported late: a run without edits should not pay for loading the parsers.
    from sitewatch.sitewide.acts.words import replacements

    was, now = change.previous_value, change.current_value
    # Of a value that is all new, such as a first canonical, each page has its own words.
    if change.region in _SET_BY_TEMPLATES and not (was and now):
        return frozenset([(change.region, change.kind)])
    return replacements(was, now)
