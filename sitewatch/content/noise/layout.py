"""Where a box stands on its page. The rules for muted zones take their evidence from here."""

import re
from collections import Counter
from functools import cached_property

from msgspec.structs import replace

from sitewatch.content.amounts import find_prices
from sitewatch.content.html.outline import Box, Passage
from sitewatch.content.noise.landmarks import Landmarks
from sitewatch.content.noise.lexicon import EFFECTIVE
from sitewatch.content.noise.phrases import AVAILABILITY, COPYRIGHT, RECOMMENDED

_SUB = ("h2", "h3", "h4", "h5")
_NOTICE = re.compile(r"(?:(?:©|\(c\)|copyright) ?)+(?:19|20)\d\d", re.IGNORECASE)
_LICENCE = re.compile(r"licen[cs]e,? version", re.IGNORECASE)  # which is not the page's version


class Layout(Landmarks):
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

    def is_in_an_item(self, box: Box) -> bool:
        tags = ("article", "blockquote", "li", "figure")
        return any(each.tag in tags for each in box.lineage())

    def has_a_twin(self, box: Box) -> bool:
        """Each card of a list has its own header and footer."""
        return self._twins[box.tag, box.attributes.get("class")] > 1

    def is_listed(self, box: Box) -> bool:
        """One of three or more of its kind, side by side within the content."""
        return not self.is_around(box) and self._siblings[_kind(box)] > 2

    def is_above_the_footer(self, box: Box) -> bool:
        """Within the content of a page whose footer comes after that content."""
        return self._has_outer_footer and not self.is_outside(box)

    def part_of_main(self, box: Box) -> float:
        """Links count in full here, since they are all that a directory has."""
        size = 0 if self.is_outside(box) else self.outline.size(box)
        return size / max(self.outline.size(self.main), 1)

    def continues_main(self, box: Box) -> bool:
        """In a large headed section between a `main` that closed early and the footer."""
        start, end = self.main.end, self._footer_start
        if not start <= box.start < end or self.outline.passages[start].box.level != 2:
            return False
        return 2 * self.outline.size(replace(box, start=start, end=end)) > self.outline.size(
            self.main
        )

    def share(self, box: Box) -> float:
        """Of the page's text, in which links count for a quarter."""
        return self._weight(box) / max(self._weight(self.root), 1)

    def is_outside_declared(self, box: Box) -> bool:
        return self.declared is not None and self.is_outside(box) and not self.has_title(box)

    def is_above_title(self, box: Box) -> bool:
        return self.title is not None and box.end <= self.title.index

    def is_the_content(self, box: Box) -> bool:
        """Such a box is never muted, whatever its tag or name."""
        if box.tag == "main":
            return True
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
        end = self.sign_off.start if self.sign_off else self.main.end
        passages = reversed(self.outline.passages[start:end])
        last = next((each for each in passages if len(each.text) - each.linked > 150), None)
        return max(start, self.main.start), last.index + 1 if last else end

    @cached_property
    def sign_off(self) -> Box | None:
        """A closing copyright notice within `main`, on a page that wraps its frame in that too."""
        if not self.outline.passages or self.main.end < self.root.end:
            return None
        closing = self.outline.passages[-1].box.lineage()
        inside = (box for box in closing if box.start > self.main.start)
        return next((b for b in inside if self._is_a_notice(b) and self._follows_the_bulk(b)), None)

    def _is_a_notice(self, box: Box) -> bool:
        if self.outline.prose(box) > 300 or not _NOTICE.match(
            self.outline.passages[box.start].text
        ):
            return False
        has_parts = any(each.box.level or each.files for each in self.outline.within(box))
        is_dated = EFFECTIVE.search(_LICENCE.sub("", self.outline.text_of(box)))
        return not (has_parts or is_dated or self.has_offer(box))

    def _follows_the_bulk(self, box: Box) -> bool:
        """Whether it stands beside a wrapper that has most of the page's other text."""
        siblings = self.outline.children(box.parent) if box.parent else []
        rest = self._weight(self.root) - self._weight(box)
        before = (each for each in siblings if each.end <= box.start and each.count > 1)
        return any(self._weight(each) > 0.7 * rest for each in before)

    @cached_property
    def teasers(self) -> dict[int, Passage]:
        """Headings such as "You may also like", by their position and by the next."""
        headings = (
            self.outline.passages[box.start] for box in self.outline.boxes if box.tag in _SUB
        )
        found = (each for each in headings if len(each.text) < 60 and RECOMMENDED.search(each.text))
        return {at: each for each in found for at in (each.index, each.index + 1)}

    @cached_property
    def _footer_start(self) -> int:
        footers = (box for box in self._frame if box.tag == "footer")
        return next((box.start for box in footers if box.start >= self.main.end), 0)

    @cached_property
    def _has_outer_footer(self) -> bool:
        after = self.outline.passages[self.main.end :][:200]
        return bool(self._footer_start) or any(COPYRIGHT.search(each.text) for each in after)

    @cached_property
    def _siblings(self) -> Counter[object]:
        return Counter(map(_kind, self.outline.boxes))

    @cached_property
    def _twins(self) -> Counter[tuple[str, str | None]]:
        return Counter((box.tag, box.attributes.get("class")) for box in self.outline.boxes)


def _kind(box: Box) -> object:
    return box.parent, box.tag, box.attributes.get("class") or box.count


def links_in(box: Box) -> list[str]:
    return [link.attrs.get("href") or "" for link in box.node.css("a[href]")]
