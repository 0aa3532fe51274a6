"""Which of a card's passages a person would call its title."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sitewatch.content.amounts import find_prices
from sitewatch.content.html.outline import Passage
from sitewatch.content.html.text import SEAM, plain, spaced

_LONGEST = 90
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


def label_in(passage: Passage) -> str:
    """The passage as a name: without a badge or the price that shares its line."""
    if len(passage.text) > 3 * _LONGEST:
        return ""
    text = passage.text
    if SEAM in passage.seamed:
        pieces = spaced(passage.seamed).split(SEAM)
        text = plain("".join(each for each in pieces if not _BADGE_TEXT.fullmatch(each))) or text
    if prices := find_prices(text):
        text = text[: prices[0].start].rstrip(" :–—-|·(,.…")
    is_name = _WORD.search(text) and len(text) <= _LONGEST and not TERMS.fullmatch(text)
    return text if is_name else ""


def title_among(
    passages: Sequence[Passage],
    shared: frozenset[str] = frozenset(),
    extras: Sequence[Passage] = (),
) -> str | None:
    """`shared` is what the neighbouring cards also say, which tells none of them apart, and
    `extras` what they have no counterpart of.
    """
    labelled = [(passage, label) for passage in passages if (label := label_in(passage))]
    ranked = [
        (
            _prominence(passage, label)
            - 3 * (label in shared)
            - 1.5 * (passage in extras)
            - 0.6 * at,
            label,
        )
        for at, (passage, label) in enumerate(labelled)
    ]
    score, label = max(ranked, key=lambda each: each[0], default=(-2, ""))
    return label if score > -2 else None


def with_name_above(title: str, passages: Sequence[Passage], shared: frozenset[str]) -> str:
    """Some plans have their name in small letters, over a slogan in large ones."""
    for above, passage in pairwise(passages):
        name = label_in(above)
        is_name = name and len(name.split()) < 3 and not _BADGE_TEXT.fullmatch(name)
        if is_name and name not in shared and passage.text == title and not passage.linked:
            return f"{name}: {title}"
    return title


def _prominence(passage: Passage, label: str) -> float:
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
        - 2 * (label[-1] in ".。!" or len(label.split()) > 10)
        - 2 * (box.tag in ("button", "option"))
    )
