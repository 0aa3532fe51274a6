"""Turns at one host, shared by every site that visits it."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Literal

from msgspec.structs import replace

from sitewatch.clock import Clock
from sitewatch.fetch.failures import FetchFailed, held_back
from sitewatch.sitewide.outcome import Failure

LONGEST_WAIT_SECONDS = 300  # a longer Retry-After is a hold
MAX_SLOWDOWN_SECONDS = 10
GIVE_UP_AFTER = 16  # requests in a row that the host could not serve
GIVE_UP_FOR_SECONDS = 60
_MAX_STRAIN = 5
_SMALLEST_STEP_SECONDS = 0.01

# Pages queue, and keep a gap. What a rendered page loads belongs to its visit and does neither.
# A witness keeps the gap but goes before the queue.
Role = Literal["page", "part", "witness"]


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
        self._refused_since = math.inf  # the first Retry-After since a request was served
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._unserved = 0
        self._hearing_witness = False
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

    async def take_turn(self, role: Role) -> None:
        """Waits for a turn, which `end_turn` must end."""
        async with self._queue if role == "page" else nullcontext():
            await self._wait(role)
        if role != "part":
            self._last_start = monotonic()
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
        return held_back(self._server, until.astimezone(UTC))

    def note_served(self) -> None:
        self._unserved, self._refused_since = 0, math.inf
        self._strain = max(self._strain - 0.5, 0)

    def note_unserved(self) -> None:
        self._unserved += 1
        self._strain = min(self._strain + 1, _MAX_STRAIN)

    @property
    def seems_down(self) -> bool:
        return self._unserved >= GIVE_UP_AFTER and not self._hearing_witness

    @contextmanager
    def hearing_witness(self) -> Iterator[None]:
        """Pages wait while one request finds out whether the host is down."""
        self._hearing_witness = True
        try:
            yield
        finally:
            self._hearing_witness, self._unserved = False, 0
            self._changed.set()

    def give_up(self, last: Failure) -> None:
        message = (
            f"Not tried: {self._server} served none of the last {GIVE_UP_AFTER} requests. "
            + last.message
        )
        failure = replace(last, message=message, sent=False, size=0, elapsed_ms=0)
        self._given_up = failure, monotonic() + GIVE_UP_FOR_SECONDS

    async def _wait(self, role: Role) -> None:
        while True:
            self.refuse_if_closed()
            ready = self._quiet_until
            if role != "part":
                ready = max(ready, self._last_start + self.gap)
            left = ready - monotonic()
            deferred = role == "page" and self._hearing_witness
            if left <= 0 and self._flying < self._concurrency and not deferred:
                return
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left if left > 0 else None):
                    await self._changed.wait()
