"""A text as its words, so that two places can be asked whether they say the same."""

import re
from decimal import Decimal

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.words import word_diff
from sitewatch.vocabulary import UNSPACED

_WORD = re.compile(rf"\d+(?:[.,:]\d+)+|[^\W_{UNSPACED}]+|[{UNSPACED}]")
_CUT_WORD = re.compile(r"\b\w+(?=…|\.\.\.)")

_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’)\]]*$")
SENTENCE = 6  # words; a shorter line is a label

Replacements = frozenset[tuple[str, str]]


def words(text: str | None) -> list[str]:
    """In lower case and in order, without the one that an excerpt may have cut in two."""
    return _WORD.findall(_CUT_WORD.sub("", text or "").casefold())


def is_number(word: str) -> bool:
    return word[0].isdigit()


def is_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line)) and len(words(line)) >= SENTENCE


def without_numbers(text: str | None) -> tuple[str, ...]:
    return tuple(word for word in words(text) if not is_number(word))


def prices(text: str | None) -> set[Decimal]:
    return {price.amount for price in find_prices(text or "")}


def replacements(before: str | None, after: str | None) -> Replacements:
    """Each phrase that went, with the one that came in its place. Either may be empty."""
    found, went, came = set(), "", ""
    for piece in word_diff(before, after):
        if piece.kind == "same":
            found.add((went, came))
            went = came = ""
        elif piece.kind == "removed":
            went = piece.text.strip()
        else:
            came = piece.text.strip()
    return frozenset({*found, (went, came)} - {("", "")})
