"""Where a page's own content is. The rules for muted zones take their evidence from here."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from sitewatch.content.amounts import find_prices
from sitewatch.content.noise.phrases import AVAILABILITY, RECOMMENDED
from sitewatch.content.page.outline import Box, Outline, Passage
from sitewatch.content.page.sections import is_a_name

_FRAME = frozenset(("nav", "footer", "aside", "dialog", "noscript"))
_SUB = ("h2", "h3", "h4", "h5")
_BULK = 0.7


class Layout:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.root = outline, outline.boxes[0]
        self.declared = self._declared_main()
        self.title = self._title()
        self.main = self.declared or self._inferred_main()

    def is_outside(self, box: Box) -> bool:
        return box.end <= self.main.start or box.start >= self.main.end

    def is_around(self, box: Box) -> bool:
        return not self.has_title(box) and (self.is_outside(box) or self.is_above_title(box))

    def is_last(self, box: Box) -> bool:
        """Whether little follows it, other than what is outside the content too."""
        rest = self.outline.passages[box.end : self.main.end][:50]
        return sum(len(each.text) - each.linked for each in rest) < 300

    def has_a_headline(self, box: Box) -> bool:
        """A first screen's claim, which some pages keep in their header."""
        headings = (each for each in self.outline.within(box) if each.box.level in (1, 2))
        return any(
            len(each.text) > 20 and not each.linked and not self._is_framed(each)
            for each in headings
        )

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

    def is_in_an_item(self, box: Box) -> bool:
        tags = ("article", "blockquote", "li", "figure")
        return any(each.tag in tags for each in box.lineage())

    def has_a_twin(self, box: Box) -> bool:
        """Each card of a list has its own header and footer."""
        return self._twins[box.tag, box.attributes.get("class")] > 1

    def share(self, box: Box) -> float:
        """Of the page's text, in which links count for a quarter."""
        return self._weight(box) / max(self._weight(self.root), 1)

    def is_outside_declared(self, box: Box) -> bool:
        return self.declared is not None and self.is_outside(box) and not self.has_title(box)

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.holds(self.title.index)

    def is_above_title(self, box: Box) -> bool:
        return self.title is not None and box.end <= self.title.index

    def is_the_content(self, box: Box) -> bool:
        """Such a box is never muted, whatever its tag or name."""
        if self.declared and self.is_outside(box):
            return False
        if box.start <= self.main.start and self.main.end <= box.end and self.declared:
            return True
        whole = self.declared or self.root
        share = self._weight(box) / max(self._weight(whole), 1)
        if self.has_title(box):
            return share > 0.3
        return share > (0.6 if self.title is None or self.is_just_below_title(box) else 0.9)

    def is_just_below_title(self, box: Box) -> bool:
        """Whether the page has little to say between its title and this box."""
        if self.title is None or box.start <= self.title.index:
            return False
        between = self.outline.passages[self.title.index + 1 : box.start]
        return len(between) < 8 and sum(len(each.text) for each in between) < 120

    def link_share(self, box: Box) -> float:
        return 1 - self.outline.prose(box) / max(self.outline.size(box), 1)

    def has_offer(self, box: Box) -> bool:
        """Whether it states a price or availability."""
        return any(
            find_prices(each.text) or (len(each.text) < 40 and AVAILABILITY.search(each.text))
            for each in self.outline.within(box)[:60]
        )

    def has_downloads(self, box: Box) -> bool:
        return 3 * sum(bool(each.files) for each in self.outline.within(box)) >= box.count

    @cached_property
    def heart(self) -> tuple[int, int]:
        """From the title to the end of the last paragraph of the main content."""
        start = self.title.index if self.title else self.main.start
        passages = reversed(self.outline.passages[start : self.main.end])
        last = next((each for each in passages if len(each.text) - each.linked > 150), None)
        return max(start, self.main.start), last.index + 1 if last else self.main.end

    @cached_property
    def teasers(self) -> dict[int, Passage]:
        """Headings such as "You may also like", by their position and by the next."""
        headings = (
            self.outline.passages[box.start] for box in self.outline.boxes if box.tag in _SUB
        )
        found = (each for each in headings if len(each.text) < 60 and RECOMMENDED.search(each.text))
        return {at: each for each in found for at in (each.index, each.index + 1)}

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

    @cached_property
    def _twins(self) -> Counter[tuple[str, str | None]]:
        return Counter((box.tag, box.attributes.get("class")) for box in self.outline.boxes)

    @cached_property
    def _frame(self) -> list[Box]:
        return outermost(box for box in self.outline.boxes if box.tag in _FRAME)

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


def links_in(box: Box) -> list[str]:
    return [link.attrs.get("href") or "" for link in box.node.css("a[href]")]


def outermost(boxes: Iterable[Box]) -> list[Box]:
    found: list[Box] = []
    for box in boxes:
        if not found or box.start >= found[-1].end:
            found.append(box)
    return found
