"""One page in the browser, from its fetched document to its settled DOM."""

import asyncio
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from inspect import isawaitable
from time import monotonic
from urllib.parse import urldefrag
from uuid import uuid4

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler as Handler
from scrapy_playwright.page import PageMethod

from sitewatch.fetch.answers import ENDLESS, RENDERED, THOROUGH, TRY_AGAIN, too_large
from sitewatch.fetch.client import current_url
from sitewatch.fetch.render import dom, routes, scrolling, stillness, storage
from sitewatch.fetch.render.losses import likeliest_first, needed
from sitewatch.fetch.render.network import Network
from sitewatch.fetch.render.parts import Parts
from sitewatch.fetch.render.relay import Relay, is_thorough
from sitewatch.fetch.render.steps import Player
from sitewatch.fetch.shot import CONTEXT, Shot
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import route_of

RESTLESS_SECONDS = 5
AFTER_WAIT_FOR_SECONDS = 2
OPENING_SECONDS = 60
CLOSING_SECONDS = 10
_TICK_SECONDS = 0.1
_POLLS_AFTER_SCROLL = 2
_RESTLESS_AFTER_SCROLL_SECONDS = 0.3
_IF_WHOLE = "If the page is whole without it, name its content in `wait_for`."


class Crashed(Exception):
    """The page's process, the browser or its driver died."""


def is_running(handler: Handler | None) -> bool:
    browser = getattr(handler, "browser", None)
    return browser is not None and browser.is_connected()


class Visit:
    """Shows the document that `request` got, as its steps, `wait_for` and page methods ask."""

    def __init__(self, request: Request, document: Response, network: Network) -> None:
        meta, site = request.meta, network.client.site
        self._asked = request
        self._wait_for: str | None = meta.get("wait_for")
        self._timeout: float = meta.get("download_timeout") or site.timeout
        self._max_size: int = meta.get("download_maxsize") or site.max_size
        self._user_agent = (request.headers.get("User-Agent") or b"").decode() or site.user_agent
        self._shot: Shot | None = meta.get("shot")
        self._parts = Parts(network, self._shot, is_confirming=bool(meta.get("is_confirming")))
        self._relay = Relay(request, document, network, self._parts, self._end)
        self._outcome: asyncio.Future[Response | Failure] = asyncio.Future()
        self._opened = False
        self._seconds_left = self._timeout
        # For how long a page that never rests is waited for: at first, and after a step or scroll.
        self._patience = min(RESTLESS_SECONDS, self._timeout / 2)
        self._later_patience = min(RESTLESS_SECONDS, self._timeout / 8)
        self._rests = True  # unlike a page with a ticker, which is not waited for again
        self._flags = [RENDERED, THOROUGH] if is_thorough(request) else [RENDERED]
        self._network, self._session = network, network.client.session
        self._stored = self._session.storage  # as the page is given it
        self._page: Page | None = None
        self._player = None
        if (play := meta.get("play")) and play.steps:
            self._player = Player(
                play,
                network.client,
                self._relay,
                self._parts,
                timeout=self._timeout,
                patience=self._later_patience,
                is_scoped=bool(self._wait_for),
                allow=self._allow,
                end=self._end,
            )

    async def run(self, handler: Handler) -> Response | Failure:
        """The rendered page, or what a script led to in its place. Raises `Crashed`."""
        # A context of its own, so that what a page shows does not depend on the pages before it.
        context = uuid4().hex
        download = asyncio.create_task(handler.download_request(self._request(context)))
        try:
            outcome = await self._supervise(download, handler)
            if self._page and self._network.client.site.login:
                await self._keep_session(self._page)
            if not self._player:
                return outcome
            download.cancel()  # or the steps would go on
            if isinstance(outcome, Response) and self._player.step:
                outcome = self._as_the_page(outcome, outcome.body, outcome.status)
            return await self._player.concluded(outcome)
        finally:
            self._relay.close()
            download.cancel()
            await asyncio.gather(download, return_exceptions=True)
            await _close(handler, context)

    def _request(self, context: str) -> Request:
        fragment = urldefrag(self._asked.meta.get("asked_url", self._asked.url)).fragment
        anchor = f"#{fragment}" if fragment else ""
        url = self._relay.url.href + (route_of(current_url(self._asked)) or anchor)
        meta = {
            "playwright": True,
            "playwright_context": context,
            "playwright_context_kwargs": {
                "user_agent": self._user_agent,
                "service_workers": "block",
                "accept_downloads": False,
                **(CONTEXT if self._shot else {}),
            },
            "playwright_include_page": True,
            "playwright_page_init_callback": self._prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [
                *(self._player.page_methods() if self._player else ()),
                PageMethod(self._capture),
            ],
        }
        return Request(url, meta=meta)

    async def _supervise(
        self, download: asyncio.Task[Response], handler: Handler
    ) -> Response | Failure:
        """The page's time runs only while it is open, and is not merely waiting for a turn."""
        opening, traffic = float(OPENING_SECONDS), self._relay.traffic
        while self._seconds_left > 0:
            before = monotonic()
            await asyncio.wait([self._outcome], timeout=min(self._seconds_left, _TICK_SECONDS))
            if self._outcome.done():
                return self._outcome.result()
            # Playwright waits for ever for a page that it was opening when the browser died.
            if download.done() or not is_running(handler) or opening <= 0:
                raise Crashed
            if not self._opened:
                opening -= monotonic() - before
            elif traffic.flying or not (traffic.queued or self._relay.is_leaving):
                self._seconds_left -= monotonic() - before
        if self._player and self._player.step:
            return self._own_loss() or self._player.timed_out()
        return self._own_loss() or self._timed_out()

    def _allow(self, seconds: float) -> None:
        """Starts the page's time afresh, as each step does."""
        self._opened, self._seconds_left = True, seconds

    async def _prepare(self, page: Page, request: Request) -> None:
        self._page = page
        if on_page := self._asked.meta.get("on_page"):
            on_page(page)
        await self._relay.attach(page)
        await storage.restore(page, self._stored)
        await page.add_init_script(f"{dom.WATCH};{dom.WATCH_CALLS}")
        if THOROUGH in self._flags:
            await page.add_init_script(dom.OPEN_ROOTS)
        if self._shot:
            await stillness.prepare(page, is_patient=bool(self._wait_for or self._player))

    async def _keep_session(self, page: Page) -> None:
        """All that a sign-in leaves. Of a page, only new values for what it was given."""
        stored = await storage.read(page)
        if self._network.client.may_send:
            await self._network.keep(self._session, stored, await storage.cookies_of(page))
        elif renewed := storage.renewed(self._stored, stored):
            await self._network.keep(self._session, renewed, [])

    async def _capture(self, page: Page) -> None:
        self._opened = True
        if self._player and self._player.stopped_short:
            self._flags.append(ENDLESS)
        await self._apply_page_methods(page)
        while True:
            navigations = await self._await_content(page)
            shown_url = self._player.first_url if self._player else page.url
            is_gone = shown_url == page.url and await routes.is_gone(page, self._parts.losses)
            await self._scroll(page)
            if shown_url != page.url and self._player:
                await dom.evaluate(page, dom.KEEP_BASE)
            fault = None if is_gone else await self._why_unfinished(page)
            body = await dom.write(page, self._max_size, with_frames=THOROUGH in self._flags)
            # Otherwise the page left meanwhile, and what was written may be half of the next one.
            if self._relay.activity().navigations == navigations:
                routes.note_redirect(self._relay.document, shown_url)
                if self._shot and not (fault or is_gone):
                    await self._take_screenshot(page, self._shot)
                return self._end(fault or self._outcome_of(body, is_gone))

    async def _take_screenshot(self, page: Page, shot: Shot) -> None:
        from sitewatch.fetch.render import screenshot

        self._allow(self._timeout)
        rest = partial(self._rest, page, _RESTLESS_AFTER_SCROLL_SECONDS, _POLLS_AFTER_SCROLL)
        redact, conceal = self._network.client.environment.redact, self._network.client.conceal
        try:
            await screenshot.take(page, shot, rest, lambda text: redact(conceal(text)))
        except PlaywrightError as error:
            reason = error.message.partition("\n")[0][:200]
            self._end(Failure(cause="needs_js", message=f"The browser said: {reason}. {TRY_AGAIN}"))

    async def _apply_page_methods(self, page: Page) -> None:
        """Those in `meta`, as scrapy-playwright takes them, once the page has come to rest."""
        given = self._asked.meta.get("playwright_page_methods") or ()
        for step in given.values() if isinstance(given, dict) else given:
            await dom.settle(page, self._relay.activity, self._patience)
            try:
                is_named = isinstance(step.method, str)
                method = getattr(page, step.method) if is_named else partial(step.method, page)
                result = method(*step.args, **step.kwargs)
                step.result = await result if isawaitable(result) else result
            except Exception as error:  # a user's own code
                reason = str(error).partition("\n")[0]
                message = f"The page method {step} failed: {reason}. Mend it in the request's meta."
                self._end(Failure(cause="needs_js", message=message))
                raise

    async def _await_content(self, page: Page) -> int:
        """Returns how many navigations had led to the document that showed it."""
        activity, patience = self._relay.activity, self._patience
        if not self._wait_for:
            self._rests = await dom.settle(page, activity, patience)
            return activity().navigations
        match = asyncio.create_task(self._await_match(page, self._wait_for))
        try:
            if not (await asyncio.wait([match], timeout=patience))[0]:
                await self._scroll(page)
            await match
        finally:
            match.cancel()
        navigations = activity().navigations
        # The element may come a moment before its text.
        self._rests = await self._rest(page, patience, dom.QUIET_POLLS)
        return navigations

    async def _rest(self, page: Page, patience: float, polls: int) -> bool:
        """As `dom.settle`. With `wait_for`, a request that stays open is not waited out."""
        longest = min(AFTER_WAIT_FOR_SECONDS, self._timeout / 4) if self._wait_for else None
        with suppress(TimeoutError):
            async with asyncio.timeout(longest):
                return await dom.settle(page, self._relay.activity, patience, polls)
        return False

    async def _scroll(self, page: Page) -> None:
        """To the page's end, or until the page's time or requests begin to run out."""
        if THOROUGH not in self._flags or ENDLESS in self._flags:
            return
        patience = self._later_patience if self._rests else _RESTLESS_AFTER_SCROLL_SECONDS
        if not await scrolling.scroll(
            page,
            partial(self._rest, page, patience, _POLLS_AFTER_SCROLL),
            lambda: self._seconds_left > self._timeout / 2 and self._relay.has_requests_to_spare,
        ):
            self._flags.append(ENDLESS)

    async def _await_match(self, page: Page, selector: str) -> None:
        try:
            await page.wait_for_selector(f"css={selector}", state="attached", timeout=0)
        except PlaywrightError as error:
            if "parsing" in error.message or "not a valid selector" in error.message:
                message = f"The browser cannot read the selector {selector!r}. Mend `wait_for`."
                self._end(Failure(cause="needs_js", message=message))
            raise

    async def _why_unfinished(self, page: Page) -> Failure | None:
        """Why the page is unfinished, if it is. With `wait_for`, only what that names counts."""
        if not (losses := self._parts.losses):
            return None
        view = await dom.view(page, self._wait_for)
        # The user may wait for an element that never has text, such as a chart.
        if view.is_scoped and not view.lines and not any(loss.is_own for loss in losses):
            return None
        loss = needed(losses, view, self._relay.url, self._relay.document)
        return loss.fault("" if loss.is_outage or view.is_scoped else _IF_WHOLE) if loss else None

    def _own_loss(self) -> Failure | None:
        """The likely reason why the page's content never came."""
        for loss in likeliest_first(self._parts.losses):
            is_refused_content = self._wait_for and not loss.is_for_members
            if loss.is_own and (loss.is_outage or is_refused_content):
                return loss.fault("" if loss.is_outage else self._timed_out().message)
        return None

    def _outcome_of(self, body: bytes, is_gone: bool) -> Response | Failure:
        document = self._relay.document
        if len(body) > self._max_size:
            return too_large(self._max_size, document.status)
        status = HTTPStatus.NOT_FOUND.value if is_gone else document.status
        page = self._as_the_page(document.replace(cls=HtmlResponse, encoding="utf-8"), body, status)
        page.headers["Content-Type"] = "text/html; charset=utf-8"
        return page

    def _as_the_page(self, document: Response, body: bytes, status: int) -> Response:
        """Without validators, which say nothing of what scripts and steps have made of it."""
        headers = document.headers.copy()
        for of_the_shell in ("ETag", "Last-Modified", "Content-Length"):
            headers.pop(of_the_shell, None)
        return document.replace(status=status, headers=headers, body=body, flags=self._flags)

    def _end(self, outcome: Response | Failure) -> None:
        if not self._outcome.done():
            self._outcome.set_result(outcome)

    def _timed_out(self) -> Failure:
        if self._wait_for:
            message = (
                f"Nothing matched {self._wait_for!r} within {self._timeout:g} s in the "
                "browser. Check `wait_for` against the page, or raise `timeout`."
            )
        else:
            message = (
                f"The page was still loading after {self._timeout:g} s in the browser. "
                "Name what to wait for in `wait_for`, or raise `timeout`."
            )
        return Failure(cause="timeout", message=message)


async def _close(handler: Handler, context: str) -> None:
    if wrapper := handler.context_wrappers.get(context):
        # A dead driver raises a bare Exception. The next page finds that out and starts another.
        with suppress(Exception):
            await asyncio.wait_for(wrapper.context.close(), CLOSING_SECONDS)
