"""Sends one hop of one site: in its turn, by a vetted way, and again if that may help."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import Response

from sitewatch.config.model import Site
from sitewatch.fetch.failures import FetchFailed, is_challenge, status_failure
from sitewatch.fetch.guard import Guard, Way
from sitewatch.fetch.handler import Transfer
from sitewatch.fetch.hop import Hop, Traffic, header
from sitewatch.fetch.identity import Identity
from sitewatch.fetch.pacing import Pace, Role
from sitewatch.fetch.retry_after import seconds_asked
from sitewatch.fetch.shared import Shared
from sitewatch.sitewide.outcome import Failure

logger = logging.getLogger("sitewatch.fetch")

MAX_BACK_OFF_SECONDS = 10
_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 525)})
_PASSING_CAUSES = ("timeout", "network", "unreadable")
_OVERLOAD_STATUSES = (429, 502, 503, 504)


class Received(Struct, frozen=True):
    response: Response
    elapsed_ms: int


def back_off(delay: float, retry: int) -> float:
    """Seconds before a retry, counted from 0: 0.5, 1, 2 and so on at the usual `delay`."""
    return float(min(min(delay * 5, 1) * 2 ** min(retry, 10), MAX_BACK_OFF_SECONDS))


class Sender:
    def __init__(self, shared: Shared, site: Site, guard: Guard, identity: Identity) -> None:
        self.requests = 0
        self.bytes = 0
        self._shared = shared
        self._site = site
        self._guard = guard
        self._identity = identity
        self._last_served: dict[str, Hop] = {}

    async def send(self, hop: Hop) -> Received:
        """A response of any status. Only a GET is retried: a GET follows a failed HEAD."""
        for retry in range(self._site.retries if hop.method == "GET" else 0):
            try:
                received = await self._attempt(hop)
            except FetchFailed as error:
                if not error.failure.sent or error.failure.cause not in _PASSING_CAUSES:
                    raise
            else:
                response = received.response
                if response.status not in _PASSING_STATUSES or is_challenge(response):
                    return received
            await asyncio.sleep(back_off(self._site.delay, retry))
        return await self._attempt(hop)

    async def _attempt(self, hop: Hop) -> Received:
        pace = self._shared.pace_of(hop.address)
        pace.limit(self._site.delay, self._site.concurrency)
        try:
            received = await self._exchange(hop, pace, "part" if hop.part_of else "page")
        except FetchFailed as error:
            if error.failure.sent and pace.seems_down:
                await self._give_up_if_down(hop, pace, error.failure)
            raise
        if pace.seems_down and (failure := status_failure(received.response)):
            await self._give_up_if_down(hop, pace, failure)
        return received

    async def _give_up_if_down(self, hop: Hop, pace: Pace, failure: Failure) -> None:
        """A page that was served earlier tells a host that is down from a run of bad pages."""
        with pace.hearing_witness():
            if witness := self._last_served.get(hop.address.server):
                with suppress(FetchFailed):
                    received = await self._exchange(witness, pace, "witness")
                    if received.response.status not in _OVERLOAD_STATUSES:
                        return
            pace.give_up(failure)

    async def _exchange(self, hop: Hop, pace: Pace, role: Role) -> Received:
        way = await self._guard.way_to(hop)
        async with _turn(pace, role, hop.part_of or Traffic()):
            try:
                received = await self._transfer(hop, way)
            except FetchFailed as error:
                if error.failure.cause in ("timeout", "network"):
                    pace.note_unserved()
                raise
            self._heed(hop, pace, received)
        return received

    def _heed(self, hop: Hop, pace: Pace, received: Received) -> None:
        response = received.response
        self._identity.keep_cookies(hop.address, response)
        asked = header(response, "Retry-After") if response.status >= 400 else ""
        if asked or response.status in _OVERLOAD_STATUSES:
            pace.note_unserved()
        else:
            pace.note_served()
        # robots.txt and scripts are often served by a front end that outlives the site behind it.
        is_page = hop.address.target != "/robots.txt" and not hop.part_of
        if response.status < 400 and is_page and hop.method in ("GET", "HEAD"):
            self._last_served[hop.address.server] = hop
        if asked:
            seconds = seconds_asked(asked, header(response, "Date"), self._shared.clock())
            if held := pace.stay_away(seconds):
                status, elapsed_ms = response.status, received.elapsed_ms
                raise FetchFailed(replace(held, sent=True, status=status, elapsed_ms=elapsed_ms))

    async def _transfer(self, hop: Hop, way: Way) -> Received:
        headers = self._identity.headers_for(hop)
        transfer = Transfer(hop, headers, way.ips, way.proxy, self._site.verify_tls)
        engine = self._shared.crawler.engine
        assert engine is not None
        self.requests += 1
        started = monotonic()
        try:
            response = await engine.download_async(transfer.request())
        except asyncio.CancelledError:
            transfer.abandon()
            raise
        except FetchFailed as error:
            elapsed_ms = self._account(transfer, error.failure.cause, started)
            failure = replace(error.failure, size=transfer.received, elapsed_ms=elapsed_ms)
            raise FetchFailed(failure) from None
        return Received(response, self._account(transfer, response.status, started))

    def _account(self, transfer: Transfer, result: int | str, started: float) -> int:
        """Counts and logs a request that has ended. Gives its time in milliseconds."""
        elapsed_ms = round((monotonic() - started) * 1000)
        self.bytes += transfer.received
        if logger.isEnabledFor(logging.INFO):
            method, url = transfer.hop.method, self._shared.redact(transfer.hop.address.href)
            logger.info(
                "%s %s: %s, %d bytes, %d ms", method, url, result, transfer.received, elapsed_ms
            )
        return elapsed_ms


@asynccontextmanager
async def _turn(pace: Pace, role: Role, traffic: Traffic) -> AsyncIterator[None]:
    traffic.queued += 1
    try:
        await pace.take_turn(role)
    finally:
        traffic.queued -= 1
    traffic.flying += 1
    try:
        yield
    finally:
        traffic.flying -= 1
        pace.end_turn()
