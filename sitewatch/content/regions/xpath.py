"""XPath over the tree that a browser would build, with the way back to its elements."""

import re
from typing import Any

from lxml import etree
from parsel import Selector  # importing it also gives XPath has-class()
from selectolax.lexbor import LexborNode

from sitewatch.content.values import Unreadable

_EXTENSIONS = Selector(text="").namespaces
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


class LxmlCopy:
    """A copy of a lexbor tree, which has no XPath of its own."""

    def __init__(self, root: LexborNode) -> None:
        self._root = etree.Element("html", _attributes(root))
        self._nodes = {self._root: root}
        pending = [(self._root, root)]
        while pending:
            element, node = pending.pop()
            last = None
            for child in node.iter(include_text=True):
                if child.is_element_node:
                    tag = child.tag if _NAME.fullmatch(child.tag or "") else "element"
                    last = etree.SubElement(element, tag, _attributes(child))
                    self._nodes[last] = child
                    pending.append((last, child))
                elif child.is_text_node:
                    _append(element, last, _NOT_XML.sub(" ", child.text_content or ""))

    def find(self, expression: str) -> list[tuple[LexborNode, str | None]]:
        """Each element found, or each text with the element that it belongs to."""
        found = evaluate(self._root, expression)
        if not any(map(_is_something, found)) and "/tr" in expression:
            # The parser adds <tbody>, which someone reading the page's source does not see.
            found = evaluate(self._root, re.sub(r"(?<![/y])/tr\b", "/tbody/tr", expression))
        return [
            (self._nodes[self._owner(each)], str(each) if isinstance(each, str) else None)
            for each in found
        ]

    def _owner(self, result: Any) -> Any:
        if not isinstance(result, str):
            return result
        element = result.getparent() if hasattr(result, "getparent") else None
        if element is None:
            return self._root
        return element.getparent() if getattr(result, "is_tail", False) else element


def evaluate(root: Any, expression: str, namespaces: dict[str, str] | None = None) -> list[Any]:
    """Elements, and text for any other result."""
    try:
        result = root.xpath(expression, namespaces={**_EXTENSIONS, **(namespaces or {})})
    except (etree.XPathError, TypeError, re.error) as error:
        raise Unreadable(
            "unreadable", f"The XPath {expression!r} fails on this page ({error}). Mend the region."
        ) from None
    return list(map(_plain, result if isinstance(result, list) else [result]))


def _is_something(result: Any) -> bool:
    return not isinstance(result, str) or bool(result)


def _plain(result: Any) -> Any:
    if isinstance(result, tuple):  # a namespace
        return result[1]
    if isinstance(result, bool):
        return str(result).lower()
    if isinstance(result, float):
        return "" if result != result else str(result).removesuffix(".0")
    return result


def _attributes(node: LexborNode) -> dict[str, str]:
    pairs = node.attributes.items()
    return {name: _NOT_XML.sub(" ", value or "") for name, value in pairs if _NAME.fullmatch(name)}


def _append(element: Any, last: Any, text: str) -> None:
    if last is None:
        element.text = (element.text or "") + text
    else:
        last.tail = (last.tail or "") + text
