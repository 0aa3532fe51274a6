"""Two files' blocks, compared by the code that compares pages, but with no guess at noise."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules
from sitewatch.content.diff.describing import Describer
from sitewatch.content.diff.edits import edits_between
from sitewatch.content.diff.lines import REORDERED
from sitewatch.content.formats.office.blocks import Block, Paragraph, Table
from sitewatch.content.html.builder import Marks, read_outline
from sitewatch.content.html.headings import assign_headings
from sitewatch.content.html.outline import Box
from sitewatch.content.html.places import Places
from sitewatch.content.html.tables import Grid
from sitewatch.content.values import Change

_NUMBER = re.compile(r"(-?)(?:[^\s\d-]{1,4} ?)?(\d+(?:\.\d+)?)%?")  # as `cell_text` writes one


def block_changes(old: list[Block], new: list[Block], name: str, rules: PageRules) -> list[Change]:
    """The changes. One that stands under no heading has the file's `name` for its region."""
    before, after = _places(old), _places(new)
    edits = edits_between(before, after)
    for edit in edits:
        edit.muted = REORDERED if edit.is_move and rules.ignore_order else None
    is_workbook = any(isinstance(block, Table) and block.row_numbers for block in new)
    changes = []
    for change in Describer(before, after, ("", "")).all(edits):
        region = name if change.region == "page" else change.region
        change = replace(change, region=region, place=region, selector=None)
        changes.append(_with_exact_amounts(change) if is_workbook else change)
    return changes


def _with_exact_amounts(change: Change) -> Change:
    """On a page "€1.859" may be thousands. In a sheet the point is known to be a decimal one."""
    was, now = (_NUMBER.fullmatch(v or "") for v in (change.previous_value, change.current_value))
    if not (was and now and change.current_amount):
        return change
    return replace(change, previous_amount=was[1] + was[2], current_amount=now[1] + now[2])


class _SheetGrid(Grid):
    """Where a row or column of a sheet has no label, it goes by its number or letter."""

    def labels(self, cell: Box) -> list[str]:
        row = (cell.parent and cell.parent.attributes.get("data-name")) or ""
        column = cell.attributes.get("data-name") or ""
        names = (self.row_labels(cell) or [row]) + (self.column_labels(cell) or [column])
        return [name for name in names if name]


def _places(blocks: list[Block]) -> Places:
    body = LexborHTMLParser("<body>" + "".join(map(_html, blocks))).body
    assert body
    outline = read_outline(body, [body], Marks(), "")
    assign_headings(outline)
    places = Places(outline)
    places.grid = cache(lambda table: _SheetGrid.of_table(table, outline))
    return places


def _html(block: Block) -> str:
    if isinstance(block, Paragraph):
        tag = f"h{block.level}" if block.level else "p"
        return f"<{tag}>{escape(block.text)}</{tag}>"
    return f"<table>{''.join(_rows(block))}</table>"


def _rows(table: Table) -> Iterator[str]:
    columns = [f"column {_letters(x)}" for x in table.column_numbers] or [""] * len(table.rows[0])
    for at, row in enumerate(table.rows):
        tag = "th" if table.has_head and not at else "td"
        name = f"row {table.row_numbers[at] + 1}" if table.row_numbers else ""
        yield f'<tr data-name="{name}">'
        for column, text in zip(columns, row, strict=True):
            yield f'<{tag} data-name="{column}">{escape(text)}</{tag}>'


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
