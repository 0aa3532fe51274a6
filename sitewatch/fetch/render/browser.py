"""The run's Chromium: started for the first page that needs it, and again after a crash."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from time import monotonic

from msgspec.structs import replace
from playwright.async_api import Error as PlaywrightError
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler as Handler

from sitewatch.fetch.answers import FetchFailed
from sitewatch.fetch.client import Client
from sitewatch.fetch.render.executable import BROWSER_VARIABLE, find_browser, named_browser
from sitewatch.fetch.render.network import Network, on_browser_loop
from sitewatch.fetch.render.visit import CLOSING_SECONDS, Crashed, Visit, is_running
from sitewatch.sitewide.outcome import Failure

MAX_OPEN_PAGES = 4
LAUNCH_SECONDS = 60
RELAUNCH_SECONDS = 300  # after a launch that failed: a worker outlives the cause
# Chromium heeds only the last `--disable-features`, so ours must repeat those of Playwright.
_OFF_IN_PLAYWRIGHT = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning,"
    "msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
ARGUMENTS = [
    # Even when headless, each window would render the two menus of its address bar, which takes
    # more CPU time than a small page does.
    f"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,{_OFF_IN_PLAYWRIGHT}",
    # Every name and address fails to resolve, so whatever is not relayed goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--disable-gpu",
    # For screenshots: a GIF stays at its first frame, and letters have no coloured fringes.
    "--blink-settings=imageAnimationPolicy=2",
    "--disable-lcd-text",
    "--js-flags=--max-old-space-size=512",
]


class Browser:
    def __init__(self, crawler: Crawler, setting: str | None) -> None:
        self._crawler = crawler
        self._setting = setting
        self._handler: Handler | None = None
        self._unavailable: Failure | None = None
        self._next_launch = 0.0
        self._entrance = asyncio.Lock()
        self._room = asyncio.Semaphore(MAX_OPEN_PAGES)
        crawler.signals.connect(self.close, signals.engine_stopped, weak=False)

    async def render(self, document: Response, client: Client) -> Response:
        """The response with its settled DOM for a body. Raises `FetchFailed`."""
        request, network, started = document.request, Network(client), monotonic()
        assert request
        shown = await on_browser_loop(self._render(lambda: Visit(request, document, network)))
        seconds = request.meta.get("download_latency", 0) + monotonic() - started
        if isinstance(shown, Failure):
            raise FetchFailed(replace(shown, elapsed_ms=round(1000 * seconds)))
        # A script may have led to another document. The request that Scrapy knows is the first.
        request.meta["download_latency"] = seconds
        if redirects := shown.meta.get("redirects"):
            request.meta["redirects"] = redirects
        return shown.replace(request=request)

    async def start(self) -> None:
        """Raises `FetchFailed` if there is no browser to start."""

        async def enter() -> None:
            async with self._admitted(alone=False):
                return

        await on_browser_loop(enter())

    async def close(self) -> None:
        await on_browser_loop(self._close())

    async def _render(self, new_visit: Callable[[], Visit]) -> Response | Failure:
        """After a crash the page is tried alone, so that only the page that causes it is lost."""
        for alone in (False, True):
            async with self._admitted(alone=alone) as handler:
                with suppress(Crashed):
                    return await new_visit().run(handler)
        message = (
            "The browser crashed twice on this page. See that the machine has memory to spare, "
            'or set `render = "never"` for the page.'
        )
        return Failure(cause="needs_js", message=message)

    async def _close(self) -> None:
        handler, self._handler = self._handler, None
        if handler:
            await _stop(handler)

    @asynccontextmanager
    async def _admitted(self, *, alone: bool) -> AsyncIterator[Handler]:
        async with AsyncExitStack() as places:
            async with self._entrance:
                for _ in range(MAX_OPEN_PAGES if alone else 1):
                    await places.enter_async_context(self._room)
                if alone or not is_running(self._handler):
                    await self._close()
                handler = self._handler or await self._start()
            yield handler

    async def _start(self) -> Handler:
        path, named = find_browser(self._setting), named_browser(self._setting)
        if named and not path:
            raise FetchFailed(_no_browser(f"The browser {named!r} was not found."))
        if self._unavailable and monotonic() < self._next_launch:
            raise FetchFailed(self._unavailable)
        self._handler = handler = Handler(self._crawler)
        try:
            await asyncio.wait_for(_launch(handler, path), 3 * LAUNCH_SECONDS)
        except Exception as error:  # a bare one, when the driver dies as it starts
            await self._close()
            self._unavailable = _no_browser(_why_not(path, error))
            self._next_launch = monotonic() + RELAUNCH_SECONDS
            raise FetchFailed(self._unavailable) from None
        return handler


async def _launch(handler: Handler, path: str | None) -> None:
    """scrapy-playwright starts with the engine and has no public way to start later."""
    # This is the browser's loop already. The library's own cannot start again after a crash.
    handler.config.use_threaded_loop = False
    handler.config.navigation_timeout_ms = 0
    handler.config.target_closed_max_retries = 0
    handler.config.max_pages_per_context = 1
    await handler._launch()
    options = handler.config.launch_options
    options.update(executable_path=path, args=ARGUMENTS, timeout=LAUNCH_SECONDS * 1000)
    # Chromium's sandbox refuses root, and cannot start in most containers.
    if sys.platform != "linux" or os.geteuid() != 0:
        with suppress(PlaywrightError):
            options["chromium_sandbox"] = True
            await handler._maybe_launch_browser()
    options["chromium_sandbox"] = False
    await handler._maybe_launch_browser()


async def _stop(handler: Handler) -> None:
    """A dead driver raises a bare Exception. Stopping the driver also ends a stuck browser."""
    try:
        await asyncio.wait_for(handler._close(), CLOSING_SECONDS)
    except Exception:
        with suppress(Exception):
            await asyncio.wait_for(handler.browser_provider.close(), CLOSING_SECONDS)


def _why_not(path: str | None, error: Exception) -> str:
    if path is None and "Executable doesn't exist" in str(error):
        return "None was found."
    reason = str(error).partition("\n")[0].rstrip(". ") or "it gave no answer"
    return f"{path or 'The one that Playwright installed'} did not start: {reason}."


def _no_browser(reason: str) -> Failure:
    message = (
        f"The page needs a browser. {reason} Install one with `{sys.executable} -m playwright "
        f"install --with-deps chromium`, or name one in the `browser` key or {BROWSER_VARIABLE}."
    )
    return Failure(cause="needs_js", message=message)
