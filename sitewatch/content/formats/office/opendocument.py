"""OpenDocument texts, spreadsheets and presentations, through lxml."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from lxml import etree

from sitewatch.content.formats.office.blocks import (
    Block,
    Paragraph,
    Row,
    cell_text,
    margin,
    name_of,
    outermost,
    paragraph,
    sheet,
    text_of,
    text_table,
    tidy,
)
from sitewatch.content.formats.office.excel import currency_in
from sitewatch.content.formats.office.limits import Budget, needs_password, unpacked
from sitewatch.content.html.struck import CLOSES, OPENS

_OFFICE, _TEXT, _TABLE, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "table", "style")
)
_CELLS = ("table-cell", "covered-table-cell")
_SPACES = ("s", "tab", "line-break")
# Deleted text, comments, the table of contents, a picture's description and a speaker's notes.
_UNSEEN = frozenset(
    (
        *("tracked-changes", "annotation", "table-of-content", "desc", "notes", "binary-data"),
        *("note-citation", "number", "ruby-text", "hidden-text"),
    )
)
# Fields that a program fills in anew whenever it lays the document out or saves it.
_AUTOMATIC = re.compile(
    r"page-number|(?:page|word|character)-count|date|time|(?:modification|print)-(?:date|time)"
    r"|editing-(?:cycles|duration)|creator|file-name"
)
# The result of a formula may be one of these, and still be stored as a number.
_NO_NUMBER = re.compile(r"TRUE|FALSE|#[A-Z/0]+[!?]?|Err:\d+")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


def read_odf(raw: bytes, budget: Budget) -> list[Block]:
    parts = unpacked(raw)
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise needs_password()
    body = _parsed(parts["content.xml"]).find(f"{_OFFICE}body")[0]
    if name_of(body) == "spreadsheet":
        tables = body.iterfind(f"{_TABLE}table")
        return [block for table in tables for block in _sheet(table, budget)]
    _mark_struck_text(body)
    if name_of(body) != "text":
        return [
            block
            for page in outermost(body, "page", is_unseen=_is_unseen)
            for block in _slide(page, budget)
        ]
    blocks = _blocks(body, budget)
    pages = _parsed(parts.get("styles.xml") or b"<none/>").findall(f".//{_STYLE}master-page")
    for kind in ("header", "footer"):
        shown = [
            each
            for page in pages
            for each in page
            if name_of(each).startswith(kind) and each.get(f"{_STYLE}display") != "false"
        ]
        blocks += margin(f"Page {kind}", [b for each in shown for b in _blocks(each, budget)])
    return blocks


def _mark_struck_text(body: Any) -> None:
    """Puts OPENS and CLOSES around the text of each element whose own style strikes it out."""
    lines = body.getroottree().iterfind(f".//{_STYLE}text-properties")
    struck = {
        each.getparent().get(f"{_STYLE}name")
        for each in lines
        if each.get(f"{_STYLE}text-line-through-style", "none") != "none"
    }
    for element in body.iter(f"{_TEXT}span", f"{_TEXT}p", f"{_TEXT}h") if struck else ():
        if element.get(f"{_TEXT}style-name", "") in struck:
            element.text = OPENS + (element.text or "")
            etree.SubElement(element, f"{_TEXT}bookmark").tail = CLOSES


def _parsed(xml: bytes) -> Any:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(xml, parser)


def _is_unseen(element: Any) -> bool:
    name = name_of(element)
    if _AUTOMATIC.fullmatch(name):
        return bool(element.get(f"{_TEXT}fixed") != "true")
    is_page_reference = element.get(f"{_TEXT}reference-format") == "page"
    is_hidden = element.get(f"{_TEXT}display") == "none"
    return bool(name in _UNSEEN or is_page_reference or is_hidden)


def _blocks(parent: Any, budget: Budget) -> list[Block]:
    blocks: list[Block] = []
    for element in outermost(parent, "p", "h", "table", is_unseen=_is_unseen):
        if name_of(element) == "table":
            blocks += _table(element, budget)
            continue
        asides: list[Block] = []
        text = "".join(_text(element, asides, budget))
        level = int(element.get(f"{_TEXT}outline-level") or 1) if name_of(element) == "h" else 0
        blocks += paragraph(text, budget, max(level, 0)) + asides
    return blocks


def _text(parent: Any, asides: list[Block], budget: Budget) -> Iterator[str]:
    """The pieces of a paragraph's text. Its notes and text boxes are added to `asides`."""
    yield parent.text or ""
    for element in parent:
        name = name_of(element)
        if name in _SPACES:
            yield " "
        elif name == "note":
            kind = "Endnote" if element.get(f"{_TEXT}note-class") == "endnote" else "Footnote"
            if text := text_of(_blocks(element, budget)):
                asides += paragraph(f"{kind}: {text}", budget)
        elif _is_unseen(element):
            pass
        elif str(element.tag).startswith(_TEXT):
            yield from _text(element, asides, budget)
        else:
            asides += _blocks(element, budget)
        yield element.tail or ""


def _slide(page: Any, budget: Budget) -> list[Block]:
    """With its first line for a heading, so that an inserted slide renames no other."""
    blocks = _blocks(page, budget)
    if blocks and isinstance(blocks[0], Paragraph):
        blocks[0] = Paragraph(blocks[0].text, 1)
    return blocks


def _table(table: Any, budget: Budget) -> list[Block]:
    rows = []
    for row in outermost(table, "table-row", is_unseen=_is_unseen):
        height = _repeats(row, "rows")
        cells = []
        for cell in outermost(row, *_CELLS, is_unseen=_is_unseen):
            blocks, width = _blocks(cell, budget), _repeats(cell, "columns")
            budget.take_positions(width * height)
            for line in text_of(blocks).splitlines():
                budget.take_text(line, width * height - 1)
            cells += [blocks] * width
        if any(cells):
            rows += [cells] * height
    return text_table(rows, budget)


def _sheet(table: Any, budget: Budget) -> list[Block]:
    rows: dict[int, Row] = {}
    y = 0
    for element in outermost(table, "table-row", is_unseen=_is_unseen):
        height = _repeats(element, "rows")
        row: Row = {}
        x = 0
        for cell in outermost(element, *_CELLS, is_unseen=_is_unseen):
            width = _repeats(cell, "columns")
            if text := _cell(cell):
                budget.take_text(text, width * height)
                row.update(dict.fromkeys(range(x, x + width), text))
            x += width
        if row:
            rows.update(dict.fromkeys(range(y, y + height), row))
        y += height
    return sheet(table.get(f"{_TABLE}name", ""), rows, budget)


def _repeats(element: Any, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}-repeated", 1)), 1)


def _cell(cell: Any) -> str:
    """Its value, spelled as that of an Excel cell is."""
    lines = ("".join(_text(each, [], Budget())) for each in cell.iterfind(f"{_TEXT}p"))
    shown, kind = tidy(" ".join(lines)), cell.get(f"{_OFFICE}value-type")
    if _NO_NUMBER.fullmatch(shown):
        return shown
    if kind in ("float", "currency", "percentage") and (number := cell.get(f"{_OFFICE}value")):
        unit = "%" if kind == "percentage" else currency_in(shown)
        return cell_text(float(number), unit or cell.get(f"{_OFFICE}currency", ""))
    if kind == "boolean":
        return cell_text(cell.get(f"{_OFFICE}boolean-value") == "true")
    if kind == "date":
        with suppress(ValueError):  # a year past 9999
            return cell_text(datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", "")))
    if kind == "time" and (span := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        days, hours, minutes, seconds = (float(part or 0) for part in span.groups()[1:])
        length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        return cell_text(-length if span[1] else length)
    return shown or tidy(cell.get(f"{_OFFICE}string-value", ""))
