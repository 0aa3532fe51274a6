"""An event's screenshots: the files, and what its view needs to lay them out."""

from typing import NamedTuple

from flask import Blueprint, Response, url_for

from sitewatch.content.appearance.areas import grown, overlap
from sitewatch.content.appearance.crops import Side, windows
from sitewatch.content.appearance.screenshot import CONTENT_TYPE, size_of
from sitewatch.digest.pictures import sides_of
from sitewatch.events import Event
from sitewatch.store import captures
from sitewatch.vocabulary import Area
from sitewatch.web.context import not_found, store

_OUTLINE = 3  # pixels between an area and its outline, and between that and the edge

views = Blueprint("screenshots", __name__, url_prefix="/screenshots")


class Shown(NamedTuple):
    url: str
    width: int
    height: int
    areas: tuple[Area, ...]
    window: Area  # the part that shows the change best


@views.get("/<digest>")
def screenshot(digest: str) -> Response:
    is_screenshot = captures.capture_type(store(), digest) == CONTENT_TYPE
    file = captures.body_of(store(), digest) if is_screenshot else None
    if file is None:
        not_found("The store has no such screenshot. It may have been past `keep_history`.")
    return Response(file, mimetype=CONTENT_TYPE, headers={"Cache-Control": "private, max-age=3600"})


def shown_for(event: Event) -> list[Shown]:
    """Those of the event's screenshots that are kept, the earlier first."""
    sides = sides_of(store(), event)
    if not sides:
        return []
    return list(map(_shown, sides, sides.values(), windows(list(sides.values()))))


def _shown(ref: str, side: Side, window: Area) -> Shown:
    width, height = size_of(side.file)
    inside = grown(Area(0, 0, width, height), -_OUTLINE)
    outlines = tuple(overlap(grown(area, _OUTLINE), inside) for area in side.areas)
    return Shown(url_for("screenshots.screenshot", digest=ref), width, height, outlines, window)
