"""Blocks become Markdown: written as the plainest HTML, which html-to-markdown converts.

The converter never sees the page's own markup, so none of that can come through. Its escaping is
either off or marks every `.` and `-`, so what needs a backslash is told here. Such a character
passes through the converter as a stand-in, one that Unicode keeps from any text.
"""

import re
from html import escape
from itertools import groupby
from urllib.parse import quote

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from sitewatch.content.html.text import SEAM, spaced
from sitewatch.content.markdown.blocks import BREAK, Block, Piece

_OPTIONS = ConversionOptions(
    bullets="-",
    autolinks=False,
    compact_tables=True,  # padded, a longer cell would change every row in a diff
    extract_metadata=False,
    newline_style="backslash",
    keep_inline_images_in=["a", "th", "td", *(f"h{level}" for level in range(1, 7))],
    preprocessing=PreprocessingOptions(enabled=False),
)

_SPECIAL = "\\`*|<_[]&~#>-+=.)!"
_STAND_INS = {each: chr(0xFDD0 + at) for at, each in enumerate(_SPECIAL)}
_ESCAPES = {ord(stand_in): f"\\{each}" for each, stand_in in _STAND_INS.items()}
_RESERVED = re.compile("[\0\ufdd0-\ufdef]")
_PICTURE = "\ufffc"  # in a picture's place, while the text around it is escaped
_MARKUP = re.compile(
    r"[\\`*|]|<(?! )|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|&(?=#?\w+;)|~(?=.*~)|(?<=~)~"
    r"|^[#>]|^[-+=](?=[-= ]|$)|(?<=[ #])#$",
    re.MULTILINE,
)
_NUMBER = re.compile(r"^(\d{1,9})([.)])(?= |$)", re.MULTILINE)
_BRACKETS = str.maketrans({each: _STAND_INS[each] for each in "[]"})
_ENTITY = re.compile(r"&(?=#?\w+;)")
_UNSAFE_IN_URL = re.compile(r"[\s\x00-\x1f\x7f<>\\`|\"()\[\]\ufdd0-\ufdef]")
_LINE_ENDS = re.compile(f"\r\n|[\r\v\f{BREAK}]")
_SPACES = re.compile(f"[^\\S{BREAK}]+")
_CONTEXT = 12  # characters on each side of a seam that tell whether a space belongs there


def write(blocks: list[Block]) -> str:
    """The blocks as CommonMark, with GitHub's tables and strikethrough."""
    markdown = convert(_flow(blocks), _OPTIONS).content or ""
    return markdown.translate(_ESCAPES).strip("\n") + "\n"


def _flow(blocks: list[Block]) -> str:
    """The HTML of blocks that follow each other. Items outside a list get one."""
    parts: list[str] = []
    for is_item, run in groupby(blocks, lambda block: block.tag == "li"):
        group = list(run)
        parts += [_list(Block("ul", children=group))] if is_item else map(_block, group)
    return "".join(parts)


def _block(block: Block) -> str:
    if block.tag == "p":
        return _element("p", _inline(block.pieces))
    if block.tag == "pre":
        code = _LINE_ENDS.sub("\n", _text_of(block.pieces)).strip("\n").rstrip()
        return _element("pre", _element("code", escape(code), block.attributes))
    if block.tag in ("ul", "ol"):
        return _list(block)
    if block.tag == "table":
        return _table(block)
    if block.tag == "blockquote":
        return _element("blockquote", _flow(block.children))
    return _element(block.tag, _one_line(block))


def _element(tag: str, inner: str, attributes: dict[str, str] | None = None) -> str:
    """Nothing, if there is nothing in it."""
    written = "".join(f' {name}="{escape(value)}"' for name, value in (attributes or {}).items())
    return f"<{tag}{written}>{inner}</{tag}>" if inner else ""


def _list(block: Block) -> str:
    """What stands between the items belongs to the one before it, as a browser shows it."""
    items: list[list[Block]] = [[]]
    for child in block.children:
        if child.tag == "li":
            items.append([*child.children])
        else:
            items[-1].append(child)
    before, *rest = items
    inner = "".join(_element("li", _item(each)) for each in rest)
    return _flow(before) + _element(block.tag, inner, block.attributes)


def _item(blocks: list[Block]) -> str:
    """An item's one paragraph stands bare, which keeps its list tight."""
    if blocks and blocks[0].tag == "p" and all(each.tag in ("ul", "ol") for each in blocks[1:]):
        return _inline(blocks[0].pieces) + _flow(blocks[1:])
    return _flow(blocks)


def _table(table: Block) -> str:
    """The first row is the head, since Markdown has no table without one."""
    rows: list[str] = []
    for row in table.children:
        if row.tag == "tr":
            tag = "td" if rows else "th"
            cells = [
                _element(tag, _one_line(cell) or " ", cell.attributes if cell.tag == "td" else {})
                for cell in row.children
            ]
            rows += filter(None, [_element("tr", "".join(cells))])
    caption = _flow([child for child in table.children if child.tag != "tr"])
    return caption + _element("table", "".join(rows))


def _one_line(block: Block) -> str:
    """All that a heading or a cell holds."""
    pieces, waiting = [], [block]
    while waiting:
        each = waiting.pop()
        pieces += [Piece(p.text.replace(BREAK, " "), p.style, p.picture) for p in each.pieces]
        pieces.append(Piece(" "))
        waiting += reversed(each.children)
    return _inline(pieces, starts_line=False)


def _text_of(pieces: list[Piece]) -> str:
    return _RESERVED.sub("", "".join(piece.text for piece in pieces if not piece.picture))


def _inline(pieces: list[Piece], starts_line: bool = True) -> str:
    """The HTML of a paragraph's text, links and pictures."""
    pieces = _escaped(_tidied(pieces), "" if starts_line else " ")
    parts: list[str] = []
    for link, group in groupby(pieces, lambda piece: piece.style.link):
        inner = _emphasized(list(group), 0)
        if link:
            if parts and parts[-1].endswith("!"):  # which would make the link a picture
                parts[-1] = parts[-1][:-1] + _STAND_INS["!"]
            inner = _around(inner, "a", {"href": _destination(link)})
        parts.append(inner)
    return "".join(parts).replace("\n", "<br>")


def _tidied(pieces: list[Piece]) -> list[Piece]:
    """With single spaces, none at a line's ends, and one piece for each run of a style."""
    tidy: list[Piece] = []
    tail, gap = "", ""  # the end of the text so far, and the whitespace that is owed after it
    for piece in pieces:
        text = _SPACES.sub(" ", _RESERVED.sub("", piece.text))
        for at, line in enumerate([_PICTURE] if piece.picture else text.split(BREAK)):
            gap = "\n" if at else gap or " " * line.startswith(" ")
            if not (words := line.strip()):
                continue
            last = tidy[-1] if tidy else None
            if last:
                gap = gap or _implied(last, tail, piece, words)
            if last and last.style == piece.style and not (last.picture or piece.picture):
                last.text += gap + words
            else:
                tidy += [_gap(last, piece, gap)] if last and gap else []
                label = " ".join(text.split()) if piece.picture else words
                tidy.append(Piece(label, piece.style, piece.picture))
            tail, gap = (tail + gap + words)[-_CONTEXT:], " " * line.endswith(" ")
    return tidy


def _implied(last: Piece, tail: str, piece: Piece, words: str) -> str:
    """The space or decimal point that a style sheet shows between two elements that touch."""
    if last.style.is_code or piece.style.is_code or tail.endswith("."):  # as in `os.PathLike`
        return ""
    return spaced(f"{tail}{SEAM}{words[:_CONTEXT]}")[len(tail)].strip(SEAM)


def _gap(before: Piece, after: Piece, text: str) -> Piece:
    """What parts two pieces, in the style that they share."""
    one, other = before.style, after.style
    emphasis = tuple(a for a, b in zip(one.emphasis, other.emphasis, strict=False) if a == b)
    link = one.link if one.link == other.link else ""
    return Piece(text, one._replace(link=link, emphasis=emphasis, is_code=False))


def _escaped(pieces: list[Piece], before: str) -> list[Piece]:
    """With stand-ins for whatever Markdown would take for markup. Code needs none."""
    is_text = [not (piece.picture or piece.style.is_code) for piece in pieces]
    texts = [each.text if plain else _PICTURE for each, plain in zip(pieces, is_text, strict=True)]
    whole, start = _with_stand_ins(before + "".join(texts)), len(before)
    for piece, text, plain in zip(pieces, texts, is_text, strict=True):
        if plain or piece.picture:
            own = whole[start : start + len(text)] if plain else _with_stand_ins(piece.text)
            piece.text = own.translate(_BRACKETS) if piece.style.link or piece.picture else own
        start += len(text)
    return pieces


def _with_stand_ins(text: str) -> str:
    text = _MARKUP.sub(lambda found: _STAND_INS[found[0]], text)
    return _NUMBER.sub(lambda found: found[1] + _STAND_INS[found[2]], text)


def _emphasized(pieces: list[Piece], depth: int) -> str:
    """The pieces' HTML, with their emphasis from `depth` inwards."""
    runs = groupby(pieces, lambda piece: piece.style.emphasis[depth : depth + 1])
    groups = [(tags, list(group)) for tags, group in runs]
    parts = [
        _emphasized(group, depth + 1) if tags else "".join(map(_leaf, group))
        for tags, group in groups
    ]
    for at, (tags, group) in enumerate(groups):
        before = groups[at - 1][1][-1].text[-1:] if at else ""
        after = groups[at + 1][1][0].text[:1] if at + 1 < len(groups) else ""
        if tags == ("del",):
            parts[at] = _around(parts[at], "del")
        elif tags and _can_mark(before, group[0], 0) and _can_mark(after, group[-1], -1):
            parts[at] = _around(parts[at], tags[0])
    return "".join(parts)


def _can_mark(outside: str, piece: Piece, end: int) -> bool:
    """Between a letter outside and punctuation inside, Markdown takes a `*` for text."""
    is_letter = not (piece.picture or piece.style.is_code) and piece.text[end].isalnum()
    return is_letter or not outside.isalnum()


def _around(inner: str, tag: str, attributes: dict[str, str] | None = None) -> str:
    """The element, with the whitespace at its ends outside it."""
    words = inner.strip()
    before, _, after = inner.partition(words) if words else (inner, "", "")
    return before + _element(tag, words, attributes) + after


def _leaf(piece: Piece) -> str:
    if piece.picture:
        return f'<img src="{escape(_destination(piece.picture))}" alt="{escape(piece.text)}">'
    if piece.style.is_code:
        return _element("code", escape(piece.text.replace("\n", " ")))
    return escape(piece.text)


def _destination(url: str) -> str:
    url = _UNSAFE_IN_URL.sub(lambda found: quote(found[0], safe=""), url)
    return _ENTITY.sub(_STAND_INS["&"], url)
