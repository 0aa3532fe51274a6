"""Blocks become Markdown: written as the plainest HTML, which html-to-markdown converts.

The converter never sees the page's own markup, so none of that can come through. Its escaping is
either off or marks every `.` and `-`, so what needs a backslash is told here. Such a character
passes through the converter as a stand-in, one that Unicode keeps from any text.

Lists and quotes are indented here too: within them, the converter (3.21) lets a paragraph run on
from a list or table before it, and leaves a table outside its item.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain, groupby, repeat
from urllib.parse import quote

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from sitewatch.content.html.text import SEAM, spaced
from sitewatch.content.markdown.blocks import BREAK, CONTAINERS, Block, Piece

_OPTIONS = ConversionOptions(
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
_DIVIDER = "\ufdef"  # between the leaves, which are converted in one call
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
_NUMERAL = re.compile(r"[-+\u2212\d\s]+")
_SCRIPTS = {
    "sup": str.maketrans("0123456789+-\u2212", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans("0123456789+-\u2212", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_CONTEXT = 12  # characters on each side of a seam that tell whether a space belongs there


def write(blocks: list[Block]) -> str:
    """The blocks as CommonMark, with GitHub's tables and strikethrough."""
    leaves = {leaf: html for leaf in _leaves(blocks) if (html := _html(leaf))}
    converted = convert(f"<p>{_DIVIDER}</p>".join(leaves.values()), _OPTIONS).content or ""
    texts = (text.strip("\n") for text in converted.translate(_ESCAPES).split(_DIVIDER))
    return _flow(blocks, dict(zip(leaves, texts, strict=False))) + "\n"


def _leaves(blocks: list[Block]) -> Iterator[Block]:
    """The paragraphs, headings, code and tables, out of their lists and quotes."""
    for block in blocks:
        if block.tag == "table":
            yield from _leaves(_caption(block))
        yield from _leaves(block.children) if block.tag in CONTAINERS else [block]


def _flow(blocks: list[Block], leaves: dict[Block, str]) -> str:
    """The Markdown of blocks that follow each other, given that of the leaves."""
    parts: list[str] = []
    kind = ""  # of the last list, unless something else has followed it
    for block in _with_lists(blocks):
        if block.tag in ("ul", "ol"):
            # A list would go on from one just before it, if both had the same marks.
            is_second = kind == block.tag
            text, own = _list(block, leaves, is_second), "" if is_second else block.tag
        elif block.tag == "blockquote":
            text, own = _indented(_flow(block.children, leaves), "> ", "> "), ""
        else:
            text, own = leaves.get(block, ""), ""
        if text:
            parts.append(text)
            kind = own
    return "\n\n".join(parts)


def _with_lists(blocks: list[Block]) -> Iterator[Block]:
    """With a list around stray items, and captions before their tables."""
    for is_item, group in groupby(blocks, lambda block: block.tag == "li"):
        run = list(group)
        for block in [Block("ul", children=run)] if is_item else run:
            yield from _with_lists(_caption(block)) if block.tag == "table" else ()
            yield block


def _list(block: Block, leaves: dict[Block, str], other_marks: bool) -> str:
    """What stands between the items belongs to the one before it, as a browser shows it."""
    groups: list[list[Block]] = [[]]
    for child in block.children:
        if child.tag == "li":
            groups.append([*child.children])
        else:
            groups[-1].append(child)
    bullet, stop = "*)" if other_marks else "-."
    items = []
    for number, group in zip(_numbers(block), groups[1:], strict=True):
        if not (text := _item(group, leaves)):
            continue
        mark = f"{number}{stop} " if block.tag == "ol" else f"{bullet} "
        items.append(_indented(text, mark, " " * len(mark)))
    gap = "\n\n" if any("\n\n" in item for item in items) else "\n"
    return "\n\n".join(filter(None, (_flow(groups[0], leaves), gap.join(items))))


def _numbers(block: Block) -> Iterator[int]:
    """The number that a browser gives each item of a list. Markdown has none below 0."""
    items = [child for child in block.children if child.tag == "li"]
    first, step = (len(items), -1) if "reversed" in block.attributes else (1, 1)
    number = int(block.attributes.get("start", first))
    for item in items:
        number = int(item.attributes.get("value", number))
        yield max(number, 0)
        number += step


def _item(blocks: list[Block], leaves: dict[Block, str]) -> str:
    """A list follows the item's first paragraph with no blank line, where Markdown allows that."""
    if not blocks or blocks[0].tag != "p":
        return _flow(blocks, leaves)
    first, rest = leaves.get(blocks[0], ""), _flow(blocks[1:], leaves)
    gap = "\n" if rest.startswith(("- ", "1. ")) else "\n\n"
    return gap.join(filter(None, (first, rest)))


def _indented(text: str, first: str, further: str) -> str:
    lines = text.split("\n") if text else []
    prefixes = chain([first], repeat(further))
    return "\n".join(
        p + line if line else p.rstrip() for line, p in zip(lines, prefixes, strict=False)
    )


def _html(leaf: Block) -> str:
    if leaf.tag == "p":
        return _element("p", _inline(leaf.pieces))
    if leaf.tag == "pre":
        code = _LINE_ENDS.sub("\n", _text_of(leaf.pieces)).strip("\n").rstrip()
        return _element("pre", _element("code", escape(code), leaf.attributes))
    return _table(leaf) if leaf.tag == "table" else _element(leaf.tag, _flattened(leaf))


def _element(tag: str, inner: str, attributes: dict[str, str] | None = None) -> str:
    """Nothing, if there is nothing in it."""
    written = "".join(f' {name}="{escape(value)}"' for name, value in (attributes or {}).items())
    return f"<{tag}{written}>{inner}</{tag}>" if inner else ""


def _caption(table: Block) -> list[Block]:
    return [child for child in table.children if child.tag != "tr"]


def _table(table: Block) -> str:
    """The first row is the head, since Markdown has no table without one."""
    rows: list[str] = []
    for row in table.children:
        if row.tag == "tr":
            tag = "td" if rows else "th"
            cells = [
                _element(tag, _cell(cell), cell.attributes if cell.tag == "td" else {})
                for cell in row.children
            ]
            rows += filter(None, [_element("tr", "".join(cells))])
    return _element("table", "".join(rows))


def _cell(cell: Block) -> str:
    """Here a pipe needs its backslash in code too. An empty cell keeps its column."""
    return _flattened(cell).replace("|", _STAND_INS["|"]) or " "


def _flattened(block: Block) -> str:
    """All that a heading or a cell holds."""
    return _inline(_on_one_line(block), starts_line=False)


def _on_one_line(block: Block) -> list[Piece]:
    """A semicolon parts a list's items, which may have spaces of their own."""
    pieces = [Piece(p.text.replace(BREAK, " "), p.style, p.picture) for p in block.pieces]
    for child in block.children:
        if inner := _on_one_line(child):
            if pieces and child.tag == "li":
                pieces[-1].text = pieces[-1].text.rstrip()
                pieces.append(Piece(";"))
            pieces += [Piece(" "), *inner]
    return pieces


def _text_of(pieces: list[Piece]) -> str:
    return _RESERVED.sub("", "".join(piece.text for piece in pieces if not piece.picture))


def _inline(pieces: list[Piece], starts_line: bool = True) -> str:
    """The HTML of a paragraph's text, links and pictures."""
    pieces = _escaped(_tidied(_as_shown(pieces)), "" if starts_line else " ")
    parts: list[str] = []
    for link, group in groupby(pieces, lambda piece: piece.style.link):
        inner = _emphasized(list(group), 0)
        if link:
            if parts and parts[-1].endswith("!"):  # which would make the link a picture
                parts[-1] = parts[-1][:-1] + _STAND_INS["!"]
            inner = _around(inner, "a", {"href": _destination(link)})
        parts.append(inner)
    return "".join(parts).replace("\n", "<br>")


def _as_shown(pieces: list[Piece]) -> Iterator[Piece]:
    """With what only the layout says: spaces between elements, and raised or lowered digits."""
    texts = [_PICTURE if piece.picture else _text_of([piece]) for piece in pieces]
    whole, end, follows_code = "".join(texts), 0, False
    for piece, text in zip(pieces, texts, strict=True):
        start, end, style = end, end + len(text), piece.style
        is_in_code = follows_code or style.is_code
        implied = "" if is_in_code or not text else _implied(whole, start)
        if style.script and _NUMERAL.fullmatch(text) and implied not in (".", ","):  # not cents
            text, implied = text.translate(_SCRIPTS[style.script]), ""
        own = piece.text if piece.picture else implied + text
        yield Piece(own, style._replace(script=""), piece.picture)
        follows_code = style.is_code


def _implied(text: str, seam: int) -> str:
    """The space or decimal point that a style sheet shows where two elements touch."""
    before, after = text[max(seam - _CONTEXT, 0) : seam], text[seam : seam + _CONTEXT]
    if before.endswith("."):  # as in `os.PathLike`
        return ""
    return spaced(f"{before}{SEAM}{after}")[len(before)].strip(SEAM)


def _tidied(pieces: Iterable[Piece]) -> list[Piece]:
    """With single spaces, none at a line's ends, and one piece for each run of a style."""
    tidy: list[Piece] = []
    gap = ""  # the whitespace that is owed after the text so far
    for piece in pieces:
        text = _SPACES.sub(" ", _RESERVED.sub("", piece.text))
        for at, line in enumerate([_PICTURE] if piece.picture else text.split(BREAK)):
            gap = "\n" if at else gap or " " * line.startswith(" ")
            if not (words := line.strip()):
                continue
            last = tidy[-1] if tidy else None
            if last and last.style == piece.style and not (last.picture or piece.picture):
                last.text += gap + words
            else:
                tidy += [_gap(last, piece, gap)] if last and gap else []
                label = " ".join(text.split()) if piece.picture else words
                tidy.append(Piece(label, piece.style, piece.picture))
            gap = " " * line.endswith(" ")
    return tidy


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
