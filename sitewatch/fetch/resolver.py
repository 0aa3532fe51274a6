"""Host names to IP addresses."""

import asyncio
import socket
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

from sitewatch.fetch.failures import failed

Lookup = Callable[[str], Sequence[str]]

_FOUND_FOR_SECONDS = 300
_NOT_FOUND_FOR_SECONDS = 1
# The event loop's own few threads would let a handful of slow names delay every other host.
_THREADS = 64


def system_lookup(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Resolver:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._threads = ThreadPoolExecutor(_THREADS, "sitewatch-dns")
        self._answers: dict[str, tuple[float, asyncio.Future[tuple[str, ...]]]] = {}

    async def ips(self, host: str, timeout: float) -> tuple[str, ...]:
        """At least one address, or the fetch fails."""
        answer = self._answer(host)
        if not answer.done():
            await asyncio.wait([answer], timeout=timeout)
        if not answer.done():
            message = f"Looking up {host} took over {timeout:g} s. Check this machine's DNS."
            raise failed("timeout", message)
        if not answer.result():
            message = f"The name {host} was not found. Check its spelling, and this machine's DNS."
            raise failed("network", message)
        return answer.result()

    def _answer(self, host: str) -> asyncio.Future[tuple[str, ...]]:
        if host in self._answers:
            asked, answer = self._answers[host]
            missing = answer.done() and not answer.result()
            life = _NOT_FOUND_FOR_SECONDS if missing else _FOUND_FOR_SECONDS
            if time.monotonic() - asked < life:
                return answer
        loop = asyncio.get_running_loop()
        try:
            literal = str(ip_address(host))
        except ValueError:
            answer = loop.run_in_executor(self._threads, self._find, host)
        else:
            answer = loop.create_future()
            answer.set_result((literal,))
        self._answers[host] = time.monotonic(), answer
        return answer

    def _find(self, host: str) -> tuple[str, ...]:
        try:
            return tuple(self._lookup(host))
        except (OSError, UnicodeError):
            return ()
