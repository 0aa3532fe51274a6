"""Turns at one host, shared by every site that visits it."""

import asyncio
import math
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from time import monotonic

from msgspec.structs import replace

from sitewatch.clock import Clock
from sitewatch.fetch.failures import FetchFailed, held_back
from sitewatch.structure.answers import Failure

LONGEST_WAIT_SECONDS = 300  # a longer Retry-After is a hold
MAX_SLOWDOWN_SECONDS = 10
GIVE_UP_AFTER = 16  # requests in a row that the host could not serve
GIVE_UP_FOR_SECONDS = 60
_MAX_STRAIN = 5
_SMALLEST_STEP_SECONDS = 0.01


def gap_between_requests(delay: float, strain: float) -> float:
    """Each point of strain doubles the gap."""
    slowdown = max(delay, _SMALLEST_STEP_SECONDS) * (math.exp2(strain) - 1)
    return delay + min(slowdown, MAX_SLOWDOWN_SECONDS)


class Pace:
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
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._unserved = 0
        self._given_up: tuple[Failure, float] | None = None

    def limit(self, delay: float, concurrency: float = math.inf) -> None:
        """The politest limits ever given are the ones that hold."""
        self._delay = max(self._delay, delay)
        self._concurrency = min(self._concurrency, concurrency)

    async def take_turn(self, *, spaced: bool = True) -> None:
        """Waits for a turn, which `end_turn` must end. What a page loads is not `spaced`."""
        if spaced:
            async with self._queue:
                await self._wait(spaced=True)
                self._last_start = monotonic()
        else:
            await self._wait(spaced=False)
        self._flying += 1

    def end_turn(self) -> None:
        self._flying -= 1
        self._changed.set()

    def refuse_if_closed(self) -> None:
        until = self._holds.get(self._server)
        if until and until > self._clock():
            raise FetchFailed(held_back(self._server, until.astimezone(UTC)))
        if self._given_up and monotonic() < self._given_up[1]:
            raise FetchFailed(self._given_up[0])

    def stay_away(self, seconds: float) -> Failure | None:
        """Obeys a Retry-After. Gives the failure if that is too long to wait for."""
        if seconds <= LONGEST_WAIT_SECONDS:
            self._quiet_until = max(self._quiet_until, monotonic() + seconds)
            return None
        until = self._clock() + timedelta(seconds=seconds)
        self._holds[self._server] = until = max(until, self._holds.get(self._server, until))
        return held_back(self._server, until.astimezone(UTC))

    def note_served(self) -> None:
        self._unserved = 0
        self._strain = max(self._strain - 0.5, 0)

    def note_unserved(self) -> None:
        self._unserved += 1
        self._strain = min(self._strain + 1, _MAX_STRAIN)

    def comes_into_doubt(self) -> bool:
        """True once for each long run of requests that were not served."""
        doubted = self._unserved >= GIVE_UP_AFTER
        if doubted:
            self._unserved = 0
        return doubted

    def give_up(self, last: Failure) -> None:
        message = (
            f"Not tried: {self._server} served none of the last {GIVE_UP_AFTER} requests. "
            + last.message
        )
        failure = replace(last, message=message, sent=False, size=0, elapsed_ms=0)
        self._given_up = failure, monotonic() + GIVE_UP_FOR_SECONDS
        self._changed.set()

    async def _wait(self, *, spaced: bool) -> None:
        while True:
            self.refuse_if_closed()
            ready = self._quiet_until
            if spaced:
                gap = gap_between_requests(self._delay, self._strain)
                ready = max(ready, self._last_start + gap)
            left = ready - monotonic()
            if left <= 0 and self._flying < self._concurrency:
                return
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left if left > 0 else None):
                    await self._changed.wait()
