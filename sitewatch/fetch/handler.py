"""Scrapy's download handler for http and https: one request, with no redirect and no retry.

It stands on aiohttp, as Scrapy's own newest handler does. The stock ones cannot verify
certificates for one site and not for another, nor connect to just the addresses that were vetted.
"""

import logging
import os
import re
import socket
import ssl
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cached_property, partial
from time import monotonic
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from msgspec.structs import replace
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, HtmlResponse, Response
from yarl import URL

from sitewatch.config.proxies import Proxy, parse_proxy
from sitewatch.content.decompress import (
    ACCEPT_ENCODING,
    MAX_CODINGS,
    BrokenStream,
    codings_of,
    decompress,
)
from sitewatch.content.sniffing import is_html, may_be_office, media_type
from sitewatch.fetch.answers import (
    CUT_OFF,
    NOT_A_DOCUMENT,
    TRY_AGAIN,
    FetchFailed,
    failed,
    timed_out,
    too_large,
)
from sitewatch.fetch.certificates import end_of, page_context, refusal
from sitewatch.fetch.client import SITE_PROXY, Client, client_of, deadline, url_of
from sitewatch.fetch.lenient import MAX_HEADER_BYTES, MAX_HEADERS, LenientConnector, certificate_of

logger = logging.getLogger("sitewatch.fetch")

# Short, or a run over a thousand hosts would use up its file descriptors on idle connections.
_IDLE_SECONDS = 2
# aiohttp gives these the same type as any other malformed answer.
_PAST_HEADER_LIMIT = re.compile(r"Got more than \d+ bytes|Too many headers")
_NOT_DOCUMENTS = re.compile(
    r"(image|audio|video|font|model)/.*"
    r"|text/(css|javascript|ecmascript)"
    r"|application/(x-)?(javascript|ecmascript|wasm|font-.*|ogg|(java-|vnd\.android\.package-)"
    r"archive|gzip|g?tar|bzip2?|xz|zstd|(7z|rar)-compressed|vnd\.rar"
    r"|msdownload|msi|apple-diskimage|iso9660-image|rpm|vnd\.debian\.binary-package)"
)
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream")
# An office file is a zip archive, and some servers say no more than that.
_ZIP = re.compile(r"application/(x-)?zip(-compressed)?")
_SNIFFED_BYTES = 512
_FIRST_COUNTS = (b"location", b"refresh", b"retry-after", b"date")
_VALIDATORS = (b"etag", b"last-modified")
_LIST_ITEM = re.compile(rb'(?:"[^"]*"?|[^,"])+')
_MEDIA_TYPE = re.compile(rb"\s*([\w.+-]+/[\w.+-]+)")
_CHARSET = re.compile(rb";\s*charset=[^;]+", re.IGNORECASE)

# Of the request that is being sent. Timers and connections keep a copy of the context long after,
# so it must not lead to the page.
_meta: ContextVar[dict[str, Any]] = ContextVar("meta")


class HttpHandler(BaseDownloadHandler):
    """Sends a request's URL, method, headers and body, by its `proxy` and within its limits."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # One for each SOCKS proxy, or a connection made through one would be used for another.
        self._sessions: dict[Proxy | None, aiohttp.ClientSession] = {}

    async def download_request(self, request: Request) -> Response:
        """A typed response of any status, with its body decompressed. Raises `FetchFailed`."""
        client = client_of(request, self.crawler)
        transfer = _Transfer(request, client)
        if not request.meta.get("vetted_ips"):
            message = "No address was vetted. Put GuardMiddleware back in DOWNLOADER_MIDDLEWARES."
            raise failed("blocked", message, sent=False)
        _meta.set({key: request.meta.get(key) for key in ("vetted_ips", "socks_host")})
        uses_tls = "https" in (transfer.url.scheme, (transfer.proxy or "")[:5].lower())
        tls = self._context if uses_tls and client.site.verify_tls else False
        started, result = monotonic(), "cancelled"
        client.owner.requests += 1
        try:
            response = await transfer.run(self._session(transfer.socks), tls)
            result = str(response.status)
            return response
        except FetchFailed as error:
            result, elapsed_ms = error.failure.cause, round(1000 * (monotonic() - started))
            failure = replace(error.failure, size=transfer.received, elapsed_ms=elapsed_ms)
            raise FetchFailed(failure) from None
        finally:
            request.meta["download_latency"] = seconds = monotonic() - started
            client.owner.bytes += transfer.received
            if logger.isEnabledFor(logging.INFO):
                asked = f"{request.method} {client.environment.redact(transfer.url.href)}"
                logger.info(
                    "%s: %s, %d bytes, %.0f ms", asked, result, transfer.received, 1000 * seconds
                )

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _session(self, socks: Proxy | None) -> aiohttp.ClientSession:
        if socks not in self._sessions:
            self._sessions[socks] = _new_session(socks)
        return self._sessions[socks]

    @cached_property
    def _context(self) -> ssl.SSLContext:
        """Made on first use, since loading the authorities takes longer than many a request."""
        return page_context()


def _new_session(socks: Proxy | None) -> aiohttp.ClientSession:
    connector: Callable[..., LenientConnector] = LenientConnector
    if socks:
        from sitewatch.fetch.socks import SocksConnector

        connector = partial(SocksConnector, socks, _meta.get)
    return aiohttp.ClientSession(
        connector=connector(
            resolver=_VettedResolver(),
            use_dns_cache=False,
            limit=0,
            keepalive_timeout=_IDLE_SECONDS,
        ),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
        max_headers=MAX_HEADERS,
    )


class _VettedResolver(AbstractResolver):
    """Looks nothing up: a second look could give another address than the guard saw."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=ip, port=port, family=family, proto=0, flags=0)
            for ip in _meta.get()["vetted_ips"]
        ]

    async def close(self) -> None:
        """There is nothing to release."""


class _Transfer:
    """One request on the wire. `received` counts the bytes of body, before decompression."""

    def __init__(self, request: Request, client: Client) -> None:
        self._request, self._crawler, meta = request, client.crawler, request.meta
        self.url = url_of(request)
        proxy = parse_proxy(meta["proxy"]) if meta.get("proxy") else None
        self.socks = proxy if proxy and proxy.is_socks else None
        self.proxy = proxy.url if proxy and not self.socks else None
        self.has_site_proxy = client.proxy is not None
        self.timeout = float(meta.get("download_timeout") or client.site.timeout)
        self.received = 0
        self._certificates = client.certificates
        self._max_size = int(meta.get("download_maxsize") or client.site.max_size)
        self._stop: StopDownload | None = None

    async def run(self, session: aiohttp.ClientSession, tls: ssl.SSLContext | bool) -> Response:
        try:
            async with deadline(self._request, self.timeout):
                response = await self._exchange(session, tls)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as e:
            raise _explain(e, self) from None
        if self._stop and self._stop.fail:
            self._stop.response = response
            raise self._stop
        return response

    async def _exchange(
        self, session: aiohttp.ClientSession, tls: ssl.SSLContext | bool
    ) -> Response:
        request = self._request
        headers, proxy_headers = self._headers()
        async with session.request(
            request.method,
            URL(self.url.href, encoded=True),
            headers=headers,
            data=request.body or None,
            allow_redirects=False,
            proxy=self.proxy,
            proxy_headers=proxy_headers,
            ssl=tls,
        ) as reply:
            if self.url.scheme == "https" and (certificate := certificate_of(reply)):
                self._certificates[self.url.origin] = end_of(certificate)
            found = Headers(_headers_by_name(reply.raw_headers))
            self._signal(signals.headers_received, headers=found, body_length=reply.content_length)
            declared = (found.get(b"Content-Type") or b"").decode(errors="replace")
            try:
                body, flags = await self._body(reply, declared)
            finally:
                self.received = reply.content.total_bytes
        found.pop(b"Content-Encoding", None)
        kind = _response_class(self.url.href, found, declared, body)
        return kind(self.url.href, reply.status, found, body, flags, request)

    def _headers(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """Those for the server, and those for the proxy that opens a tunnel to it."""
        for_server, for_proxy = [], []
        is_read_by_proxy = self.proxy is not None and self.url.scheme == "http"
        for name, values in self._request.headers.items():
            pairs = [(name.decode(), value.decode(errors="surrogateescape")) for value in values]
            if name == b"Proxy-Authorization" and not is_read_by_proxy:
                for_proxy += pairs
            else:
                for_server += pairs
        if b"Accept-Encoding" not in self._request.headers:
            for_server.append(("Accept-Encoding", ACCEPT_ENCODING))
        return for_server, for_proxy

    async def _body(self, reply: aiohttp.ClientResponse, declared: str) -> tuple[bytes, list[str]]:
        """The decompressed body, if it is wanted, and the response's flags."""
        status, kind = reply.status, media_type(declared)
        documents_only = bool(self._request.meta.get("documents_only")) and status < 300
        if documents_only and _NOT_DOCUMENTS.fullmatch(kind):
            return b"", [NOT_A_DOCUMENT]
        if self._request.method == "HEAD" or status == 204 or 300 <= status < 400:
            return b"", []
        try:
            is_vague = kind in _UNDECLARED or bool(_ZIP.fullmatch(kind))
            return await self._read(reply, kind, sniff=documents_only and is_vague)
        except (aiohttp.ClientPayloadError, FetchFailed):
            # An error's status and headers say all that is needed, whatever became of its body.
            if status < 400:
                raise
            return b"", []

    async def _read(
        self, reply: aiohttp.ClientResponse, kind: str, *, sniff: bool
    ) -> tuple[bytes, list[str]]:
        codings = codings_of(",".join(reply.headers.getall("Content-Encoding", ())))
        raw = await self._read_past(reply, _SNIFFED_BYTES) if sniff and not codings else b""
        if raw and _is_no_document(raw[:_SNIFFED_BYTES], kind):
            return b"", [NOT_A_DOCUMENT]
        # Compression makes an incompressible body a little longer.
        limit = self._max_size + (self._max_size // 100 + 1024 if codings else 0)
        keeps_start = self._request.meta.get("keeps_start")
        if (reply.content_length or 0) > limit and not keeps_start:
            raise FetchFailed(too_large(self._max_size, reply.status))
        raw += await self._read_past(reply, limit - len(raw))
        is_whole = len(raw) <= limit and not self._stop
        body = _decoded(raw, codings, self._max_size, whole=is_whole)
        if is_whole and len(body) <= self._max_size:
            return body, []
        if not (keeps_start or self._stop):
            raise FetchFailed(too_large(self._max_size, reply.status))
        return body[: self._max_size], [CUT_OFF]

    async def _read_past(self, reply: aiohttp.ClientResponse, limit: int) -> bytes:
        """Reads to the end, or until there is more than `limit`."""
        chunks, size = [], 0
        while size <= limit and not self._stop and (chunk := await reply.content.readany()):
            chunks.append(chunk)
            size += len(chunk)
            self._signal(signals.bytes_received, data=chunk)
        return b"".join(chunks)

    def _signal(self, signal: object, **details: Any) -> None:
        crawler = self._crawler
        for _, result in crawler.signals.send_catch_log(
            signal, request=self._request, spider=crawler.spider, **details
        ):
            if isinstance(getattr(result, "value", None), StopDownload):
                self._stop = result.value


def _response_class(url: str, headers: Headers, declared: str, body: bytes) -> type[Response]:
    if is_html(declared, body):
        return HtmlResponse
    from scrapy.responsetypes import responsetypes

    return responsetypes.from_args(headers=headers, url=url, body=body)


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


def _is_no_document(start: bytes, kind: str) -> bool:
    is_binary = b"\0" in start and not start.startswith((b"%PDF-", BOM_UTF16_LE, BOM_UTF16_BE))
    return (is_binary or bool(_ZIP.fullmatch(kind))) and not may_be_office(start)


def _headers_by_name(raw: Iterable[tuple[bytes, bytes]]) -> dict[bytes, list[bytes]]:
    """The values by name, with the one that browsers take of a header that should come once."""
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


def _explain(error: Exception, transfer: _Transfer) -> FetchFailed:
    """The library's own words stay out: they can quote the request's headers and the proxy."""
    server = transfer.url.server
    settings = SITE_PROXY if transfer.has_site_proxy else "HTTP_PROXY, HTTPS_PROXY and NO_PROXY"
    check_proxy = f"Check {settings}."
    match error:
        case TimeoutError():
            return timed_out(transfer.timeout)
        case aiohttp.ClientConnectorCertificateError():
            return failed("tls", refusal(server, error.certificate_error))
        case aiohttp.ClientSSLError() | ssl.SSLError():
            message = f"No TLS connection could be made with {server}. Check that it serves https."
            return failed("tls", message)
        case aiohttp.ClientHttpProxyError():
            message = f"The proxy answered {error.status} when asked for {server}. {check_proxy}"
        case aiohttp.ClientConnectorError() if transfer.proxy:
            message = f"The proxy could not be reached: {_reason(error)}. {check_proxy}"
        case aiohttp.ClientConnectorError():
            message = (
                f"{server} could not be reached: {_reason(error)}. "
                "Check the address, and that the site is up."
            )
        case aiohttp.ClientPayloadError():
            message = f"The body was cut off after {transfer.received:,} bytes. {TRY_AGAIN}"
        case aiohttp.ClientConnectionError() | OSError():
            message = f"{server} closed the connection without a whole answer. {TRY_AGAIN}"
        case aiohttp.ClientResponseError() if _PAST_HEADER_LIMIT.search(error.message):
            message = (
                f"The answer's headers are past the limit of {MAX_HEADERS:,}, or of "
                f"{MAX_HEADER_BYTES:,} bytes in all. Tell the site's owner, or `exclude` the page."
            )
            return failed("too_large", message)
        case _:
            message = f"The exchange with {server} was not valid HTTP. {TRY_AGAIN}"
    return failed("network", message)


def _reason(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else "no address accepted a connection"
