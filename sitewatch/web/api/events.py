"""Events, with the cursor that a program follows them by."""

from typing import Annotated

from flask import abort
from msgspec import Meta

from sitewatch.clock import stamp
from sitewatch.events import Event
from sitewatch.history.diff import Difference, of_event
from sitewatch.history.queries import event_by_id
from sitewatch.vocabulary import Layer
from sitewatch.web.api import queries
from sitewatch.web.api.endpoints import (
    PER_PAGE,
    Cursor,
    Endpoints,
    Limit,
    Listing,
    Row,
    Since,
    SiteFilter,
    cursor_of,
    key_of,
    listing,
)
from sitewatch.web.api.filters import known_site, start_of
from sitewatch.web.context import not_found, store

endpoint = Endpoints()


@endpoint("GET", "/events", errors=[404, 410])
def list_events(
    site: SiteFilter = None,
    layer: Layer | None = None,
    since: Since = None,
    muted: Annotated[bool, Meta(description="The muted events instead.")] = False,
    cursor: Cursor = None,
    limit: Limit = PER_PAGE,
) -> Listing[Event]:
    """Events in the order in which they were recorded, as `sitewatch events --json` has them.

    Keep the last `cursor`, also that of an empty answer: with it, a later request gets just the
    events that were recorded meanwhile.
    """
    after = key_of(cursor, tuple[Row, str], (0, ""))
    start = "" if since is None else stamp(start_of(since))
    # Runs commit one at a time, so no event ever appears below one that a snapshot shows.
    with store().snapshot():
        site = known_site(site)
        if not queries.could_have_given(store(), after):
            abort(
                410,
                "The store has been restored or replaced since this cursor was given. Start over"
                " without one, and pass over the ids that you have.",
            )
        found = queries.events_after(
            store(), after[0], limit + 1, site=site, layer=layer, since=start, muted=muted
        )
        part = listing(found, limit)
        if not part.has_more:  # what the filters left out need not be read again
            part.cursor = cursor_of(max(after, queries.last_mark(store())))
    return part


@endpoint("GET", "/events/{id}")
def get_event(id: str) -> Event:
    """One event, muted or not."""
    return event_by_id(store(), id) or not_found(
        f"No event has the id {id[:80]!r}, or it has been pruned. GET /events lists them."
    )


@endpoint("GET", "/events/{id}/diff")
def diff_event(id: str) -> Difference:
    """An event's two values word by word, as `sitewatch diff EVENT_ID --json` prints them."""
    return of_event(store(), get_event(id).id)
