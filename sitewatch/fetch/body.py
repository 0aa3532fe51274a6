"""Reads a body: whole, within its limit, and only if it is wanted."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from aiohttp import ClientResponse

from sitewatch.fetch.decompress import BrokenStream, codings_of, decompress
from sitewatch.fetch.failures import TRY_AGAIN, failed
from sitewatch.fetch.hop import Hop, media_type

# Flags of a response. An oversize one holds the start of its body, or nothing.
OVERSIZE = "oversize"
NOT_A_DOCUMENT = "not_a_document"

_NOT_DOCUMENTS = re.compile(
    r"(image|audio|video|font|model)/.*"
    r"|text/(css|javascript|ecmascript)"
    r"|application/(x-)?(javascript|ecmascript|wasm|font-.*|ogg|(java-|vnd\.android\.package-)"
    r"archive|zip(-compressed)?|gzip|g?tar|bzip2?|xz|zstd|(7z|rar)-compressed|vnd\.rar"
    r"|msdownload|msi|apple-diskimage|iso9660-image|rpm|vnd\.debian\.binary-package)"
)
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream")
_SNIFFED_BYTES = 512
# What is read of a body that is declared too large. robots.txt is obeyed up to its limit.
_KEPT_OF_OVERSIZE = 512 * 1024


async def read_body(response: ClientResponse, hop: Hop) -> tuple[bytes, list[str]]:
    """The decompressed body, and the response's flags."""
    declared = media_type(response.headers.get("Content-Type", ""))
    choosy = hop.documents_only and 200 <= response.status < 300
    if choosy and _NOT_DOCUMENTS.fullmatch(declared):
        return b"", [NOT_A_DOCUMENT]
    if hop.method == "HEAD" or response.status in (204, 304):
        return b"", []
    codings = codings_of(",".join(response.headers.getall("Content-Encoding", ())))
    # Compression makes an incompressible body a little longer.
    limit = hop.max_size + (hop.max_size // 100 + 1024 if codings else 0)
    oversize = (response.content_length or 0) > limit
    if oversize and hop.max_size > _KEPT_OF_OVERSIZE:
        limit = _SNIFFED_BYTES
    raw = await _read_past(response, limit)
    body = _decoded(raw, codings, hop.max_size, whole=len(raw) <= limit)
    if choosy and declared in _UNDECLARED and _is_binary(body[:_SNIFFED_BYTES]):
        return b"", [NOT_A_DOCUMENT]
    if len(raw) > limit or len(body) > hop.max_size:
        return body[: hop.max_size], [OVERSIZE]
    return body, []


async def _read_past(response: ClientResponse, limit: int) -> bytes:
    """Reads to the end, or until there is more than `limit`."""
    chunks, size = [], 0
    while size <= limit and (chunk := await response.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _decoded(raw: bytes, codings: list[str], limit: int, *, whole: bool) -> bytes:
    try:
        return decompress(raw, codings, limit) if raw else raw
    except BrokenStream:
        if not whole:
            return b""
        message = f"The compressed body ({codings[0]}) is cut off or corrupt. {TRY_AGAIN}"
        raise failed("unreadable", message) from None


def _is_binary(start: bytes) -> bool:
    return b"\0" in start and not start.startswith((b"%PDF-", BOM_UTF16_LE, BOM_UTF16_BE))
