"""A version's content as Markdown.

reading.py takes the content out of the page as plain blocks, with the help of widgets.py.
writing.py has the converter turn those into Markdown.
"""

from collections.abc import Set
from itertools import cycle

from sitewatch.content.formats.office import blocks as office
from sitewatch.content.html.outline import Passage
from sitewatch.content.html.struck import MARK, struck_out
from sitewatch.content.markdown.blocks import Block, Piece, Style
from sitewatch.content.markdown.reading import read_content
from sitewatch.content.markdown.writing import write
from sitewatch.content.values import Data, Version

_PROSE = ("pdf", "calendar", "bytes")  # formats whose text has no layout to keep


def as_markdown(version: Version, frame: Set[Passage] = frozenset()) -> str:
    """The content, without noise and the passages of `frame`. Text from the page stays text."""
    if version.outline:
        return write(read_content(version.outline, version.base_url, frame))
    assert version.data
    return write(_blocks_of(version.data))


def _blocks_of(data: Data) -> list[Block]:
    if data.format == "office":
        return [_office_block(each) for each in data.content]
    if data.format in _PROSE:
        return [_paragraph(line) for line in data.text.splitlines()]
    return [Block("pre", pieces=[Piece(data.text)])]


def _office_block(block: office.Block) -> Block:
    if isinstance(block, office.Table):
        rows = [[Block("td", children=[_paragraph(text)]) for text in row] for row in block.rows]
        return Block("table", children=[Block("tr", children=cells) for cells in rows])
    paragraph = _paragraph(block.text)
    return Block(f"h{block.level}", children=[paragraph]) if block.level else paragraph


def _paragraph(text: str) -> Block:
    """With what the text marks as struck out in that style."""
    styles = cycle((Style(), Style(emphasis=("del",))))
    parts = text.split(MARK) if text.count(MARK) == 2 * len(struck_out(text)) else [text]
    return Block("p", pieces=list(map(Piece, parts, styles)))
