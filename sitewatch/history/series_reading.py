"""Series, read from the store."""

from collections import defaultdict
from collections.abc import Iterable

from sitewatch.events import Event
from sitewatch.history.series import Chains, Series
from sitewatch.store.database import Store
from sitewatch.store.events import changes_on


def series_of(store: Store, events: Iterable[Event]) -> dict[str, Series]:
    """By event id: the series up to each `changed` event of a page."""
    by_page: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if event.kind == "changed" and event.doc_id:
            by_page[event.doc_id].append(event)
    found: dict[str, Series] = {}
    for doc_id, changes in by_page.items():
        chains = Chains(changes_on(store, doc_id))
        found |= {event.id: chains.up_to(event) for event in changes}
    return found


def amounts_on_page(store: Store, doc_id: str) -> list[Series]:
    """Each price or number on a page that has moved, up to its latest value."""
    latest = Chains(changes_on(store, doc_id)).latest()
    return [series for series in latest if series.has_amounts]
