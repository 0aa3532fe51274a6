"""Struck-out text, which a passage and an event's values show as in Markdown: ~~like this~~."""

import re

from sitewatch.content.html.text import SEAM, indentation

MARK = "~~"
# Where a struck element opens and closes, while a page is read. Unicode keeps both from any text.
OPENS, CLOSES = "\ufdd0", "\ufdd1"

_EDGES = re.compile(f"([{OPENS}{CLOSES}])")
_STRUCK = re.compile(r"(?<!~)~~(?=[^\s~])((?:[^~]|~(?!~))*?)(?<=\S)~~(?!~)")
_FIGURE = re.compile(r"\d")
_BLANK = f" \t\r\n\f\xa0{SEAM}"


def with_marks(raw: str, still_open: int) -> str:
    """The text with marks in place of its edges. So many struck elements go on after its end."""
    depth = still_open - raw.count(OPENS) + raw.count(CLOSES)
    runs = [""]  # live and struck in turn
    for piece in _EDGES.split(raw):
        if piece in (OPENS, CLOSES):
            depth += 1 if piece == OPENS else -1
        elif piece.strip(_BLANK) and (depth > 0) == (len(runs) % 2 == 1):
            runs.append(piece)
        else:
            runs[-1] += piece
    runs[1::2] = map(_marked, runs[1::2])
    return "".join(runs)


def _marked(run: str) -> str:
    text = run.strip(_BLANK)
    before, _, after = run.partition(text)
    # A style sheet sets an old price apart from the new one, which the source does not.
    gap = " " if _FIGURE.search(text) else ""
    before, after = (side.replace(SEAM, "") or gap for side in (before, after))
    return f"{before}{SEAM}{MARK}{text}{MARK}{SEAM}{after}"


def unmarked(text: str) -> str:
    """The text as if nothing in it were struck out."""
    return _STRUCK.sub(r"\1", text) if MARK in text else text


def live(text: str) -> str:
    """The text without what is struck out."""
    return _STRUCK.sub(" ", text) if MARK in text else text


def struck_out(text: str) -> list[str]:
    return _STRUCK.findall(text) if MARK in text else []


def rebalanced(text: str, pieces: list[str]) -> list[str]:
    """The pieces that a text was cut into, each with marks of its own where a cut parted two."""
    if len(struck_out(text)) * 2 != text.count(MARK) or MARK not in text:
        return pieces
    whole, is_struck = [], False
    for piece in pieces:
        opened = indentation(piece) + MARK * is_struck + piece.lstrip()
        opened = opened.removeprefix(2 * MARK)  # the cut came just before a closing mark
        is_struck = opened.count(MARK) % 2 == 1
        whole.append(opened + MARK * is_struck)
    return list(filter(None, whole))
