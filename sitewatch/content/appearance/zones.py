"""The muted parts of a page that are masked in its screenshot."""

from sitewatch.config.model import PageRules
from sitewatch.content.extraction import normalize
from sitewatch.content.html.selectors import selector_of
from sitewatch.content.noise import roles
from sitewatch.content.values import Capture, Unreadable

# These carry a site's colours and its logo. Their text is masked where it differs, like any text.
_FRAME = (roles.MENU, roles.HEADER, roles.FOOTER)


def masked_zones(url: str, html: bytes) -> list[str]:
    """A selector for each zone such as a banner, an advert or a list of related posts."""
    try:
        outline = normalize(Capture(url, html, "text/html; charset=utf-8"), PageRules()).outline
    except Unreadable:
        return []
    zones = outline.zones if outline else {}
    return [selector_of(box.node) for box, reason in zones.items() if reason not in _FRAME]
