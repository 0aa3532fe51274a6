"""The fixed words of the public interface."""

from typing import Literal, NamedTuple

Limit = Literal["max_pages", "max_depth", "closespider"]
Mode = Literal["full", "quick", "discover"]
Layer = Literal["site", "product", "message"]
DigestFormat = Literal["html", "json", "md"]
Confidence = Literal["anchored", "positional"]
Health = Literal["ok", "degraded", "paused"]
MissingReason = Literal["404", "410", "soft_404", "moved", "not_discovered"]
EditKind = Literal["changed", "added", "removed"]
ModelVerdict = Literal["pending", "raised", "not_raised", "unanswered"]
Priority = Literal["high", "normal", "low"]
Aspect = Literal["text", "metadata", "link", "picture", "state", "appearance"]
Availability = Literal["in_stock", "out_of_stock", "preorder"]
Cause = Literal[
    "http_error",
    "timeout",
    "network",
    "tls",
    "rate_limited",
    "blocked",
    "robots",
    "needs_js",
    "empty",
    "too_large",
    "unreadable",
    "region_empty",
    "degraded",
]


class Area(NamedTuple):
    """A rectangle on a screenshot, in pixels from its top left corner."""

    x: int
    y: int
    width: int
    height: int


LAYERS: tuple[Layer, ...] = ("product", "message", "site")  # as a reader is shown them

# What to do about a crawl that a limit has cut short.
LIMIT_ADVICE = {
    "max_pages": "The site has more pages than `max_pages` lets it watch. Raise it, or narrow the"
    " crawl with `include` or `exclude`.",
    "max_depth": "Some links lie deeper than `max_depth`, and were not followed. Raise it to watch"
    " them.",
    "closespider": "Scrapy closed the spider early, as a CLOSESPIDER_* setting asks, so some pages"
    " were not checked. The next run that gets to its end checks them.",
}

# The scripts that are written without spaces (Thai to Khmer, kana, Han), for a character class.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
