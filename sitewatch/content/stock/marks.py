"""Stock that markup shows without a word: a disabled button or size, a class, a hidden label."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from sitewatch.content.html.outline import Box, Outline, lineage
from sitewatch.content.html.text import SIGNS, visible
from sitewatch.content.stock.wording import is_buy_button, of_value, said_in
from sitewatch.vocabulary import Availability

_CANDIDATES = """[disabled], [aria-disabled=true], [class*=disabled], [hidden], [style*=none],
[class*=hid], .d-none, [class*=stock i], [class*=sold i], [class*=availab i], [class*=reorder i],
[class*=pre-order], [class*=backorder],
[data-available], [data-in-stock], [itemprop=availability], img[alt*="sold out" i]"""
_NAMES: dict[Availability, str] = {
    "out_of_stock": r"sold[-_]?out|out[-_]?of[-_]?stock|no[-_]?stock|(?:un|not[-_])available",
    "preorder": r"pre[-_]?order|(?:on)?back[-_]?order",
    "in_stock": r"in[-_]?stock",
}
_CLASSES = {
    state: re.compile(rf"(?<!\S)(?!hide|show|filter|facet)(?:\S*[-_]|is)?(?:{names})(?!\S)", re.I)
    for state, names in _NAMES.items()
}
_DISABLED = re.compile(r"(?<![^\s_-])disabled(?!\S)")
_HIDDEN_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden", "u-hidden"))
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")
_BUYS = re.compile(r"(?:add[-_]?)?to[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|button)", re.I)
_VARIANT = re.compile(r"(?<!font-)size|swatch|variant|variation|colou?r-?(?:opt|pick|sel)", re.I)
SIZE = re.compile(r"\d?X*[SL]|M")
_OPENS = re.compile(r"\btab|menu|dialog|tooltip|accordion|collaps|dropdown|modal|popover", re.I)
_CONTROLS = ("button", "input", "a")
_WRAPPERS = 3  # elements above a size that may name it as one
_LONGEST_LABEL = 60  # characters

_PRICE = re.compile(rf"[{SIGNS}円元원](?:(?<=\d.)|(?<=[\d-] .)| ?\d)")
_SHOP_WORDS = frozenset(
    """stock sold unavailable cart basket bag buy lager warenkorb panier carrito voorraad
    usd eur gbp chf kr kr. zł kč ft lei tl руб. грн""".split()  # noqa: SIM905
)


class Mark(NamedTuple):
    """An element that shows a state of stock."""

    by: Literal["button", "size", "class", "hiding", "microdata"]
    availability: Availability  # for a hidden label, what it would say
    label: str  # the element's text, if that is short
    node: LexborNode


def marks_in(outline: Outline) -> Iterator[Mark]:
    """All of the page's marks, those in its muted parts too."""
    for node in {each.mem_id: each for each in outline.boxes[0].node.css(_CANDIDATES)}.values():
        attributes = {name: value or "" for name, value in node.attributes.items()}
        classes = attributes.get("class", "")
        if attributes.get("itemprop") == "availability":
            value = attributes.get("href") or attributes.get("content")
            if state := of_value(value):
                yield Mark("microdata", state, "", node)
        if _is_hidden(attributes):
            yield from _hidden_label(node)
        elif _is_disabled(attributes) and (control := _control(node, attributes)):
            yield control
        elif state := _flagged(attributes) or _named(classes):
            yield Mark("class", state, _label(node), node)


def marks_digest(outline: Outline) -> str:
    """A text that differs when the marks do. The search is spared where nothing is for sale."""
    short = [
        each for each in outline.passages if len(each.text) <= _LONGEST_LABEL and not each.noise
    ]
    text = " ".join([each.text for each in short])
    has_size = any(each.box.tag == "option" and SIZE.fullmatch(each.text) for each in short)
    if not (has_size or _PRICE.search(text)) and _SHOP_WORDS.isdisjoint(text.lower().split()):
        return ""
    marks = list(marks_in(outline))
    # A mark that goes from one card's "M" to the next card's differs only in its position.
    boxes = {box.node.mem_id: box for box in outline.boxes} if marks else {}
    return repr([(*mark[:3], box_around(mark.node, boxes).start) for mark in marks])


def box_around(node: LexborNode, boxes: dict[int, Box]) -> Box:
    """The innermost of the boxes, by `mem_id`, that is or holds the node. Or else the first."""
    around = (boxes[each.mem_id] for each in lineage(node) if each.mem_id in boxes)
    return next(around, None) or next(iter(boxes.values()))


def _is_hidden(attributes: dict[str, str]) -> bool:
    has_class = not _HIDDEN_CLASSES.isdisjoint(attributes.get("class", "").split())
    has_style = _HIDDEN_STYLE.search(attributes.get("style", "")) is not None
    return "hidden" in attributes or has_class or has_style


def _hidden_label(node: LexborNode) -> Iterator[Mark]:
    label = _label(node)
    saying = said_in(label)
    if saying and not _OPENS.search(_names(node)):
        yield Mark("hiding", saying.availability, label, node)


def _is_disabled(attributes: dict[str, str]) -> bool:
    is_named = _DISABLED.search(attributes.get("class", "")) is not None
    return "disabled" in attributes or attributes.get("aria-disabled") == "true" or is_named


def _control(node: LexborNode, attributes: dict[str, str]) -> Mark | None:
    """For a disabled element that buys, or picks a variant. Others are pagers, arrows and tabs."""
    is_radio = "radio" in (attributes.get("type"), attributes.get("role"))
    node = (_label_of(node) or node) if is_radio and node.tag == "input" else node
    label = _label(node)
    is_named = attributes.get("name") == "add" or _BUYS.search(_names(node))
    if is_buy_button(label) or (is_named and node.tag in _CONTROLS):
        return Mark("button", "out_of_stock", label, node)
    is_option = node.tag == "option" and attributes.get("value") != ""
    around = " ".join(map(_names, islice(lineage(node), _WRAPPERS)))
    if label and (is_option or is_radio or SIZE.fullmatch(label) or _VARIANT.search(around)):
        # Some themes add "sold out or unavailable" to every size, for screen readers.
        own = node.text(separator="\0", strip=True).strip("\0").partition("\0")[0]
        return Mark("size", "out_of_stock", own if said_in(label) and own else label, node)
    return None


def _label_of(radio: LexborNode) -> LexborNode | None:
    """The label around it, after it, or else before it."""
    parent = radio.parent
    if parent is None or parent.tag == "label":
        return parent
    other = radio.next
    while other is not None and other.tag != "label":
        other = other.next
    return other or parent.css_first("label")


def _flagged(attributes: dict[str, str]) -> Availability | None:
    flag = attributes.get("data-available") or attributes.get("data-in-stock")
    if flag in ("false", "0") or "sold out" in attributes.get("alt", "").lower():
        return "out_of_stock"
    return "in_stock" if flag in ("true", "1") else None


def _named(classes: str) -> Availability | None:
    return next((state for state, names in _CLASSES.items() if names.search(classes)), None)


def _names(node: LexborNode) -> str:
    return " ".join(node.attrs.get(name) or "" for name in ("class", "id", "role", "name"))


def _label(node: LexborNode) -> str:
    text = (node.attrs.get("value") or "") if node.tag == "input" else node.text()
    label = " ".join(text.split(maxsplit=_LONGEST_LABEL))
    return visible(label) if len(label) <= _LONGEST_LABEL else ""
