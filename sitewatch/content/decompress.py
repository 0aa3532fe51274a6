"""Content codings undone with bounded memory. A stream that stops short is an error."""

import sys
import zlib
from collections.abc import Callable
from io import BytesIO

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
MAX_CODINGS = 3
MAX_GZIP_STREAMS = 100_000  # each costs a copy, and millions of empty ones would take minutes
GZIP_MAGIC = b"\x1f\x8b"
_STEP = 16_384


class BrokenStream(Exception):
    """The compressed body is cut off or corrupt."""


def codings_of(content_encoding: str) -> list[str]:
    """The codings that were applied, last first. Like browsers, ignore names such as `utf-8`."""
    names = (name.strip() for name in reversed(content_encoding.lower().split(",")))
    return [name for name in names if name in _DECODERS]


def decompress(body: bytes, codings: list[str], limit: int) -> bytes:
    """Stops as soon as the result is longer than `limit`, and returns that much."""
    for coding in codings:
        try:
            body = _DECODERS[coding](body, limit + 1)
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
            raise BrokenStream from error
        if len(body) > limit:
            break
    return body


def _gunzip(body: bytes, most: int) -> bytes:
    """Reads every member. Servers append stray bytes to the last one, which browsers ignore."""
    source, result = BytesIO(body), bytearray()
    for _ in range(MAX_GZIP_STREAMS):
        member = zlib.decompressobj(zlib.MAX_WBITS | 16)
        while not member.eof and len(result) < most:
            if not (piece := source.read(_STEP)):
                raise EOFError
            result += member.decompress(piece, most - len(result))
        at = source.seek(-len(member.unused_data), 1)
        if len(result) >= most or not body.startswith(GZIP_MAGIC, at):
            return bytes(result)
    raise BrokenStream


def _inflate(body: bytes, most: int) -> bytes:
    # Some servers leave out the zlib wrapper that the standard asks for.
    is_deflate = bool(body) and body[0] & 0x0F == zlib.DEFLATED
    wrapped = is_deflate and int.from_bytes(body[:2]) % 31 == 0  # the check of RFC 1950's header
    stream = zlib.decompressobj(zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)
    result = stream.decompress(body, most)
    if not stream.eof and len(result) < most:
        raise EOFError
    return result


def _unbrotli(body: bytes, most: int) -> bytes:
    stream = brotli.Decompressor()
    result: bytes = stream.process(body, output_buffer_limit=most)
    if not stream.is_finished() and len(result) < most:
        raise EOFError
    return result[:most]


def _unzstd(body: bytes, most: int) -> bytes:
    with zstd.ZstdFile(BytesIO(body)) as stream:
        result = bytearray()
        while len(result) < most and (piece := stream.read(min(_STEP * 16, most - len(result)))):
            result += piece
    return bytes(result)


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
