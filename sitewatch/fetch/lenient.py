"""Makes aiohttp read the answers that browsers read, and send header bytes back as they came.

Its C parser reads every answer first. What that refuses is given to its Python parser, in lax mode
and with the header lines tidied, so no request is sent twice. aiohttp has no public way to choose
a parser: the private names that this needs are all in this file.
"""

import re
from functools import partial
from typing import Any

from aiohttp import ClientPayloadError, ClientResponse, TCPConnector, http_writer
from aiohttp.client_proto import ResponseHandler
from aiohttp.http_exceptions import BadHttpMessage, HttpProcessingError, LineTooLong
from aiohttp.http_parser import HttpResponseParserPy, RawResponseMessage
from aiohttp.streams import StreamReader

MAX_HEADER_BYTES = 262_144  # of all the headers together, as in Chromium
MAX_HEADERS = 10_000

_STATUS = re.compile(rb"\s*HTTP/?(1\.0)?[\d.]*\s+(\d{3})(?!\d)", re.IGNORECASE)
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")

_Parsed = tuple[list[tuple[RawResponseMessage, StreamReader]], bool, bytes]


class LenientConnector(TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._factory = partial(_Protocol, loop=self._loop)  # type: ignore[assignment]
        vars(http_writer)["_serialize_headers"] = _serialize_headers


def certificate_of(reply: ClientResponse) -> dict[str, Any]:
    """The verified certificate of the reply's connection, which may have closed. Empty if none."""
    return reply._protocol.certificate if isinstance(reply._protocol, _Protocol) else {}


class _Protocol(ResponseHandler):
    certificate: dict[str, Any]

    def set_response_params(self, **options: Any) -> None:
        super().set_response_params(**options)
        self.certificate = (self.transport and self.transport.get_extra_info("peercert")) or {}
        self._parser = _TwoParsers(self, self._parser, options)  # type: ignore[assignment]


class _TwoParsers:
    """Stands in for the parser of one answer, and keeps its bytes until the headers are read."""

    def __init__(self, protocol: _Protocol, fast: Any, options: dict[str, Any]) -> None:
        self._protocol = protocol
        self._parser = fast
        self._options = options
        self._start = bytearray()
        self._body: StreamReader | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def feed_data(self, data: bytes) -> Any:
        if self._body is not None:
            return self._parser.feed_data(data)
        self._start += data
        try:
            parsed = self._parser.feed_data(data)
        except HttpProcessingError:
            if isinstance(self._parser, _LaxParser):
                raise
            # Where this answer ends is in doubt, so the connection carries no other.
            self._protocol.force_close()
            self._parser = _LaxParser(self._protocol, self._options)
            parsed = self._parser.feed_data(bytes(self._start).lstrip())
        header_bytes = len(self._start)
        for message, body in parsed[0]:
            if not _is_interim(message):
                header_bytes = sum(len(name) + len(value) for name, value in message.raw_headers)
                self._body, self._start = body, bytearray()
                break
        if header_bytes > MAX_HEADER_BYTES:
            raise LineTooLong(b"headers", MAX_HEADER_BYTES)
        return parsed

    def feed_eof(self) -> Any:
        # Whatever followed a whole body is no part of the answer.
        is_whole = self._body is not None and self._body.is_eof()
        return None if is_whole else self._parser.feed_eof()


class _LaxParser(HttpResponseParserPy):
    lax = True

    def __init__(self, protocol: _Protocol, options: dict[str, Any]) -> None:
        super().__init__(
            protocol,
            protocol._loop,
            timer=options.get("timer"),
            payload_exception=ClientPayloadError,
            response_with_body=not options.get("skip_payload"),
            read_until_eof=options.get("read_until_eof", False),
            auto_decompress=False,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
            max_msg_queue_size=1,  # so that it stops at the end of the body
        )

    def feed_data(self, data: bytes, *_: Any, **__: Any) -> _Parsed:
        parsed = super().feed_data(data, b"\n")
        while parsed[0] and _is_interim(parsed[0][0][0]):
            self.message_consumed()
            parsed = super().feed_data(b"", b"\n")
        return parsed

    def parse_message(self, lines: list[bytes]) -> RawResponseMessage:
        status = _STATUS.match(lines[0])
        if not status:
            raise BadHttpMessage("No status line")
        first = b"HTTP/%b %b" % (status[1] or b"1.1", status[2])
        fields = _with_one_framing(_fields(lines[1:]))
        return super().parse_message([first, *(b"%b: %b" % field for field in fields), b""])


def _is_interim(message: RawResponseMessage) -> bool:
    return 100 <= message.code < 200 and message.code != 101


def _fields(lines: list[bytes]) -> list[tuple[bytes, bytes]]:
    """Each header's name in lower case, and its value. Browsers skip a line that is no header."""
    unfolded = re.sub(rb"[\r\n][ \t]+", b" ", b"\n".join(lines).replace(b"\0", b" "))
    found = (_FIELD.match(line.strip()) for line in unfolded.splitlines())
    return [(field[1].lower(), field[2].strip()) for field in found if field]


def _with_one_framing(fields: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Chunks win over a length, and a length that is no number is none."""

    def values(wanted: bytes) -> set[bytes]:
        lists = (value for name, value in fields if name == wanted)
        return {item.strip().lower() for value in lists for item in value.split(b",")}

    others = [f for f in fields if f[0] not in (b"content-length", b"transfer-encoding")]
    if b"chunked" in values(b"transfer-encoding"):
        return [*others, (b"transfer-encoding", b"chunked")]
    lengths = {int(value) for value in values(b"content-length") if value.isdigit()}
    if len(lengths) > 1:
        raise BadHttpMessage("Lengths that differ")
    return others + [(b"content-length", b"%d" % length) for length in lengths]


_serialize_as_utf8 = http_writer._serialize_headers


def _serialize_headers(status_line: str, headers: Any) -> bytes:
    """aiohttp drops the bytes of a cookie that are not UTF-8, which it reads as surrogates."""
    if not _UNDECODED_BYTE.search(headers.get("Cookie", "")):
        return _serialize_as_utf8(status_line, headers)
    lines = [status_line, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(map(http_writer._safe_header, lines)).encode(errors="surrogateescape")
