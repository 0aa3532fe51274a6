"""From an event to the rule that would mute its like."""

import re
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.content.diff.words import word_diff
from sitewatch.events import Event
from sitewatch.history.suggestions import literal
from sitewatch.sitewide.state import Page

_LONGEST_PATTERN = 300
_ANY_NUMBER = r"[\d.,:]+"
_WITH_FIELDS = ("html", "json", "xml")


class MuteProposal(Struct, frozen=True, kw_only=True):
    by: Literal["css", "text"]  # the steadier of the two
    css: str
    text: str
    scope: Literal["page", "site"]


def place_of(event: Event, site: Site | None, page: Page | None) -> str | None:
    """The selector of the part that was edited: the event's own, or its named region's."""
    regions = page.rules(site).regions if site and page else ()
    return event.selector or next((r.css for r in regions if r.name == event.region), None)


def propose_mute(event: Event, site: Site, page: Page) -> MuteProposal:
    """Metadata, JSON and XML have no selector, but `ignore_text` also sees `region: value`."""
    css, text = place_of(event, site, page) or "", text_pattern(event)
    content_type = page.baseline.content_type.lower() if page.baseline else ""
    if not css and any(kind in content_type for kind in _WITH_FIELDS):
        text = f"^{literal(event.region)}: .*"
    # A selector that counts places is upset by one new paragraph.
    is_text_steadier = ":nth-" in css and _ANY_NUMBER in text and ".*" not in text
    return MuteProposal(
        by="text" if is_text_steadier or not css else "css",
        css=css,
        text=text,
        scope="site" if event.pages else "page",
    )


def text_pattern(event: Event) -> str:
    """A regular expression that fits both of an event's values: what differs may be anything."""
    before, after = (
        (value or "").partition("\n")[0][:_LONGEST_PATTERN]
        for value in (event.previous_value, event.current_value)
    )
    parts = [""]
    for piece in word_diff(before or after, after or before):
        if piece.kind == "same":
            parts.append(literal(piece.text))
        elif re.fullmatch(_ANY_NUMBER, piece.text):
            parts.append(_ANY_NUMBER)
        else:
            parts.append(".*")
    pattern = "".join(now for was, now in pairwise(parts) if now != was)
    is_specific = re.search(r"(?<!\\)[^\W\d]{2}", pattern)
    fits = is_specific and all(re.search(pattern, value) for value in (before, after) if value)
    literals = (f"^{literal(value)}$" for value in (before, after) if value)
    return pattern if fits else "|".join(literals)
