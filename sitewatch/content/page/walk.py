"""The one pass over a page's nodes. Every node pays for what is done here, so it does little."""

import re
from collections.abc import Callable

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.page import elements
from sitewatch.content.page.elements import BLOCKS, INLINE, LEVELS, ROLES, UNSEEN
from sitewatch.content.page.links import download_of
from sitewatch.content.page.nesting import MAX_DEPTH, too_deep
from sitewatch.content.page.outline import Box, Outline, Passage
from sitewatch.content.page.text import SEAM, SIGNS, plain, spaced, squeezed, visible

_TEXT_NODE = 2
_CELLS = ("td", "th")
_HALF_A_PRICE = re.compile(
    rf"[A-Z]{{0,2}}[{SIGNS}]\n\d[\d.,]*(?:\D.{{0,20}})?|\d[\d.,]*\n[€₽₫₴](?:\D{{0,20}})"
    rf"|[{SIGNS}]?\d+\n[.,]\d\d(?:\D{{0,20}})"
)


class Marks(Struct, frozen=True):
    """The elements that the user's rules name, by `mem_id`."""

    ignored: frozenset[int]
    claimed: dict[int, str]


def read_outline(body: LexborNode, roots: list[LexborNode], marks: Marks, base: str) -> Outline:
    """The text in `roots`, each of which counts as a block."""
    reader = _Reader(body, marks, base)
    for root in roots:
        reader.read(root)
    return reader.outline()


class _Reader:
    def __init__(self, body: LexborNode, marks: Marks, base: str) -> None:
        self._marks, self._base = marks, base
        self._marked = marks.ignored.union(marks.claimed)
        self._box = Box(body, "html", {}, None, 0)
        self._boxes = [self._box]
        self._passages: list[Passage] = []
        self._parts: list[str] = []
        self._files: tuple[tuple[str, str], ...] = ()
        self._linked = 0
        self._link_from: int | None = None  # in `_parts`, while a link is open
        self._preformatted = 0
        self._suspended: list[tuple[list[str], int, int | None]] = []
        self._claims: list[tuple[LexborNode, int]] = []

    def outline(self) -> Outline:
        self._box.end = len(self._passages)
        for node, start in self._claims:
            self._claim(node, start)
        kept = [box for box in self._boxes if box.end > box.start or box.tag in _CELLS]
        return Outline(self._passages, kept or self._boxes[:1])

    def read(self, root: LexborNode) -> None:
        add, marked = self._parts.append, self._marked
        self._enter_marked(root, root.tag or "", is_block=True)
        # What to read after each open element, and what to do on leaving it.
        stack: list[tuple[LexborNode | None, Callable[[], None] | None]] = [(None, self._close)]
        node = root.first_child
        while stack:
            if node is None:
                node, leave = stack.pop()
                if leave:
                    leave()
            elif node.tag_id == _TEXT_NODE:
                add(node.text_content or "")
                node = node.next
            elif (tag := node.tag or "") in UNSEEN:
                node = node.next
            else:
                if marked and node.mem_id in marked:
                    stack.append((node.next, self._enter_marked(node, tag, tag in BLOCKS)))
                elif tag in INLINE:
                    add(SEAM)
                    stack.append((node.next, None))
                else:
                    stack.append((node.next, self._enter(node, tag)))
                if len(stack) > MAX_DEPTH:
                    raise too_deep()
                node = node.first_child

    def _enter(self, node: LexborNode, tag: str) -> Callable[[], None] | None:
        if tag in BLOCKS or (tag != "a" and elements.is_custom_block(node, tag)):
            self._open(node, tag)
            return self._close
        if tag == "a":
            return self._open_link(node)
        if tag == "br" and not (self._box.level or self._preformatted):
            self._flush()
        elif tag == "input":
            self._parts.append(elements.button_label(node))
        else:
            self._parts.append("\n" if tag == "br" else SEAM)
        return None

    def _enter_marked(
        self, node: LexborNode, tag: str, is_block: bool
    ) -> Callable[[], None] | None:
        is_ignored = node.mem_id in self._marks.ignored
        if is_ignored and not is_block:
            # The sentence around it goes on as if it were not there.
            self._suspended.append((self._parts[:], self._linked, self._link_from))
            self._parts.clear()
            self._linked, self._link_from = 0, None
            self._open(node, tag)
            return self._resume
        leave = self._close if is_block else self._enter(node, tag)
        if is_block:
            self._open(node, tag)
        if node.mem_id in self._marks.claimed:
            self._claims.append((node, len(self._passages)))
        return leave

    def _resume(self) -> None:
        self._close()
        self._parts[:], self._linked, self._link_from = self._suspended.pop()

    def _claim(self, node: LexborNode, start: int) -> None:
        """Flags the passages that lie wholly in a region's element."""
        rest = squeezed(visible(node.text()))
        for at in range(start, len(self._passages)):
            passage = self._passages[at]
            text = squeezed(passage.seamed.replace(SEAM, ""))
            if text not in rest:
                return
            passage.claimed, rest = self._marks.claimed[node.mem_id], rest.partition(text)[2]

    def _open(self, node: LexborNode, tag: str) -> None:
        if self._parts:
            self._flush()
        if tag == "pre":
            self._preformatted += 1
        parent, attributes = self._box, node.attributes
        if "role" in attributes and tag not in LEVELS and tag != "pre":
            tag = ROLES.get(attributes["role"] or "", tag)
        level = parent.level or LEVELS.get(tag, 0)
        cell = parent if parent.tag in _CELLS else parent.cell
        self._box = Box(node, tag, attributes, parent, len(self._passages), 0, level, cell)
        self._boxes.append(self._box)

    def _close(self) -> None:
        box = self._box
        if self._parts:
            self._flush()
        if box.tag in _CELLS and box.start == len(self._passages):
            self._parts.append(elements.icon_in(box.node))
            self._flush()
        if box.tag == "pre":
            self._preformatted -= 1
        box.end = len(self._passages)
        self._box = box.parent or box

    def _open_link(self, node: LexborNode) -> Callable[[], None] | None:
        self._parts.append(SEAM)
        href = node.attrs.get("href")
        if href is None or self._link_from is not None:
            return None
        self._link_from = len(self._parts)
        if href[:1] == "#":
            return self._close_anchor
        if download := download_of(node, href, self._base):
            self._files += (download,)
        return self._close_link

    def _close_anchor(self) -> None:
        if self._link_from and self._parts[-1] in elements.PERMALINKS:
            self._parts.pop()
        self._close_link()

    def _close_link(self) -> None:
        self._linked += len("".join(self._parts[self._link_from :]))
        self._link_from = None

    def _flush(self) -> None:
        if self._link_from is not None:
            self._close_link()
            self._link_from = 0
        raw, linked, files = "".join(self._parts), self._linked, self._files
        self._parts.clear()
        self._linked = 0
        if raw.isspace() and not files:
            return
        seamed = visible(raw)
        if self._preformatted:
            text = seamed.replace(SEAM, "").strip("\n").rstrip()
        else:
            text = plain(spaced(seamed) if SEAM in seamed else seamed)
        if files and not text and self._link_from is None:
            text = files[0][1].rpartition("/")[2]
        if text and not (len(text) < 30 and self._joins_a_price(text)):
            index, linked = len(self._passages), min(linked, len(text))
            self._passages.append(Passage(index, text, self._box, seamed, linked, files))
            self._files = ()

    def _joins_a_price(self, text: str) -> bool:
        """Site builders give the sign, the amount and the cents a block each."""
        last = self._passages[-1] if self._passages else None
        if not (last and len(last.text) < 10 and _HALF_A_PRICE.fullmatch(f"{last.text}\n{text}")):
            return False
        if last.cell is not (self._box if self._box.tag in _CELLS else self._box.cell):
            return False
        last.text = last.seamed = last.text + text
        return True
