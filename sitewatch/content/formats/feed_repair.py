"""A feed as sites serve it, made into XML. A parser's own recovery would drop text."""

import re
import sys
from collections import Counter
from html import escape
from html.entities import html5

from sitewatch.content.sniffing import feed_root

_NAME = r"[^\W\d][\w.-]*+(?::[^\W\d][\w.-]*+)?"
_ATTRIBUTE = re.compile(rf"\s++({_NAME})\s*=\s*(?:\"[^\"<]*\"|'[^'<]*')")
_PIECE = re.compile(
    r"(?P<unseen><!--.*?(?:-->|\Z)|<\?[^<>]*\?>)|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    rf"|</(?P<closes>{_NAME})\s*>"
    rf"|<(?P<opens>{_NAME})(?:{_ATTRIBUTE.pattern})*+\s*(?P<empty>/)?>"
    r"|<?[^<]*",
    re.DOTALL,
)
_AMPERSAND = re.compile(r"&(?:#([0-9]{1,7});|#[xX]([0-9a-fA-F]{1,6});|(\w{1,32};))?")
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def repaired_feed(text: str) -> str | None:
    """A feed's root element, in which whatever is not XML has become text.

    None if `text` is no feed, or is cut off.
    """
    root = feed_root(text)
    if not root:
        return None
    ends = list(re.finditer(rf"</{re.escape(root[1])}\s*>", text, re.IGNORECASE))
    if not ends or f"<{root[1]}" in text[ends[-1].end() :]:
        return None
    # Some generators write several documents one after the other: the rest join the first.
    own_tags = re.compile(rf"</?{re.escape(root[1])}(?=[\s>])[^<>]*>", re.IGNORECASE)
    inside = own_tags.sub("", text[root.end() : ends[-1].start()])
    return _balanced(_FORBIDDEN.sub("", f"{root[0]}{inside}</{root[1]}>"))


def _balanced(markup: str) -> str:
    """Each tag stays text until its partner is found."""
    pieces: list[str] = []
    unclosed: list[tuple[str, int, str]] = []  # a tag's name, its place in `pieces`, and itself
    waiting: Counter[str] = Counter()
    for piece in _PIECE.finditer(markup):
        if piece["cdata"] is not None or piece["unseen"]:
            pieces.append(escape(piece["cdata"] or "", quote=False))
            continue
        written = _AMPERSAND.sub(_reference, piece[0])
        as_text = written.replace("<", "&lt;").replace(">", "&gt;")
        if piece["empty"]:
            pieces.append(_start_tag(piece["opens"], written, "/>"))
        elif name := piece["opens"]:
            unclosed.append((name.lower(), len(pieces), _start_tag(name, written, ">")))
            waiting[name.lower()] += 1
            pieces.append(as_text)
        elif waiting[closes := (piece["closes"] or "").lower()]:
            name = ""
            while name != closes:
                name, at, tag = unclosed.pop()
                waiting[name] -= 1
            pieces[at] = tag
            pieces.append(f"</{tag[1 : len(name) + 1]}>")
        else:
            pieces.append(as_text)
    return "".join(pieces)


def _start_tag(name: str, written: str, end: str) -> str:
    """With each attribute once."""
    attributes = {found[1]: found[0] for found in _ATTRIBUTE.finditer(written)}
    return f"<{name}{''.join(attributes.values())}{end}"


def _reference(found: re.Match[str]) -> str:
    """What XML writes for a character reference, an HTML entity or a bare ampersand."""
    decimal, hexadecimal, name = found.groups()
    if decimal or hexadecimal:
        code = int(decimal) if decimal else int(hexadecimal, 16)
        is_allowed = code <= sys.maxunicode and not _FORBIDDEN.match(chr(code))
        return f"&#{code};" if is_allowed else f"&amp;{found[0][1:]}"
    return escape(html5[name]) if name in html5 else f"&amp;{name or ''}"
