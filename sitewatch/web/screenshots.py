"""An event's screenshots: the files, and what its view needs to lay them out."""

from typing import NamedTuple

from flask import Blueprint, Response, url_for

from sitewatch.content.appearance.crops import Side, windows
from sitewatch.content.appearance.screenshot import CONTENT_TYPE, size_of
from sitewatch.digest.pictures import sides_of
from sitewatch.events import Event
from sitewatch.store import captures
from sitewatch.vocabulary import Area
from sitewatch.web.context import not_found, store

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
    sides: dict[str, Side] = sides_of(store(), event)
    return [
        Shown(
            url_for("screenshots.screenshot", digest=ref), *size_of(side.file), side.areas, window
        )
        for (ref, side), window in zip(sides.items(), windows(list(sides.values())), strict=True)
    ]
