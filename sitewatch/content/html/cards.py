"""Cards, which are known by standing beside others of their shape, and their titles."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.caching import cached_method
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.struck import unmarked
from sitewatch.content.html.text import SEAM, plain, spaced

_MOST_PASSAGES = 80
_MOST_CHARACTERS = 3000
_TITLE_WITHIN = 6  # passages from the top
_PRICE_WITHIN = 10
_NEIGHBOURS = 4  # on either side

_NAME_WORDS = 2  # a plan's name has no more, as in "Team Plus"
_SLOGAN_WORDS = 4  # from here on, a title may be a slogan
_TITLE_WORDS = 10  # more make a sentence
_NO_TITLE = -2.0  # the score of a plain sentence or button
_PER_LINE = 0.6  # what a title loses of its score for each line above it
_LONGEST = 90  # characters of a title
_WORD = re.compile(r"[^\W\d_]")
_TITLE_NAME = re.compile(r"title|name|heading|headline", re.IGNORECASE)
_LARGE_NAME = re.compile(r"text-(?:lg|\d?xl)|font-(?:semi|extra)?bold|\bh[1-6]\b|fw-bold")
_BADGE_NAME = re.compile(
    r"badge|ribbon|pill|chip|flag|sticker|rounded-full|absolute|(?<![a-z])tag\b|eyebrow", re.I
)
_BADGE_TEXT = re.compile(
    r"\W*(?:(?:our |the )?most \w+|best ?(?:value|seller|deal|choice|offer|price)|popul\w+|new|sale"
    r"|recomm?[ae]nd\w+|featured|save .*|.*\d ?%.*|beliebt\w*|empfohlen|am \w+sten|le plus \w+"
    r"|(?:el |o )?m[aá]i?s \w+|(?:il )?più \w+|meest \w+|популяр\w+|хит|一?番?人気.*|おすすめ|推荐"
    r"|最受欢迎|인기|추천|الأكثر .*)\W*",
    re.IGNORECASE,
)
# What stands beside a price says how it is paid, not what it buys.
TERMS = re.compile(
    r"\W*(?:(?:/|per|pro|par|por|al?|billed|paid|pay|в) ?(?:(?:user|seat|member)\W*(?:per )?)?)?"
    r"(?:mo|yr|month(?:ly)?|year(?:ly)?|annual(?:ly)?|user|seat|monat(?:lich)?|jahr|jährlich|mois"
    r"|mensuel|annuel|an|mes|año|mensual|anual|mese|anno|месяц|год|月額?|年額?|월|연|price|preis|prix"
    r"|precio|from|start(?:s|ing) (?:at|from)|only|now|was|ab|à partir de|desde|от)"
    r"(?: (?:price|billing))?\W*",
    re.IGNORECASE,
)


class Card(Struct, frozen=True):
    box: Box
    title: str


class Cards:
    """Finds the cards of one outline."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def around(self, passage: Passage) -> list[Card]:
        """The cards that hold the passage, outermost first."""
        cards = [self.of(box) for box in passage.box.lineage()]
        return [card for card in reversed(cards) if card]

    def of(self, box: Box) -> Card | None:
        """The card that the box is, if it is one."""
        return self._as_card(box) if 1 < box.count <= _MOST_PASSAGES else None

    def lone_title(self, passage: Passage) -> str | None:
        """The title over a price that has no cards beside it."""
        first = passage.heading.index + 1 if passage.heading else 0
        for box in passage.box.lineage():
            if box.start < first or box.count > _MOST_PASSAGES or box.tag in ("body", "main"):
                break
            above = self._outline.passages[box.start : passage.index]
            if any(find_prices(each.text) for each in above[:-1]):
                break  # the title may be that other price's
            if title := title_among(above[:_TITLE_WITHIN]):
                return title
        before = self._outline.passages[max(passage.index - 1, first) : passage.index]
        is_bold = before and before[0].box.node.css_first("b, strong") and before[0].box.count == 1
        return title_among(before) if is_bold and not find_prices(before[0].text) else None

    @cached_method
    def _as_card(self, box: Box) -> Card | None:
        outline = self._outline
        if box.tag in ("p", "ul", "ol", "dl", "dd", "tr") or outline.size(box) > _MOST_CHARACTERS:
            return None
        neighbours = [each for each in self._neighbours(box) if self._are_alike(box, each)]
        if not neighbours:
            return None
        shared = frozenset(passage.text for each in neighbours for passage in outline.within(each))
        top = self._top(box)
        extras = self._extras(box, top, neighbours)
        title = title_among(top, shared, extras) or self._logo(box)
        if title and len(title.split()) >= _SLOGAN_WORDS and self._is_priced(box):
            title = _with_name_above(title, [p for p in top if p not in extras], shared)
        return Card(box, title) if title else None

    def _extras(self, box: Box, top: list[Passage], neighbours: list[Box]) -> list[Passage]:
        """What a card has above its price and the others lack: a badge, in any language."""
        plainest = min(neighbours, key=lambda each: len(self._top(each)))
        theirs = self._top(plainest)
        if len(top) <= len(theirs) or not self._is_priced(box):
            return []
        positions = {_position(each, plainest) for each in theirs}
        odd = [each for each in top if _position(each, box) not in positions]
        return odd or top[: len(top[1].text.split()) < _SLOGAN_WORDS]

    def _logo(self, box: Box) -> str | None:
        picture = box.node.css_first("img[alt]") if self._is_priced(box) else None
        return " ".join((picture.attrs.get("alt") or "").split()) if picture else None

    def _top(self, box: Box) -> list[Passage]:
        """Where the title may be: not in the list of features, nor far below the price."""
        top = self._outline.within(box)[:_TITLE_WITHIN]
        listed = (at for at, each in enumerate(top) if each.box.tag == "li" and each.box is not box)
        top = top[: next(listed, None) or None]
        priced = next(
            (at for at, each in enumerate(top) if at and find_prices(each.text)), len(top)
        )
        return top[: priced + 1] + [
            each for each in top[priced + 1 :] if each.box.level and priced <= 1
        ]

    def _neighbours(self, box: Box) -> list[Box]:
        if box.parent is None:
            return []
        at = self._positions_in(box.parent)[box]
        near = self._outline.children(box.parent)[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
        return [each for each in near if each is not box and each.count > 1]

    @cached_method
    def _positions_in(self, parent: Box) -> dict[Box, int]:
        return {box: at for at, box in enumerate(self._outline.children(parent))}

    def _are_alike(self, box: Box, other: Box) -> bool:
        if box.tag != other.tag or other.count > _MOST_PASSAGES:
            return False
        if self._is_priced(box) and self._is_priced(other):
            return True
        mine, theirs = (set((each.attributes.get("class") or "").split()) for each in (box, other))
        shapes = ({passage.box.tag for passage in self._outline.within(b)} for b in (box, other))
        return 2 * len(mine & theirs) >= len(mine | theirs) and next(shapes) == next(shapes)

    def _is_priced(self, box: Box) -> bool:
        return any(is_price(passage.text) for passage in self._outline.within(box)[:_PRICE_WITHIN])


def _position(passage: Passage, card: Box) -> tuple[str, int]:
    """Its tag, and how deep it stands in the card."""
    depth = sum(box.start >= card.start and box.end <= card.end for box in passage.box.lineage())
    return passage.box.tag, depth


def label_in(passage: Passage) -> str:
    """The passage as a name: without a badge or the price that shares its line."""
    if len(passage.text) > 3 * _LONGEST:
        return ""
    text = passage.text
    if SEAM in passage.seamed:
        pieces = spaced(passage.seamed).split(SEAM)
        text = plain("".join(each for each in pieces if not _BADGE_TEXT.fullmatch(each))) or text
    text = unmarked(text)
    if prices := find_prices(text):
        text = text[: prices[0].start].rstrip(" :–—-|·(,.…")
    is_name = _WORD.search(text) and len(text) <= _LONGEST and not TERMS.fullmatch(text)
    return text if is_name else ""


def title_among(
    passages: Sequence[Passage],
    shared: frozenset[str] = frozenset(),
    extras: Sequence[Passage] = (),
) -> str | None:
    """The label of the passage that looks most like a title, if any does.

    `shared` is what the neighbouring cards also say, which tells none of them apart, and `extras`
    what they have no counterpart of.
    """
    labelled = [(passage, label) for passage in passages if (label := label_in(passage))]
    title, best = None, _NO_TITLE
    for at, (passage, label) in enumerate(labelled):
        score = _prominence(passage, label) - 3 * (label in shared) - 1.5 * (passage in extras)
        if score - _PER_LINE * at > best:
            title, best = label, score - _PER_LINE * at
    return title


def _with_name_above(title: str, passages: Sequence[Passage], shared: frozenset[str]) -> str:
    """The title, after any name above it: some plans have theirs in small letters over a slogan."""
    for above, passage in pairwise(passages):
        name = label_in(above)
        is_name = name and len(name.split()) <= _NAME_WORDS and not _BADGE_TEXT.fullmatch(name)
        if is_name and name not in shared and passage.text == title and not passage.linked:
            return f"{name}: {title}"
    return title


def _prominence(passage: Passage, label: str) -> float:
    """A score for how much the passage looks like a title, by its tag, classes and words."""
    box = passage.box
    wrappers = [each for each in box.lineage() if each.count == 1]
    inner = next(box.node.iter(), None) if passage.seamed.lstrip()[:1] == SEAM else None
    names = " ".join(each.names for each in wrappers)
    if inner is not None and inner.is_element_node and wrappers:
        names += f" {inner.attrs.get('class') or ''}"
    is_bold = inner is not None and inner.tag in ("b", "strong")
    return (
        (3 - box.level / 10 if box.level else 0)
        + 1.5 * bool(_TITLE_NAME.search(names))
        + (is_bold or bool(_LARGE_NAME.search(names)))
        - 4 * bool(_BADGE_TEXT.fullmatch(label))
        - 2.5 * bool(_BADGE_NAME.search(names))
        - 2 * (label[-1] in ".。!" or len(label.split()) > _TITLE_WORDS)
        - 2 * (box.tag in ("button", "option"))
    )
