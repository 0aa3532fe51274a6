"""Scrapy's download handler for http and https: one request, with no redirect and no retry.

It stands on aiohttp, as Scrapy's own newest handler does. The stock ones cannot verify
certificates for one site and not for another, nor connect to just the addresses that were vetted.
"""

import asyncio
import os
import re
import socket
import ssl
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from sitewatch.fetch.body import read_body
from sitewatch.fetch.certificates import page_context, refusal
from sitewatch.fetch.failures import TRY_AGAIN, FetchFailed, failed, timed_out
from sitewatch.fetch.headers import settled
from sitewatch.fetch.hop import Hop
from sitewatch.fetch.lenient import MAX_HEADER_BYTES, MAX_HEADERS, LenientConnector

# Short, or a run over a thousand hosts would use up its file descriptors on idle connections.
_IDLE_SECONDS = 2
# aiohttp gives these the same type as any other malformed answer.
_PAST_HEADER_LIMIT = re.compile(r"Got more than \d+ bytes|Too many headers")

_vetted_ips: ContextVar[tuple[str, ...]] = ContextVar("vetted_ips")


@dataclass
class Transfer:
    """What the handler is asked to do. It travels in the request's `meta`."""

    hop: Hop
    headers: dict[str, str]
    ips: tuple[str, ...]  # of the proxy if there is one, else of the host
    proxy: str | None
    verify_tls: bool
    received: int = 0
    _timer: asyncio.Timeout | None = field(default=None, init=False)
    _abandoned: bool = field(default=False, init=False)

    def request(self) -> Request:
        meta = {"transfer": self, "verbatim_url": True}
        return Request(self.hop.address.href, method=self.hop.method, meta=meta)

    async def run(self, session: aiohttp.ClientSession, tls: ssl.SSLContext | bool) -> Response:
        _vetted_ips.set(self.ips)
        try:
            async with asyncio.timeout(0 if self._abandoned else self.hop.timeout) as self._timer:
                return await self._exchange(session, tls)
        finally:
            self._timer = None

    def abandon(self) -> None:
        """Scrapy does not pass a cancellation on, and would wait out the timeout to close."""
        self._abandoned = True
        if self._timer and not self._timer.expired():
            self._timer.reschedule(0)

    async def _exchange(
        self, session: aiohttp.ClientSession, tls: ssl.SSLContext | bool
    ) -> Response:
        hop = self.hop
        async with session.request(
            hop.method,
            URL(hop.address.href, encoded=True),
            headers=self.headers,
            data=hop.body or None,
            allow_redirects=False,
            proxy=self.proxy,
            ssl=tls,
        ) as answer:
            headers = settled(answer.raw_headers)
            declared = b"".join(headers.get(b"content-type", ())).decode(errors="replace")
            try:
                body, flags = await read_body(answer, hop, declared)
            finally:
                self.received = answer.content.total_bytes
        return Response(hop.address.href, answer.status, headers, body, flags)


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._session = aiohttp.ClientSession(
            connector=LenientConnector(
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

    async def download_request(self, request: Request) -> Response:
        transfer: Transfer = request.meta["transfer"]
        uses_tls = "https" in (transfer.hop.address.scheme, (transfer.proxy or "")[:5].lower())
        tls = self._context if uses_tls and transfer.verify_tls else False
        try:
            return await transfer.run(self._session, tls)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as e:
            raise _explain(e, transfer) from None

    async def close(self) -> None:
        await self._session.close()

    @cached_property
    def _context(self) -> ssl.SSLContext:
        """Made on first use, since loading the authorities takes longer than many a request."""
        return page_context()


class _VettedResolver(AbstractResolver):
    """Looks nothing up: a second look could give another address than the guard saw."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=ip, port=port, family=family, proto=0, flags=0)
            for ip in _vetted_ips.get()
        ]

    async def close(self) -> None:
        """There is nothing to release."""


def _explain(error: Exception, transfer: Transfer) -> FetchFailed:
    """The library's own words stay out: they can quote the request's headers and the proxy."""
    server = transfer.hop.address.server
    check_proxy = "Check HTTP_PROXY, HTTPS_PROXY and NO_PROXY."
    match error:
        case TimeoutError():
            return timed_out(transfer.hop.timeout)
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
