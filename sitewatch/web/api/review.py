"""What a reviewer does: accepting what is held, and notes."""

from typing import Annotated

from msgspec import Meta, Struct

from sitewatch.config.limits import Refused
from sitewatch.digest.notes import write_note
from sitewatch.digest.queries import Note, delete_note
from sitewatch.store import held
from sitewatch.web.api import queries
from sitewatch.web.api.endpoints import (
    PER_PAGE,
    Cursor,
    Endpoints,
    Limit,
    Listing,
    Row,
    SiteFilter,
    key_of,
    listing,
)
from sitewatch.web.api.events import get_event
from sitewatch.web.api.filters import known_site
from sitewatch.web.api.pages import page_or_404
from sitewatch.web.context import not_found, now, store

endpoint = Endpoints()


class Acceptance(Struct, forbid_unknown_fields=True):
    """One of three lists: the ids of events, the doc_ids of pages, or the names of sites.

    With pages or sites, the `up_to` that GET /held gave spares what later runs have found.
    """

    events: list[str] | None = None
    pages: list[str] | None = None
    sites: list[str] | None = None
    up_to: Row | None = None


class NewNote(Struct, forbid_unknown_fields=True):
    """`subject` is an event's id, or a layer: site, product or message."""

    subject: str
    text: str


@endpoint("GET", "/held", errors=[404])
def list_held(
    site: SiteFilter = None, cursor: Cursor = None, limit: Limit = PER_PAGE
) -> Listing[queries.HeldPage]:
    """The pages that checks with `hold` keep in every report until they are accepted."""
    after, up_to = key_of(cursor, tuple[str, Row], ("", held.last_line(store())))
    found = queries.held_after(store(), after, limit + 1, known_site(site), up_to)
    return listing((((page.doc_id, up_to), page) for page in found), limit, cursor)


@endpoint("POST", "/accept", errors=[404])
def accept(body: Acceptance) -> held.Accepted:
    """Accept held changes, so that later reports no longer list them."""
    if sum(each is not None for each in (body.events, body.pages, body.sites)) != 1:
        raise Refused("Give exactly one of `events`, `pages` and `sites`.")
    if body.events is not None:
        return held.accept_events(store(), [get_event(each).id for each in body.events])
    if body.pages is not None:
        doc_ids = [page_or_404(each).doc_id for each in body.pages]
        return held.accept_pages(store(), doc_ids, body.up_to)
    names = set(body.sites or ())
    for name in names:
        known_site(name)
    return held.accept_sites(store(), names, body.up_to)


@endpoint("GET", "/notes")
def list_notes(
    event_id: Annotated[str | None, Meta(description="Only those on this event.")] = None,
    cursor: Cursor = None,
    limit: Limit = PER_PAGE,
) -> Listing[Note]:
    """Notes, oldest first, as `sitewatch note --json` has them."""
    found = queries.notes_after(store(), key_of(cursor, Row, 0), limit + 1, event_id)
    return listing(((note.id, note) for note in list(found)), limit, cursor)


@endpoint("POST", "/notes", 201)
def add_note(body: NewNote) -> Note:
    """Add a line to the digest. The same one sent again within a minute is stored once."""
    return write_note(store(), body.subject, body.text, now())


@endpoint("DELETE", "/notes/{id}", 204)
def remove_note(id: Row) -> None:
    """Remove a note."""
    if not delete_note(store(), id):
        not_found(f"There is no note {id}. GET /notes lists them.")
