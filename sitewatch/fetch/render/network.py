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

from scrapy import Request
from scrapy.http import Response

from sitewatch.config.rules import matches
from sitewatch.fetch.client import Client
from sitewatch.fetch.render.storage import cookie_lines
from sitewatch.fetch.session import Session, Storage
from sitewatch.urls import Url

T = TypeVar("T")


class Network:
    """A site's client for the browser. It is made on Scrapy's loop, and called from the other."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._spelt_out = tuple(glob for glob in client.site.include if not glob.endswith("*"))
        self._loop = asyncio.get_running_loop()

    async def download(self, request: Request) -> Response:
        """Sends a request through the middlewares. Raises `FetchFailed`."""
        return await _run_on(self._loop, self.client.download(request))

    async def stops_at(self, stop_at: Callable[[str], bool], url: str) -> bool:
        """What `stop_at` says of the URL. That may read the store, which belongs to its thread."""
        return await self._call(lambda: stop_at(url))

    async def script_cookies(self, url: str) -> list[str]:
        """Set-Cookie lines that give a page the cookies which its scripts may read."""
        pairs = await self._call(lambda: self.client.cookies.for_scripts(url))
        return [f"{pair}; Path=/" for pair in pairs]

    async def keep(self, session: Session, stored: dict[str, Storage], cookies: list[Any]) -> None:
        """Adds to the session what a page's scripts have left in the browser."""

        def add() -> None:
            session.storage = session.storage | stored
            names = {name for name, _ in session.cookies.pairs()}
            for url, line in cookie_lines([each for each in cookies if each["name"] not in names]):
                session.cookies.keep(url, [line])

        await self._call(add)

    def has_credentials(self, url: Url) -> bool:
        """Whether a request to this URL carries a session, or a header that may sign it in."""
        if self.client.site.login and self.client.is_own(url):
            return True
        names = self.client.own_headers(url)
        return any(not name.startswith(("accept", "user-agent", "referer")) for name in names)

    def is_vouched_for(self, url: Url) -> bool:
        """Whether `include` spells out the URL. A glob that only happens to fit does not."""
        return matches(self._spelt_out, url.href)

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
