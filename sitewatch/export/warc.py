"""Captures as a web archive."""

from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from w3lib.url import safe_url_string
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.warcwriter import WARCWriter

from sitewatch import __version__
from sitewatch.errors import UsageError
from sitewatch.export.queries import Taken, first_version_at
from sitewatch.store.captures import body_of, has_capture
from sitewatch.store.database import Store

_REF = "Sitewatch-Evidence-Ref"


def write_warc(store: Store, captures: Iterable[Taken], stream: BinaryIO, *, gzip: bool) -> int:
    """Write a `resource` record for each capture, and count them.

    A `response` record would need HTTP headers, which are not stored.
    """
    writer = WARCWriter(stream, gzip=gzip, warc_version="1.1")
    about = {"software": f"sitewatch/{__version__}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record(None, about))
    count = 0
    for taken in captures:
        body = body_of(store, taken.digest) or b""
        record = writer.create_warc_record(
            safe_url_string(taken.url),
            "resource",
            payload=BytesIO(body),
            length=len(body),
            warc_content_type=" ".join(taken.content_type.split()) or "application/octet-stream",
            warc_headers_dict={"WARC-Date": taken.at, _REF: taken.digest},
        )
        writer.write_record(record)
        count += 1
    return count


def refuse_to_lose_captures(store: Store, file: Path) -> None:
    """Raise UsageError if the file is an archive with captures that the store has lost."""
    start = first_version_at(store)
    # What cannot be read as an archive is replaced like any other file.
    with suppress(OSError, ArchiveLoadFailed):
        if not file.is_file():
            return
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream):
                ref, at = record.rec_headers.get(_REF), record.rec_headers.get("WARC-Date", "")
                if ref and start and at >= start:
                    return  # the records are oldest first
                if ref and not has_capture(store, ref):
                    raise UsageError(
                        f"{file} holds older captures than the store has, so it was not replaced."
                        " Name another file, or move this one away."
                    )
