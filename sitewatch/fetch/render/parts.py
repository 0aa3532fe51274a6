"""Fetches the scripts, styles and data that a rendered page asks for."""

import asyncio
import re

from msgspec.structs import replace
from scrapy.http import Response

from sitewatch.fetch.body import OVERSIZE
from sitewatch.fetch.failures import TRY_AGAIN, FetchFailed, status_failure, timed_out, too_large
from sitewatch.fetch.hop import Hop
from sitewatch.fetch.render.losses import Loss, is_first_party
from sitewatch.fetch.render.network import Network
from sitewatch.fetch.render.writes import writes
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import Url, parse_url

CACHE_BYTES = 32_000_000
# A tracker that hangs must not use up the whole of a page's time.
THIRD_PARTY_SHARE = 1 / 3
_ERROR_TEXT_BYTES = 200
_OUTAGES = ("http_error", "timeout", "network", "tls", "rate_limited", "too_large", "unreadable")
WOULD_WRITE = Failure(
    cause="blocked",
    message=(
        "The request may change something on the site, so it was not sent. If it only reads, add "
        'its path to `include`, as in ["/*", "/api/plans"].'
    ),
    sent=False,
)
_NO_STREAMS = Failure(
    cause="needs_js", message="sitewatch opens no WebSockets or event streams.", sent=False
)


class Parts:
    """One page's parts, and those of them that could not be had."""

    def __init__(self, network: Network, cache: dict[str, Response]) -> None:
        self._network = network
        self._cache = cache
        # By request, since a page may post many queries to one address.
        self._losses: dict[tuple[str, str, bytes], Loss] = {}

    @property
    def losses(self) -> list[Loss]:
        return list(self._losses.values())

    def forget_losses(self) -> None:
        """For when the page is left: the next one has parts of its own."""
        self._losses.clear()

    def lose_stream(self, url: str, kind: str, page: Url) -> None:
        """Notes a WebSocket or an event stream, which is never opened."""
        if address := parse_url(re.sub("^ws", "http", url)):
            self._losses["GET", url, b""] = Loss(
                url=url, failure=_NO_STREAMS, kind=kind, is_own=is_first_party(page, address)
            )

    def would_write(self, hop: Hop, *, navigates: bool = False) -> bool:
        signed_in = self._network.has_credentials(hop.address)
        is_vouched_for = self._network.is_vouched_for(hop.address)
        return writes(hop, signed_in=signed_in, navigates=navigates, vouched_for=is_vouched_for)

    async def fetch(self, hop: Hop, kind: str, page: Url) -> Response | None:
        """The response at the end of any redirects. None if the request is to fail."""
        url, own = hop.address.href, is_first_party(page, hop.address)
        static = kind in ("script", "stylesheet")
        if static and url in self._cache:
            return self._cache[url]
        response, failure = await self._load(hop, own)
        request = hop.method, url, hop.body
        self._losses.pop(request, None)
        if failure and kind != "stylesheet":
            self._losses[request] = self._loss(hop, kind, own, failure, response)
        if static and response and response.status == 200:
            kept = sum(len(cached.body) for cached in self._cache.values())
            if kept + len(response.body) <= CACHE_BYTES:
                self._cache[url] = response
        return response

    def _loss(
        self, hop: Hop, kind: str, own: bool, failure: Failure, response: Response | None
    ) -> Loss:
        status, body = (response.status, response.body) if response else (0, b"")
        is_refusal = 400 <= status < 500 and status not in (408, 429)
        return Loss(
            url=hop.address.href,
            failure=failure,
            kind=kind,
            is_own=own,
            is_outage=failure.cause in _OUTAGES and not is_refusal,
            is_for_members=status == 401 and not self._network.has_credentials(hop.address),
            error_text=body[:_ERROR_TEXT_BYTES].decode(errors="replace").strip(),
        )

    async def _load(self, hop: Hop, own: bool) -> tuple[Response | None, Failure | None]:
        signed_in = self._network.has_credentials(hop.address)

        def leads_to_a_write(url: str) -> bool:
            target = parse_url(url) or hop.address
            # A 307 or 308 repeats a POST, and may take it to where the credentials go.
            gains_credentials = self._network.has_credentials(target) and not signed_in
            as_sent = hop if gains_credentials else replace(hop, method="GET", body=b"")
            return self.would_write(replace(as_sent, address=target))

        if self.would_write(hop):
            return None, WOULD_WRITE
        allowed = hop.timeout * THIRD_PARTY_SHARE
        try:
            async with asyncio.timeout(None if own else allowed):
                trail = await self._network.follow(hop, leads_to_a_write)
        except TimeoutError:
            return None, timed_out(allowed).failure
        except FetchFailed as error:
            return None, error.failure
        response = trail.response
        if trail.stopped:
            return None, WOULD_WRITE
        if OVERSIZE in response.flags:
            return None, too_large(hop.max_size, response.status)
        if 300 <= response.status < 400 and response.status != 304:
            return None, status_failure(response)
        if response.status < 400:
            return response, None
        message = f"The server answered {response.status}. {TRY_AGAIN}"
        return response, status_failure(response) or Failure(cause="http_error", message=message)
