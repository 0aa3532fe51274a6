"""A page's content, reduced to what Markdown can say."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct

BREAK = "\u2028"  # the text of a `br`
CONTAINERS = ("ul", "ol", "li", "blockquote")  # the blocks that indent what they hold


class Style(NamedTuple):
    link: str = ""  # absolute
    emphasis: tuple[str, ...] = ()  # tags, outermost first
    is_code: bool = False
    script: str = ""  # "sup" or "sub"


class Piece(Struct, eq=False):
    """A run of text in one style, or a picture with its `alt` for text."""

    text: str
    style: Style = Style()
    picture: str = ""  # its absolute address


class Block(Struct, eq=False):
    """A `p` or `pre` has pieces. A heading, list, item, quote, table, row or cell has children."""

    tag: str
    attributes: dict[str, str] = {}
    children: list[Block] = []
    pieces: list[Piece] = []
