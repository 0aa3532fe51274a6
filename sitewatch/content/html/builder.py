"""Reads a page's outline: its text gathered into passages, and the boxes around them."""

import re
from collections.abc import Callable

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.html import elements, struck
from sitewatch.content.html.elements import (
    BLOCKS,
    INLINE,
    LEVELS,
    PERMALINKS,
    REFERRING,
    ROLES,
    STRUCK,
    UNSEEN,
)
from sitewatch.content.html.links import download_of
from sitewatch.content.html.outline import CELLS, Anchor, Box, Outline, Passage
from sitewatch.content.html.text import SEAM, SIGNS, spaced, visible
from sitewatch.content.html.walk import Enter, Leave, skip, walk

# Site builders give the sign, the amount and the cents a block each.
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|INR|SEK|NOK|DKK|PLN|CZK"
_HALVES = re.compile(
    rf"(?P<worded>(?:{_CODES})\n\d[\d.,]*(?:\D.{{0,20}})?"
    rf"|\d[\d.,]*\n(?:{_CODES}|kr|zł|Kč|円|元)\b\D{{0,20}})"
    rf"|[A-Z]{{0,2}}[{SIGNS}]\n\d[\d.,]*(?:\D.{{0,20}})?|\d[\d.,]*\n[€₽₫₴]\D{{0,20}}"
    rf"|[{SIGNS}]? ?\d+\n[.,]\d\d\D{{0,20}}|[{SIGNS}] ?\d+\n(?P<cents>00|95|\d9)"
)
_HALF_ENDS = frozenset(f"{SIGNS}0123456789DRPFKN")  # the letters end the codes
_LONGEST_FIRST_HALF, _LONGEST_SECOND_HALF = 10, 29  # characters; these spare the search


class Marks(Struct, frozen=True):
    """Elements that get special treatment, by `mem_id`."""

    ignored: frozenset[int] = frozenset()
    claimed: dict[int, tuple[str, ...]] = {}  # by these named regions
    listed_pictures: frozenset[int] = frozenset()
    cells: frozenset[int] = frozenset()  # inline elements that a role makes into table cells
    struck: frozenset[int] = frozenset()  # by their style
    left_out: frozenset[int] = frozenset()  # line numbers and edit links


def read_outline(body: LexborNode, roots: list[LexborNode], marks: Marks, base: str) -> Outline:
    """The text in `roots`, each of which counts as a block."""
    reader = _Reader(_Builder(body, base), marks)
    for root in roots:
        reader.read(root)
    return reader.outline()


class _Reader:
    """Tells the builder what each element of the walk is."""

    def __init__(self, builder: "_Builder", marks: Marks) -> None:
        self._builder, self._marks = builder, marks
        self._marked = marks.ignored.union(marks.claimed, marks.cells, marks.struck, marks.left_out)
        self._claims: list[tuple[tuple[str, ...], int, int]] = []

    def outline(self) -> Outline:
        outline = self._builder.outline()
        outline.anchors, outline.ignored = self._builder.anchors, self._marks.ignored
        for names, start, end in self._claims:
            # The second half of a price has joined the passage before it.
            for passage in outline.passages[max(min(start, end - 1), 0) : end]:
                passage.regions = tuple(dict.fromkeys(passage.regions + names))
        return outline

    def read(self, root: LexborNode) -> None:
        builder, marked, parts = self._builder, self._marked, self._builder.parts
        by_tag: dict[str, Enter] = {
            **dict.fromkeys(BLOCKS, builder.open),
            **dict.fromkeys(UNSEEN, self._enter_unseen),
            "a": builder.open_link,
        }

        def enter_maybe_marked(node: LexborNode, tag: str) -> Leave:
            if node.mem_id in marked and tag not in UNSEEN:
                is_block = tag in BLOCKS or node.mem_id in self._marks.cells
                return self._enter_marked(node, tag, is_block)
            return by_tag.get(tag, self._enter)(node, tag)

        leave = self._enter_marked(root, root.tag or "", is_block=True)
        if marked:
            walk(root, parts, enter_maybe_marked)
        else:
            by_tag["pre"] = self._enter_code
            walk(root, parts, self._enter, by_tag, INLINE)
        if leave:
            leave()

    def _enter_unseen(self, node: LexborNode, tag: str) -> Leave:
        if tag in REFERRING:
            self._builder.hrefs.append(node.attrs.get(REFERRING[tag]) or "")
        return skip

    def _enter_code(self, node: LexborNode, tag: str) -> Leave:
        leave = self._builder.open(node, tag)
        if not elements.is_plain_code(node):
            return leave
        self._builder.parts.append(node.text())
        self._builder.close()
        return skip

    def _enter(self, node: LexborNode, tag: str) -> Leave:
        builder = self._builder
        if tag == "a":
            return builder.open_link(node, tag)
        if tag in STRUCK:
            return builder.strike(None)
        if tag == "img":
            builder.note_anchor(node, elements.picture_address(node))
        if node.mem_id in self._marks.listed_pictures:
            builder.open(node, tag)
            builder.parts.append(node.attrs.get("alt") or "")
            return builder.close
        if elements.is_custom_block(node, tag):
            return builder.open(node, tag)
        if tag == "br":
            builder.break_line()
        else:
            builder.parts.append(elements.button_label(node) if tag == "input" else SEAM)
        return None

    def _enter_marked(self, node: LexborNode, tag: str, is_block: bool) -> Leave:
        builder = self._builder
        if node.mem_id in self._marks.left_out:
            return skip
        if node.mem_id in self._marks.ignored and not is_block:
            return builder.open_aside(node, tag)
        if is_block:
            builder.open(node, tag)
        leave = builder.close if is_block else self._enter(node, tag)
        if node.mem_id in self._marks.struck or (is_block and tag in STRUCK):
            leave = builder.strike(leave)
        names = self._marks.claimed.get(node.mem_id)
        return self._claiming(names, leave) if names else leave

    def _claiming(self, names: tuple[str, ...], leave: Leave) -> Leave:
        """`leave`, which then also notes the passages that the element had a part in."""
        builder, start = self._builder, self._builder.position

        def claim() -> None:
            if leave:
                leave()
            self._claims.append((names, start, builder.position + bool(builder.parts)))

        return claim


class _Builder:
    """Gathers text into passages and boxes, as elements open and close."""

    def __init__(self, body: LexborNode, base: str) -> None:
        self.parts: list[str] = []  # of the passage that is being read
        self.hrefs: list[str] = []
        self.anchors: list[Anchor] = []
        self._base = base
        self._box = Box(body, "html", {}, None, 0)
        self._boxes = [self._box]
        self._passages: list[Passage] = []
        self._files: tuple[tuple[str, str], ...] = ()
        self._preformatted = 0
        self._struck = 0  # open elements that strike their text out
        self._has_struck = False
        self._linked = 0
        self._link: LexborNode | None = None  # the open link, until it gets a box
        self._link_from: int | None = None  # where in `parts` the open link starts
        self._links_end = 0  # where in `parts` a row of nothing but links ends

    @property
    def position(self) -> int:
        return len(self._passages)

    def outline(self) -> Outline:
        self._box.end = len(self._passages)
        kept = [box for box in self._boxes if box.end > box.start or box.tag in CELLS]
        return Outline(self._passages, kept if self._passages else self._boxes[:1], self.hrefs)

    def open(self, node: LexborNode, tag: str) -> Leave:
        if self._link is not None:
            self._box_the_link(self._link)
        if self.parts:
            self._flush()
        parent, attributes = self._box, node.attributes
        if tag == "pre":
            self._preformatted += 1
        elif "role" in attributes and tag not in LEVELS:
            tag = ROLES.get(attributes["role"] or "", tag)
        level = parent.level or LEVELS.get(tag, 0)
        cell = parent if parent.tag in CELLS else parent.cell
        self._box = box = Box(node, tag, attributes, parent, len(self._passages), 0, level, cell)
        self._boxes.append(box)
        if self._preformatted:
            self.parts.append("")  # or the walk would drop the indentation that follows
        return self.close

    def close(self) -> None:
        box = self._box
        if self.parts:
            self._flush()
        if box.tag in CELLS and box.start == len(self._passages):
            self.parts.append(elements.icon_in(box.node))
            self._flush()
        elif box.tag == "pre":
            self._preformatted -= 1
        box.end = len(self._passages)
        self._box = box.parent or box

    def strike(self, leave: Leave) -> Leave:
        """Strikes out the text from here on. Returns what ends that, and then calls `leave`."""
        self.parts.append(struck.OPENS)
        self._struck, self._has_struck = self._struck + 1, True

        def end() -> None:
            self.parts.append(struck.CLOSES)
            self._struck -= 1
            if leave:
                leave()

        return end

    def open_aside(self, node: LexborNode, tag: str) -> Callable[[], None]:
        """An inline element as a block, while the sentence around it goes on without it."""
        parts, state = self.parts[:], (self._linked, self._link, self._link_from, self._files)
        self.parts.clear()
        self._linked, self._link, self._link_from, self._files = 0, None, None, ()
        self.open(node, tag)

        def resume() -> None:
            self.close()
            self.parts[:] = parts
            self._linked, self._link, self._link_from, self._files = state

        return resume

    def note_anchor(self, node: LexborNode, address: str) -> None:
        self.anchors.append((len(self._passages), address, self._box, node))

    def break_line(self) -> None:
        if self._box.level or self._preformatted:
            self.parts.append("\n")
        else:
            self._flush()

    def open_link(self, node: LexborNode, tag: str) -> Leave:
        parts, href = self.parts, node.attrs.get("href")
        self.hrefs.append(href or "")
        if href is None or self._link_from is not None:
            parts.append(SEAM)
            return None
        if self._links_end and self._follows_a_link():
            self._flush()
        self.note_anchor(node, href)
        if download := download_of(node, href, self._base):
            self._files += (download,)
        self._link, self._link_from = node, len(parts)
        parts.append(SEAM)
        return self._close_link

    def _follows_a_link(self) -> bool:
        """In a row of links, each is an item."""
        between = "".join(self.parts[self._links_end :]).strip(f"{SEAM} \n\t|·•")
        return not (between or self._box.level or self._preformatted)

    def _close_link(self) -> None:
        parts, start = self.parts, self._link_from
        if self._link is None:
            self.close()
        elif parts and parts[-1] in PERMALINKS:
            parts.pop()
        else:
            self._linked += len("".join(parts[start:]))
            self._links_end = 0 if start else len(parts)
        self._link = self._link_from = None

    def _box_the_link(self, link: LexborNode) -> None:
        """A link around blocks is a block itself: often a whole card."""
        inside, files = self.parts[self._link_from :], self._files
        del self.parts[self._link_from :]
        self._link = self._link_from = None
        self._files = ()
        self.open(link, "a")
        self.parts += inside
        self._link_from, self._files = 0, files

    def _flush(self) -> None:
        parts, linked = self.parts, self._linked
        if self._link_from is not None:
            linked += len("".join(parts[self._link_from :]))
            self._link_from = 0
        text = "".join(parts)
        if self._has_struck:
            text = struck.with_marks(text, self._struck)
        text = seamed = visible(text)
        parts.clear()
        self._linked = self._links_end = 0
        if SEAM in text:
            text = (text if self._preformatted else spaced(text)).replace(SEAM, "")
        text = text.strip("\n").rstrip() if self._preformatted else " ".join(text.split())
        if not text and self._files and self._link_from is None:
            text = self._files[0][1].rpartition("/")[2]
        if text and not (len(text) <= _LONGEST_SECOND_HALF and self._completes_a_price(text)):
            passages, linked = self._passages, min(linked, len(text))
            passages.append(Passage(len(passages), text, self._box, seamed, linked, self._files))
            self._files = ()

    def _completes_a_price(self, text: str) -> bool:
        last = self._passages[-1] if self._passages else None
        if last is None or last.text[-1] not in _HALF_ENDS or len(last.text) > _LONGEST_FIRST_HALF:
            return False
        halves = _HALVES.fullmatch(f"{last.text}\n{text}")
        cell = self._box if self._box.tag in CELLS else self._box.cell
        if not halves or last.cell is not cell or self._box.tag in ("li", "option"):
            return False
        if halves["worded"]:
            text = f" {text}"
        last.text += f".{text}" if halves["cents"] else text
        last.seamed += text
        return True
