"""What the event's page asks the frames of its two captures to outline."""

from sitewatch.config.model import PageRules, Site
from sitewatch.content import Capture, Document, Unreadable
from sitewatch.content.diff.locating import Spot, locate
from sitewatch.content.extraction import normalize
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.history.queries import origin_of
from sitewatch.history.surroundings import LARGEST_CAPTURE
from sitewatch.history.versions import find_capture
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store

FrameQuery = dict[str, str]


def outlines_of(
    store: Store, event: Event, site: Site | None, page: Page | None
) -> tuple[FrameQuery, FrameQuery]:
    """The parameters of `captures.frame` for the capture before an edit, and for that after it."""
    regions = page.rules(site).regions if site and page else ()
    css = next((region.css for region in regions if region.name == event.region), None)
    refs = event.previous_evidence_ref, event.evidence_ref
    before, after = (_document(store, ref, event.doc_id) for ref in refs)
    if before and after:
        spots = locate(event, before, after, css)
        return _query(spots[0]), _query(spots[1])
    if css:
        return {"mark": css}, {"mark": css}
    # The event's selector was made from one of the captures, and may find anything in the other.
    selected = {"mark": event.selector} if event.selector else {}
    return (selected, {}) if event.current_value is None else ({}, selected)


def _document(store: Store, ref: str | None, doc_id: str | None) -> Document | None:
    """None for a capture that is gone, unreadable or too large."""
    try:
        stored = find_capture(store, ref or "")
        if len(stored.body) > LARGEST_CAPTURE:
            return None
        url = origin_of(store, stored.digest, doc_id)[1]
        return normalize(Capture(url, stored.body, stored.content_type), PageRules(), True)
    except (UsageError, Unreadable):
        return None


def _query(spot: Spot) -> FrameQuery:
    """Elements go by their numbers, as for the picker."""
    if not spot.elements:
        return {}
    numbers = {node.mem_id: at for at, node in enumerate(spot.elements[0].parser.css("*"))}
    found = [numbers[node.mem_id] for node in spot.elements if node.mem_id in numbers]
    return {"elements": ",".join(map(str, found))} | ({"edge": spot.edge} if spot.edge else {})
