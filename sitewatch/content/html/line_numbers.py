"""The line numbers that highlighters put beside code. They move with every line that is added."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.html.outline import element_beside

_NAME = re.compile(r"line[-_]?n(?:o|um|r)|\bln(?:t|um|r)?\b|gutter|\bnums\b", re.IGNORECASE)
# Without classes, Chroma and Shiki make a number unselectable, and Pygments pads it.
_STYLE = re.compile(r"user-select: ?none|padding-left: ?5px")
_NUMBER = re.compile(r"\s*\d{1,6}[.:]?\s*")
_MOST_WRAPPERS = 3  # between a `pre` and the cell or column that holds it
_FIRST_NODES = 6  # of a `pre`, among which its first number stands


def line_numbers(tree: LexborHTMLParser) -> frozenset[int]:
    """The elements that hold nothing but line numbers, by `mem_id`."""
    found: list[LexborNode] = []
    for pre in tree.tags("pre"):
        if _opens_with_a_number(pre):
            found += (each for each in pre.css("span, a, div") if _is_line_number(each))
        found += _gutters(pre)
    return frozenset(node.mem_id for node in found)


def _opens_with_a_number(pre: LexborNode) -> bool:
    for _, node in zip(range(_FIRST_NODES), pre.traverse(include_text=True), strict=False):
        if text := (node.text_content or "").strip():
            return bool(_NUMBER.fullmatch(text))
    return False


def _is_line_number(node: LexborNode) -> bool:
    is_marked = _is_named(node) or _STYLE.search(node.attrs.get("style") or "")
    return bool(is_marked and _NUMBER.fullmatch(node.text()))


def _is_named(node: LexborNode) -> bool:
    return bool(_NAME.search(node.attrs.get("class") or ""))


def _gutters(pre: LexborNode) -> Iterator[LexborNode]:
    """The column beside the code that counts its lines."""
    column = pre
    for _ in range(_MOST_WRAPPERS):
        before, after = element_beside(column, "prev"), element_beside(column, "next")
        if (
            before is not None
            and (_is_named(before) or _is_code_cell(before))
            and _counts_lines(before)
        ):
            yield before
        if after is not None and _is_named(after) and _counts_lines(after):
            yield after
        if before is not None or after is not None or column.parent is None:
            return
        column = column.parent


def _is_code_cell(node: LexborNode) -> bool:
    return node.tag == "td" and node.css_first("pre") is not None


def _counts_lines(node: LexborNode) -> bool:
    words = node.text(separator=" ").split()
    if not (words and all(word.isdecimal() and _NUMBER.fullmatch(word) for word in words)):
        return False
    return all(int(a) + 1 == int(b) for a, b in pairwise(words))
