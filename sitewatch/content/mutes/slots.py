"""Patterns for muting. Each matches only the words that vary, between the words that stay."""

import re

from msgspec import Struct

from sitewatch.content.diff.words import word_diff
from sitewatch.content.html.text import sentence_ends

FIRM_CONTEXT = 8  # characters; two unrelated texts may share fewer by chance
_LONGEST_CONTEXT = 40  # characters on each side
_SHORTEST_LIMIT = 16  # characters that a slot of words may always hold: too few for a clause
_FEWEST_BETWEEN = 3  # words; with fewer between two differences, they are one
_NUMBER = r"\d+(?:[.,:]\d+)*"
_STOPS = ".!?。！？"


class Slot(Struct, frozen=True):
    """Words that differ, with the text that stays before and after them."""

    lead: str
    values: tuple[str, str]
    tail: str
    is_first: bool  # `lead` starts the text
    is_last: bool  # `tail` ends it


def literal(text: str) -> str:
    """A regular expression for this very text, left readable. It never holds `${`."""
    # A form's field would drop a line break, or send it back as CRLF.
    return re.sub(r"\\([ #&~-])", r"\1", re.escape(text)).replace("\\\n", r"\n")


def slots_between(before: str, after: str) -> list[Slot]:
    """The places where two texts differ."""
    stays, varies = [""], list[tuple[str, str]]()
    for piece in word_diff(before, after):
        if piece.kind == "same":
            stays[-1] += piece.text
            continue
        old, new = (piece.text, "") if piece.kind == "removed" else ("", piece.text)
        if varies and _is_chance(stays[-1], (*varies[-1], piece.text)):
            between, (was, now) = stays.pop(), varies.pop()
            old, new = was + between + old, now + between + new
        varies.append((old, new))
        stays.append("")
    return [
        Slot(stays[at], values, stays[at + 1], at == 0, at == len(varies) - 1)
        for at, values in enumerate(varies)
    ]


def _is_chance(between: str, around: tuple[str, ...]) -> bool:
    """Whether what two texts share between two differences may be shared by chance."""
    if between and all(re.fullmatch(_NUMBER, each) for each in around):
        return False
    is_short = len(between.split()) < _FEWEST_BETWEEN and len(between) < 2 * FIRM_CONTEXT
    return is_short and not re.search(r"\d", between)


def pattern_of(slot: Slot, least_context: int = FIRM_CONTEXT, label: str = "") -> str | None:
    """A pattern for the slot, or None if too little text stays around it to bind it there.

    `label` is what stands before the whole text when it is matched.
    """
    values, lead, tail = slot.values, slot.lead, slot.tail
    has_any_stop = slot.is_last and not tail and all(v and v[-1] in _STOPS for v in values)
    filling = _filling([value[:-1] if has_any_stop else value for value in values])
    # Edits are judged by sentence, so context from the slot's own holds when another is edited.
    own_lead = lead[max(sentence_ends(lead + "A"), default=0) :].lstrip() if lead.strip() else lead
    own_tail = tail[: next(sentence_ends(tail), len(tail))]
    is_open = filling.startswith(".")
    if _weight(own_lead + own_tail) >= least_context and not (is_open or label):
        lead, tail = own_lead, own_tail
    is_closed = _weight(tail) or (_weight(lead) and not is_open) or label
    if _weight(lead + tail) < least_context or not is_closed:
        return None
    lead, tail = _nearest(lead[::-1])[::-1], _nearest(tail)
    if slot.is_first and lead == slot.lead:
        start = f"(?<=^{literal(label + lead)})" if label + lead else "^"
    else:
        named = f"^{literal(label)}.*" if label else ""
        start = f"(?<={named}{literal(lead)})" if lead else f"(?<=^|[{_STOPS}] ?)"
    end = literal(tail) + ("$" if slot.is_last and tail == slot.tail else "")
    stop = f"[{_stops_in(values)}]" if has_any_stop else ""
    return start + filling + stop + (f"(?={end})" if tail else "$")


def _weight(text: str) -> int:
    return len(re.findall(r"\w", text))


def _nearest(text: str) -> str:
    """Its start, in whole words where it has spaces."""
    cut = text[:_LONGEST_CONTEXT]
    return text if cut == text else cut.rpartition(" ")[0] or cut


def _stops_in(values: tuple[str, ...] | list[str]) -> str:
    return ".!?" if all(value.isascii() for value in values) else _STOPS


def _filling(values: list[str]) -> str:
    """What may stand in a slot: another number, as many words again, or words that come and go."""
    if not all(values):
        return literal("".join(values))
    if all(re.fullmatch(_NUMBER, value) for value in values):
        return _NUMBER
    limit = f"{{1,{max(_SHORTEST_LIMIT, 2 * max(map(len, values)))}}}"
    has_stop = any(stop in value for value in values for stop in _STOPS)
    return f".{limit}?" if has_stop else f"[^{_stops_in(values)}]{limit}"
