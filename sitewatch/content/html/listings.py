"""The entries of a page's listings: posts, products or jobs that stand one after another.

An entry is an element, or a heading or term with the elements after it. It is known by having
others of its shape beside it, whatever the tags and classes are.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.tables import cells_of
from sitewatch.content.html.text import SEAM, squeezed

_MOST_PASSAGES = 20  # of an entry, unless its title is a linked heading
_MOST_HEADINGS = 80  # looked at in one element
_LONGEST_BRIEF = 600  # characters; longer parts without a linked title are a text's sections
_LISTS = frozenset(("ul", "ol", "dl", "dd", "pre", "table", "thead", "tbody", "tfoot", "select"))
_PROSE_END = (".", "…", "。", "]")


class Entry(Struct, eq=False):
    """The passages from `start` up to `end`."""

    start: int
    end: int
    title: Passage
    address: str  # where its title leads, or else all of its links, as written
    shape: tuple[object, ...]
    is_linked: bool  # its title is a link to a page
    is_teaser: bool = False  # it stands for the page at its address
    is_repeated: bool = False  # others of its shape stand beside it


def entries_of(pages: list[tuple[Outline, range]]) -> list[list[Entry]]:
    """For each version of a page, the entries within its range: in order, none inside another."""
    found = [list(_Finder(outline, window).candidates()) for outline, window in pages]
    # The last page of a blog may have one post, and so may the last row of a grid.
    shapes = {entry.shape for side in found for entry in side if entry.is_repeated}
    return [
        _unnested([e for e in side if e.is_repeated or (e.is_linked and e.shape in shapes)])
        for side in found
    ]


class _Part(Struct, eq=False):
    """A child of a box: an element, or else text that stands in the box itself."""

    start: int
    end: int
    box: Box | None
    heading: Passage | None = None  # its highest
    is_single: bool = True  # no other heading is as high

    @property
    def tag(self) -> str:
        return self.box.tag if self.box else ""

    @property
    def classes(self) -> frozenset[str]:
        return frozenset(((self.box and self.box.attributes.get("class")) or "").split())

    @property
    def look(self) -> tuple[str, frozenset[str]]:
        return self.tag, self.classes

    @property
    def level(self) -> int:
        return self.heading.box.level if self.heading else 0


class _Finder:
    def __init__(self, outline: Outline, window: range) -> None:
        self._outline, self._window = outline, window
        passages = outline.passages[window.start : window.stop]
        self._headings = [each.index for each in passages if each.is_heading]
        self._counts = Counter(each.text for each in passages)

    def candidates(self) -> Iterator[Entry]:
        """All that may be entries, though some lie inside others and some stand alone."""
        outline, window = self._outline, self._window
        done = window.start
        for box in outline.boxes:
            if box.start >= window.stop or box.end <= done or box.level or box.tag == "tr":
                continue
            if box in outline.zones:
                done = box.end
            if box.end <= done or (box.count == 1 and not outline.passages[box.start].linked):
                continue
            cell = outline.passages[box.start].cell if box.count else None
            if cell and cell.parent and box.count <= cell.count and cells_of(cell.parent, outline):
                continue  # a row of data is compared whole
            parts = list(self._parts(box))
            groups: dict[tuple[str, int], list[int]] = {}
            for at, part in enumerate(parts):
                if self._may_open(part):
                    groups.setdefault((part.tag, part.level), []).append(at)
            tags = Counter(part.tag for part in parts)
            for (tag, level), openers in groups.items():
                if not level and 2 * len(openers) <= tags[tag]:
                    continue  # a few paragraphs that happen to open with a link
                shape = (tag, level, box.tag, sum(1 for _ in box.lineage()))
                yield from self._listing(_runs(parts, openers), shape)

    def _parts(self, box: Box) -> Iterator[_Part]:
        at, window = max(box.start, self._window.start), self._window
        for child in self._outline.children(box):
            if child.count and child.end > window.start and child.start < window.stop:
                if child.start > at:
                    yield _Part(at, child.start, None)
                if child.start >= window.start and child.end <= window.stop:
                    yield self._part(child)
                at = child.end
        if at < box.end <= window.stop:
            yield _Part(at, box.end, None)

    def _part(self, box: Box) -> _Part:
        first, last = bisect_left(self._headings, box.start), bisect_left(self._headings, box.end)
        if first == last:
            return _Part(box.start, box.end, box)
        indexes = self._headings[first : min(last, first + _MOST_HEADINGS)]
        headings = [self._outline.passages[at] for at in indexes]
        # The headings after a linked one, unless they are links too, are those of its excerpt.
        above = list(takewhile(lambda each: not each.linked, headings))
        headings = above + [each for each in headings if each.linked]
        top = min(headings, key=lambda each: each.box.level, default=None)
        rivals = [each for each in headings if top and each.box.level == top.box.level]
        return _Part(box.start, box.end, box, top, len(rivals) <= 1)

    def _may_open(self, part: _Part) -> bool:
        if part.box is None or part.tag in _LISTS or not part.is_single:
            return False
        if part.heading or part.tag == "dt":
            return True
        if part.box.count == 1:
            return _is_a_line(self._outline.passages[part.start], part.box)
        return part.box.count <= _MOST_PASSAGES

    def _listing(self, runs: list[list[_Part]], shape: tuple[object, ...]) -> list[Entry]:
        passages = self._outline.passages
        start, end = runs[0][0].start, runs[0][-1].end
        if len(runs) == 1 and not any(each.linked for each in passages[start:end]):
            return []
        found = [(run, entry) for run in runs if (entry := self._entry(run, shape))]
        entries = [entry for _, entry in found]
        addresses = Counter(entry.address for entry in entries)
        all_lead_on = "" not in addresses and len(addresses) == len(entries)
        twins = Counter(self._tags(entry) for entry in entries)
        regular = [e for e in entries if twins[self._tags(e)] > 1 and self._is_brief(e)]
        is_regular = 2 * len(regular) > len(entries) and shape[0] != "tr"
        is_linked = 2 * sum(entry.is_linked for entry in entries) > len(entries)
        for at, (run, entry) in enumerate(found):
            near = found[max(at - 2, 0) : at] + found[at + 1 : at + 3]
            has_twin = any(_are_alike(run[0], other[0]) for other, _ in near)
            is_post = entry.is_linked and entry.title.is_heading and run[0].tag == "article"
            entry.is_repeated = is_post or (has_twin and (is_regular or is_linked))
            entry.is_teaser = addresses[entry.address] == 1 and (entry.is_linked or all_lead_on)
        return entries

    def _entry(self, run: list[_Part], shape: tuple[object, ...]) -> Entry | None:
        start, end = run[0].start, run[-1].end
        passages = self._outline.passages[start:end]
        title = next((part.heading for part in run if part.heading), None)
        title = title or max(passages, key=self._as_title)
        row = title.cell.parent if title.cell else None
        if title.noise or (row and start < row.start and not title.is_heading):
            return None
        if _is_link(title) and (address := _address_of(title)):
            return Entry(start, end, title, address, shape, True)
        if end - start == 1 or end - start > _MOST_PASSAGES:
            return None
        links = (link for part in run if part.box for link in _links(part.box.node))
        address = "" if title.files else " ".join(map(_href, links))
        return Entry(start, end, title, address, shape, False)

    def _as_title(self, passage: Passage) -> tuple[int, ...]:
        """Without a heading, it is the longest link that no other entry has, or the first name."""
        text, is_link = passage.text, _is_link(passage)
        is_name = not text.endswith(_PROSE_END) and text[0].isalpha()
        rank = len(text) if is_link else not any(map(str.isdigit, text))
        return self._counts[text] == 1, is_link, is_name, rank

    def _tags(self, entry: Entry) -> tuple[str, ...]:
        return tuple(each.box.tag for each in self._outline.passages[entry.start : entry.end])

    def _is_brief(self, entry: Entry) -> bool:
        passages = self._outline.passages[entry.start : entry.end]
        return sum(len(each.text) for each in passages) <= _LONGEST_BRIEF


def _runs(parts: list[_Part], openers: list[int]) -> list[list[_Part]]:
    """Each opener with the parts that belong to it, if no element holds them together."""
    first = parts[openers[0]]
    if not (first.heading or first.tag == "dt"):
        return [[parts[at]] for at in openers]
    tails = [
        list(takewhile(lambda part: not 0 < part.level <= first.level, parts[at + 1 : end]))
        for at, end in pairwise([*openers, len(parts)])
    ]
    is_bare = all(parts[at].end - parts[at].start == 1 for at in openers)
    if not (is_bare or (len(tails) > 1 and all(tails))):
        return [[parts[at]] for at in openers]
    if len(tails) > 1:  # what follows the last entry may be a pager, or a closing word
        looks = {part.look for tail in tails[:-1] for part in tail}
        tails[-1] = list(takewhile(lambda part: part.look in looks, tails[-1]))
    lead = _lead(parts, openers, tails)
    ends = [len(tail) - lead for tail in tails[:-1]] + [len(tails[-1])]
    return [parts[at - lead : at + 1 + end] for at, end in zip(openers, ends, strict=True)]


def _lead(parts: list[_Part], openers: list[int], tails: list[list[_Part]]) -> int:
    """How many parts of an entry, such as its date, stand before its title."""
    lead = min(map(len, tails[:-1]), default=0) - len(tails[-1])
    if not 0 < lead <= openers[0]:
        return 0
    above = {tuple(part.look for part in parts[at - lead : at]) for at in openers}
    return lead if len(above) == 1 else 0


def _are_alike(one: _Part, other: _Part) -> bool:
    is_marked = one.heading is not None or one.tag in ("li", "tr", "dt", "article")
    return is_marked or one.classes == other.classes or bool(one.classes & other.classes)


def _is_a_line(passage: Passage, box: Box) -> bool:
    """A link with its date or excerpt beside it. A bare link is an item like any other."""
    link = next(_links(box.node), None) if _is_link(passage) else None
    if link is None:
        return False
    return squeezed(link.text()) != squeezed(passage.text) or len(list(link.iter())) > 1


def _is_link(passage: Passage) -> bool:
    """Whether it is much of a link, or opens with one. A download is no page."""
    if passage.files or not passage.linked:
        return False
    if 3 * passage.linked >= len(passage.text):
        return True
    link = next(_links(passage.box.node), None) if passage.seamed.lstrip()[:1] == SEAM else None
    return link is not None and squeezed(passage.text).startswith(squeezed(link.text()))


def _address_of(title: Passage) -> str:
    """Of the longest link in it, or else of the one around it."""
    inner = max(_links(title.box.node), key=lambda link: len(link.text()), default=None)
    outer = (box.node for box in title.box.lineage() if box.tag == "a")
    link = inner or next(outer, None)
    return _href(link) if link else ""


def _links(node: LexborNode) -> Iterator[LexborNode]:
    return (link for link in node.css("a[href]") if _href(link))


def _href(link: LexborNode) -> str:
    """Empty for a link that leads to no other page."""
    href = (link.attrs.get("href") or "").strip().partition("#")[0]
    return "" if href.startswith(("mailto:", "tel:", "javascript:")) else href


def _unnested(entries: list[Entry]) -> list[Entry]:
    """Of a section and its cards, the cards. Of a card and its list of tags, the card."""
    kept: list[Entry] = []  # from the page's end backwards
    for entry in sorted(entries, key=lambda each: (-each.start, each.end)):
        inner = list(takewhile(lambda each: each.start < entry.end, reversed(kept)))  # noqa: B023
        if not (inner and _only_holds(entry, inner)):
            kept[len(kept) - len(inner) :] = [entry]
    return kept[::-1]


def _only_holds(outer: Entry, inner: list[Entry]) -> bool:
    if inner[-1].end > outer.end:
        return True
    if outer.is_linked and outer.title.is_heading:
        return sum(each.is_linked and each.title.is_heading for each in inner) > 1
    is_filled = 2 * sum(each.end - each.start for each in inner) >= outer.end - outer.start
    return is_filled and (len(inner) > 1 or (inner[0].is_linked and not outer.is_linked))
