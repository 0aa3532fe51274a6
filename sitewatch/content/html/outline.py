"""The text of a page in reading order, and the block elements around it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import cached_property
from itertools import accumulate, groupby
from operator import attrgetter
from typing import Literal

from msgspec import Struct
from selectolax.lexbor import LexborNode

CELLS = frozenset(("td", "th"))
SEPARATOR = " › "  # between the names of a path

_DEEPEST_SECTION = 4  # an h5 or h6 is a label more often than a title
_FARTHEST_ANCESTOR = 100  # keeps the work linear on a page with thousands of unclosed tags


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """The element, then its ancestors."""
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def is_within(node: LexborNode | None, elements: Container[int]) -> bool:
    """Whether it is one of the elements, by `mem_id`, or is inside one."""
    return any(each.mem_id in elements for each in lineage(node))


def element_beside(node: LexborNode, side: Literal["prev", "next"]) -> LexborNode | None:
    """Its nearest sibling on that side which is no text or comment."""
    other: LexborNode | None = getattr(node, side)
    while other is not None and not other.is_element_node:
        other = getattr(other, side)
    return other


class Box(Struct, eq=False, gc=False):
    """A block element. It holds the passages from `start` up to `end`."""

    node: LexborNode
    tag: str  # or the tag that its role stands for
    attributes: dict[str, str | None]
    parent: Box | None
    start: int
    end: int = 0
    level: int = 0  # of the heading that it is, or is in
    cell: Box | None = None  # the nearest table cell above it

    def lineage(self) -> Iterator[Box]:
        """Itself, then its ancestors."""
        box: Box | None = self
        for _ in range(_FARTHEST_ANCESTOR):
            if box is None:
                return
            yield box
            box = box.parent

    def holds(self, index: int) -> bool:
        return self.start <= index < self.end

    @property
    def count(self) -> int:
        return self.end - self.start

    @property
    def names(self) -> str:
        return f"{self.attributes.get('class') or ''} {self.attributes.get('id') or ''}"


class Passage(Struct, eq=False, gc=False):
    """A run of text between two block boundaries: a paragraph, list item, cell or heading."""

    index: int
    text: str
    box: Box
    seamed: str  # the text, with a mark where each inline element starts
    linked: int = 0  # how many of its characters are in links
    files: tuple[tuple[str, str], ...] = ()  # the label and address of each download
    noise: str | None = None
    regions: tuple[str, ...] = ()  # the named ones that match all or a part of it
    heading: Heading | None = None

    @property
    def cell(self) -> Box | None:
        return self.box if self.box.tag in CELLS else self.box.cell

    @property
    def is_mostly_linked(self) -> bool:
        return 2 * self.linked > len(self.text)

    @property
    def is_heading(self) -> bool:
        return self.heading is not None and self.heading.index == self.index

    @property
    def section(self) -> Heading | None:
        """The heading that starts its section."""
        heading = self.heading
        while heading and heading.level > _DEEPEST_SECTION:
            heading = heading.parent
        return heading


class Heading(Struct, eq=False, gc=False):
    index: int
    text: str
    level: int
    end: int  # no passage from here on stands under it
    parent: Heading | None

    @property
    def path(self) -> list[Heading]:
        return [*self.parent.path, self] if self.parent else [self]


class SectionText(Struct, gc=False):
    """A section's heading path, its text, and the passages that the text is made of."""

    path: str
    text: str
    passages: list[Passage]


# A link or picture: the index of the passage that it is in or before, its address as written, and
# its box and element. A plain tuple, since a page may have thousands.
Anchor = tuple[int, str, Box, LexborNode]


class Outline:
    """A page's passages in reading order, with the boxes that hold them."""

    def __init__(self, passages: list[Passage], boxes: list[Box], hrefs: list[str]) -> None:
        self.passages = passages
        self.boxes = boxes  # those with text, and all cells; a parent comes before its children
        self.hrefs = hrefs  # of its links, image maps and frames, as written
        self.anchors: list[Anchor] = []
        self.ignored: frozenset[int] = frozenset()  # the elements that `ignore` matches
        self.main: Box | None = None
        self.zones: dict[Box, str] = {}  # the muted boxes, with the reason
        self.evidence: dict[Box, str] = {}  # for that reason
        self.kept: dict[Passage, str] = {}  # see `kept_text`

    def mute(self, box: Box, reason: str) -> None:
        self.zones[box] = reason
        for passage in self.within(box):
            passage.noise = reason

    def is_ignored(self, node: LexborNode) -> bool:
        return bool(self.ignored) and is_within(node, self.ignored)

    def is_in_main(self, passage: Passage) -> bool:
        """True of every passage where the main content is not known."""
        return self.main is None or self.main.holds(passage.index)

    @property
    def texts(self) -> list[str]:
        return [passage.text for passage in self.passages]

    def ignore_text(self, strip: Callable[[str], str]) -> None:
        self.kept = {passage: strip(passage.text) for passage in self.passages}

    def kept_text(self, passage: Passage) -> str:
        """Its text without what `ignore_text` matches."""
        return self.kept.get(passage, passage.text)

    def within(self, box: Box) -> list[Passage]:
        return self.passages[box.start : box.end]

    def text_of(self, box: Box) -> str:
        return " ".join(passage.text for passage in self.within(box))

    def size(self, box: Box) -> int:
        return self._sizes[box.end] - self._sizes[box.start]

    def prose(self, box: Box) -> int:
        """How many of its characters are outside links."""
        return self.size(box) - self._linked[box.end] + self._linked[box.start]

    def children(self, box: Box) -> list[Box]:
        return self._children.get(box, [])

    @cached_property
    def sections(self) -> list[SectionText]:
        """The content, without noise. Ask only once all of that is muted."""
        content = [passage for passage in self.passages if not passage.noise]
        runs = (list(run) for _, run in groupby(content, attrgetter("heading")))
        sections = []
        for heading, group in groupby(runs, lambda run: run[0].section):
            passages = [passage for run in group for passage in run]
            path = SEPARATOR.join(each.text for each in heading.path) if heading else ""
            text = "\n".join([self.kept.get(passage, passage.text) for passage in passages])
            sections.append(SectionText(path, text, passages))
        return sections

    @cached_property
    def _sizes(self) -> list[int]:
        return [0, *accumulate([len(passage.text) for passage in self.passages])]

    @cached_property
    def _linked(self) -> list[int]:
        return [0, *accumulate([passage.linked for passage in self.passages])]

    @cached_property
    def _children(self) -> dict[Box | None, list[Box]]:
        children: dict[Box | None, list[Box]] = {}
        for box in self.boxes:
            children.setdefault(box.parent, []).append(box)
        return children
