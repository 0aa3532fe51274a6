"""The fixed words of the public interface."""

from typing import Literal, get_args

Limit = Literal["max_pages", "max_depth"]
Mode = Literal["full", "quick", "discover"]
Layer = Literal["site", "product", "message"]
Confidence = Literal["anchored", "positional"]
Health = Literal["ok", "degraded", "paused"]
MissingReason = Literal["404", "410", "soft_404", "moved", "not_discovered"]
EditKind = Literal["changed", "added", "removed"]
EDIT_KINDS = get_args(EditKind)
EventKind = Literal[
    EditKind,
    "page_new",
    "page_missing",
    "page_moved",
    "page_restored",
    "link_broken",
    "fault",
    "recovered",
]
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

# The scripts that are written without spaces (Thai to Khmer, kana, Han), for a character class.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
