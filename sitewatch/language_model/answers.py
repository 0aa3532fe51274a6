"""What a model answers is as little trusted as the pages that it has read."""

import re
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from sitewatch.events import Event
from sitewatch.wording.text import one_line

T = TypeVar("T")

_DECORATION = re.compile(r"`+|\*{2,}")  # which models add whatever they are told
_LINK = re.compile(r"\w:/[/\\]|\]\s*[(\[]|\b(?:mailto|javascript|data|tel):\S", re.IGNORECASE)
# A tag, a mention, or a host's name, which chats and mail programs make a link of.
_ONLY_QUOTED = re.compile(r"<[/!@#a-z][^\s>]*|@\w+|[\w-]+(?:\.[^\W\d_][\w-]+)+", re.IGNORECASE)


class Unanswered(Exception):
    """Its text completes "there is no answer, because …", and quotes nothing of the server's."""


def decoded(content: str, shape: type[T]) -> T:
    """The JSON object in an answer, which may follow a model's thoughts or stand in a fence."""
    text = content.rpartition("</think>")[2]
    text = text[text.find("{") : text.rfind("}") + 1]
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except (msgspec.DecodeError, RecursionError):
        raise Unanswered("its answer was not the JSON that was asked for") from None


def numbered(events: Sequence[Event], number: int) -> Event:
    """The event that was given under this number."""
    if not 1 <= number <= len(events):
        raise Unanswered("its answer named a change that it was not given")
    return events[number - 1]


def plain(text: str, given: str, limit: int) -> str:
    """The model's words on one line. They hold no link, and markup only as a quote of `given`."""
    line, given = one_line(_DECORATION.sub("", text), limit), given.casefold()
    if not any(map(str.isalnum, line)):
        raise Unanswered("its answer had an empty text")
    if _LINK.search(line) or any(m.casefold() not in given for m in _ONLY_QUOTED.findall(line)):
        raise Unanswered("its answer held a link or markup")
    return line
