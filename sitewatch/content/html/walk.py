"""The one walk over a page's text. Its caller says what each element means."""

from collections.abc import Callable, Container, Mapping

from selectolax.lexbor import LexborNode

from sitewatch.content.html.nesting import MAX_DEPTH, too_deep
from sitewatch.content.html.text import SEAM

_TEXT_NODE = 2

Leave = Callable[[], None] | None  # what to do at an element's end
Enter = Callable[[LexborNode, str], Leave]  # given an element and its tag


def skip() -> None:
    """What an `Enter` returns for an element whose content is not to be read."""


def walk(
    root: LexborNode,
    parts: list[str],
    enter: Enter,
    by_tag: Mapping[str, Enter] = {},
    seamed: Container[str] = (),
) -> None:
    """Appends each text within `root` to `parts`, and calls `enter` at each element, in order.

    The caller may empty `parts` or add to it. Whitespace that would start it is left out.
    For speed, `by_tag` has what to call instead for some tags, and a tag in `seamed` only adds a
    SEAM. Raises Unreadable for nesting past the limit.
    """
    waiting: list[tuple[LexborNode | None, Leave]] = [(None, None)]  # after each open element
    node = root.first_child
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
        if tag in seamed:
            parts.append(SEAM)
            # Most are a word in a sentence, which needs no way back.
            if child is not None and child.tag_id == _TEXT_NODE and child.next is None:
                parts.append(child.text_content or "")
                node = node.next
                continue
            leave = None
        elif (leave := by_tag.get(tag, enter)(node, tag)) is skip:
            node = node.next
            continue
        waiting.append((node.next, leave))
        if len(waiting) > MAX_DEPTH:
            raise too_deep()
        node = child
