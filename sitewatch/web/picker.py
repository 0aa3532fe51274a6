"""From an element of a capture to the region that would watch it."""

import re
from unicodedata import category

from msgspec import Struct
from selectolax.lexbor import LexborNode, SelectolaxError

from sitewatch.content.amounts import is_price, only_number
from sitewatch.content.extraction import parse_page
from sitewatch.content.frames.placing import page_source
from sitewatch.content.html.selectors import selector_of
from sitewatch.content.mutes.anchors import by_heading, by_title
from sitewatch.content.regions.markup import lines_of
from sitewatch.content.values import Capture, Unreadable
from sitewatch.errors import UsageError
from sitewatch.vocabulary import Layer
from sitewatch.wording.text import count, one_line

MAX_SIZE = 10_000_000
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = ("span", "sup", "sub", "small", "b", "strong", "bdi")
_WORD = re.compile(r"/?[^\W\d_]+")
_UNSEEN = ("script", "style", "noscript", "template", "title", "head")


class RegionProposal(Struct, frozen=True, kw_only=True):
    """A selector, what it matches, and the other keys of a region that would watch it."""

    css: str
    elements: list[int]  # that it matches
    parent: int | None
    text: str
    name: str
    kind: str
    layer: Layer


class Picker:
    """A parsed capture. Its elements are known by their number, in the order of the page."""

    def __init__(self, capture: Capture) -> None:
        if len(capture.body) > MAX_SIZE:
            raise UsageError(f"A capture of over {MAX_SIZE:,} bytes is not shown. Download it.")
        try:
            self.tree = parse_page(page_source(capture)[1])
        except Unreadable as problem:
            raise UsageError(problem.message) from None
        self.elements = self.tree.css("*")

    def matching(self, css: str) -> list[LexborNode]:
        try:
            return self.tree.css(css)
        except SelectolaxError:
            raise UsageError(f"{css!r} is not a CSS selector. Try one like `.price`.") from None

    def by_number(self, number: int) -> RegionProposal:
        """The proposal for the element that was clicked."""
        if not 0 <= number < len(self.elements):
            raise UsageError("The capture has no such element. Reload the page and click again.")
        return self._proposal_for(self.elements[number])

    def by_text(self, text: str) -> RegionProposal:
        """The proposal for the innermost element around the first place that shows `text`."""
        wanted = "".join(text.split()).casefold()

        def shows(element: LexborNode) -> bool:
            return (
                element.tag not in _UNSEEN and wanted in "".join(element.text().split()).casefold()
            )

        found, inner = None, self.tree.body
        while inner and wanted and shows(inner):
            found, inner = inner, next(filter(shows, inner.iter()), None)
        if found is None:
            raise UsageError(f"The capture does not show {text!r}. Try a shorter piece of it.")
        return self._proposal_for(found)

    def by_css(self, css: str) -> RegionProposal:
        """The proposal for a selector. Several matches make a list."""
        matches = self.matching(css)
        if not matches:
            raise UsageError(f"Nothing in the capture matches {css!r}.")
        numbers = {element.mem_id: number for number, element in enumerate(self.elements)}
        first = matches[0]
        text, parent = _text(first), first.parent
        kind = _kind(first, text) if len(matches) == 1 else "list"
        several = f"{count(len(matches), 'element')}, the first: " if matches[1:] else ""
        return RegionProposal(
            css=css,
            elements=[numbers[element.mem_id] for element in matches],
            parent=numbers.get(parent.mem_id) if parent and first.tag != "body" else None,
            text=several + (one_line(text, 240) or "(no text)"),
            name=self._name(numbers[first.mem_id], kind),
            kind=kind,
            layer="product" if kind in ("price", "number") else "message",
        )

    def _proposal_for(self, element: LexborNode) -> RegionProposal:
        """The proposal for an element. A click on the cents or sign of a price means the price."""
        while (parent := element.parent) and _is_part_of_price(element, parent):
            element = parent
        css = selector_of(element)
        if ":nth-" in css:
            css = by_title(element) or by_heading(element, _labels(element)) or css
        return self.by_css(css)

    def _name(self, number: int, kind: str) -> str:
        """A name for the region, from the element's own heading or the nearest one before it."""
        element = self.elements[number]
        if element.tag in _HEADINGS:
            return "Headline"
        before = (each for each in reversed(self.elements[:number]) if each.tag in _HEADINGS)
        heading = element.css_first(", ".join(_HEADINGS)) or next(before, None)
        title = one_line(_text(heading).strip("¶# "), 60) if heading else ""
        title = title.replace("${", "{")  # or it would read as a reference to a secret
        return f"{title} {kind}".strip() if kind != "text" else title


def _text(element: LexborNode) -> str:
    return " ".join(lines_of(element))


def _labels(element: LexborNode) -> list[str]:
    """What is likely to stay when the element's amount changes: its currency, then its words."""
    if _kind(element, _text(element)) not in ("price", "number"):
        return []
    own = element.text(deep=False)
    return [sign for sign in own if category(sign) == "Sc"] + _WORD.findall(own)[:3]


def _is_part_of_price(element: LexborNode, parent: LexborNode) -> bool:
    return element.tag in _INLINE and not is_price(_text(element)) and is_price(_text(parent))


def _kind(element: LexborNode, text: str) -> str:
    if element.tag in ("ul", "ol"):
        return "list"
    if is_price(text):
        return "price"
    return "text" if only_number(text) is None else "number"
