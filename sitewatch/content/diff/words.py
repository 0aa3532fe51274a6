"""Two texts compared word by word."""

import re
from typing import Literal

from msgspec import Struct

from sitewatch.vocabulary import UNSPACED

# Scripts without spaces are compared by character. A number keeps its separators, and a word its
# combining marks, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"\d+(?:[.,:]\d+)+|(?:[^\W{UNSPACED}]|[{_MARKS}])+|\s+|.", re.DOTALL)
# Aligning costs time and memory by the product of the two lengths.
_MOST_WORDS = 20_000


class Piece(Struct, frozen=True):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str | None, after: str | None) -> list[Piece]:
    """Without its added pieces it spells `before`, and without its removed ones `after`."""
    old, new = _WORD.findall(before or ""), _WORD.findall(after or "")
    pieces: list[Piece] = []
    old_at = new_at = 0
    for old_start, new_start, size in _shared_runs(old, new):
        shared = "".join(old[old_start : old_start + size])
        is_inside = 0 < old_start < len(old) - size or 0 < new_start < len(new) - size
        if is_inside and shared.isspace():
            continue  # A space between two changed words makes them one changed phrase.
        gone, come = "".join(old[old_at:old_start]), "".join(new[new_at:new_start])
        if gone.endswith(" ") and come.endswith(" "):
            gone, come, shared = gone[:-1], come[:-1], f" {shared}"
        pieces += [Piece("removed", gone), Piece("added", come), Piece("same", shared)]
        old_at, new_at = old_start + size, new_start + size
    return [piece for piece in pieces if piece.text]


def _shared_runs(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Where each run starts in both, and its length. The last is empty, at the two ends."""
    from rapidfuzz.distance import Indel, Postfix, Prefix

    if max(len(old), len(new)) <= _MOST_WORDS:
        return [(run.a, run.b, run.size) for run in Indel.editops(old, new).as_matching_blocks()]
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    return [(0, 0, head), (len(old) - tail, len(new) - tail, tail), (len(old), len(new), 0)]
