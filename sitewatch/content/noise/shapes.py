"""Differences that are noise by their shape. A rule is one entry in SHAPES.

An edit is muted when its two sides are the same but for what these expressions match.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from itertools import islice

from msgspec import Struct

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.units import Unit
from sitewatch.content.noise import lexicon
from sitewatch.content.page.text import squeezed

_LONGEST = 400  # characters; a longer sentence is prose
_LONGEST_WITHOUT_FIGURES = 50
_LONGEST_ALONE = 60  # what came or went is noise only if it is nothing else


class Shape(Struct, frozen=True):
    reason: str
    expression: str
    fits: Callable[[Unit], bool] = lambda unit: True


def _is_aside(unit: Unit) -> bool:
    """ "Founded 10 years ago" in a sentence is a statement, and "Posted 2 days ago" is not."""
    return len(unit.text.split()) < 10 or not unit.text.endswith(".")


def _is_recent(unit: Unit) -> bool:
    return _is_aside(unit) or bool(
        re.search(r"(?<!than )\b\d+ (?:second|minute|hour)s? ago", unit.text)
    )


def _is_no_deadline(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.BINDING.search(unit.text))


def _is_a_stamp(unit: Unit) -> bool:
    """People plan for round minutes, and a time with no day may be a duration or a record."""
    if not _is_no_deadline(unit) or re.search(r"\d:\d\d:00", unit.text):
        return False
    return bool(
        re.search(rf"{lexicon.DAY}|^\W*\d\d:[\d:]+{lexicon.TIME}$", unit.text)
    ) or _is_an_update(unit)


def _is_an_update(unit: Unit) -> bool:
    return bool(re.search(r"updated|as of|\bnow\b", unit.text, re.I)) and _is_no_deadline(unit)


def _is_a_recent_year(unit: Unit) -> bool:
    return bool(re.search(r"20(?:1[5-9]|[2-9]\d)", unit.text))


def _tells_the_time(unit: Unit) -> bool:
    is_named = re.search(r"clock|current-?(?:time|date)|countdown", _names(unit), re.IGNORECASE)
    return (
        bool(is_named or lexicon.NOW.search(unit.text))
        and _is_no_deadline(unit)
        and _is_aside(unit)
    )


def _is_no_quota(unit: Unit) -> bool:
    is_feature = (unit.is_cell or unit.passage.box.tag == "li") and re.search(r"[05]\b", unit.text)
    # Plans allow round numbers of things, though seldom mere hundreds of views.
    is_round = re.search(r"\d00\b(?! (?:views|likes|.*(?:online|viewing|watching)))", unit.text)
    return _is_aside(unit) and not (is_feature or is_round) and not lexicon.QUOTA.search(unit.text)


def _is_named_a_counter(unit: Unit) -> bool:
    return (
        _is_no_quota(unit) and not unit.is_cell and bool(lexicon.COUNTER_NAME.search(_names(unit)))
    )


def _is_no_checksum(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.FINGERPRINT.search(unit.text))


def _has_a_hash(unit: Unit) -> bool:
    """A build that is known by a plain number has a version."""
    return _is_no_checksum(unit) and bool(re.search(r"\b(?=\d*[a-f])[\da-f]{7,}\b", unit.text))


def _names(unit: Unit) -> str:
    box = unit.passage.box
    nodes = box.node.css("span, time") if box.count == 1 else islice(box.node.iter(), 200)
    inner = [n for n in nodes if n.tag in ("span", "time") and n.text(strip=True) in unit.text][:5]
    return " ".join([box.names, *(f"{node.attrs.get('class')} {node.id}" for node in inner)])


SHAPES = (
    Shape("relative time", lexicon.AGO, _is_recent),
    Shape("clock", rf"{lexicon.ON_DAY}{lexicon.SECOND}", _is_a_stamp),
    Shape("clock", rf"(?<=\D )\d\d?:\d\d(?!:){lexicon.TIME}\W*$", _is_an_update),
    Shape(
        "clock", rf"{lexicon.CTIME}|{lexicon.ON_DAY}{lexicon.MINUTE}|{lexicon.DAY}", _tells_the_time
    ),
    Shape("clock", r"\b\d+ ?[dh]\W{0,3}(?:\d+ ?[hm]\W{0,3}){1,2}\d+ ?s\b"),
    Shape("clock", r"(?<=\bin )\d\d:\d\d:\d\d\W*$|\d\d:\d\d:\d\d(?= (?:left|remaining))"),
    Shape("clock", r"(?:generated|rendered|loaded|served) in [\d.,]+ ?(?:ms|s|sec\w*)\b"),
    Shape(
        "copyright year",
        r"(?:©|\(c\)|copyright)\D{0,40}?(?:19|20)\d\d(?: ?[-–—,/] ?(?:20)?\d\d)?|20\d\d ?©",
        _is_a_recent_year,
    ),
    Shape(
        "counter",
        rf"{lexicon.COUNT} ?{lexicon.AUDIENCE}|\b{lexicon.AUDIENCE}"
        rf" ?(?::|#|no\.|number) ?{lexicon.COUNT}"
        rf"|\b(?:viewed|read|downloaded|visited) {lexicon.COUNT} ?times"
        rf"|{lexicon.COUNT} ?(?:回視聴|次观看|次浏览|人が閲覧|閲覧|阅读)"
        rf"|(?:閲覧数|浏览量?|阅读量?|조회수?)\W*{lexicon.COUNT}",
        _is_no_quota,
    ),
    Shape("counter", r"^\W*\d+(?:[,. ]\d{3})*(?= ?[^\W\d]*\W*$)", _is_named_a_counter),
    Shape(
        "stock counter",
        r"(?<![\d.,])[1-9][\d,]*\+? (?:(?:items?|units?|pieces?|pcs|stück) )?(?:left\b|in stock"
        r"|available\W*$|remaining in stock|en stock|auf lager|op voorraad|в наличии)"
        r"|(?:stock|nur noch|plus que|quedan|残り|仅剩):? ?\(?[1-9]\d*"
        r"(?! ?(?:days|tage|jours|días|日|\d))",
    ),
    Shape(
        "token",
        r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)(?=(?:\d*[a-f]){3})[\da-f]{16,}\b"
        r"|\b(?-i:(?=\w*\d\w*\d)(?=\w*[a-z][A-Z]\w*[a-z][A-Z])[A-Za-z\d]{20,})\b"
        r"|\b(?:(?:request|trace|session|correlation|ray|visitor|build)[ _-]?id"
        r"|token|nonce|session:)"
        r" ?[:=#]? ?(?=[\w-]*\d)[\w-]{4,}",
        _is_no_checksum,
    ),
    Shape("token", r"\b(?:build|commit|rev(?:ision)?|deploy)\W{1,3}[\da-f]{7,}\b", _has_a_hash),
)


def shape_of(old: Unit | None, new: Unit | None) -> str | None:
    """Why the difference is noise, if it is."""
    units = [unit for unit in (old, new) if unit]
    if not all(map(_may_be_noise, units)):
        return None
    if len(units) == 1 and len(units[0].text) > _LONGEST_ALONE:
        return None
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
