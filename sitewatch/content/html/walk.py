"""The one pass over a page's nodes. Every node pays for what is done here, so it does little."""

from collections.abc import Callable

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.html import elements
from sitewatch.content.html.builder import Builder
from sitewatch.content.html.elements import BLOCKS, INLINE, REFERRING, UNSEEN
from sitewatch.content.html.nesting import MAX_DEPTH, too_deep
from sitewatch.content.html.outline import Outline
from sitewatch.content.html.text import SEAM

_TEXT_NODE = 2

Leave = Callable[[], None] | None


class Marks(Struct, frozen=True):
    """Elements that get special treatment, by `mem_id`."""

    ignored: frozenset[int] = frozenset()
    claimed: dict[int, tuple[str, ...]] = {}  # by these named regions
    listed_pictures: frozenset[int] = frozenset()
    cells: frozenset[int] = frozenset()  # inline elements that a role makes into table cells


def read_outline(body: LexborNode, roots: list[LexborNode], marks: Marks, base: str) -> Outline:
    """The text in `roots`, each of which counts as a block."""
    walk = _Walk(Builder(body, base), marks)
    for root in roots:
        walk.read(root)
    return walk.outline()


class _Walk:
    def __init__(self, builder: Builder, marks: Marks) -> None:
        self._builder, self._marks = builder, marks
        self._marked = marks.ignored.union(marks.claimed, marks.cells)
        self._claims: list[tuple[tuple[str, ...], int, int]] = []

    def outline(self) -> Outline:
        outline = self._builder.outline()
        for names, start, end in self._claims:
            # The second half of a price has joined the passage before it.
            for passage in outline.passages[max(min(start, end - 1), 0) : end]:
                passage.regions = tuple(dict.fromkeys(passage.regions + names))
        return outline

    def read(self, root: LexborNode) -> None:  # noqa: C901 (a call for each node costs too much)
        builder, marked = self._builder, self._marked
        parts, close = builder.parts, builder.close
        # What to read after each open element, and what to do on leaving it.
        waiting: list[tuple[LexborNode | None, Leave]] = []
        waiting.append((None, self._enter_marked(root, root.tag or "", is_block=True)))
        node, leave = root.first_child, None
        while waiting:
            if node is None:
                node, leave = waiting.pop()
                if leave:
                    leave()
                continue
            if node.tag_id == _TEXT_NODE:
                text = node.text_content or ""
                if parts or not text.isspace():
                    parts.append(text)
                node = node.next
                continue
            tag, child = node.tag or "", node.first_child
            if marked and node.mem_id in marked and tag not in UNSEEN:
                leave = self._enter_marked(
                    node, tag, tag in BLOCKS or node.mem_id in self._marks.cells
                )
            elif tag in INLINE:
                parts.append(SEAM)
                # Most are a word in a sentence, which needs no way back.
                if child is not None and child.tag_id == _TEXT_NODE and child.next is None:
                    parts.append(child.text_content or "")
                    node = node.next
                    continue
                leave = None
            elif tag in BLOCKS:
                builder.open(node, tag)
                leave = close
                if tag == "pre" and not marked and elements.is_plain_code(node):
                    parts.append(node.text())
                    child = None
            elif tag == "a":
                leave = builder.open_link(node)
            elif tag in UNSEEN:
                if tag in REFERRING:
                    builder.hrefs.append(node.attrs.get(REFERRING[tag]) or "")
                leave = child = None
            else:
                leave = self._enter(node, tag)
            waiting.append((node.next, leave))
            if len(waiting) > MAX_DEPTH:
                raise too_deep()
            node = child

    def _enter(self, node: LexborNode, tag: str) -> Leave:
        builder = self._builder
        if tag == "a":
            return builder.open_link(node)
        if node.mem_id in self._marks.listed_pictures:
            builder.open(node, tag)
            builder.parts.append(node.attrs.get("alt") or "")
            return builder.close
        if elements.is_custom_block(node, tag):
            builder.open(node, tag)
            return builder.close
        if tag == "br":
            builder.break_line()
        else:
            builder.parts.append(elements.button_label(node) if tag == "input" else SEAM)
        return None

    def _enter_marked(self, node: LexborNode, tag: str, is_block: bool) -> Leave:
        builder = self._builder
        if node.mem_id in self._marks.ignored and not is_block:
            return builder.open_aside(node, tag)
        if is_block:
            builder.open(node, tag)
        leave = builder.close if is_block else self._enter(node, tag)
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
