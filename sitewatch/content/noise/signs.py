"""Whether a time, a count or a token is incidental where it stands, or is what the text says."""

import re
from itertools import islice

from sitewatch.content.diff.units import Unit
from sitewatch.content.noise import lexicon

_PLANNED = re.compile(r"\d:\d\d:00|23:59:59|00:00:01")
_CITED_YEAR = re.compile(r"(?<=\()20\d\d(?=\))|(?<=\byear = [{\"])20\d\d\b")
_HOW_TO_CITE = re.compile(r"\bcit(?:ation|ing|e)\b", re.IGNORECASE)
_SOFTWARE = re.compile(r"\bversion \d|@(?:manual|software)\{", re.IGNORECASE)


def is_aside(unit: Unit) -> bool:
    """ "Founded 10 years ago" in a sentence is a statement, and "Posted 2 days ago" is not."""
    if unit.text.endswith("。"):
        return len(unit.text) < 16
    is_brief = len(unit.text.split()) < 10 and " than " not in unit.text
    return is_brief or not unit.text.endswith(".")


def is_recent(unit: Unit) -> bool:
    return is_aside(unit) or bool(
        re.search(r"(?<!than )\b\d+ (?:second|minute|hour)s? ago", unit.text)
    )


def is_no_deadline(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.BINDING.search(unit.text))


def is_a_stamp(unit: Unit) -> bool:
    """People plan for round minutes, and a time with no day may be a duration or a record."""
    if not is_no_deadline(unit) or _PLANNED.search(unit.text):
        return False
    return bool(
        re.search(rf"{lexicon.DAY}|^\W*\d\d:[\d:]+{lexicon.TIME}$", unit.text)
    ) or is_an_update(unit)


def is_an_update(unit: Unit) -> bool:
    return bool(re.search(r"updated|as of|\bnow:? \d", unit.text, re.I)) and is_no_deadline(unit)


def is_running(unit: Unit) -> bool:
    return not _PLANNED.search(unit.text)


def is_a_recent_year(unit: Unit) -> bool:
    return bool(re.search(r"20(?:1[5-9]|[2-9]\d)", unit.text))


def is_cited_in_a_later_year(old: Unit, new: Unit) -> bool:
    """Software's suggested citation has the year of the build. A paper's year is a fact."""
    if not (_HOW_TO_CITE.search(new.heading) and _SOFTWARE.search(new.passage.text)):
        return False
    was, now = (_CITED_YEAR.findall(unit.text) for unit in (old, new))
    is_same_work = _CITED_YEAR.sub("", old.text) == _CITED_YEAR.sub("", new.text)
    return is_same_work and len(was) == len(now) == 1 and was < now


def tells_the_time(unit: Unit) -> bool:
    # What a countdown counts down to is a deadline.
    names = "clock|current-?(?:time|date)" + (
        "" if re.search(lexicon.DAY, unit.text) else "|countdown"
    )
    is_named = re.search(names, _names(unit), re.IGNORECASE)
    return (
        bool(is_named or lexicon.NOW.search(unit.text)) and is_no_deadline(unit) and is_aside(unit)
    )


def is_no_quota(unit: Unit) -> bool:
    is_feature = (unit.is_cell or unit.passage.box.tag == "li") and re.search(r"[05]\b", unit.text)
    # Plans allow round numbers of things, though seldom mere hundreds of views.
    is_round = re.search(r"\d00\b(?! (?:views|likes|.*(?:online|viewing|watching)))", unit.text)
    return is_aside(unit) and not (is_feature or is_round) and not lexicon.QUOTA.search(unit.text)


def is_named_a_counter(unit: Unit) -> bool:
    if unit.is_cell or not is_no_quota(unit):
        return False
    return (
        bool(lexicon.COUNTER_NAME.search(_names(unit))) or "👁" in unit.text or _counts_views(unit)
    )


def _counts_views(unit: Unit) -> bool:
    """Of a figure whose label is a block of its own: a term, or the other half of a tile."""
    box = unit.passage.box
    label = box.node.prev if box.tag == "dd" else None
    while label and not label.is_element_node:
        label = label.prev
    if box.parent and box.parent.count == 2:
        label = box.parent.node
    text = label.text().replace(unit.text, "") if label else ""
    return unit.text[-1] not in "05" and bool(re.fullmatch(rf"\W*{lexicon.VIEWS}\W*", text, re.I))


def is_one_moment(old: Unit, new: Unit) -> bool:
    """Whether only the wording of an unchanged `<time>` differs, which holds in any language."""
    (was, rest), (now, other) = _moments(old), _moments(new)
    return bool(was) and was == now and rest == other and old.text != new.text


def _moments(unit: Unit) -> tuple[list[str], str]:
    """The instants that it shows other than by a date, and the rest of its text."""
    moments, rest, box = [], unit.text, unit.passage.box
    for node in box.node.css("[datetime*=':']") if box.count == 1 else ():
        text = " ".join(node.text().split())
        if 0 < len(text) < 25 and not re.search(r"\d{3}|\d\D+\d|\d ?[ap]m", text) and text in rest:
            moments.append(node.attrs.get("datetime") or "")
            rest = rest.replace(text, "", 1)
    is_dated = lexicon.TERMS.search(unit.text) or lexicon.EFFECTIVE.search(unit.text)
    return [] if is_dated else moments, rest


def is_no_checksum(unit: Unit) -> bool:
    return not (unit.is_cell or lexicon.FINGERPRINT.search(unit.text))


def has_a_hash(unit: Unit) -> bool:
    """A build that is known by a plain number has a version."""
    return is_no_checksum(unit) and bool(re.search(r"\b(?=\d*[a-f])[\da-f]{7,}\b", unit.text))


def _names(unit: Unit) -> str:
    box = unit.passage.box
    nodes = box.node.css("span, time, i") if box.count == 1 else islice(box.node.iter(), 200)
    inner = [
        n for n in nodes if n.tag in ("span", "time", "i") and n.text(strip=True) in unit.text
    ][:5]
    return " ".join([box.names, *(f"{node.attrs.get('class')} {node.id}" for node in inner)])
