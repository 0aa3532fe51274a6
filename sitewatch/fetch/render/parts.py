"""Fetches the scripts, styles and data that a rendered page asks for."""

import asyncio
from ipaddress import ip_address

from scrapy.http import Response

from sitewatch.fetch.address import Address
from sitewatch.fetch.body import OVERSIZE
from sitewatch.fetch.failures import FetchFailed, timed_out, too_large
from sitewatch.fetch.follower import Follower
from sitewatch.fetch.hop import Hop
from sitewatch.structure.answers import Failure

CACHE_BYTES = 32_000_000
# A tracker that hangs must not use up the whole of a page's time.
THIRD_PARTY_SHARE = 1 / 3
_OUTAGES = ("http_error", "timeout", "network", "tls", "rate_limited", "too_large", "unreadable")


def is_first_party(page: Address, part: Address) -> bool:
    try:
        ip_address(page.host)
    except ValueError:
        return page.host.split(".")[-2:] == part.host.split(".")[-2:]
    return page.origin == part.origin


class Parts:
    """One page's parts, and those of them that could not be had."""

    def __init__(self, follower: Follower, cache: dict[str, Response]) -> None:
        self._follower = follower
        self._cache = cache
        self._outages: dict[str, Failure] = {}
        self._losses: dict[str, Failure] = {}

    def fault(self, *, blank: bool) -> Failure | None:
        """Why the page is not what a visitor would see, if it is not.

        Pages do without a third party or a forbidden path all the time. Such a loss is to blame
        only if the page is `blank`.
        """
        failures = self._outages or (self._losses if blank else {})
        for url, failure in failures.items():
            message = f"The page could not load {url[:200]}. {failure.message}"
            return Failure(cause=failure.cause, message=message)
        return None

    async def fetch(self, hop: Hop, kind: str, page: Address) -> Response | None:
        url, own = hop.address.url, is_first_party(page, hop.address)
        static = kind in ("script", "stylesheet")
        if static and url in self._cache:
            return self._cache[url]
        response, failure = await self._load(hop, own)
        self._outages.pop(url, None)
        self._losses.pop(url, None)
        if failure and kind != "stylesheet":
            outage = own and failure.cause in _OUTAGES
            (self._outages if outage else self._losses)[url] = failure
        if static and response and response.status == 200:
            kept = sum(len(cached.body) for cached in self._cache.values())
            if kept + len(response.body) <= CACHE_BYTES:
                self._cache[url] = response
        return response

    async def _load(self, hop: Hop, own: bool) -> tuple[Response | None, Failure | None]:
        allowed = hop.timeout * THIRD_PARTY_SHARE
        try:
            async with asyncio.timeout(None if own else allowed):
                trail = await self._follower.follow(hop)
        except TimeoutError:
            return None, timed_out(allowed).failure
        except FetchFailed as error:
            return None, error.failure
        response, outcome = trail.response, trail.outcome()
        if OVERSIZE in response.flags:
            return None, too_large(hop.max_size, response.status)
        if 300 <= response.status < 400 and response.status != 304:
            return None, None
        # A 401 or a 404 is often the answer that a script expects.
        if isinstance(outcome, Failure) and (response.status >= 500 or response.status == 429):
            return response, outcome
        return response, None
