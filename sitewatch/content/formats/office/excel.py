"""Excel workbooks, through openpyxl and xlrd.

Both give a cell's format, which says that a number is a price, and neither makes room for the
whole of a sparse sheet at once.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from io import StringIO
from typing import Any

from sitewatch.content.formats.office.blocks import Block, Row, cell_text, sheet
from sitewatch.content.formats.office.limits import Budget, needs_password, repacked
from sitewatch.content.html.text import SIGNS

# In a number format: padding, a currency with its locale, other brackets, and quoted text.
_FORMAT_PIECE = re.compile(r'[_*].|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|\\(.)|(.)')
_CURRENCY = re.compile(rf"[A-Z]{{0,2}}[{SIGNS}]|\b[A-Z]{{3}}\b|\b(?:kr|zł|Kč|Ft|Fr)\b|[円元]")
_LAST_DAY = 2_957_000  # in the year 9999; a larger number is no date, whatever its format


def read_xlsx(raw: bytes, budget: Budget) -> list[Block]:
    from openpyxl import load_workbook

    blocks = []
    book = load_workbook(repacked(raw), read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for each in book.worksheets:
            each.reset_dimensions()  # the stated size may be too small, or the whole grid
            blocks += sheet(each.title, _filled(_xlsx_rows(each, budget), budget), budget)
    return blocks


def read_xls(raw: bytes, budget: Budget) -> list[Block]:
    import xlrd

    _refuse_circular_sectors(raw)
    try:
        book = xlrd.open_workbook(
            file_contents=raw,
            logfile=StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise needs_password() from None
        raise
    blocks = []
    with book:
        for at in range(book.nsheets):
            each = book.sheet_by_index(at)
            blocks += sheet(each.name, _filled(_xls_rows(each, budget), budget), budget)
            book.unload_sheet(at)
    return blocks


@lru_cache(maxsize=256)
def unit_of(number_format: str) -> str:
    """The currency or the "%" that a number format shows, or ""."""
    shown = ""
    for currency, quoted, escaped, bare in _FORMAT_PIECE.findall(number_format):
        if bare == ";":  # the formats of negative numbers, zero and text follow
            break
        if currency or bare == "%":
            return str(currency or bare).strip(" .")
        shown += quoted or escaped or (" " if bare.isalnum() else bare)
    return currency_in(shown)


def currency_in(text: str) -> str:
    found = _CURRENCY.search(text)
    return found[0] if found else ""


def _refuse_circular_sectors(raw: bytes) -> None:
    """xlrd follows a small workbook's chain of sectors for ever, if that leads back into itself."""
    from xlrd.compdoc import CompDoc

    file = CompDoc(raw, logfile=StringIO())
    passed = set()
    for entry in file.dirlist:
        if entry.name.lower() in ("workbook", "book") and entry.tot_size < file.min_size_std_stream:
            sector = entry.first_SID
            while sector >= 0:
                if sector in passed:
                    raise ValueError("circular chain of sectors")
                passed.add(sector)
                sector = file.SSAT[sector]


def _filled(rows: Iterable[Row], budget: Budget) -> dict[int, Row]:
    found = {}
    for y, row in enumerate(rows):
        if filled := {x: text for x, text in row.items() if text}:
            found[y] = filled
            for text in filled.values():
                budget.take_text(text)
    return found


def _xlsx_rows(worksheet: Any, budget: Budget) -> Iterator[Row]:
    for cells in worksheet.iter_rows():
        budget.take_positions(1 + len(cells))
        yield {
            x: cell_text(cell.value, unit_of(cell.number_format))
            for x, cell in enumerate(cells)
            if cell.value is not None
        }


def _xls_rows(worksheet: Any, budget: Budget) -> Iterator[Row]:
    for y in range(worksheet.nrows):
        values = worksheet.row_values(y)
        budget.take_positions(1 + len(values))
        yield {
            x: _xls_text(worksheet.cell(y, x), worksheet.book)
            for x, value in enumerate(values)
            if value != ""
        }


def _xls_text(cell: Any, book: Any) -> str:
    import xlrd
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return cell_text(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (known and known.format_str) or ""
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _LAST_DAY:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        return cell_text(from_excel(cell.value, epoch, is_timedelta_format(number_format)))
    return cell_text(cell.value, unit_of(number_format))
