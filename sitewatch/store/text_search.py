"""Finding events by their text.

SQLite's index knows words between spaces. It finds no sign, and nothing inside a sentence of
Chinese, Japanese or Thai, so a second index holds those character by character.
"""

import re
from collections.abc import Iterator

from sitewatch.events import Event
from sitewatch.store.database import Store
from sitewatch.vocabulary import UNSPACED

_TERM = re.compile(r'"([^"]+)"|(\S+)')
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_SIGNS = re.compile(r"(?:[^\w\s]|_)+")
_GLYPH_CHOICES = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # variation selectors
_STOP = "\ue000"  # for private use, which the index takes for a letter
# Left to compile on first use, since that is slow and commands that only read load this too.
_UNSPACED = f"([{UNSPACED}])"
_STOP_IN_UNSPACED = f"(?<=[{UNSPACED}])[、。，．！？]+(?=[{UNSPACED}])"
_MAY_BE_A_PREFIX = rf"[^\W\d_{UNSPACED}]{{3}}$"

_BY_WORDS = """+seq IN (SELECT rowid FROM event_search WHERE event_search MATCH ?
    UNION ALL SELECT rowid FROM event_characters WHERE unspaced MATCH ?)"""
_BY_SIGNS = "+seq IN (SELECT rowid FROM event_characters WHERE signs MATCH ?)"


def index_characters(store: Store, event: Event) -> None:
    """Index the signs and unspaced text of a stored event. A trigger indexes its words."""
    shown = (event.region, event.previous_value, event.current_value, event.decision)
    text = _GLYPH_CHOICES.sub("", "\n".join(filter(None, shown)))
    # The 0 keeps signs that stood apart from matching a phrase.
    signs = " 0 ".join(map(_spelled, dict.fromkeys(_SIGNS.findall(text))))
    everything = "\n".join((text, event.source_url, event.muted or ""))
    unspaced = _spaced(everything) if re.search(_UNSPACED, everything) else None
    if signs or unspaced:
        sql = """INSERT INTO event_characters (rowid, signs, unspaced)
            VALUES ((SELECT seq FROM event_log WHERE id = ?), ?, ?)"""
        store.execute(sql, [event.id, signs, unspaced])


def conditions(text: str) -> Iterator[tuple[str, list[str]]]:
    """SQL conditions on an event's `seq` for a search, each with its parameters.

    Every word and "quoted phrase" must occur. A word may be the start of a longer one.
    """
    words, signs = [], []
    terms = _TERM.findall(_GLYPH_CHOICES.sub("", text).replace("\0", " "))
    for quoted, word in dict.fromkeys(terms):
        term = quoted or word
        if _LETTER_OR_DIGIT.search(term):
            star = "*" if re.search(_MAY_BE_A_PREFIX, word) else ""
            words.append(_phrase(_spaced(term)) + star)
        else:
            signs += [_phrase(_spelled(run)) for run in term.split()]
    if words:
        yield _BY_WORDS, [" ".join(words)] * 2
    if signs:
        yield _BY_SIGNS, [" ".join(signs)]


def compact(store: Store) -> None:
    """Merge the indexes' parts. Until then, they keep the words of removed events."""
    for index in ("event_search", "event_characters"):
        store.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")


def _spaced(text: str) -> str:
    """The text, with a space around each character of a script that has none.

    A comma or a full stop becomes a word, so that no match reaches across it unasked.
    """
    return " ".join(re.split(_UNSPACED, re.sub(_STOP_IN_UNSPACED, _STOP, text)))


def _spelled(signs: str) -> str:
    """Signs as their code points, which the index takes for words."""
    return " ".join([str(ord(sign)) for sign in signs])


def _phrase(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))
