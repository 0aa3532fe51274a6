"""Differences that are noise by their shape. A rule is one entry in SHAPES.

An edit is muted when its two sides are the same but for what these expressions match.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache

from msgspec import Struct

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.units import Unit
from sitewatch.content.html.text import squeezed
from sitewatch.content.noise import lexicon, signs

_LONGEST = 400  # characters; a longer sentence is prose
_LONGEST_WITHOUT_FIGURES = 50
_LONGEST_ALONE = 60  # what came or went is noise only if it is nothing else


class Shape(Struct, frozen=True):
    reason: str
    expression: str
    fits: Callable[[Unit], bool] = lambda unit: True


SHAPES = (
    Shape("relative time", lexicon.AGO, signs.is_recent),
    Shape("clock", rf"{lexicon.ON_DAY}{lexicon.SECOND}", signs.is_a_stamp),
    Shape("clock", rf"(?<=\D )\d\d?:\d\d(?!:){lexicon.TIME}\W*$", signs.is_an_update),
    Shape(
        "clock",
        rf"{lexicon.CTIME}|{lexicon.ON_DAY}{lexicon.MINUTE}|{lexicon.DAY}",
        signs.tells_the_time,
    ),
    Shape("clock", r"\b\d+ ?[dh]\W{0,3}(?:\d+ ?[hm]\W{0,3}){1,2}\d+ ?s\b"),
    Shape(
        "clock",
        r"(?<=\bin )\d\d:\d\d:\d\d\W*$|\d\d:\d\d:\d\d(?= (?:left|remaining))",
        signs.is_running,
    ),
    Shape(
        "clock",
        r"(?:(?:generated|rendered|loaded|served|erstellt|generiert|générée?) [ie]n"
        r"|page (?:load|generation) time:?) [\d.,]+ ?(?:ms|s|se[ck]\w*)\b(?:\W+\d+ queries)?",
    ),
    Shape("clock", r"(?<=running time of the script: )\( ?\d+ minutes [\d.]+ seconds\)"),
    Shape(
        "copyright year",
        r"(?:©|\(c\)|copyright)\D{0,40}?(?:19|20)\d\d(?: ?[-–—,/] ?(?:20)?\d\d)?|20\d\d ?©",
        signs.is_a_recent_year,
    ),
    Shape(
        "counter",
        rf"{lexicon.COUNT} ?{lexicon.AUDIENCE}|\b{lexicon.AUDIENCE}"
        rf"(?: today| total)? ?(?::|#|no\.|number) ?{lexicon.COUNT}"
        rf"|^{lexicon.VIEWS} {lexicon.COUNT}"
        rf"|\b(?:viewed|read|downloaded|visited) {lexicon.COUNT} ?times"
        rf"|{lexicon.COUNT} ?(?:回視聴|次观看|次浏览|人が閲覧|閲覧|阅读)"
        rf"|(?:閲覧数|浏览量?|阅读量?|조회수?)\W*{lexicon.COUNT}",
        signs.is_no_quota,
    ),
    Shape("counter", r"^\W*\d+(?:[,. ]\d{3})*(?= ?[^\W\d]*\W*$)", signs.is_named_a_counter),
    Shape("stock counter", lexicon.STOCK),
    Shape(
        "token",
        r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)(?=(?:\d*[a-f]){3})[\da-f]{16,}\b"
        r"|\b(?-i:(?=\w*\d\w*\d)(?=\w*[a-z][A-Z]\w*[a-z][A-Z])[A-Za-z\d]{20,})\b"
        r"|\b(?:(?:request|trace|session|correlation|ray|visitor|build)[ _-]?id"
        r"|token|nonce|csrf|session:)"
        r" ?[:=#]? ?(?![a-z]*-?20\d\d\b)(?=[\w-]*\d)[\w-]{4,}",
        signs.is_no_checksum,
    ),
    Shape(
        "token", r"\b(?:build|commit|rev(?:ision)?|deploy)\W{1,3}[\da-f]{7,}\b", signs.has_a_hash
    ),
)


def shape_of(old: Unit | None, new: Unit | None) -> str | None:
    """Why the difference is noise, if it is."""
    units = [unit for unit in (old, new) if unit]
    if old and new and signs.is_cited_in_a_later_year(old, new):
        return "citation year"
    if not all(map(_may_be_noise, units)):
        return None
    if len(units) == 1 and len(units[0].text) > _LONGEST_ALONE:
        return None
    if old and new and signs.is_one_moment(old, new):
        return "relative time"
    texts, reason = [unit.text for unit in units], None
    for shape, pattern in _compiled():
        if all(map(pattern.search, texts)) and any(map(shape.fits, units)):
            found = [pattern.findall(text) for text in texts]
            texts = [pattern.sub("", text) for text in texts]
            reason = reason or (shape.reason if found[0] != found[-1] or len(found) < 2 else None)
    if reason is None or _prices(old) != _prices(new):
        return None
    if old and new:
        return reason if squeezed(texts[0]) == squeezed(texts[1]) else None
    return None if re.search(r"\w", texts[0]) else reason


def _prices(unit: Unit | None) -> list[Decimal]:
    return [price.amount for price in find_prices(unit.text)] if unit else []


def _may_be_noise(unit: Unit) -> bool:
    longest = _LONGEST if re.search(r"\d", unit.text) else _LONGEST_WITHOUT_FIGURES
    return len(unit.text) <= longest and not unit.row and unit.passage.box.tag != "pre"


@cache
def _compiled() -> list[tuple[Shape, re.Pattern[str]]]:
    return [(shape, re.compile(shape.expression, re.IGNORECASE)) for shape in SHAPES]
