"""What a request carries to have a screenshot of its page taken, and what it gets back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitewatch.content.appearance.screenshot import Layout

WIDTH, MAX_HEIGHT = 1280, 10_000
# For the browser's context, so that a page is drawn alike on any desktop.
CONTEXT = {
    "viewport": {"width": WIDTH, "height": 800},
    "device_scale_factor": 1,
    "color_scheme": "light",
    "reduced_motion": "reduce",
}


@dataclass(eq=False)
class Shot:
    """`meta["shot"]` of a request with `meta["render"]`."""

    ignore: tuple[str, ...] = ()  # CSS selectors
    filled: dict[str, str] = field(default_factory=dict)  # a secret's `${NAME}`, by its field
    is_fresh: bool = False  # no style or image is taken from what the run has fetched already
    # Of the last rendering.
    images: dict[str, str] = field(default_factory=dict)  # the digest of each, by its URL
    lost: set[str] = field(default_factory=set)  # styles, images and fonts whose servers were down
    png: bytes = b""
    layout: "Layout | None" = None
