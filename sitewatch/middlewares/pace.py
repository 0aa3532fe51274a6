"""Keeps a host's pace: the gap between requests, its `Retry-After`, and a rest when it is down."""

import asyncio
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from time import monotonic
from weakref import WeakKeyDictionary

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitewatch.clock import Clock
from sitewatch.fetch.answers import FetchFailed, header, status_failure
from sitewatch.fetch.client import (
    Environment,
    Purpose,
    Traffic,
    deadline,
    purpose_of,
    url_of,
)
from sitewatch.middlewares import Middleware
from sitewatch.sitewide.cadence import LONGEST_HOLD
from sitewatch.sitewide.outcome import Failure

LONGEST_WAIT_SECONDS = 300  # a longer Retry-After is a hold
MAX_SLOWDOWN_SECONDS = 10
GIVE_UP_AFTER = 16  # requests in a row that the host could not serve
GIVE_UP_FOR_SECONDS = 60
_MAX_STRAIN = 5
_RELIEF = 0.5  # of strain, for each request that is served; one that is not adds 1
_SMALLEST_STEP_SECONDS = 0.01
_OVERLOAD_STATUSES = (429, 502, 503, 504)


class PaceMiddleware(Middleware):
    """A request waits here for its turn, and holds it until its answer or failure is back."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._paces: WeakKeyDictionary[Environment, dict[str, Pace]] = WeakKeyDictionary()
        self._turns: dict[Request, Pace] = {}

    async def process_request(self, request: Request) -> None:
        client, meta = self.client(request), request.meta
        pace = self._pace(client.environment, url_of(request).server)
        pace.limit(max(client.site.delay, meta.get("crawl_delay", 0)), client.site.concurrency)
        meta.pop("download_latency", None)
        traffic = meta.get("traffic") or Traffic()
        traffic.queued += 1
        try:
            async with deadline(request, None):
                await pace.take_turn(purpose_of(request))
        finally:
            traffic.queued -= 1
        traffic.flying += 1
        self._turns[request] = pace

    async def process_response(self, request: Request, response: Response) -> Response:
        if pace := self._end_turn(request):
            self._heed(request, response, pace)
            if pace.seems_down and (failure := status_failure(response)):
                await self._give_up_if_down(request, pace, failure)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        pace, was_sent = self._end_turn(request), "download_latency" in request.meta
        if pace and was_sent and isinstance(exception, FetchFailed):
            if exception.failure.cause in ("timeout", "network"):
                pace.note_unserved()
            if pace.seems_down:
                await self._give_up_if_down(request, pace, exception.failure)

    def _pace(self, environment: Environment, server: str) -> "Pace":
        paces = self._paces.setdefault(environment, {})
        if server not in paces:
            paces[server] = Pace(server, environment.holds, environment.clock)
        paces[server].limit(*environment.limits.get(server, (0, math.inf)))
        return paces[server]

    def _end_turn(self, request: Request) -> "Pace | None":
        """The pace at which the request had a turn. None if it never got that far."""
        pace = self._turns.pop(request, None)
        if pace:
            pace.end_turn()
            (request.meta.get("traffic") or Traffic()).flying -= 1
        return pace

    def _heed(self, request: Request, response: Response, pace: "Pace") -> None:
        """Notes what the response says of the host. Raises if it asks for a long rest."""
        client, status = self.client(request), response.status
        retry_after = header(response, "Retry-After") if status >= 400 else ""
        if retry_after or status in _OVERLOAD_STATUSES:
            pace.note_unserved()
        else:
            pace.note_served()
        # robots.txt and scripts are often served by a front end that outlives the site behind it.
        is_from_site = purpose_of(request) in ("page", "listing", "navigation")
        if status < 400 and is_from_site and request.method in ("GET", "HEAD"):
            client.last_served[url_of(request).server] = request
        if retry_after:
            now = client.environment.clock()
            if held := pace.stay_away(seconds_asked(retry_after, header(response, "Date"), now)):
                elapsed_ms = round(1000 * request.meta.get("download_latency", 0))
                raise FetchFailed(replace(held, sent=True, status=status, elapsed_ms=elapsed_ms))

    async def _give_up_if_down(self, request: Request, pace: "Pace", failure: Failure) -> None:
        """A page that was served earlier tells a host that is down from a run of bad pages."""
        client = self.client(request)
        with pace.probing():
            if served := client.last_served.get(url_of(request).server):
                as_probe = {"purpose": "probe", "dont_retry": True, "dont_redirect": True}
                with suppress(FetchFailed):
                    response = await client.download(served.replace(meta=served.meta | as_probe))
                    if response.status not in _OVERLOAD_STATUSES:
                        return
            pace.give_up(failure)


class Pace:
    """The turns at one host, shared by every site of a run that visits it."""

    def __init__(self, server: str, holds: dict[str, datetime], clock: Clock) -> None:
        self._server = server
        self._holds = holds
        self._clock = clock
        self._delay = 0.0
        self._concurrency = math.inf
        self._strain = 0.0
        self._flying = 0
        self._last_start = -math.inf
        self._quiet_until = -math.inf
        self._refused_since = math.inf  # the first Retry-After since a request was served
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._unserved = 0
        self._is_probing = False
        self._given_up: tuple[Failure, float] | None = None

    @property
    def gap(self) -> float:
        """Seconds between the starts of two requests. Each point of strain doubles it."""
        slowdown = max(self._delay, _SMALLEST_STEP_SECONDS) * (math.exp2(self._strain) - 1)
        return self._delay + min(slowdown, MAX_SLOWDOWN_SECONDS)

    def limit(self, delay: float, concurrency: float = math.inf) -> None:
        """The politest limits ever given are the ones that hold."""
        self._delay = max(self._delay, delay)
        self._concurrency = min(self._concurrency, concurrency)

    async def take_turn(self, purpose: Purpose) -> None:
        """Waits for a turn, which `end_turn` must end."""
        async with self._queue if _queues(purpose) else nullcontext():
            await self._wait(purpose)
        if purpose != "part":
            self._last_start = monotonic()
        self._flying += 1

    def end_turn(self) -> None:
        self._flying -= 1
        self._changed.set()

    def _refuse_if_closed(self) -> None:
        until = self._holds.get(self._server)
        if until and until > self._clock():
            raise FetchFailed(_held_back(self._server, until.astimezone(UTC)))
        if self._given_up and monotonic() < self._given_up[1]:
            raise FetchFailed(self._given_up[0])

    def stay_away(self, seconds: float) -> Failure | None:
        """Obeys a Retry-After. Gives the failure if that is too long to wait for.

        Waits that led to nothing but another count too, or a run could wait for hours.
        """
        now = monotonic()
        self._refused_since = min(self._refused_since, now)
        in_vain = now - self._refused_since if now >= self._quiet_until else 0
        if in_vain + seconds <= LONGEST_WAIT_SECONDS:
            self._quiet_until = max(self._quiet_until, now + seconds)
            return None
        until = self._clock() + timedelta(seconds=seconds)
        self._holds[self._server] = until = max(until, self._holds.get(self._server, until))
        return _held_back(self._server, until.astimezone(UTC))

    def note_served(self) -> None:
        self._unserved, self._refused_since = 0, math.inf
        self._strain = max(self._strain - _RELIEF, 0)

    def note_unserved(self) -> None:
        self._unserved += 1
        self._strain = min(self._strain + 1, _MAX_STRAIN)

    @property
    def seems_down(self) -> bool:
        return self._unserved >= GIVE_UP_AFTER and not self._is_probing

    @contextmanager
    def probing(self) -> Iterator[None]:
        """Pages wait while one request finds out whether the host is down."""
        self._is_probing = True
        try:
            yield
        finally:
            self._is_probing, self._unserved = False, 0
            self._changed.set()

    def give_up(self, last: Failure) -> None:
        message = (
            f"Not tried: {self._server} served none of the last {GIVE_UP_AFTER} requests. "
            + last.message
        )
        failure = replace(last, message=message, sent=False, size=0, elapsed_ms=0)
        self._given_up = failure, monotonic() + GIVE_UP_FOR_SECONDS

    async def _wait(self, purpose: Purpose) -> None:
        while True:
            self._refuse_if_closed()
            ready = self._quiet_until
            if purpose != "part":
                ready = max(ready, self._last_start + self.gap)
            left = ready - monotonic()
            deferred = _queues(purpose) and self._is_probing
            if left <= 0 and self._flying < self._concurrency and not deferred:
                return
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left if left > 0 else None):
                    await self._changed.wait()


def _queues(purpose: Purpose) -> bool:
    """Whether a request waits in line. A part has its page's turn, and a probe goes first."""
    return purpose not in ("part", "probe")


def _held_back(server: str, until: datetime) -> Failure:
    message = (
        f"{server} asked not to be visited before {until:%Y-%m-%d %H:%M} UTC. "
        "Checks resume by themselves after that; if it recurs, raise the site's `delay`."
    )
    return Failure(cause="rate_limited", message=message, sent=False)


def seconds_asked(retry_after: str, server_date: str, now: datetime) -> float:
    """How long a `Retry-After` asks for, or 0 if it makes no sense.

    A date is measured against the server's own, since the two clocks may differ.
    """
    if number := re.fullmatch(r"\s*([0-9]+(?:\.[0-9]+)?)\s*(,.*)?", retry_after):
        seconds = float(number[1])
    elif moment := _moment(retry_after):
        seconds = (moment - (_moment(server_date) or now)).total_seconds()
    else:
        return 0
    return min(max(seconds, 0), LONGEST_HOLD.total_seconds())


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
