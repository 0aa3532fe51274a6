"""All that a rendered page gets from the fetch layer, and the way between their event loops.

Playwright starts its driver as a subprocess, which the loop that Scrapy uses cannot do on Windows.
So the browser has a loop of its own, in a thread, and has it on every system.
"""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from functools import cache
from threading import Thread
from typing import Any, TypeVar

from sitewatch.config.model import Site
from sitewatch.config.rules import matches
from sitewatch.fetch.follower import Follower, Trail
from sitewatch.fetch.hop import Hop
from sitewatch.fetch.identity import Identity
from sitewatch.urls import Url

T = TypeVar("T")


class Network:
    """Made on Scrapy's loop, and called from the browser's."""

    def __init__(self, site: Site, follower: Follower, identity: Identity) -> None:
        self.user_agent = identity.user_agent
        self._spelt_out = tuple(glob for glob in site.include if not glob.endswith("*"))
        self._follower = follower
        self._identity = identity
        self._loop = asyncio.get_running_loop()

    async def follow(self, hop: Hop, stop_at: Callable[[str], bool] | None) -> Trail:
        """Sends a request and follows its redirects. Raises `FetchFailed`."""
        return await _run_on(self._loop, self._follower.follow(hop, stop_at=stop_at))

    async def holds(self, stop_at: Callable[[str], bool], url: str) -> bool:
        """The crawl's answer for the URL. It may read the store, which belongs to its thread."""
        return await self._call(lambda: stop_at(url))

    async def script_cookies(self, address: Url) -> list[str]:
        """Set-Cookie lines that give a page the cookies which its scripts may read."""
        return await self._call(lambda: self._identity.script_cookies(address))

    def configured_headers(self, address: Url) -> set[str]:
        """The names of the site's own headers that go to this address."""
        return set(self._identity.own_headers(address))

    def has_credentials(self, address: Url) -> bool:
        """Whether a request to this address carries a configured header that may sign it in."""
        names = self.configured_headers(address)
        return any(not name.startswith(("accept", "user-agent", "referer")) for name in names)

    def is_vouched_for(self, address: Url) -> bool:
        """Whether `include` spells out the address. A glob that only happens to fit does not."""
        return matches(self._spelt_out, address.href)

    async def _call(self, function: Callable[[], T]) -> T:
        async def call() -> T:
            return function()

        return await _run_on(self._loop, call())


async def on_browser_loop(work: Coroutine[Any, Any, T]) -> T:
    return await _run_on(_browser_loop(), work)


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


@cache
def _browser_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        loop = asyncio.ProactorEventLoop()
    else:
        loop = asyncio.SelectorEventLoop()
    Thread(target=loop.run_forever, name="browser", daemon=True).start()
    return loop
