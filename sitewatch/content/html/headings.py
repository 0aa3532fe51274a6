"""Which heading each passage stands under."""

import re

from sitewatch.content.html.outline import Box, Heading, Outline, Passage
from sitewatch.content.html.struck import unmarked
from sitewatch.content.html.text import SIGNS

_NO_NAME = re.compile(rf"\W*|\w{{0,4}} ?[{SIGNS}] ?\d.{{0,25}}|[\d., ]+[{SIGNS}円元원].{{0,20}}")
_CONTAINERS = frozenset(("section", "article", "aside", "nav", "footer", "dialog", "li", "details"))


def assign_headings(outline: Outline) -> None:
    """A heading rules up to the next of its rank, or to the end of its container or card."""
    current: Heading | None = None
    for passage in outline.passages:
        while current and current.end <= passage.index:
            current = current.parent
        if passage.box.level and not passage.noise and is_a_name(passage.text):
            current = _heading(passage, current, outline)
        passage.heading = current


def is_a_name(text: str) -> bool:
    """Designers also set prices and ornaments in heading tags."""
    return not _NO_NAME.fullmatch(unmarked(text))


def _heading(passage: Passage, above: Heading | None, outline: Outline) -> Heading:
    level, earlier = passage.box.level, None
    while above and above.level >= level:
        earlier, above = above, above.parent
    end = len(outline.passages)
    for box in passage.box.lineage() if level > 1 else ():
        is_card = earlier is not None and _follows(box, earlier, outline)
        if box.end > passage.index + 1 and (box.tag in _CONTAINERS or is_card):
            end = box.end
            break
    return Heading(passage.index, passage.text, level, end, above)


def _follows(box: Box, earlier: Heading, outline: Outline) -> bool:
    """Whether the box comes straight after a sibling that holds the earlier heading."""
    if box.start <= earlier.index or not (box.parent and box.parent.holds(earlier.index)):
        return False
    before = outline.passages[earlier.index].box.lineage()
    return any(other.parent is box.parent and other.end == box.start for other in before)
