"""How much of an office file is read, and its zip archive unpacked within that."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sitewatch.content.formats.opaque import Opaque
from sitewatch.content.values import Unreadable

MAX_PARTS = 10_000
MAX_XML_BYTES = 100_000_000
MAX_TAGS = 1_000_000  # start and end tags
MAX_TEXTS = 100_000  # paragraphs and filled cells
MAX_CHARACTERS = 10_000_000
MAX_POSITIONS = 5_000_000  # rows and cells that are passed, the empty ones too
MAX_TABLE_CELLS = 300_000  # in the rows and columns that have any text

_ENCRYPTED = 1  # a flag of a zip entry


class Budget:
    """Counts what is read of one file, and raises Opaque past a limit.

    A few bytes can repeat a cell a billion times, so readers ask before they build anything.
    """

    def __init__(self) -> None:
        self._texts = self._characters = self._positions = self._table_cells = 0

    def take_text(self, text: str, times: int = 1) -> None:
        self._texts += times
        self._characters += len(text) * times
        _refuse_past(self._texts, MAX_TEXTS, "paragraphs and filled cells")
        _refuse_past(self._characters, MAX_CHARACTERS, "characters")

    def take_positions(self, count: int) -> None:
        self._positions += count
        _refuse_past(self._positions, MAX_POSITIONS, "rows and cells, with the empty ones")

    def take_table(self, cells: int) -> None:
        self._table_cells += cells
        _refuse_past(self._table_cells, MAX_TABLE_CELLS, "cells in its used rows and columns")


def needs_password() -> Opaque:
    return Opaque("unreadable", "The file needs a password.")


def unpacked(raw: bytes) -> dict[str, bytes]:
    """The parts of a zip archive by name. Those that are not XML, such as pictures, are empty."""
    with ZipFile(BytesIO(raw)) as archive:
        entries = archive.infolist()
        _refuse_archive_past(len(entries), MAX_PARTS, "parts")
        wanted = [each for each in entries if each.filename.lower().endswith((".xml", ".rels"))]
        _refuse_archive_past(sum(each.file_size for each in wanted), MAX_XML_BYTES, "bytes of XML")
        parts = {each.filename: b"" for each in entries}
        for entry in wanted:
            if entry.flag_bits & _ENCRYPTED:
                raise needs_password()
            # A stated size may be a lie, and zipfile can stop at it only with these two methods.
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise NotImplementedError("compression method")
            with archive.open(entry) as part:
                parts[entry.filename] = part.read(entry.file_size + 1)
    _refuse_past(sum(part.count(b"<") for part in parts.values()), MAX_TAGS, "XML tags")
    return parts


def repacked(raw: bytes) -> BytesIO:
    """The archive with only what `unpacked` lets through, for a library that has no limits."""
    copy = BytesIO()
    with ZipFile(copy, "w") as archive:
        for name, part in unpacked(raw).items():
            archive.writestr(name, part)
    return copy


def _refuse_past(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise Opaque("too_large", f"The file has more than {limit:,} {unit}.")


def _refuse_archive_past(count: int, limit: int, unit: str) -> None:
    if count > limit:
        message = f"The file unpacks to more than {limit:,} {unit}. Leave it out with `exclude`."
        raise Unreadable("too_large", message)
