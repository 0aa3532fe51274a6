"""Reads a body: whole, within its limit, and only if it is wanted."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from aiohttp import ClientPayloadError, ClientResponse

from sitewatch.fetch.decompress import MAX_CODINGS, BrokenStream, codings_of, decompress
from sitewatch.fetch.failures import TRY_AGAIN, FetchFailed, failed
from sitewatch.fetch.hop import Hop, media_type

# Flags of a response whose body was not read to its end.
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


async def read_body(
    response: ClientResponse, hop: Hop, content_type: str
) -> tuple[bytes, list[str]]:
    """The decompressed body, and the response's flags."""
    status, declared = response.status, media_type(content_type)
    choosy = hop.documents_only and status < 300
    if choosy and _NOT_DOCUMENTS.fullmatch(declared):
        return b"", [NOT_A_DOCUMENT]
    if hop.method == "HEAD" or status == 204 or 300 <= status < 400:
        return b"", []
    try:
        return await _read(response, hop, sniff=choosy and declared in _UNDECLARED)
    except (ClientPayloadError, FetchFailed):
        # An error's status and headers say all that is needed, whatever became of its body.
        if status < 400:
            raise
        return b"", []


async def _read(response: ClientResponse, hop: Hop, *, sniff: bool) -> tuple[bytes, list[str]]:
    codings = codings_of(",".join(response.headers.getall("Content-Encoding", ())))
    raw = await _read_past(response, _SNIFFED_BYTES) if sniff and not codings else b""
    if _is_binary(raw[:_SNIFFED_BYTES]):
        return b"", [NOT_A_DOCUMENT]
    # Compression makes an incompressible body a little longer.
    limit = hop.max_size + (hop.max_size // 100 + 1024 if codings else 0)
    if (response.content_length or 0) > limit and not hop.keeps_start:
        return b"", [OVERSIZE]
    raw += await _read_past(response, limit - len(raw))
    body = _decoded(raw, codings, hop.max_size, whole=len(raw) <= limit)
    if len(raw) > limit or len(body) > hop.max_size:
        return (body[: hop.max_size] if hop.keeps_start else b""), [OVERSIZE]
    return body, []


async def _read_past(response: ClientResponse, limit: int) -> bytes:
    """Reads to the end, or until there is more than `limit`."""
    chunks, size = [], 0
    while size <= limit and (chunk := await response.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _decoded(raw: bytes, codings: list[str], limit: int, *, whole: bool) -> bytes:
    if len(codings) > MAX_CODINGS:
        message = f"The body is compressed more than {MAX_CODINGS} times over. {TRY_AGAIN}"
        raise failed("unreadable", message)
    try:
        return decompress(raw, codings, limit) if raw else raw
    except BrokenStream:
        if not whole:
            return b""
        message = f"The compressed body ({codings[0]}) is cut off or corrupt. {TRY_AGAIN}"
        raise failed("unreadable", message) from None


def _is_binary(start: bytes) -> bool:
    return b"\0" in start and not start.startswith((b"%PDF-", BOM_UTF16_LE, BOM_UTF16_BE))
