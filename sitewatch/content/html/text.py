"""Text as a reader sees it, whatever the markup and whitespace."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import pairwise
from unicodedata import normalize

SEAM = "\0"  # where an inline element starts; the parser leaves no NUL in a page's text
SIGNS = "$€£¥₹₽₩₪₫₺₴₦₱฿₸₾₼₡₲₵₭₮៛৳֏₿￥＄￡￦﷼₨"  # of currencies

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\u061c]")
# Elements that touch in the source are often set apart by a style sheet.
_TOUCHING = re.compile(
    rf"\0(?:(?:(?<=[a-zß-ÿа-я\d.!?:%€]\0)|(?<=[A-Z]{{2}}\0))"
    rf"(?=\0*(?:[A-ZÀ-ÞА-Я][a-zß-ÿа-я]|[{SIGNS}]\0*\d))"
    r"|(?<=[a-zß-ÿа-я]{3}\0)(?=\0*\d)|(?<=[\d€]\0)(?=\0*[a-z]{3})|(?<=[.,]\d\d\0)(?=\0*\d))"
)
_RAISED_CENTS = re.compile(
    rf"([{SIGNS}][ \0]*\d[\d,]*)\0+(?=\d\d(?![\d.,]))|(?<![\d.,])(\d+)\0+(?=\d\d[ \0]*[{SIGNS}])"
)
_CENTS = re.compile(r"\0(?<=\d\0)\0*\d\d(?!\d)")
_SENTENCE_END = re.compile(
    r"[.!?…؟۔।։።]+[\"'”’»)\]]*(?:~~)?(?= [^a-zß-ÿа-я\d])|[。！？]+[」』）”]*|(?=\n)",
)
# "Dr. No", "e.g. This", "3. Mai", "J. Smith"
_SHORT_FORM = re.compile(
    r"(?:(?<![^\s.(])(?:[^\W\d]|[A-Z][a-z]|Mrs|Prof|Inc|Ltd|Art|Abs|vs|ca|bzw|approx|incl|inkl)"
    r"|(?:^|(?<=\b(?:am|ab) )|(?<=\b(?:dem|den|der|vom|zum|bis) ))[\d.]{1,8}|: \d\d?)\.$"
)
_LONGEST_SHORT_FORM = 16  # characters, with the word before it


def composed(text: str) -> str:
    """With each accent in its composed form, so that both ways to write "é" are one text."""
    return normalize("NFC", text)


def visible(raw: str) -> str:
    """Composed, and without soft hyphens, zero-width spaces and marks of direction."""
    return raw if raw.isascii() else composed(_INVISIBLE.sub("", raw))


def spaced(raw: str) -> str:
    """Text with seams, with the spaces and decimal points that its layout implies."""
    if _CENTS.search(raw):
        raw = _RAISED_CENTS.sub(lambda m: f"{m[1]}." if m[1] else f"{m[2]},", raw)
    return _TOUCHING.sub(" \0", raw)


def plain(seamed: str) -> str:
    """Without seams, and with one space for each run of whitespace."""
    return " ".join(seamed.replace(SEAM, "").split())


def one_line(raw: str) -> str:
    """The `visible` text, with one space for each run of whitespace."""
    return plain(visible(raw))


def squeezed(text: str) -> str:
    """What is compared: two texts that are the same here differ only in whitespace."""
    text = "".join(text.split())
    return text.replace("\u200c", "").replace("\u200d", "").replace("\ufe0f", "")


def indented(text: str) -> list[str]:
    """The lines of preformatted text, each with its indentation in spaces, and no other spacing."""
    lines = filter(str.strip, text.expandtabs(4).split("\n"))
    return [" " * (len(line) - len(line.lstrip())) + " ".join(line.split()) for line in lines]


def indentation(line: str) -> str:
    return line.removesuffix(line.lstrip())


def sentence_ends(text: str) -> Iterator[int]:
    """The offset after each sentence that ends in a stop or at a line's end."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        last_word = text[max(start, end.end() - _LONGEST_SHORT_FORM) : end.end()]
        if end[0] != "." or not _SHORT_FORM.search(last_word):
            start = end.end()
            yield start


def sentences(text: str) -> list[str]:
    cuts = pairwise([0, *sentence_ends(text), len(text)])
    return [sentence for start, end in cuts if (sentence := " ".join(text[start:end].split()))]


def digest(text: str, length: int = 32) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:length]
