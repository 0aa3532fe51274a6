"""CSS selectors: what those of `ignore` match, and new ones that outlive a site's deployments."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.match_limits import limit_of

# Build tools write hashes and serial numbers into names; utility classes say how, not what.
_WORDS = re.compile(r"(?:[A-Za-z][a-z]*(?:[A-Z][a-z]{2,})*)(?:[-_]{1,2}[A-Za-z][a-z]*)*")
_UNSTABLE = re.compile(
    r"(?:css|sc|jsx|svelte|is|has|js|[mp][trblxy]?|[wh]|text|font|bg|flex|grid|items|justify|col"
    r"|border|rounded|shadow|d|active|selected|current|open|hidden|show|row|odd|even)(?:-.*)?"
)
_TAG = re.compile(r"[a-z][a-z\d-]*")
_MOST_STEPS = 40


def ignored_by(tree: LexborHTMLParser, *selectors: str) -> dict[int, LexborNode]:
    """The elements that these selectors of `ignore` mute, by `mem_id`."""
    ignored: dict[int, LexborNode] = {}
    for css in selectors:
        found = {node.mem_id: node for node in tree.css(css)}
        if (limit := limit_of(css)) is None or len(found) <= limit:
            ignored |= found
    return ignored


def selector_of(node: LexborNode) -> str:
    """A selector that matches this element alone, by names where it has them."""
    steps: list[str] = []
    for element in _lineage(node):
        step = named_step(element)
        below = "".join(f" > {each}" for each in steps)
        # Searching by position takes the square of the number of siblings.
        tried = "" if ":nth-child" in below else below
        for start in (step, *_under_an_id(element, step)):
            if _is_named(start) and len(node.parser.css(start + tried)) == 1:
                return start + below
        steps.insert(0, step + _position(element, step))
    return " > ".join(steps)


def _lineage(node: LexborNode) -> Iterator[LexborNode]:
    element: LexborNode | None = node
    for _ in range(_MOST_STEPS):
        if element is None or not element.is_element_node:
            return
        yield element
        element = element.parent


def _is_named(selector: str) -> bool:
    """A page's only `p` is not its only one for long."""
    first = selector.partition(" ")[0]
    return first in ("body", "main", "footer", "header", "h1") or "." in first or "#" in first


def _is_stable(name: str) -> bool:
    return bool(_WORDS.fullmatch(name)) and not _UNSTABLE.fullmatch(name)


def named_step(element: LexborNode) -> str:
    """Its lasting id, or else its tag with its lasting classes."""
    if _is_stable(element.id or ""):
        return f"#{element.id}"
    classes = filter(_is_stable, (element.attrs.get("class") or "").split())
    tag = element.tag or ""
    return ".".join([tag if _TAG.fullmatch(tag) else "*", *list(classes)[:2]])


def _under_an_id(element: LexborNode, selector: str) -> list[str]:
    above = list(_lineage(element))[1:]
    return [f"#{each.id} {selector}" for each in above if _is_stable(each.id or "")][:1]


def _position(element: LexborNode, step: str) -> str:
    if element.parent is None:
        return ""
    tag, *classes = step.split(".")
    alike = (
        each
        for each in element.parent.iter()
        if each.is_element_node and each.mem_id != element.mem_id
        if tag in ("*", each.tag, f"#{each.id}")
        if set(classes) <= set((each.attrs.get("class") or "").split())
    )
    if next(alike, None) is None:
        return ""
    siblings = [each.mem_id for each in element.parent.iter() if each.is_element_node]
    return f":nth-child({siblings.index(element.mem_id) + 1})"
