"""What a sitemap or feed lists, and the steps that reading either one takes."""

import re
import zlib
from datetime import datetime
from functools import lru_cache
from typing import Literal
from urllib.parse import urljoin

from msgspec import Struct

# The sitemap protocol allows 50 MB and 50,000 entries. Real sites go past both.
MAX_LISTING_BYTES = 100_000_000
MAX_LISTING_ENTRIES = 500_000

_GZIP = b"\x1f\x8b"
_MAX_GZIP_STREAMS = 1000
_UTC_DATE = re.compile(r"[0-9-]{10}T[0-9:]{8}(?:\.[0-9]+)?(?:Z|\+00:00)")
_PLAIN_URL = re.compile(r"https?://[a-z0-9.-]+(?::\d{1,4})?(?:[/?][^\x00-\x1f\x7f#]*)?")


class Listing(Struct, frozen=True):
    """Absolute URLs in document order, each with its declared date.

    A date is only good for comparing with an earlier one: equal instants give equal strings.
    """

    pages: dict[str, str | None] = {}
    sitemaps: dict[str, str | None] = {}  # an index's children


class UnreadableListing(Exception):
    """The sitemap or feed cannot be read whole, so it says nothing about what is gone."""

    def __init__(self, cause: Literal["unreadable", "too_large"], message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


def unreadable(problem: str) -> UnreadableListing:
    return UnreadableListing(
        "unreadable", f"{problem}. Open its address in a browser; the next run tries it again."
    )


def too_large(limit: str) -> UnreadableListing:
    return UnreadableListing(
        "too_large",
        f"The file is past the limit of {limit}. "
        "Name smaller ones under `sitemaps` or `feeds`, or rely on the link crawl.",
    )


def listing_text(body: bytes) -> str:
    """Unpacked and decoded, whatever the name and content type said."""
    from w3lib.encoding import html_to_unicode

    # Twice, for a server that compresses a .gz file again without saying so.
    for _ in range(2):
        body = _gunzip(body) if body.startswith(_GZIP) else body
    if len(body) > MAX_LISTING_BYTES:
        raise too_large(f"{MAX_LISTING_BYTES // 10**6} MB")
    text = html_to_unicode(None, body)[1].strip("\ufeff\x00 \t\r\n")
    if not text:
        raise unreadable("The file is empty")
    return text


def _gunzip(packed: bytes) -> bytes:
    """Every stream in `packed`, as far as one byte past the limit. What trails them is dropped."""
    body = bytearray()
    for _ in range(_MAX_GZIP_STREAMS):
        stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            body += stream.decompress(packed, MAX_LISTING_BYTES + 1 - len(body))
        except zlib.error:
            raise unreadable("The file's gzip data is damaged") from None
        if len(body) > MAX_LISTING_BYTES:
            raise too_large(f"{MAX_LISTING_BYTES // 10**6} MB unpacked")
        if not stream.eof:
            raise unreadable("The file's gzip data is cut off")
        packed = stream.unused_data
        if not packed.startswith(_GZIP):
            return bytes(body)
    raise too_large(f"{_MAX_GZIP_STREAMS:,} gzip streams")


def add_entry(entries: dict[str, str | None], link: str, date: str | None, base: str) -> None:
    """Add a link if it is a web address. One that is listed twice keeps its later date."""
    if url := web_address(link, base):
        date = normal_date(date) if date else None
        earlier = entries.get(url)
        entries[url] = max(earlier, date or "") if earlier else date
        if len(entries) > MAX_LISTING_ENTRIES:
            raise too_large(f"{MAX_LISTING_ENTRIES:,} entries")


def web_address(link: str, base: str) -> str | None:
    link = link.strip()
    if _PLAIN_URL.fullmatch(link):
        return link
    if not link:
        return None
    try:
        url = urljoin(base, "".join(map(str.strip, link.splitlines()))).partition("#")[0]
    except ValueError:
        return None
    return url if re.fullmatch(r"(?i)https?://[^/\s][^\x00-\x1f\x7f]*", url) else None


@lru_cache(maxsize=1024)
def normal_date(declared: str) -> str | None:
    """In UTC if it can be read. Otherwise as it stands, since even then it can be seen to move."""
    declared = declared.strip()
    if _UTC_DATE.fullmatch(declared):
        return declared[:19] + "Z"
    try:
        moment = _moment(declared)
        offset = moment.utcoffset()
        return (moment - offset if offset else moment).isoformat()[:19] + "Z"
    except (ValueError, OverflowError):
        return " ".join(declared.split())[:100] or None


def _moment(declared: str) -> datetime:
    try:
        return datetime.fromisoformat(declared)
    except ValueError:
        from email.utils import parsedate_to_datetime

        return parsedate_to_datetime(declared)
