"""What every office file is read into: paragraphs and tables, free of how they were saved."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from msgspec import Struct

from sitewatch.content.formats.office.limits import Budget
from sitewatch.content.html.struck import OPENS, with_marks
from sitewatch.content.html.text import SEAM, one_line

Row = dict[int, str]  # the filled cells, by their column from 0

DEEPEST_HEADING = 6

_DIGITS = 12  # programs that work out one formula differ in the last of a float's 15
_MOST_ROWS_ABOVE_A_HEAD = 10
_YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")
_FIGURE = re.compile(r"(?:\W*|[A-Z]{3} )\d[\d\W]*")


class Paragraph(Struct, frozen=True):
    text: str
    level: int = 0  # of a heading


class Table(Struct, frozen=True):
    """Without its empty rows and columns."""

    rows: list[list[str]]
    has_head: bool
    # Where a sheet has each row and column, from 0. A table in a text has neither.
    row_numbers: Sequence[int] = ()
    column_numbers: Sequence[int] = ()


Block = Paragraph | Table


def tidy(text: str) -> str:
    """The text on one line. What stands between OPENS and CLOSES is marked as struck out."""
    if OPENS in text:
        text = with_marks(text, 0).replace(SEAM, "")
    return one_line(text)


def paragraph(text: str, budget: Budget, level: int = 0) -> list[Block]:
    """The paragraph, or nothing if it is blank."""
    if not (text := tidy(text)):
        return []
    budget.take_text(text)
    return [Paragraph(text, min(level, DEEPEST_HEADING))]


def margin(name: str, blocks: Iterable[Block]) -> list[Block]:
    """A document's headers or footers under a heading, with each line once."""
    lines = sorted({line for block in blocks for line in _lines(block)})
    return [Paragraph(name, 1), *map(Paragraph, lines)] if lines else []


def text_table(rows: list[list[list[Block]]], budget: Budget) -> list[Block]:
    """A table of a text, given the blocks in each cell. One that only lays them out is dropped."""
    filled = [[cell for cell in row if cell] for row in rows]
    blocks = [block for row in filled for cell in row for block in cell]
    is_layout = all(len(row) <= 1 for row in filled) or any(isinstance(b, Table) for b in blocks)
    if is_layout:
        return blocks
    texts = [
        {
            x: " ".join(line for b in cell for line in _lines(b))
            for x, cell in enumerate(row)
            if cell
        }
        for row in rows
    ]
    cells, _ = _grid([row for row in texts if row], budget)
    return [Table(cells, _is_head(cells[0]) and len(cells) > 1)]


def sheet(name: str, rows: dict[int, Row], budget: Budget) -> list[Block]:
    """A sheet, given its filled rows by number: its name, any lines above its head, and a table."""
    if not rows:
        return []
    numbers, filled = list(rows), list(rows.values())
    head = _head_among(filled)
    start = head or 0
    cells, columns = _grid(filled[start:], budget)
    return [
        Paragraph(tidy(name) or "Sheet", 1),
        *(Paragraph(" | ".join(row.values())) for row in filled[:start]),
        Table(cells, head is not None, numbers[start:], columns),
    ]


def text_of(blocks: Iterable[Block]) -> str:
    """A line for each paragraph and row, with Markdown's marks before a heading."""
    lines = []
    for block in blocks:
        level = block.level if isinstance(block, Paragraph) else 0
        lines += [f"{'#' * level} {line}" if level else line for line in _lines(block)]
    return "\n".join(lines)


def cell_text(value: object, unit: str = "") -> str:
    """A cell's value in one spelling. `unit` is "%" or a currency, if its format shows one."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, unit)
    if isinstance(value, datetime):
        moment = (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        return moment.removesuffix(" 00:00:00") if "00:00:00" in moment else _minutes(moment)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.combine(date.min, time())
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return _minutes(f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}")
    return "" if value is None else tidy(str(value))


def _minutes(clock: str) -> str:
    return clock.removesuffix(":00")


def _number(value: float, unit: str) -> str:
    if unit == "%":
        return f"{_number(value * 100, '')}%"
    # Long whole numbers are article codes, and large sums keep their cents.
    is_long = abs(value) >= 10 ** (_DIGITS - 2)
    number = Decimal(f"{value:.2f}" if is_long else f"{value + 0:.{_DIGITS}g}").normalize() + 0
    digits = f"{abs(number):f}"
    if unit and len(digits.partition(".")[2]) == 1:
        digits += "0"
    return f"{'-' if number < 0 else ''}{unit}{' ' if unit[-1:].isalpha() else ''}{digits}"


def _lines(block: Block) -> list[str]:
    if isinstance(block, Paragraph):
        return [block.text]
    return [" | ".join(row).strip() for row in block.rows]


def _grid(rows: list[Row], budget: Budget) -> tuple[list[list[str]], list[int]]:
    """The rows with a cell for each column that is used, and those columns."""
    columns = sorted({x for row in rows for x in row})
    budget.take_table(len(rows) * len(columns))
    return [[row.get(x, "") for x in columns] for row in rows], columns


def _head_among(rows: list[Row]) -> int | None:
    """The index of the row that names the columns: the first wide one, below any title."""
    top = rows[: _MOST_ROWS_ABOVE_A_HEAD + 1]
    widest = max(map(len, top))
    at = next(
        at for at, row in enumerate(top) if len(row) > max(1, widest / 2) or widest <= len(row)
    )
    has_body = widest > 1 and at + 1 < len(rows)
    return at if has_body and _is_head(list(rows[at].values())) else None


def _is_head(cells: list[str]) -> bool:
    """Whether the row holds names, years or dates, and no other figure."""
    return all(_YEAR_OR_DATE.fullmatch(cell) or not _FIGURE.fullmatch(cell) for cell in cells)


def name_of(element: Any) -> str:
    """An XML element's name, without its namespace."""
    return str(element.tag).rpartition("}")[2]


def outermost(parent: Any, *names: str, is_unseen: Callable[[Any], bool]) -> Iterator[Any]:
    """The outermost XML elements with these names, whatever wraps them, unless that is unseen."""
    for element in parent:
        if name_of(element) in names:
            yield element
        elif not is_unseen(element):
            yield from outermost(element, *names, is_unseen=is_unseen)
