"""The text of an element, as a reader sees it."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator

from selectolax.lexbor import LexborNode

_UNSEEN = frozenset({"script", "style", "template", "noscript", "-comment"})
_INLINE = frozenset(
    """a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small
    span strike strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)
_CELLS = frozenset({"td", "th"})
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_HIDDEN = re.compile(r"display\s*:\s*none")
_OLD_PRICE = re.compile(
    r"(?<![:\w])(?:line-through|strike\w*|crossed\S*)|compare-?at"
    r"|(?<![a-z])(?:old|was|original|previous|before)[-_]*price|price[-_]+(?:old|was|original)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\sa-z\d])|(?<=[。！？])")
_EDGE = "\0"  # between two tags; the parser leaves none in text
_CENTS = re.compile(r"(?<=\d)(?<![.,]\d\d)(?<![.,]\d)[\s\0]*\0[\s\0]*(\d\d)[ ]*(?=\0|$)")
_POINT = re.compile(r"(?<=\d)[\s\0]*([.,])[\s\0]*(?=\d\d(?!\d)|[-–])")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def sentences_of(lines: Iterable[str]) -> list[str]:
    return [sentence for line in lines for sentence in _SENTENCE_END.split(line) if sentence]


def lines_of(
    node: LexborNode, skipped: Container[int] = (), *, as_price: bool = False
) -> list[str]:
    """A line for each block. `as_price` gives one line, and joins a price split over tags."""
    text = "".join(_pieces(node, skipped, _EDGE if as_price else ""))
    if as_price:
        text = _joined_price(text.replace("\n", " "))
    return [line for line in map(tidy, text.split("\n")) if line]


def labels_of(node: LexborNode, skipped: Container[int] = ()) -> list[str]:
    """What stands for an element's pictures."""
    names = (
        _label(each)
        for each in node.css("img, svg, [role=img]")
        if not (skipped and is_within(each, skipped))
    )
    return list(dict.fromkeys(filter(None, names)))


def old_prices(node: LexborNode) -> set[int]:
    """The elements, among `node` and those in it, that are struck through or hidden."""
    return {
        each.mem_id
        for each in node.css("del, s, strike, [hidden], [class], [style]")
        if is_struck(each)
        or "hidden" in each.attrs
        or _HIDDEN.search(each.attrs.get("style") or "")
    }


def is_struck(node: LexborNode) -> bool:
    if node.tag in ("del", "s", "strike") or "line-through" in (node.attrs.get("style") or ""):
        return True
    return bool(_OLD_PRICE.search(node.attrs.get("class") or ""))


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def is_within(node: LexborNode | None, elements: Container[int]) -> bool:
    return any(each.mem_id in elements for each in lineage(node))


def _label(picture: LexborNode) -> str:
    attrs, caption = picture.attrs, picture.css_first("title")
    file = (attrs.get("data-src") or attrs.get("src") or "").partition("?")[0]
    file = "" if file.startswith("data:") or "alt" in attrs else file.rpartition("/")[2]
    name = attrs.get("alt") or attrs.get("aria-label") or attrs.get("title")
    return tidy(name or (caption.text() if caption else file))


def _pieces(root: LexborNode, skipped: Container[int], edge: str) -> Iterator[str]:
    pending: list[LexborNode | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield (node.text_content or "").replace("\n", " ")
        elif node.mem_id not in skipped and (node is root or node.tag not in _UNSEEN):
            gap = "" if node.tag in _INLINE else " " if node.tag in _CELLS else "\n"
            yield edge + gap
            pending += [gap + edge, *reversed(list(node.iter(include_text=True)))]


def _joined_price(text: str) -> str:
    """`49<sup>99</sup>` is 49.99, and so is `49<i>.</i><b>99</b>`."""
    text = _POINT.sub(lambda found: found[1] if _EDGE in found[0] else found[0], text)
    text = _CENTS.sub(lambda found: _point_for(text[: found.start()]) + found[1], text)
    text = re.sub(r"(?<=\d)\0+(?=\d)", " ", text).replace(_EDGE, "")
    return re.sub(r"^\s*([$£¥₹€])\s+(?=\d)", r"\1", text)


def _point_for(whole: str) -> str:
    return "," if re.search(r"\.\d{3}$", whole[-4:]) else "."
