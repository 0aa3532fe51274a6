"""Takes a page's content out of its tree, as blocks. The outline says what is content."""

import re
from collections import defaultdict
from collections.abc import Set
from itertools import accumulate

from rapidfuzz.distance import Levenshtein
from selectolax.lexbor import LexborNode

from sitewatch.content.addresses import absolute
from sitewatch.content.formats.volatile import without_tracking
from sitewatch.content.html import elements
from sitewatch.content.html.elements import BLOCKS, PERMALINKS, STRUCK, UNSEEN
from sitewatch.content.html.line_numbers import line_numbers
from sitewatch.content.html.links import download_of
from sitewatch.content.html.outline import CELLS, Box, Outline, Passage
from sitewatch.content.html.references import is_content
from sitewatch.content.html.struck import MARK, unmarked
from sitewatch.content.html.tables import cells_of, span_of
from sitewatch.content.html.text import one_line, squeezed, visible
from sitewatch.content.html.walk import Leave, skip, walk
from sitewatch.content.markdown import widgets
from sitewatch.content.markdown.blocks import BREAK, CONTAINERS, Block, Piece, Style

_EMPHASIS = {"b": "strong", "strong": "strong", "i": "em", "em": "em"}
_EMPHASIS |= dict.fromkeys(STRUCK, "del")
_CODE = frozenset(("code", "kbd", "samp", "tt"))
_CONTAINERS = {"menu": "ul", "dir": "ul", **{tag: tag for tag in CONTAINERS}}
_DEEPEST = 40  # blocks within blocks; what lies deeper is kept, and no longer indented
_LINK_SCHEMES = ("http://", "https://", "ftp://", "mailto:", "tel:")
_INDENTATION = re.compile(r"(?:^|\n)[ \t]*")
_WHITESPACE = re.compile(r"\s")


def read_content(outline: Outline, base: str, frame: Set[Passage]) -> list[Block]:
    """What the outline does not mute, without the passages of `frame`."""
    return _Reader(outline, base, frame).read()


class _Reader:
    def __init__(self, outline: Outline, base: str, frame: Set[Passage]) -> None:
        self._outline, self._base, self._frame = outline, base, frame
        self._box = root = outline.boxes[0]
        self._boxes = {box.node.mem_id: box for box in outline.boxes[1:]}
        # For each passage, how many before it are content.
        self._kept_before = [0, *accumulate(bool(self._kept(each)) for each in outline.passages)]
        self._tabs = widgets.tabs(root.node)
        self._left_out = widgets.controls(root.node).union(
            outline.ignored,
            line_numbers(root.node.parser),
            (tab.mem_id for tab in self._tabs.values()),
        )
        has_struck = any(MARK in passage.text for passage in outline.passages)
        source = (root.node.html or "") if has_struck else ""
        self._struck = elements.struck_by_style(root.node.parser, source)
        self._open = [Block("body")]
        self._style = Style()
        self._texts: list[str] = []  # which the walk has come by since the last element
        self._paragraph: Block | None = None  # the one that takes further text
        self._latest: Block | None = None  # the last one that got more than whitespace
        self._added = 0  # pieces that are more than whitespace
        self._own: dict[Box, list[Piece]] = defaultdict(list)  # each box's text, outside others

    def read(self) -> list[Block]:
        for root in self._outline.children(self._box):
            leave = self._enter(root.node, root.node.tag or "")
            if leave and leave is not skip:
                walk(root.node, self._texts, self._enter)
                leave()
        self._cut_what_is_muted()
        return self._open[0].children

    def _kept(self, passage: Passage) -> str:
        return "" if passage.noise or passage in self._frame else self._outline.kept_text(passage)

    def _is_muted(self, box: Box) -> bool:
        return bool(box.count) and self._kept_before[box.start] == self._kept_before[box.end]

    def _enter(self, node: LexborNode, tag: str) -> Leave:
        self._take_texts()
        box = self._boxes.get(node.mem_id)
        if tab := self._tabs.get(node.mem_id):
            self._add_title(elements.shown_text(tab))
        if tag in UNSEEN or node.mem_id in self._left_out or (box and self._is_muted(box)):
            self._leave_a_gap(tag, box)
            return skip
        if tag in ("img", "br", "input", "hr") or (box is None and self._is_permalink(node, tag)):
            self._add_leaf(node, tag)
            return skip
        before = self._style, self._box, len(self._open)
        is_block, added = box is not None or tag in BLOCKS, self._added
        self._style = self._style_in(node, tag, box)
        if is_block:
            self._open_block(node, box)

        def leave() -> None:
            self._take_texts()
            if box and box.tag in CELLS and not self._open[-1].children:
                self._add(Piece(self._outline.text_of(box)))  # what its icon stands for
            if tag == "a" and self._added == added and self._style.link:
                self._add_file_name(node)
            if is_block:
                self._end_paragraph()
            self._style, self._box, depth = before
            del self._open[depth:]

        return leave

    def _leave_a_gap(self, tag: str, box: Box | None) -> None:
        """A block that is left out still parts paragraphs, and a cell keeps its column."""
        if box and box.tag in CELLS and self._open[-1].tag == "tr":
            self._open[-1].children.append(Block("td", _spans(box)))
        if tag in BLOCKS:
            self._end_paragraph()

    def _is_permalink(self, node: LexborNode, tag: str) -> bool:
        is_local = tag == "a" and (node.attrs.get("href") or "").startswith("#")
        return is_local and node.text(strip=True) in PERMALINKS

    def _is_whole_heading(self, link: LexborNode) -> bool:
        return squeezed(visible(link.text())) == squeezed(self._outline.text_of(self._box))

    def _style_in(self, node: LexborNode, tag: str, box: Box | None) -> Style:
        style = self._style
        if tag == "a" and (href := node.attrs.get("href")) is not None:
            is_to_itself = self._box.level and href[:1] == "#" and self._is_whole_heading(node)
            return style._replace(link="" if is_to_itself else self._target(href))
        if tag in _CODE:
            return style._replace(is_code=True)
        if tag in ("sup", "sub"):
            return style._replace(script=tag)
        emphasis = "del" if node.mem_id in self._struck else _EMPHASIS.get(tag)
        if box and widgets.is_title(box) and box.count == 1:
            emphasis = "strong"
        if emphasis and emphasis not in style.emphasis:
            return style._replace(emphasis=(*style.emphasis, emphasis))
        return style

    def _open_block(self, node: LexborNode, box: Box | None) -> None:
        is_in_code = self._open[-1].tag == "pre"
        self._end_paragraph()
        if box is None:
            self._open_textless(node)
            return
        self._box = box
        block = None if is_in_code else self._block_for(box)
        if block and (len(self._open) < _DEEPEST or block.tag == "pre"):
            self._open[-1].children.append(block)
            self._open.append(block)

    def _open_textless(self, node: LexborNode) -> None:
        """A block that the outline has no text for: pictures, or the second half of a price."""
        above = self._open[-1]
        if node.tag == "li" and above.tag in ("ul", "ol"):
            above.children.append(item := Block("li"))
            self._open.append(item)
        elif node.tag == "pre" or above.tag == "pre":
            return
        elif self._latest and one_line(elements.shown_text(node)) not in ("", *PERMALINKS):
            self._paragraph = self._latest

    def _block_for(self, box: Box) -> Block | None:
        """None for a box that only parts paragraphs."""
        above = self._open[-1].tag
        if box.level:
            return None if box.parent and box.parent.level else Block(f"h{box.level}")
        if box.tag == "pre":
            language = widgets.language_of(box)
            return Block("pre", {"class": f"language-{language}"} if language else {})
        if box.tag == "table":
            return Block("table") if self._holds_data(box) else None
        if box.tag == "tr":
            return Block("tr") if above == "table" else None
        if box.tag in CELLS:
            return Block("td", _spans(box)) if above == "tr" else None
        tag = "blockquote" if widgets.is_admonition(box) else _CONTAINERS.get(box.tag)
        return Block(tag, _numbering(box)) if tag else None

    def _holds_data(self, table: Box) -> bool:
        """False for a table that lays out the page, or that has code: no cell can hold a fence."""
        outline, rows, waiting = self._outline, [], [table]
        while waiting:
            box = waiting.pop()
            if box.tag == "pre" or (box.tag == "table" and box is not table):
                return False
            rows += [box] if box.tag == "tr" else []
            waiting += outline.children(box)
        wide = [row for row in rows if len(outline.children(row)) > 1]
        is_headed = any(cell.tag == "th" for row in rows for cell in outline.children(row))
        return all(cells_of(row, outline) for row in wide) if wide else is_headed

    def _add_leaf(self, node: LexborNode, tag: str) -> None:
        if tag == "br":
            self._add(Piece(BREAK))
        elif tag == "hr":
            self._end_paragraph()
        elif tag == "img":
            address = self._target(elements.picture_address(node))
            if address.startswith("http") and self._is_content(node):
                self._add(Piece(visible(node.attrs.get("alt") or ""), self._style, address))
        elif node.attrs.get("type") == "checkbox" and self._open[-1].tag == "li":
            self._add(Piece("☑ " if "checked" in node.attrs else "☐ "))
        elif label := elements.button_label(node):
            self._add(Piece(label, self._style))

    def _is_content(self, picture: LexborNode) -> bool:
        """The outline drops boxes without text, so the nearest of those are made again."""
        box, node = self._box, picture.parent
        textless: list[LexborNode] = []
        while node is not None and node.mem_id != box.node.mem_id and len(textless) < _DEEPEST:
            textless.append(node)
            node = node.parent
        for node in reversed(textless):
            box = Box(node, node.tag or "", node.attributes, box, 0)
        return is_content(picture, box, self._outline)

    def _add_file_name(self, link: LexborNode) -> None:
        """For a download whose link shows only an icon. Editors also leave empty links behind."""
        has_icon = link.css_first("[class], svg") is not None
        if has_icon and (download := download_of(link, link.attrs.get("href") or "", self._base)):
            self._add(Piece(download[1].rpartition("/")[2], self._style))

    def _add_title(self, text: str) -> None:
        self._end_paragraph()
        title = Piece(visible(text), Style(emphasis=("strong",)))
        self._open[-1].children.append(Block("p", pieces=[title]))

    def _take_texts(self) -> None:
        if text := visible("".join(self._texts)):
            self._add(Piece(text, self._style))
        self._texts[:] = [""]  # the walk drops whitespace that would start the list

    def _add(self, piece: Piece) -> None:
        above = self._open[-1]
        is_blank = piece.text.isspace() and not piece.picture
        if above.tag == "pre":
            self._paragraph = above
        elif self._paragraph is None:
            if is_blank:
                return
            self._paragraph = Block("p")
            above.children.append(self._paragraph)
        self._paragraph.pieces.append(piece)
        if not is_blank:
            self._latest, self._added = self._paragraph, self._added + 1
        self._own[self._box].append(piece)

    def _end_paragraph(self) -> None:
        above, self._paragraph = self._open[-1], None
        if above.tag == "pre" and above.pieces and above.pieces[-1].text[-1:] not in ("\n", BREAK):
            above.pieces.append(Piece("\n"))  # some highlighters give each line a block

    def _target(self, written: str) -> str:
        """Empty for an address that is no place to go, such as a script or inline data."""
        url = absolute(self._base, written) if written.strip() else ""
        return without_tracking(url) if url.lower().startswith(_LINK_SCHEMES) else ""

    def _cut_what_is_muted(self) -> None:
        """In the boxes of which only a part is content."""
        passages: dict[Box, list[Passage]] = defaultdict(list)
        for passage in self._outline.passages:
            passages[passage.box].append(passage)
        for box, pieces in self._own.items():
            kept = [self._kept(passage) for passage in passages[box]]
            if kept != [passage.text for passage in passages[box]]:
                is_code = any(each.tag == "pre" for each in box.lineage())
                _cut_to([each for each in pieces if not each.picture], " ".join(kept), is_code)


def _cut_to(pieces: list[Piece], kept: str, is_code: bool) -> None:
    """Takes out of the pieces what `kept` lacks. Code keeps its lines and their indentation."""
    whole = "".join(piece.text for piece in pieces)
    kept = _WHITESPACE.sub(" ", unmarked(kept))
    rest = [each if each == BREAK else "" for each in whole]  # what stays of each character
    for edit in Levenshtein.opcodes(_WHITESPACE.sub(" ", whole), kept):
        span = slice(edit.src_start, edit.src_end)
        if edit.tag == "equal":
            rest[span] = whole[span]
        elif edit.tag == "replace":
            rest[span] = kept[edit.dest_start : edit.dest_end]
    for found in _INDENTATION.finditer(whole) if is_code else ():
        rest[found.start() : found.end()] = found[0]
    start = 0
    for piece in pieces:
        end = start + len(piece.text)
        piece.text, start = "".join(rest[start:end]), end


def _numbering(box: Box) -> dict[str, str]:
    """What a list or an item says of its numbers, as far as Markdown can write them."""
    given = {name: box.attributes.get(name) or "" for name in ("start", "value")}
    numbers = {name: text for name, text in given.items() if re.fullmatch("[0-9]{1,8}", text)}
    return numbers | ({"reversed": ""} if "reversed" in box.attributes else {})


def _spans(cell: Box) -> dict[str, str]:
    return {name: str(span_of(cell, name)) for name in ("colspan", "rowspan")}
