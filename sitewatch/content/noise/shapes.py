"""Differences that have the shape of noise: a table of expressions, each with where it fits.

An edit is nominated when its two sides are the same but for what these expressions match. The
page's memory may still overrule that.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import islice

from msgspec import Struct

from sitewatch.content import moments
from sitewatch.content.diff.units import Unit
from sitewatch.content.formats.volatile import MACHINE_VALUE, without_machine_values
from sitewatch.content.html.outline import element_beside
from sitewatch.content.html.text import squeezed
from sitewatch.content.moments import CTIME, DAY, MINUTE, ON_DAY, SECOND, TIME
from sitewatch.content.noise import lexicon
from sitewatch.content.noise.lexicon import COUNT

COUNTER = "counter"

_LONGEST = 400  # characters; a longer sentence is prose
_LONGEST_ALONE = 60  # what came or went is noise only if it is nothing else
_BRIEF_WORDS, _BRIEF_CHARACTERS = 10, 16  # the latter for scripts without spaces
_TILE = 2  # passages: a figure, and its label
_MOST_NODES = 200  # searched for a name
_PLANNED = re.compile(r"\d:\d\d:00|23:59:59|00:00:01")
_CITED_YEAR = r"(?<=\()20\d\d(?=\))|(?<=\byear = [{\"])20\d\d\b"
_SOFTWARE = re.compile(r"\bversion \d|@(?:manual|software)\{", re.IGNORECASE)
_ANY_TIME = rf"{CTIME}|{ON_DAY}{MINUTE}|{DAY}"
_ABSOLUTE = rf"\d{{3}}|\d\D+\d|\d ?[ap]m|{moments.YEARLESS_DAY}"
_compiled = cache(partial(re.compile, flags=re.IGNORECASE))
_PLAIN_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»‘’‚‛‹›`´'", '"'))


def is_an_aside(unit: Unit) -> bool:
    """ "Founded 10 years ago" in a sentence is a statement, and "Posted 2 days ago" is not."""
    if unit.text.endswith("。"):
        return len(unit.text) < _BRIEF_CHARACTERS
    is_brief = len(unit.text.split()) < _BRIEF_WORDS and " than " not in unit.text
    return is_brief or not unit.text.endswith(".")


def is_no_deadline(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.BINDING.search(unit.text))


def is_unplanned(unit: Unit) -> bool:
    """People plan for round minutes."""
    return not _PLANNED.search(unit.text)


def is_a_stamp(unit: Unit) -> bool:
    """A time with neither a day nor a word such as "updated" may be a duration or a record."""
    return bool(re.search(rf"{DAY}|{CTIME}|^\W*\d\d:[\d:]+{TIME}$|updated|as of", unit.text, re.I))


def tells_the_time(unit: Unit) -> bool:
    is_named = re.search("clock|current-?(?:time|date)", _names(unit), re.IGNORECASE)
    return bool(is_named or lexicon.NOW.search(unit.text))


def is_no_quota(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.QUOTA.search(unit.text))


def is_named_a_counter(unit: Unit) -> bool:
    """By a class or an icon, or by a label that is a block of its own: a term, or half a tile."""
    box = unit.passage.box
    term = element_beside(box.node, "prev") if box.tag == "dd" else None
    tile = box.parent.node if box.parent and box.parent.count == _TILE else term
    label = tile.text().replace(unit.text, "").strip(" \n\t:") if tile else ""
    is_named = lexicon.COUNTER_NAME.search(_names(unit)) or "👁" in unit.text
    return bool(is_named or _compiled(lexicon.TRAFFIC).fullmatch(label))


def is_no_checksum(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.FINGERPRINT.search(unit.text))


def cites_software(unit: Unit) -> bool:
    """Software's suggested citation has the year of the build. A paper's year is a fact."""
    is_headed = re.search(r"\bcit(?:ation|ing|e)\b", unit.heading, re.IGNORECASE)
    return bool(is_headed and _SOFTWARE.search(unit.passage.text))


class Shape(Struct, frozen=True):
    reason: str
    expression: str
    conditions: tuple[Callable[[Unit], bool], ...] = ()
    is_in_code: bool = False  # it holds within `pre` too


def _counting(things: str) -> str:
    label = rf"(?<![a-z]){things}(?: today| total)? ?(?:[:：#]|no\.|number)? ?"
    return rf"{COUNT} ?{things}|{label}{COUNT}\W*$"


SHAPES = (
    Shape("relative time", moments.AGO, (is_an_aside,)),
    Shape("clock", rf"{CTIME}|{ON_DAY}{SECOND}", (is_a_stamp, is_no_deadline, is_unplanned)),
    Shape("clock", rf"(?:updated|as of|now)\W+(?:at )?{MINUTE}\W*$", (is_no_deadline,)),
    Shape("clock", _ANY_TIME, (tells_the_time, is_no_deadline, is_an_aside)),
    Shape("clock", lexicon.COUNTDOWN, (is_unplanned,)),
    Shape("clock", lexicon.TIME_TAKEN),
    Shape("copyright year", lexicon.COPYRIGHT_YEAR),
    Shape("citation year", _CITED_YEAR, (cites_software,), is_in_code=True),
    Shape(COUNTER, _counting(lexicon.REACTIONS), (is_an_aside, is_no_quota)),
    Shape(COUNTER, _counting(lexicon.TRAFFIC), (is_an_aside, is_no_quota)),
    Shape(COUNTER, rf"\b(?:viewed|read|downloaded|visited) {COUNT} ?times", (is_no_quota,)),
    Shape(COUNTER, r"^\W*\d+(?:[,. ]\d{3})*(?= ?[^\W\d]*\W*$)", (is_named_a_counter, is_no_quota)),
    Shape("stock counter", lexicon.STOCK),
    Shape("token", lexicon.TOKEN, (is_no_checksum,)),
    Shape("loading text", lexicon.LOADING),
)


def shape_of(old: Unit | None, new: Unit | None) -> str | None:
    """The kind of noise that the difference looks like, if any."""
    units = [unit for unit in (old, new) if unit]
    is_code = any(unit.passage.box.tag == "pre" for unit in units)
    if old and new and not is_code and _differ_in_quotes(old, new):
        return "quotation marks"
    plain = {without_machine_values(unit.text) for unit in units}
    if old and new and old.text != new.text and len(plain) == 1:
        return MACHINE_VALUE
    longest = _LONGEST if old and new else _LONGEST_ALONE
    if any(len(unit.text) > longest or unit.row for unit in units):
        return None
    if old and new and _is_one_moment(old, new):
        return "relative time"
    texts, reason = [unit.text for unit in units], None
    for shape in SHAPES:
        pattern = _compiled(shape.expression)
        found = [pattern.findall(text) for text in texts]
        fits = (all(condition(unit) for condition in shape.conditions) for unit in units)
        if all(found) and (not is_code or (shape.is_in_code and old and new)) and any(fits):
            texts = [pattern.sub("", text) for text in texts]
            if len(found) == 1 or found[0] != found[1]:
                reason = reason or shape.reason
    if old and new:
        return reason if squeezed(texts[0]) == squeezed(texts[1]) else None
    return None if re.search(r"\w", texts[0]) else reason


def _differ_in_quotes(old: Unit, new: Unit) -> bool:
    """After a figure, the marks are feet and inches."""
    if old.text == new.text or re.search(r"\d['\"′″’”]", old.text + " " + new.text):
        return False
    return old.key.translate(_PLAIN_QUOTES) == new.key.translate(_PLAIN_QUOTES)


def _is_one_moment(old: Unit, new: Unit) -> bool:
    """Whether only the wording of an unchanged `<time>` differs, which holds in any language."""
    (was, rest), (now, other) = _moments(old), _moments(new)
    is_binding = lexicon.BINDING.search(new.text) or lexicon.EFFECTIVE.search(new.text)
    return bool(was) and (was, rest) == (now, other) and not is_binding


def _moments(unit: Unit) -> tuple[list[str], str]:
    """The instants that it shows other than by a date, and the rest of its text."""
    instants, rest, box = [], unit.text, unit.passage.box
    for node in box.node.css("[datetime*=':']") if box.count == 1 else ():
        text = " ".join(node.text().split())
        if text and text in rest and not _compiled(_ABSOLUTE).search(text):
            instants.append(node.attrs.get("datetime") or "")
            rest = rest.replace(text, "", 1)
    return instants, rest


def _names(unit: Unit) -> str:
    """The classes and ids of its block, and of the inline elements that show its words."""
    box = unit.passage.box
    nodes = islice(box.node.traverse(), _MOST_NODES)
    inner = (n for n in nodes if n.tag in ("span", "time", "i") and n.text(strip=True) in unit.text)
    return " ".join([box.names, *(f"{node.attrs.get('class')} {node.id}" for node in inner)])
