"""A Word document as it reads with its tracked changes accepted.

python-docx opens the package and resolves styles. The text is gathered here, since its own
`text` leaves out insertions, content controls, text boxes and footnotes.
"""

import re
from collections.abc import Iterator
from typing import Any

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from sitewatch.content.formats.office.blocks import (
    Block,
    margin,
    name_of,
    outermost,
    paragraph,
    text_of,
    text_table,
)
from sitewatch.content.formats.office.limits import Budget, repacked
from sitewatch.content.html.struck import CLOSES, OPENS

_VALUE = qn("w:val")
_WIDEST_SPAN = 63  # Word's own limit of columns
_BODY_LEVEL = 9  # the outline level of what is no heading
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# "Fallback" repeats a text box for older programs, and "rt" is the reading above a word.
_UNSEEN = frozenset(("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"))
# Fields that a program fills in anew whenever it lays the document out or saves it.
_AUTOMATIC = re.compile(
    r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES|PAGEREF|DATE|TIME|SAVEDATE|PRINTDATE|EDITTIME|REVNUM"
    r"|LASTSAVEDBY|FILENAME|FILESIZE|NUMWORDS|NUMCHARS)\b",
    re.IGNORECASE,
)
_STRIKES = ("strike", "dstrike")
_LONGEST_FIELD_NAME = 20  # characters that are kept of an instruction
_HEADING = re.compile(r"heading ([1-9])", re.IGNORECASE)
_CONTENTS = re.compile(r"(?:toc|contents) \d", re.IGNORECASE)
_NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}


def read_docx(raw: bytes, budget: Budget) -> list[Block]:
    document = Document(repacked(raw))
    reader = _Reader(document, budget)
    blocks = reader.blocks(document.element.body)
    for kind in ("header", "footer"):
        shown = [block for part in _margins(document, kind) for block in reader.blocks(part)]
        blocks += margin(f"Page {kind}", shown)
    return blocks


def _margins(document: Any, kind: str) -> list[Any]:
    """The headers or footers that some page shows."""
    ids = set()
    for section in document.element.sectPr_lst:
        is_shown = {
            "first": section.titlePg_val,
            "even": document.settings.odd_and_even_pages_header_footer,
        }
        for reference in section.findall(qn(f"w:{kind}Reference")):
            if is_shown.get(reference.get(qn("w:type")), True):
                ids.add(reference.get(qn("r:id")))
    return [document.part.rels[each].target_part.element for each in ids]


class _Reader:
    def __init__(self, document: Any, budget: Budget) -> None:
        self._budget = budget
        self._styles = {each.get(qn("w:styleId")): each for each in document.styles.element}
        self._levels: dict[str | None, int | None] = {}
        self._notes = {
            (kind, note.get(qn("w:id"))): note
            for kind, type_ in _NOTES.items()
            for link in document.part.rels.values()
            if link.reltype == type_
            for note in parse_xml(link.target_part.blob)
        }
        # For each field that is open, its instruction so far.
        self._fields: list[str] = []

    def blocks(self, parent: Any) -> list[Block]:
        blocks: list[Block] = []
        for element in outermost(parent, "p", "tbl", is_unseen=_is_unseen):
            blocks += self._paragraph(element) if name_of(element) == "p" else self._table(element)
        return blocks

    def _paragraph(self, element: Any) -> list[Block]:
        """The paragraph, and after it the notes and text boxes that it holds."""
        asides: list[Block] = []
        text = "".join(self._text(element, asides))
        level = self._style_level(_setting(element, "w:pPr", "w:pStyle"))
        if level is None:
            return []
        if own := _setting(element, "w:pPr", "w:outlineLvl"):
            level = _level(own)
        return paragraph(text, self._budget, level) + asides

    def _table(self, element: Any) -> list[Block]:
        rows = []
        for row in outermost(element, "tr", is_unseen=_is_unseen):
            if row.find(f"{qn('w:trPr')}/{qn('w:del')}") is not None:
                continue
            cells: list[list[Block]] = [[]] * _count(_setting(row, "w:trPr", "w:gridBefore"))
            for cell in outermost(row, "tc", is_unseen=_is_unseen):
                span = _count(_setting(cell, "w:tcPr", "w:gridSpan"))
                cells += [self.blocks(cell), *[[]] * (span - 1)]
            self._budget.take_positions(len(cells))
            rows.append(cells)
        return text_table(rows, self._budget)

    def _text(self, parent: Any, asides: list[Block]) -> Iterator[str]:
        for element in parent:
            name = name_of(element)
            if name in ("fldChar", "instrText"):
                self._follow_field(element)
            elif name == "t" or name in _CHARACTERS:
                if not (self._fields and _AUTOMATIC.match(self._fields[-1])):
                    yield _CHARACTERS.get(name) or element.text or ""
            elif name == "sym":
                yield chr(int(element.get(qn("w:char"), "20"), 16))
            elif name == "txbxContent":
                asides += self.blocks(element)
            elif name in ("footnoteReference", "endnoteReference"):
                asides += self._note(name.removesuffix("Reference"), element.get(qn("w:id")))
            elif not _is_unseen(element):
                text = "".join(self._text(element, asides))
                is_struck = name == "r" and any(_is_on(element, each) for each in _STRIKES)
                yield f"{OPENS}{text}{CLOSES}" if is_struck else text

    def _follow_field(self, element: Any) -> None:
        mark = element.get(qn("w:fldCharType"))
        if mark == "begin":
            self._fields.append("")
        elif self._fields and mark == "end":
            self._fields.pop()
        elif self._fields:
            self._fields[-1] = (self._fields[-1] + (element.text or "")).lstrip()[
                :_LONGEST_FIELD_NAME
            ]

    def _note(self, kind: str, number: str) -> list[Block]:
        note = self._notes.pop((kind, number), None)
        text = "" if note is None else text_of(self.blocks(note))
        return paragraph(f"{kind.capitalize()}: {text}", self._budget) if text else []

    def _style_level(self, style_id: str | None) -> int | None:
        """The heading level that a style gives, 0 for none, or None in a table of contents."""
        if style_id not in self._levels:
            self._levels[style_id] = 0  # ends a circle of styles that are based on each other
            style = self._styles.get(style_id) if style_id else None
            self._levels[style_id] = 0 if style is None else self._level_set_by(style)
        return self._levels[style_id]

    def _level_set_by(self, style: Any) -> int | None:
        name = _setting(style, "w:name") or ""
        if _CONTENTS.match(name):
            return None
        if heading := _HEADING.fullmatch(name):
            return int(heading[1])
        own = _setting(style, "w:pPr", "w:outlineLvl")
        return _level(own) if own else self._style_level(_setting(style, "w:basedOn"))


def _is_unseen(element: Any) -> bool:
    name = name_of(element)
    if name == "fldSimple":
        return bool(_AUTOMATIC.match(element.get(qn("w:instr"), "")))
    return _is_on(element, "vanish") if name == "r" else name in _UNSEEN


def _is_on(run: Any, switch: str) -> bool:
    return _setting(run, "w:rPr", f"w:{switch}") not in (None, "0", "false", "off")


def _setting(element: Any, *path: str) -> str | None:
    found = element.find("/".join(map(qn, path)))
    return None if found is None else str(found.get(_VALUE, ""))


def _level(outline_level: str) -> int:
    return (int(outline_level) + 1) % (_BODY_LEVEL + 1)


def _count(setting: str | None) -> int:
    return min(int(setting or 0), _WIDEST_SPAN)
