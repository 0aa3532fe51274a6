"""The parts of a page that are muted whole, each with a selector: to list them, or to mask them."""

from sitewatch.config.model import PageRules
from sitewatch.content.extraction import normalize, parse_page
from sitewatch.content.html.selectors import ignored_by, selector_of
from sitewatch.content.match_limits import limit_of
from sitewatch.content.noise import roles
from sitewatch.content.values import Capture, MutedPassage, Unreadable, Version

# These carry a site's colours and its logo. Their text is masked where it differs, like any text.
_FRAME = (roles.MENU, roles.HEADER, roles.FOOTER)


def muted_passages(version: Version) -> list[MutedPassage]:
    """The parts of the page whose edits are muted, whatever they are."""
    outline = version.outline
    if outline is None:
        return []
    zones = sorted(outline.zones.items(), key=lambda zone: zone[0].start)
    found = []
    for box, reason in zones:
        why = f"{reason} ({outline.evidence[box]})" if box in outline.evidence else reason
        found.append(MutedPassage(outline.text_of(box), why, selector_of(box.node)))
    return found


def masked_zones(url: str, html: bytes) -> list[str]:
    """A selector for each part that a screenshot masks, such as a banner or related posts."""
    try:
        outline = normalize(Capture(url, html, "text/html; charset=utf-8"), PageRules()).outline
    except Unreadable:
        return []
    zones = outline.zones if outline else {}
    return [selector_of(box.node) for box, reason in zones.items() if reason not in _FRAME]


def as_standard_css(ignore: tuple[str, ...], html: str) -> list[str]:
    """The selectors of `ignore` for a browser, which lacks `:lexbor-contains` and limits."""
    ours = [css for css in ignore if ":lexbor-contains" in css or limit_of(css) is not None]
    try:
        nodes = ignored_by(parse_page(html), *ours) if ours else {}
    except Unreadable:
        nodes = {}
    return [css for css in ignore if css not in ours] + list(map(selector_of, nodes.values()))
