"""Stock that markup shows without a word: a disabled button or size, a class, a hidden label."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from sitewatch.content.html.elements import is_undisplayed, shown_text
from sitewatch.content.html.outline import Box, Outline, lineage
from sitewatch.content.html.text import SEAM, SIGNS, visible
from sitewatch.content.stock.wording import availability_of, is_buy_button, stock_label
from sitewatch.vocabulary import Availability

# Each selector is a walk of the page, so a page that shows no sign of selling gets only these.
_COMMONEST = """[disabled], [hidden], [style*=none i], [class*=stock i], [class*=sold i],
[itemprop=availability]"""
_IN_STOCK_IF = ("data-available", "data-in-stock")
_SOLD_OUT_IF = ("data-sold-out", "data-soldout")
_STATED_IN = ("data-availability", "data-stock", "data-stock-status")
_CANDIDATES = f"""{_COMMONEST}, [aria-disabled=true], [class*=disabled], [aria-hidden=true],
[style*=visibility i], [class*=hid], .d-none, .oos, [class*=availab i], [class*=reorder i],
[class*=pre-order], [class*=backorder], [property$=availability], img[alt*="sold out" i],
[{"], [".join((*_IN_STOCK_IF, *_SOLD_OUT_IF, *_STATED_IN))}]"""
_NAMES: dict[Availability, str] = {
    "out_of_stock": r"sold[-_]?out|out[-_]?of[-_]?stock|no[-_]?stock|(?:un|not[-_])available|oos",
    "preorder": r"pre[-_]?order|(?:on)?back[-_]?order",
    "in_stock": r"in[-_]?stock",
}
_MODULE_HASH = r"(?:_{2,3}[\w-]{5})?"  # as in CSS Modules' "Size_soldOut__x3k9Q"
_CLASSES = {
    state: re.compile(
        rf"(?<!\S)(?!hide|show|filter|facet)(?:\S*[-_]|is)?(?:{names}){_MODULE_HASH}(?!\S)", re.I
    )
    for state, names in _NAMES.items()
}
_DISABLED = re.compile(r"(?<![^\s_-])disabled(?!\S)")
_HIDDEN_CLASS = re.compile(r"(?<!\S)(?:(?:is-|u-|\S+--)?hidden|hide|d-none)(?!\S)")
_INVISIBLE_STYLE = re.compile(r"(?<!-)visibility\s*:\s*hidden", re.I)
_BUYS = re.compile(r"to[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|button)|(?:cart|basket)/add", re.I)
_VARIANT = re.compile(r"(?<!font-)size|swatch|variant|variation|colou?r-?(?:opt|pick|sel)", re.I)
SIZE = re.compile(r"\d?X*[SL]|M")
_OPENS = re.compile(r"\btab|menu|dialog|tooltip|accordion|collaps|dropdown|modal|popover", re.I)
_CONTROLS = ("button", "input", "a")
_CHOICES = ("button", "option", "label")
_AVAILABILITY = ("availability", "schema:availability")  # in microdata and RDFa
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


def marks_in(outline: Outline, candidates: str = _CANDIDATES) -> Iterator[Mark]:
    """All of the page's marks, those in its muted parts too."""
    page = outline.boxes[0].node
    for node in {each.mem_id: each for each in page.css(candidates)}.values():
        attributes = {name: value or "" for name, value in node.attributes.items()}
        classes = attributes.get("class", "")
        if (attributes.get("itemprop") or attributes.get("property")) in _AVAILABILITY:
            value = attributes.get("href") or attributes.get("content")
            if state := availability_of(value):
                yield Mark("microdata", state, "", node)
        if _is_hidden(attributes):
            yield from _hidden_label(node, page)
        elif _is_disabled(attributes) and (control := _control(node, attributes)):
            yield control
        elif state := _flagged(attributes) or _named(classes):
            yield Mark("class", state, _label(node), node)


def marks_digest(outline: Outline) -> str:
    """A text that differs when the marks do."""
    marks = list(marks_in(outline, _CANDIDATES if _may_sell(outline) else _COMMONEST))
    # A mark that goes from one card's "M" to the next card's differs only in its position.
    boxes = {box.node.mem_id: box for box in outline.boxes} if marks else {}
    return repr([(*mark[:3], box_around(mark.node, boxes).start) for mark in marks])


def _may_sell(outline: Outline) -> bool:
    """Whether the content has a button, a choice, a price or a word of shops."""
    content = [each for each in outline.passages if not each.noise]
    text = " ".join([each.text for each in content if len(each.text) <= _LONGEST_LABEL])
    has_words = _PRICE.search(text) or not _SHOP_WORDS.isdisjoint(text.lower().split())
    return bool(has_words) or any(each.box.tag in _CHOICES for each in content)


def box_around(node: LexborNode, boxes: dict[int, Box]) -> Box:
    """The innermost of the boxes, by `mem_id`, that is or holds the node. Or else the first."""
    around = (boxes[each.mem_id] for each in lineage(node) if each.mem_id in boxes)
    return next(around, None) or next(iter(boxes.values()))


def _is_hidden(attributes: dict[str, str]) -> bool:
    """Also by the classes and attributes with which shops switch a label on and off."""
    return bool(
        is_undisplayed(attributes)
        or attributes.get("aria-hidden") == "true"
        or _HIDDEN_CLASS.search(attributes.get("class", ""))
        or _INVISIBLE_STYLE.search(attributes.get("style", ""))
    )


def _hidden_label(node: LexborNode, page: LexborNode) -> Iterator[Mark]:
    label = _label(node)
    stock = stock_label(label)
    if stock and not _opens(node, page):
        yield Mark("hiding", stock.availability, label, node)


def _opens(node: LexborNode, page: LexborNode) -> bool:
    """Whether it is a panel or a menu, by its names or by a control that expands it."""
    id_ = node.attrs.get("id") or ""
    control = f'[aria-controls="{id_}"]:is([aria-expanded], [aria-selected])'
    is_controlled = re.fullmatch(r"[\w-]+", id_) and page.css_first(control)
    return bool(is_controlled or _OPENS.search(_names(node)))


def _is_disabled(attributes: dict[str, str]) -> bool:
    is_named = _DISABLED.search(attributes.get("class", "")) is not None
    return "disabled" in attributes or attributes.get("aria-disabled") == "true" or is_named


def _control(node: LexborNode, attributes: dict[str, str]) -> Mark | None:
    """For a disabled element that buys, or picks a variant. Others are pagers, arrows and tabs."""
    is_radio = "radio" in (attributes.get("type"), attributes.get("role"))
    node = (_label_of(node) or node) if is_radio and node.tag == "input" else node
    label = _label(node) or node.attrs.get("aria-label") or node.attrs.get("title") or ""
    if is_buy_button(label) or (node.tag in _CONTROLS and _is_named_for_buying(node)):
        return Mark("button", "out_of_stock", _label(node), node)
    if attributes.get("role") == "tab" or not any(map(str.isalnum, label)):
        return None
    is_option = node.tag == "option" and not _is_prompt(node, label)
    around = " ".join(map(_names, islice(lineage(node), _WRAPPERS)))
    if is_option or is_radio or SIZE.fullmatch(label) or _VARIANT.search(around):
        # Some themes add "sold out or unavailable" to every size, for screen readers.
        own = next(filter(None, map(str.strip, shown_text(node, SEAM).split(SEAM))), "")
        return Mark("size", "out_of_stock", own if stock_label(label) and own else label, node)
    return None


def _is_named_for_buying(control: LexborNode) -> bool:
    """By its own names, or by those of the form that it submits."""
    form = next((each for each in lineage(control) if each.tag == "form"), None)
    submits = form and control.attrs.get("type") == "submit"
    of_form = f"{_names(form)} {form.attrs.get('action')}" if form and submits else ""
    return control.attrs.get("name") == "add" or bool(_BUYS.search(f"{_names(control)} {of_form}"))


def _is_prompt(option: LexborNode, label: str) -> bool:
    """Whether it only asks for a choice, as "Choose a size" does."""
    attributes = option.attributes
    if "value" in attributes:
        return not attributes["value"]
    is_size = SIZE.fullmatch(label) or any(map(str.isdigit, label))
    return "selected" in attributes and not is_size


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
    """What a `data-` attribute or a badge's `alt` says."""
    for name, value in attributes.items():
        if name in (*_IN_STOCK_IF, *_SOLD_OUT_IF) and value in ("true", "1", "false", "0"):
            is_true = value in ("true", "1")
            return "in_stock" if is_true == (name in _IN_STOCK_IF) else "out_of_stock"
        if name in _STATED_IN and (state := availability_of(value)):
            return state
    return "out_of_stock" if "sold out" in attributes.get("alt", "").lower() else None


def _named(classes: str) -> Availability | None:
    return next((state for state, names in _CLASSES.items() if names.search(classes)), None)


def _names(node: LexborNode) -> str:
    return " ".join(node.attrs.get(name) or "" for name in ("class", "id", "role", "name"))


def _label(node: LexborNode) -> str:
    has_value = node.tag == "input" and node.attrs.get("type") != "hidden"
    text = (node.attrs.get("value") or "") if has_value else shown_text(node)
    label = " ".join(text.split(maxsplit=_LONGEST_LABEL))
    return visible(label) if len(label) <= _LONGEST_LABEL else ""
