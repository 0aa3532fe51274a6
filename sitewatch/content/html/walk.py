"""The one walk over a page's text. Its caller says what each element means."""

from collections.abc import Callable, Mapping

from selectolax.lexbor import LexborNode

from sitewatch.content.html.nesting import MAX_DEPTH, too_deep

_TEXT_NODE = 2

Leave = Callable[[], None] | None  # what to do at an element's end
Enter = Callable[[LexborNode, str], Leave]  # given an element and its tag


def skip() -> None:
    """What an `Enter` returns for an element whose content is not to be read."""


def walk(
    root: LexborNode, parts: list[str], enter: Enter, by_tag: Mapping[str, Enter] = {}
) -> None:
    """Appends each text within `root` to `parts`, and calls `enter` at each element, in order.

    The caller may empty `parts` or add to it. Whitespace that would start it is left out.
    `by_tag` has what to call instead for some tags. Raises Unreadable for nesting past the limit.
    """
    # Every node pays for what is done here, so it does little.
    waiting: list[tuple[LexborNode | None, Leave]] = [(None, None)]  # after each open element
    node, enter_for = root.first_child, by_tag.get
    while waiting:
        if node is None:
            node, leave = waiting.pop()
            if leave:
                leave()
        elif node.tag_id == _TEXT_NODE:
            text = node.text_content or ""
            if parts or not text.isspace():
                parts.append(text)
            node = node.next
        else:
            tag = node.tag or ""
            leave = enter_for(tag, enter)(node, tag)
            child = None if leave is skip else node.first_child
            # Most hold one text and no more, which needs no way back.
            if parts and child is not None and child.tag_id == _TEXT_NODE and child.next is None:
                parts.append(child.text_content or "")
                child = None
            if child is None:
                if leave:
                    leave()
                node = node.next
            else:
                waiting.append((node.next, leave))
                if len(waiting) > MAX_DEPTH:
                    raise too_deep()
                node = child
