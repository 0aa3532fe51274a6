"""Named regions of an HTML page: finding their elements, and reading their text."""

import json
import re
from collections.abc import Container
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.config.model import PageRules, Region
from sitewatch.content.amounts import is_price
from sitewatch.content.html.elements import STRUCK, is_undisplayed
from sitewatch.content.html.outline import CELLS, is_within, lineage
from sitewatch.content.html.selectors import ignored_by
from sitewatch.content.html.text import one_line
from sitewatch.content.html.walk import Leave, skip, walk
from sitewatch.content.patterns import Patterns
from sitewatch.content.regions.reading import amounts_in, reading_of
from sitewatch.content.values import Reading

if TYPE_CHECKING:
    from sitewatch.content.regions.xpath import LxmlCopy

_ENTRIES = ("li", "tr", "option")
_NO_ENTRIES = ("br", "script", "style", "-comment")

_UNSEEN = frozenset({"script", "style", "template", "noscript", "-comment"})
_INLINE = frozenset(
    """a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small
    span strike strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)
_OLD_PRICE = re.compile(
    r"(?<![:\w])(?:line-through|strike\w*|crossed\S*)|compare-?at"
    r"|(?<![a-z])(?:old|was|original|previous|before)[-_]*price|price[-_]+(?:old|was|original)\b",
    re.IGNORECASE,
)
_EDGE = "\0"  # between two tags; the parser leaves none in text
_CENTS = re.compile(r"(?<=\d)(?<![.,]\d\d)(?<![.,]\d)[\s\0]*\0[\s\0]*(\d\d)[ ]*(?=\0|$)")
_POINT = re.compile(r"(?<=\d)[\s\0]*([.,])[\s\0]*(?=\d\d(?!\d)|[-–])")


class Match(NamedTuple):
    node: LexborNode
    text: str | None = None  # when a text or an attribute of the element was matched

    def is_whole(self, region: Region) -> bool:
        return self.text is None and not region.attr


def read_regions(
    tree: LexborHTMLParser, rules: PageRules
) -> tuple[tuple[Reading, ...], dict[int, tuple[str, ...]]]:
    """What each region holds, and the regions that match each element, by `mem_id`."""
    if not rules.regions:
        return (), {}
    page = _Page(tree, rules)
    return tuple(map(page.read, rules.regions)), page.claimed


class _Page:
    def __init__(self, tree: LexborHTMLParser, rules: PageRules) -> None:
        self._tree = tree
        self._patterns = Patterns(rules.ignore_text)
        self._ignored = set(ignored_by(tree, *rules.ignore))
        self.claimed: dict[int, tuple[str, ...]] = {}

    def read(self, region: Region) -> Reading:
        matches = self._locate(region)
        if region.kind == "list" and len(matches) == 1 and matches[0].is_whole(region):
            matches = list(map(Match, _entries(matches[0].node)))
        shown = [text for match in matches for text in _texts(region, match, set())]
        matches = [each for each in matches if not is_within(each.node, self._ignored)]
        texts = [text for match in matches for text in _texts(region, match, self._ignored)]
        nodes = [match.node for match in matches if match.is_whole(region)]
        for element in {match.node.mem_id for match in matches}:
            self.claimed[element] = (*self.claimed.get(element, ()), region.name)
        if region.kind == "price":
            texts = self._current_prices(region, nodes) or texts
        reading = reading_of(region, self._patterns, texts, shown)
        is_in_text = len(nodes) == len(matches) and not any(n.tag == "title" for n in nodes)
        return replace(reading, is_in_text=is_in_text)

    def _locate(self, region: Region) -> list[Match]:
        if region.json:
            return self._embedded(region)
        if region.xpath:
            found = [Match(*pair) for pair in self._lxml_copy.find(region.xpath)]
        else:
            found = list(map(Match, self._tree.css(region.css or "")))
        # Text in two matches, one inside the other, counts once.
        whole = {match.node.mem_id for match in found if match.is_whole(region)}
        return [each for each in found if not (whole and is_within(each.node.parent, whole))]

    @cached_property
    def _lxml_copy(self) -> "LxmlCopy":
        from sitewatch.content.regions.xpath import LxmlCopy

        assert self._tree.root
        return LxmlCopy(self._tree.root)

    def _embedded(self, region: Region) -> list[Match]:
        """JSON-LD, or the data that an application carries in its page."""
        from sitewatch.content.regions.jmes import search

        found: list[Match] = []
        for script in self._tree.css('script[type*="json"]'):
            with suppress(ValueError, RecursionError):
                texts, _ = search(region, json.loads(script.text(), strict=False))
                found += [Match(script, text) for text in texts]
        return found

    def _current_prices(self, region: Region, nodes: list[LexborNode]) -> list[str]:
        """Without the old prices, unless they are all there is."""
        skipped = self._ignored.union(*map(_old_prices, nodes))
        current = [
            line
            for node in nodes
            if not any(each.tag in STRUCK for each in lineage(node))
            for line in lines_of(node, skipped, as_price=True)
        ]
        return current if amounts_in(region, tuple(current)) else []


def _texts(region: Region, match: Match, skipped: set[int]) -> list[str]:
    node, text = match
    if text is not None:
        return [text]
    if region.attr:
        return [node.attrs.get(region.attr.lower()) or node.attrs.get(region.attr) or ""]
    if region.kind == "list":
        lines = lines_of(node, skipped)
        if node.tag not in _ENTRIES and sum(each.tag == "br" for each in node.iter()) > 1:
            return lines
        text = " ".join(lines)
        return [text] if text else _labels_of(node, skipped)
    lines = lines_of(node, skipped, as_price=region.kind == "price")
    if node.css_first("sup") and is_price(" ".join(lines)):
        return lines_of(node, skipped, as_price=True)
    if region.kind == "number" and lines:
        return [" ".join(lines)]
    return lines or _labels_of(node, skipped)


def _entries(container: LexborNode) -> list[LexborNode]:
    """The items of a list that was matched as a whole."""
    node = container
    while node.tag not in _ENTRIES:
        if listed := [each for each in node.css(", ".join(_ENTRIES)) if _is_outermost(each, node)]:
            return listed
        children = [each for each in node.iter() if each.tag not in _NO_ENTRIES]
        if not children or node.text(deep=False, strip=True):
            break
        if len(children) > 1:
            return children
        node = children[0]
    return [container]


def _is_outermost(entry: LexborNode, container: LexborNode) -> bool:
    above = takewhile(lambda node: node.mem_id != container.mem_id, lineage(entry.parent))
    return not any(node.tag in _ENTRIES for node in above)


def lines_of(
    node: LexborNode, skipped: Container[int] = (), *, as_price: bool = False
) -> list[str]:
    """A line for each block. `as_price` gives one line, and joins a price split over tags."""
    parts: list[str] = []
    lines: list[str] = []
    edge = _EDGE if as_price else ""

    def end_line() -> None:
        lines.append("".join([*parts, edge]).replace("\n", " "))
        parts.clear()

    def enter(element: LexborNode, tag: str) -> Leave:
        if element.mem_id in skipped or tag in _UNSEEN:
            return skip
        if tag not in _INLINE and tag not in CELLS:
            end_line()
            return end_line
        gap = " " if tag in CELLS else ""
        parts.append(edge + gap)
        return lambda: parts.append(gap + edge)

    if node.mem_id not in skipped:
        walk(node, parts, enter)
        end_line()
    if as_price:
        lines = [_joined_price(" ".join(lines))]
    return [line for line in map(one_line, lines) if line]


def _labels_of(node: LexborNode, skipped: Container[int] = ()) -> list[str]:
    """What stands for an element's pictures."""
    names = (
        _label(each)
        for each in node.css("img, svg, [role=img]")
        if not (skipped and is_within(each, skipped))
    )
    return list(dict.fromkeys(filter(None, names)))


def _old_prices(node: LexborNode) -> set[int]:
    """The elements, among `node` and those in it, that are struck through or hidden."""
    return {
        each.mem_id
        for each in node.css("del, s, strike, [hidden], [class], [style]")
        if is_struck(each) or is_undisplayed(each.attributes)
    }


def is_struck(node: LexborNode) -> bool:
    if node.tag in STRUCK or "line-through" in (node.attrs.get("style") or ""):
        return True
    return bool(_OLD_PRICE.search(node.attrs.get("class") or ""))


def _label(picture: LexborNode) -> str:
    attrs, caption = picture.attrs, picture.css_first("title")
    file = (attrs.get("data-src") or attrs.get("src") or "").partition("?")[0]
    file = "" if file.startswith("data:") or "alt" in attrs else file.rpartition("/")[2]
    name = attrs.get("alt") or attrs.get("aria-label") or attrs.get("title")
    return one_line(name or (caption.text() if caption else file))


def _joined_price(text: str) -> str:
    """`49<sup>99</sup>` is 49.99, and so is `49<i>.</i><b>99</b>`."""
    text = _POINT.sub(lambda found: found[1] if _EDGE in found[0] else found[0], text)
    text = _CENTS.sub(lambda found: _point_for(text[: found.start()]) + found[1], text)
    text = re.sub(r"(?<=\d)\0+(?=\d)", " ", text).replace(_EDGE, "")
    return re.sub(r"^\s*([$£¥₹€])\s+(?=\d)", r"\1", text)


def _point_for(whole: str) -> str:
    return "," if re.search(r"\.\d{3}$", whole[-4:]) else "."
