"""Differences that are noise by their shape. A rule is one entry in SHAPES.

An edit is muted when its two sides are the same but for what these expressions match.
"""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.units import Unit

_LONGEST = 400  # characters; a longer sentence is prose
_LONGEST_WITHOUT_FIGURES = 50


class Shape(Struct, frozen=True):
    reason: str
    expression: str
    fits: Callable[[Unit], bool] = lambda unit: True


_COUNT = r"\d[\d,. ]*(?:[kKM万]|mil)?\+?"
_SOME = r"(?:\d+|an?|one|a few|une?|eine[mr]|una?|uma?|een)"
_UNIT = (
    r"(?:s|m|h|d|w|j|mo|y|secs?|mins?|hrs?|se[ck]ond\w*|sekund\w*|segundos?|minu\w+|hours?|heures?"
    r"|stunden?|std|horas?|or[ae]|uur|uren|godz\w*|timm\w+|days?|jours?|tag(?:en)?|d[ií]as?|giorn[oi]"
    r"|dag(?:en|ar)?|dni|dzień|weeks?|semaines?|wochen?|semanas?|settiman[ae]|weken|months?|mois"
    r"|monat(?:en)?|mes(?:es|[ei])?|maand(?:en)?|years?|ans?|jahr(?:en)?|a[ñn]os?|ann[oi]|jaar"
    r"|saat|dakika|gün|секунд\w*|минут\w*|час\w*|дн\w+|день|недел\w+|месяц\w*)"
)
_SPAN = rf"(?:(?:about|over|almost|less than) )?(?:{_SOME} ?{_UNIT}\b\.?,? ?){{1,3}}"
_AGO = (
    rf"\b{_SPAN}(?:ago|fa|geleden|temu|sedan|siden|önce|назад|atrás)\b"
    rf"|\b(?:il y a|vor|hace|há|před|acum) {_SPAN}|\b(?:just now|moments ago|à l.instant|gerade eben)"
    r"|\b(?:yesterday|gestern|ayer|ieri|ontem|gisteren|wczoraj|вчера)\b|昨[日天]"
    r"|\d+ ?(?:秒|分钟?|分鐘|時間|小时|小時|日|天|週間|周|[かヶ个]月|초|분|시간|일|주|개월) ?[前전]"
    r"|(?:منذ|قبل) (?:\d+ )?(?:ثا|ثو|دق|ساع|يوم|أيام)\w*|לפני (?:\d+ )?(?:דק|שע|ימ|יום)\w*"
)
_DAY = (
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|(?:[^\W\d]+,? )?(?:\d\d?\w{0,2}\.? [^\W\d]+\.?|[^\W\d]+\.? \d\d?\w{0,2}),? \d{4})"
)
_TIME = r"(?: ?[ap]\.?m\b\.?)?(?: ?(?:Z|UTC|GMT))?(?: ?[+-]\d\d:?\d\d)?"
_ON_DAY = rf"(?:{_DAY}(?:T|,? (?:\w{{1,2}} |- )?))?"
_NOW = re.compile(
    r"(?:current|local|server) (?:time|date)|time (?:is|now)|\bit(?: is|.s) now|generated|rendered"
    r"|last checked|refreshed|retrieved|printed|today is|today.s date|uhrzeit|généré|generiert"
    r"|現在時刻|当前时间",
    re.IGNORECASE,
)
_BINDING = re.compile(
    r"effective|deadline|\bdue\b|until|expir|valid|\bends?\b|\bstarts?\b|\bopens?\b|\bcloses?\b"
    r"|scheduled|\bby\b|before|frist|gültig|\bbis\b|vigueur|limite|jusqu|vigencia|plazo|hasta|締切|截止",
    re.IGNORECASE,
)
_AUDIENCE = (
    r"(?:(?:page ?)?views?|visit(?:or)?s?|hits|reads|likes?|shares|comments?|followers?|votes?"
    r"|reviews?|ratings?|évaluations|downloads|sold|watching|online|vues?|visites?|visiteurs|avis|commentaires?"
    r"|aufrufe|besucher|bewertungen|kommentare|vistas|visitas|visualiz\w+|opiniones|comentarios"
    r"|recensioni|weergaven|wyświetle\w+|просмотр\w*|отзыв\w*|مشاهد\w+|צפיות"
    r"|(?:other )?(?:people|persons?|users|members|guests|customers|others|shoppers)"
    r"(?: are| have| is)?(?: currently)? (?:online|view|look|watch|bought|found|read|like)\w*)\b"
)
_QUOTA = re.compile(
    r"\bper\b|/ ?[^\W\d]|up to|limit|includ|\bmax|\bmin|at least|a month|monthly|\bpro\b|\bpar\b"
    r"|jusqu|bis zu|hasta|\bfree\b|\bplan\b|(?<![\d.,])\d{1,3}(?:[,. ]?000|0?00|[kM])\b(?![.,]\d)",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(
    r"(?:view|visit|visitor|hit|like|vote|rating|review|comment|online)s?[-_]*(?:count|num|total)"
    r"|(?<!\S)(?:post|page|article)?[-_]*(?:views|visits|visitors|hits|likes)(?!\S)",
    re.IGNORECASE,
)
_FINGERPRINT = re.compile(r"sha-?\d|md5|checksum|fingerprint|wallet|address|\bkey\b|\bcode\b", re.I)


def _is_aside(unit: Unit) -> bool:
    """ "Founded 10 years ago" in a sentence is a statement, and "Posted 2 days ago" is not."""
    return len(unit.text.split()) < 10 or not unit.text.endswith(".")


def _is_no_deadline(unit: Unit) -> bool:
    return not (unit.is_cell or _BINDING.search(unit.text))


def _is_a_stamp(unit: Unit) -> bool:
    """People plan for round minutes, and a time with no day may be a duration or a record."""
    if not _is_no_deadline(unit) or re.search(r"\d:\d\d:00", unit.text):
        return False
    return bool(re.search(rf"{_DAY}|^\W*\d\d:[\d:]+{_TIME}$", unit.text)) or _is_an_update(unit)


def _is_an_update(unit: Unit) -> bool:
    return bool(re.search(r"updated|as of|\bnow\b", unit.text, re.I)) and _is_no_deadline(unit)


def _is_a_recent_year(unit: Unit) -> bool:
    return bool(re.search(r"20(?:1[5-9]|[2-9]\d)", unit.text))


def _tells_the_time(unit: Unit) -> bool:
    is_named = re.search(r"clock|current-?(?:time|date)|countdown", _names(unit), re.IGNORECASE)
    return bool(is_named or _NOW.search(unit.text)) and _is_no_deadline(unit) and _is_aside(unit)


def _is_no_quota(unit: Unit) -> bool:
    is_feature = (unit.is_cell or unit.passage.box.tag == "li") and re.search(r"[05]\b", unit.text)
    return _is_aside(unit) and not is_feature and not _QUOTA.search(unit.text)


def _is_named_a_counter(unit: Unit) -> bool:
    return _is_no_quota(unit) and not unit.is_cell and bool(_COUNTER_NAME.search(_names(unit)))


def _is_no_checksum(unit: Unit) -> bool:
    return not (unit.is_cell or _FINGERPRINT.search(unit.text))


def _names(unit: Unit) -> str:
    box = unit.passage.box
    inner = box.node.css("span[class], span[id]")[:5] if box.count == 1 else []
    return " ".join([box.names, *(f"{node.attrs.get('class')} {node.id}" for node in inner)])


SHAPES = (
    Shape("relative time", _AGO, _is_aside),
    Shape("clock", rf"{_ON_DAY}\b\d\d?:\d\d:\d\d(?:\.\d+)?{_TIME}", _is_a_stamp),
    Shape("clock", rf"(?<=\D )\d\d?:\d\d(?!:){_TIME}\W*$", _is_an_update),
    Shape("clock", rf"{_ON_DAY}\b\d\d?:\d\d(?::\d\d)?{_TIME}|{_DAY}", _tells_the_time),
    Shape("clock", r"\b\d+ ?[dh]\W{0,3}(?:\d+ ?[hm]\W{0,3}){1,2}\d+ ?s\b"),
    Shape("clock", r"(?:generated|rendered|loaded|served) in [\d.,]+ ?(?:ms|s|sec\w*)\b"),
    Shape(
        "copyright year",
        r"(?:©|\(c\)|copyright)\D{0,40}?(?:19|20)\d\d(?: ?[-–—,/] ?(?:20)?\d\d)?|20\d\d ?©",
        _is_a_recent_year,
    ),
    Shape(
        "counter",
        rf"{_COUNT} ?{_AUDIENCE}|\b{_AUDIENCE} ?(?::|#|no\.|number) ?{_COUNT}"
        rf"|\b(?:viewed|read|downloaded|visited) {_COUNT} ?times"
        rf"|{_COUNT} ?(?:回視聴|次观看|次浏览|人が閲覧|閲覧|阅读)|(?:閲覧数|浏览量?|阅读量?|조회수?)\W*{_COUNT}",
        _is_no_quota,
    ),
    Shape("counter", r"^\W*\d+(?:[,. ]\d{3})*(?= ?[^\W\d]*\W*$)", _is_named_a_counter),
    Shape(
        "stock counter",
        r"(?<![\d.,])[1-9][\d,]*\+? (?:(?:items?|units?|pieces?|pcs|stück) )?(?:left\b|in stock"
        r"|remaining in stock|en stock|auf lager|op voorraad|в наличии)"
        r"|(?:stock|nur noch|plus que|quedan|残り|仅剩):? ?\(?[1-9]\d*(?! ?(?:days|tage|jours|días|日|\d))",
    ),
    Shape(
        "token",
        r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)(?=(?:\d*[a-f]){3})[\da-f]{16,}\b"
        r"|\b(?-i:(?=\w*\d\w*\d)(?=\w*[a-z][A-Z]\w*[a-z][A-Z])[A-Za-z\d]{20,})\b"
        r"|\b(?:(?:request|trace|session|correlation|ray|visitor|build)[ _-]?id|token|nonce)"
        r" ?[:=#]? ?(?=[\w-]*\d)[\w-]{4,}"
        r"|\b(?:build|commit|rev(?:ision)?|deploy)\W{1,3}(?=[a-f]*\d)[\da-f]{7,}\b",
        _is_no_checksum,
    ),
)


def shape_of(old: Unit | None, new: Unit | None) -> str | None:
    """Why the difference is noise, if it is."""
    units = [unit for unit in (old, new) if unit]
    if not all(map(_may_be_noise, units)):
        return None
    texts, reason = [unit.text for unit in units], None
    prices = [[price.amount for price in find_prices(text)] for text in texts]
    if prices[0] != (prices[1] if old and new else []):
        return None
    for shape, pattern in _compiled():
        found = [pattern.findall(text) for text in texts]
        if all(found) and any(map(shape.fits, units)):
            texts = [pattern.sub("", text) for text in texts]
            reason = reason or (shape.reason if found[0] != found[-1] or len(found) < 2 else None)
    rests = [re.findall(r"\w+", text) for text in texts]
    return reason if rests[0] == (rests[1] if old and new else []) else None


def _may_be_noise(unit: Unit) -> bool:
    longest = _LONGEST if re.search(r"\d", unit.text) else _LONGEST_WITHOUT_FIGURES
    return len(unit.text) <= longest and not unit.row and unit.passage.box.tag != "pre"


@cache
def _compiled() -> list[tuple[Shape, re.Pattern[str]]]:
    return [(shape, re.compile(shape.expression, re.IGNORECASE)) for shape in SHAPES]
