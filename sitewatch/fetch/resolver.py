"""Host names to IP addresses."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address
from time import monotonic

from msgspec import Struct

from sitewatch.fetch.failures import failed

Lookup = Callable[[str], Sequence[str]]

_REMEMBERED_SECONDS = 300
# Enough for the retries of one request. A slow "not found" must not be paid for by every page.
_REPEATS = 4
# The event loop's own few threads would let a handful of slow names delay every other host.
_THREADS = 64


def system_lookup(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class _Question(Struct, frozen=True):
    answer: asyncio.Future[tuple[str, ...]]
    asked: float
    misses: int  # how many questions in a row before this one found nothing

    def found_nothing(self) -> bool:
        return self.answer.done() and not self.answer.result()

    def is_stale(self) -> bool:
        worth_repeating = self.found_nothing() and self.misses < _REPEATS
        return worth_repeating or monotonic() - self.asked >= _REMEMBERED_SECONDS


class Resolver:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._threads = ThreadPoolExecutor(_THREADS, "sitewatch-dns")
        self._questions: dict[str, _Question] = {}

    async def ips(self, host: str, timeout: float) -> tuple[str, ...]:
        """At least one address, or the fetch fails."""
        question = self._questions.get(host)
        if question is None or question.is_stale():
            misses = question.misses + 1 if question and question.found_nothing() else 0
            question = self._questions[host] = _Question(self._ask(host), monotonic(), misses)
        answer = question.answer
        if not answer.done():
            await asyncio.wait([answer], timeout=max(question.asked + timeout - monotonic(), 0))
        if not answer.done():
            message = f"Looking up {host} took over {timeout:g} s. Check this machine's DNS."
            raise failed("timeout", message)
        if not answer.result():
            message = f"The name {host} was not found. Check its spelling, and this machine's DNS."
            raise failed("network", message)
        return answer.result()

    def _ask(self, host: str) -> asyncio.Future[tuple[str, ...]]:
        loop = asyncio.get_running_loop()
        try:
            literal = str(ip_address(host))
        except ValueError:
            return loop.run_in_executor(self._threads, self._find, host)
        answer = loop.create_future()
        answer.set_result((literal,))
        return answer

    def _find(self, host: str) -> tuple[str, ...]:
        try:
            return tuple(self._lookup(host))
        except (OSError, UnicodeError):
            return ()
