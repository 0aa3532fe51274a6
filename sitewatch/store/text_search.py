"""Finding events by their text.

SQLite's own index, `event_search`, knows plain words between spaces. `event_spellings` holds what
that cannot find: signs, amounts with their currency, and the whole text of an event once more if a
reader may spell it otherwise, or if it has a conclusion or further pages.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from sqlite3 import Connection
from urllib.parse import unquote

from sitewatch.events import Event
from sitewatch.vocabulary import UNSPACED

_TERM = re.compile(r'"([^"]+)"|(\S+(?:(?<=\d)\s\d{3}(?!\d)\S*)*)')  # "2 990" stays together
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_SIGNS = re.compile(r"(?:[^\w\s]|_)+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
# Accents that no letter has taken in, and variation selectors.
_MARKS = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_LATIN = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})(?: WITH .*)?")
_UNNAMED = {"ð": "d", "þ": "th", "ŋ": "n", "ə": "e", "ё": "е"}  # their names give no plain letter
# In threes; or, between commas, in twos as in India and in fours as in China.
_GROUPED = re.compile(
    r"(?<!\d)(?<!\d[.,])[1-9]\d{0,3}"
    r"(?:([.,'’٬_ ])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3}|(?:,\d{4})+)(?!\d)"
)
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)*(?:[-–](\d+)(?:[.,]\d+)*|[.,][-–])?")  # or a range
_BESIDE = " -−\u200e\u200f"  # what may stand between an amount and its currency
_STOP = "\ue000"  # for private use, which the index takes for a letter
# Left to compile on first use, since that is slow and commands that only read load this too.
_UNSPACED = f"([{UNSPACED}])"
_STOP_IN_UNSPACED = f"(?<=[{UNSPACED}])[、。,.!?]+(?=[{UNSPACED}])"
_MAY_BE_A_PREFIX = rf"[^\W\d_{UNSPACED}]{{3}}$"

_BY_WORDS = """+seq IN (SELECT rowid FROM event_search WHERE event_search MATCH ?
    UNION ALL SELECT rowid FROM event_spellings WHERE words MATCH ?)"""
_BY_SIGNS = "+seq IN (SELECT rowid FROM event_spellings WHERE signs MATCH ?)"


def spellings(event: Event) -> tuple[str, str | None]:
    """An event's `signs` and `words` in `event_spellings`."""
    shown = (event.region, event.previous_value, event.current_value, event.decision)
    text = "\n".join(filter(None, shown))
    indexed = "\n".join((text, event.source_url, event.muted or ""))
    more = (event.conclusion, *(event.pages or ()))
    urls = (unquote(url) for url in (event.source_url, *(event.pages or ())) if "%" in url)
    forms = _forms(_folded("\n".join(filter(None, (indexed, *more, *urls)))))
    words = "\n".join(map(_spaced, forms))
    text = _folded(text)
    amounts = (amount for form in _forms(text) for amount in _amounts(form))
    # The 0 keeps signs that stood apart from matching a phrase.
    signs = " 0 ".join(dict.fromkeys((*map(_spelled, _SIGNS.findall(text)), *amounts)))
    return signs, None if words == indexed.lower() else words


def index_spellings(connection: Connection, event: Event) -> None:
    """Index a stored event's spellings. A trigger indexes its plain words."""
    sql = """INSERT INTO event_spellings (rowid, signs, words)
        VALUES ((SELECT seq FROM event_log WHERE id = ?), ?, ?)"""
    if any(found := spellings(event)):
        connection.execute(sql, [event.id, *found])


def conditions(text: str) -> Iterator[tuple[str, list[str]]]:
    """SQL conditions on an event's `seq` for a search, each with its parameters.

    Every word and "quoted phrase" must occur. A word may be the start of a longer one.
    """
    words, signs = [], []
    for quoted, word in dict.fromkeys(_TERM.findall(_folded(text).replace("\0", " "))):
        term = quoted or word
        if not _LETTER_OR_DIGIT.search(term):
            signs += [_phrase(_spelled(run)) for run in term.split()]
            continue
        readings = [[form] if quoted else form.split() for form in _forms(term)]
        words.append(_either([[_word(part, bool(quoted)) for part in each] for each in readings]))
        if currencies := [_spelled(sign) for sign in term if _is_currency(sign)]:
            amounts = ([a for part in each for a in _amounts(part)] for each in readings)
            signs.append(_either([each or currencies for each in amounts]))
    if words:
        yield _BY_WORDS, [" AND ".join(words)] * 2
    if signs:
        yield _BY_SIGNS, [" AND ".join(signs)]


def compact(connection: Connection) -> None:
    """Merge the indexes' parts. Until then, they keep the words of removed events."""
    for index in ("event_search", "event_spellings"):
        connection.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")


def _folded(text: str) -> str:
    """The text in lower case, without accents, and with plain digits and spaces."""
    if text.isascii():
        return text.lower()
    text = _MARKS.sub("", unicodedata.normalize("NFC", text).lower())
    return _NOT_ASCII.sub(lambda found: _plain(found[0]), text)


@cache
def _plain(character: str) -> str:
    """Such as l for ł, ss for ß, and $ for ＄. The marks of other scripts make other letters."""
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    if not (character.isalpha() or unicodedata.decomposition(character).startswith("<wide>")):
        return character
    if (wide_or_joined := unicodedata.normalize("NFKC", character).casefold()) != character:
        return _MARKS.sub("", wide_or_joined)
    name = unicodedata.name(character, "")
    if latin := _LATIN.fullmatch(name):
        return latin[1].lower()
    if name.startswith("GREEK"):
        return unicodedata.normalize("NFD", character)[0]
    return _UNNAMED.get(character, character)


def _forms(text: str) -> list[str]:
    """The text, and also with its numbers ungrouped: "5 100" may be one number or two."""
    ungrouped = _GROUPED.sub(lambda number: re.sub(r"\D", "", number[0]), text)
    return list(dict.fromkeys((text, ungrouped)))


def _amounts(text: str) -> Iterator[str]:
    """A word for each whole number with a currency sign beside it, on either side."""
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        before = text[max(start - 3, 0) : start].rstrip(_BESIDE)[-1:]
        after = text[end : end + 3].lstrip(_BESIDE)[:1]
        # In "$10 €20", the euro is not the ten's.
        touching = [*filter(_is_currency, text[start - 1 : start] + text[end : end + 1])]
        for sign in touching or filter(_is_currency, before + after):
            yield from (f"{ord(sign)}x{whole}" for whole in number.groups() if whole)


def _is_currency(sign: str) -> bool:
    return unicodedata.category(sign) == "Sc"


def _spaced(text: str) -> str:
    """The text, with a space around each character of a script that has none.

    A comma or a full stop becomes a word, so that no match reaches across it unasked.
    """
    if text.isascii():
        return text
    return " ".join(re.split(_UNSPACED, re.sub(_STOP_IN_UNSPACED, _STOP, text)))


def _spelled(signs: str) -> str:
    """Signs as their code points, which the index takes for words."""
    return " ".join([str(ord(sign)) for sign in signs])


def _word(text: str, is_whole: bool) -> str:
    star = "*" if not is_whole and re.search(_MAY_BE_A_PREFIX, text) else ""
    return _phrase(_spaced(text)) + star


def _phrase(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _either(choices: list[list[str]]) -> str:
    """A query for all the phrases of any one choice."""
    return "({})".format(" OR ".join(f"({' AND '.join(phrases)})" for phrases in choices))
