"""What browsers make of a response header that should come once and comes several times."""

import re
from collections.abc import Iterable

_FIRST_COUNTS = (b"location", b"refresh", b"retry-after", b"date")
_VALIDATORS = (b"etag", b"last-modified")
_LIST_ITEM = re.compile(rb'(?:"[^"]*"?|[^,"])+')
_MEDIA_TYPE = re.compile(rb"\s*([\w.+-]+/[\w.+-]+)")
_CHARSET = re.compile(rb";\s*charset=[^;]+", re.IGNORECASE)


def settled(raw: Iterable[tuple[bytes, bytes]]) -> dict[bytes, list[bytes]]:
    """The values by name in lower case, with at most one for a header that is not a list."""
    headers: dict[bytes, list[bytes]] = {}
    for name, value in raw:
        headers.setdefault(name.strip().lower(), []).append(value.strip())
    for name in _FIRST_COUNTS:
        if name in headers:
            headers[name] = [next(filter(None, headers[name]), b"")]
    for name in _VALIDATORS:
        # Of two that differ, one may be a proxy's that never moves. Reading the body is safe.
        if len(values := set(headers.pop(name, ()))) == 1:
            headers[name] = list(values)
    if declared := _content_type(headers.pop(b"content-type", [])):
        headers[b"content-type"] = [declared]
    return headers


def _content_type(values: list[bytes]) -> bytes:
    """The last well-formed type, with the charset of an earlier mention if it has none.

    This is "extract a MIME type" in the Fetch standard.
    """
    chosen = essence = charset = b""
    for item in _LIST_ITEM.findall(b",".join(values)):
        if not (media_type := _MEDIA_TYPE.match(item)):
            continue
        if media_type[1].lower() != essence:
            essence, charset = media_type[1].lower(), b""
        if own := _CHARSET.search(item):
            chosen, charset = item.strip(), own[0]
        else:
            chosen = item.strip() + charset
    return chosen
