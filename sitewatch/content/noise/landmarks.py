"""Finds a page's title and its main content."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from sitewatch.content.html.headings import is_a_name
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.noise.phrases import ACCEPT, CONSENT_NAME

_FRAME = frozenset(("nav", "footer", "aside", "dialog", "noscript"))
_CONSENT = re.compile(CONSENT_NAME)
_BULK = 0.7


class Landmarks:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.root = outline, outline.boxes[0]
        self.declared = self._declared_main()
        self.title = self._title()
        self.main = self.declared or self._inferred_main()

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.holds(self.title.index)

    def _weight(self, box: Box) -> float:
        return (self.outline.size(box) + 3 * self.outline.prose(box)) / 4

    def _declared_main(self) -> Box | None:
        mains = [box for box in self.outline.boxes if box.tag == "main"]
        if not mains:
            return None
        first, last = mains[0], mains[-1]
        main = next((box for box in first.lineage() if box.end >= last.end), self.root)
        others = self._weight(self.root) - self._weight(main) - self._framing(main)
        # Some pages close `main` early, or give the name to their first screen alone.
        return main if self._weight(main) >= min(others / 4, 2000) else None

    def _framing(self, main: Box) -> float:
        frame = (box for box in self._frame if not main.holds(box.start))
        return sum(self._weight(box) for box in frame if not box.holds(main.start))

    def _is_framed(self, passage: Passage) -> bool:
        return any(box.holds(passage.index) for box in self._frame)

    def _comes_late(self, heading: Passage) -> bool:
        """Whether much of the page has been said before it, so that it cannot be the title."""
        above = replace(self.root, end=heading.index)
        frame = sum(self._weight(box) for box in self._frame if box.end <= heading.index)
        said, whole = self._weight(above) - frame, self._weight(self.root) - frame
        if heading.box.level == 1:
            return said > 1000 and said > 0.6 * whole
        return said > 0.3 * whole

    @cached_property
    def _frame(self) -> list[Box]:
        return _outermost(
            box
            for box in self.outline.boxes
            if box.tag in _FRAME or (box.end - box.start > 20 and _is_a_consent_manager(box))
        )

    def _title(self) -> Passage | None:
        """The page's own heading, rather than the site's name in its masthead."""
        outline = self.outline
        headings = [outline.passages[box.start] for box in outline.boxes if box.tag == "h1"]
        if not headings:
            headings = [outline.passages[box.start] for box in outline.boxes if box.tag == "h2"][:3]
        own = [
            each
            for each in headings[:20]
            if is_a_name(each.text)
            if each.linked < len(each.text) / 2 or len(headings) == 1
            if not self._is_framed(each)
        ]
        inside = [each for each in own if self.declared and self.declared.holds(each.index)]
        if self.declared:
            return next(iter(inside or [each for each in own if each.box.level == 1]), None)
        return own[0] if own and not self._comes_late(own[0]) else None

    def _inferred_main(self) -> Box:
        """The smallest box with the title and the bulk of the text."""
        main, whole = self.root, self._weight(self.root)
        for box in self.outline.boxes:
            is_bulk = box.parent is main and self._weight(box) >= _BULK * whole
            if is_bulk and box.count > 1 and (self.title is None or self.has_title(box)):
                main = box
        return main


def _is_a_consent_manager(box: Box) -> bool:
    """Its list of cookies can be many times as long as the page."""
    if not _CONSENT.search(box.names.lower()) or box.node.css_first("main, h1"):
        return False
    return any(ACCEPT.search(button.text()) for button in box.node.css("button"))


def _outermost(boxes: Iterable[Box]) -> list[Box]:
    found: list[Box] = []
    for box in boxes:
        if not found or box.start >= found[-1].end:
            found.append(box)
    return found
