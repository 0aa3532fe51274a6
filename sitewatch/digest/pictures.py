"""The crops of events' screenshots that a message or a digest carries."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sitewatch.events import EDIT_KINDS, Event
from sitewatch.store import captures
from sitewatch.store.database import Store

if TYPE_CHECKING:
    from sitewatch.content.appearance.crops import Side

logger = logging.getLogger(__name__)


def crops_of(store: Store, events: Iterable[Event], limit: int) -> dict[str, bytes]:
    """A JPEG for each of the first events that has something to show, by the event's id."""
    crops: dict[str, bytes] = {}
    for event in filter(_can_be_seen, events):
        if len(crops) == limit:
            break
        from sitewatch.content.appearance.crops import crop

        try:
            if sides := sides_of(store, event):
                crops[event.id] = crop(list(sides.values()))
        except Exception:  # the news is whole without its picture
            logger.info("Could not crop the screenshots of event %s", event.id, exc_info=True)
    return crops


def sides_of(store: Store, event: Event) -> dict[str, "Side"]:
    """The event's screenshots by their refs, the earlier first. None if the later is not kept."""
    from sitewatch.content.appearance.crops import Side

    both = (
        (event.previous_screenshot_ref, event.previous_areas),
        (event.screenshot_ref, event.areas),
    )
    found = {
        ref: Side(file, areas or ())
        for ref, areas in both
        if ref and (file := captures.body_of(store, ref))
    }
    return found if event.screenshot_ref in found else {}


def file_name(event_id: str) -> str:
    """The name of an event's crop."""
    return f"change-{event_id}.jpg"


def _can_be_seen(event: Event) -> bool:
    """An edit that has no place on the page, such as one of its description, gets no picture."""
    is_placed = bool(event.areas or event.previous_areas) and event.kind in EDIT_KINDS
    return bool(event.screenshot_ref) and (is_placed or event.kind == "redesigned")
