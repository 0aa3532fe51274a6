"""Rows as JSON Lines and as CSV."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from sitewatch.events import Event
from sitewatch.store.views import Table
from sitewatch.wording.terminal import escape_controls

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def table_of(events: Iterable[Event]) -> Table:
    return Table(list(Event.__struct_fields__), map(msgspec.structs.astuple, events))


def write_lines(table: Table, stream: BinaryIO) -> None:
    for row in table.rows:
        line = msgspec.json.encode(dict(zip(table.columns, row, strict=True)))
        stream.write(escape_controls(line) + b"\n")


def write_csv(table: Table, stream: BinaryIO, *, with_bom: bool) -> None:
    """Excel reads a file as UTF-8 only if it starts with a BOM."""
    writer = csv.writer(codecs.getwriter("utf-8-sig" if with_bom else "utf-8")(stream))
    writer.writerow(table.columns)
    writer.writerows(map(_cell, row) for row in table.rows)


def _cell(value: object) -> object:
    text = "\n".join(value) if isinstance(value, tuple) else value
    if isinstance(text, str) and _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text
