"""Captures as a web archive."""

from collections.abc import Iterable
from io import BytesIO
from typing import BinaryIO

from w3lib.url import safe_url_string
from warcio.warcwriter import WARCWriter

from sitewatch import __version__
from sitewatch.store.archive import Taken
from sitewatch.store.captures import body_of
from sitewatch.store.database import Store


def write_warc(store: Store, captures: Iterable[Taken], stream: BinaryIO, *, gzip: bool) -> int:
    """Each is a `resource` record: a `response` would need HTTP headers, which are not stored."""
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
            warc_headers_dict={"WARC-Date": taken.at, "Sitewatch-Evidence-Ref": taken.digest},
        )
        writer.write_record(record)
        count += 1
    return count
