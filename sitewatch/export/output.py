"""Writes an export: the file that it goes to, and rows as JSON Lines or CSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from sitewatch.errors import SitewatchError, UsageError
from sitewatch.events import Event
from sitewatch.export.queries import Table
from sitewatch.store.database import Store
from sitewatch.store.sites import site_names
from sitewatch.vocabulary import Area
from sitewatch.whole_files import whole_file
from sitewatch.wording.terminal import escape_controls, guard_device

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def refuse_to_blank(store: Store, file: Path) -> None:
    """Refuse to replace an export from an empty store: it may be all that is left."""
    with writing_to(file):
        has_content = file.is_file() and file.stat().st_size > 0
    if has_content and not site_names(store):
        raise UsageError(
            f"{store.path} is empty, so {file} was not replaced. Restore a backup, run `sitewatch"
            " check`, or name another file."
        )


@contextmanager
def opened(file: Path) -> Iterator[BinaryIO]:
    """A stream that replaces the file. It is not synced, since an export can be made again."""
    with writing_to(file), whole_file(file, survive_crash=False) as stream:
        yield guard_device(stream)


@contextmanager
def writing_to(place: object) -> Iterator[None]:
    """Turns an OSError into an error that names `place`."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has had enough, as `head` does
    except OSError as error:
        raise SitewatchError(
            f"Cannot write to {place}: {error.strerror}. Check the name, the permissions and the"
            " free space."
        ) from error


def table_of(events: Iterable[Event]) -> Table:
    return Table(list(Event.__struct_fields__), map(msgspec.structs.astuple, events))


def write_lines(table: Table, stream: BinaryIO) -> None:
    """Write the table as JSON Lines."""
    for row in table.rows:
        line = msgspec.json.encode(dict(zip(table.columns, row, strict=True)))
        stream.write(escape_controls(line) + b"\n")


def write_csv(table: Table, stream: BinaryIO, *, with_bom: bool) -> None:
    """Write the table as CSV. Excel reads a file as UTF-8 only `with_bom`."""
    writer = csv.writer(codecs.getwriter("utf-8-sig" if with_bom else "utf-8")(stream))
    writer.writerow(table.columns)
    writer.writerows(map(_cell, row) for row in table.rows)


def _item(value: str | Area) -> str:
    return value if isinstance(value, str) else " ".join(map(str, value))


def _cell(value: object) -> object:
    """The value as a cell that no spreadsheet runs as a formula."""
    text = "\n".join(map(_item, value)) if isinstance(value, tuple) else value
    if isinstance(text, str) and _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text
