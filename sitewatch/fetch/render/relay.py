"""Answers the browser's requests for one page."""

import asyncio
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace
from playwright.async_api import CDPSession, Page, Route
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.http import Response

from sitewatch.fetch.answers import (
    GONE_STATUSES,
    NOT_FOLLOWED,
    EndlessRedirects,
    FetchFailed,
    Redirect,
    header,
    is_renderable,
    status_failure,
)
from sitewatch.fetch.client import Purpose, Traffic, own_proxy, trusted_host_of, url_of
from sitewatch.fetch.render.dom import Activity
from sitewatch.fetch.render.network import Network
from sitewatch.fetch.render.parts import WOULD_WRITE, Parts
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import Url, parse_url

MAX_REQUESTS = 1000
MAX_NAVIGATIONS = 20
_RELAYED_KINDS = ("script", "stylesheet", "xhr", "fetch")
_DRAWN_KINDS = ("image", "font")  # only for a screenshot
_NOT_FORWARDED = re.compile(
    r"host|connection|content-length|accept-encoding|user-agent|sec-ch-.*|proxy-.*"
)
# What a script sends when it finds no token of its own.
_NO_TOKEN = re.compile(r"(?:bearer|token|basic)?\s*(?:null|undefined)?", re.I)
_NOT_RETURNED = re.compile(r"content-(encoding|length)|transfer-encoding|connection")
# On a document, these would make the browser load or save something.
_NOT_ON_DOCUMENTS = ("content-disposition", "refresh", "link")
# A short refresh was followed before the browser came in. No other is to be.
_REFRESH = re.compile(rb"""(?<=\s)(?=http-equiv\s*=\s*["']?refresh)""", re.I)
_CLOSED_ROOT = re.compile(rb"""(?<=\sshadowrootmode=)(["']?)closed""")


class Relay:
    """Sends them through the downloader middlewares. `end` takes what ends the page's visit early.

    `document` is the response that the browser shows, at first that of `request`.
    """

    def __init__(
        self,
        request: Request,
        document: Response,
        network: Network,
        parts: Parts,
        end: Callable[[Response | Failure], None],
    ) -> None:
        self.document = document
        self.traffic = Traffic()
        self.is_leaving = False
        self.is_steered = False  # by steps: wherever they lead, it is still the same page
        self._request = request
        self._network = network
        self._parts = parts
        self._end = end
        self._document_is_due = True
        self._closed = False
        self._requests = 0
        self._navigations = 0
        self._open: set[asyncio.Task[bool]] = set()
        self._overlooked: set[asyncio.Task[bool]] = set()
        # What was fetched at the end of a redirect, until the browser gets there.
        self._redirected: defaultdict[str, list[Response]] = defaultdict(list)
        self._seen: set[str] = set()

    async def attach(self, page: Page) -> None:
        await page.route("**", self._route)
        page.on("websocket", lambda socket: self._lose_stream(socket.url, "websocket"))
        # Playwright does not route the request that follows a redirect. DevTools shows it.
        session = await page.context.new_cdp_session(page)
        session.on("Fetch.requestPaused", lambda event: self._finish_redirect(session, event))
        await session.send("Fetch.enable")

    @property
    def url(self) -> Url:
        """That of the document."""
        return parse_url(self.document.url) or url_of(self._request)

    @property
    def has_requests_to_spare(self) -> bool:
        return self._requests < MAX_REQUESTS / 2

    def activity(self) -> Activity:
        loading = bool(self._open - self._overlooked) or self._document_is_due
        return Activity(self._navigations, self._requests, loading)

    def overlook_open_requests(self) -> None:
        """Those that are open now no longer count as loading."""
        self._overlooked = set(self._open)

    async def _route(self, route: Route) -> None:
        task = asyncio.create_task(self._answer(route))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        await asyncio.wait([task])
        if task.cancelled() or not task.result():
            with suppress(PlaywrightError):
                # Unlike a failure, this puts no error page in the document's place.
                await route.abort("aborted" if route.request.is_navigation_request() else "failed")

    def close(self) -> None:
        self._closed = True
        for task in self._open:
            task.cancel()

    async def _answer(self, route: Route) -> bool:
        """False, here and below, for a request that is to fail."""
        request = route.request
        address = parse_url(request.url)
        if address is None or self._closed:
            return False
        # Playwright fails a request whose page or frame has gone.
        with suppress(PlaywrightError):
            if request.is_navigation_request() and not request.frame.parent_frame:
                return await self._navigate(route, address)
            is_drawn = request.resource_type in _DRAWN_KINDS and "shot" in self._request.meta
            if request.resource_type in _RELAYED_KINDS or _is_preload(request) or is_drawn:
                return await self._load_part(route, address)
            if request.resource_type == "eventsource":
                self._lose_stream(address.href, "eventsource")
        return False

    def _lose_stream(self, url: str, kind: str) -> None:
        self._parts.lose_stream(url, kind, self.url)

    async def _load_part(self, route: Route, address: Url) -> bool:
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            message = (
                f"The page made more than {MAX_REQUESTS:,} requests. "
                'Name what to wait for in `wait_for`, or set `render = "never"` for the page.'
            )
            self._end(Failure(cause="too_large", message=message))
            return False
        request = await self._scrapy_request(route.request, address, "part")
        request.meta["traffic"] = self.traffic
        kind, page = route.request.resource_type, self.url
        response = await self._parts.fetch(request, kind, page)
        if response is None:
            return False
        if response.url == address.href:
            await route.fulfill(
                status=response.status, headers=_returned(response), body=response.body
            )
            return True
        # The browser must know the final address: a module's imports are relative to it.
        self._redirected[response.url].append(response)
        redirect = {
            "location": response.url,
            "access-control-allow-origin": (request.headers.get("Origin") or b"*").decode(),
            "access-control-allow-credentials": "true",
        }
        await route.fulfill(status=307, headers=redirect)
        return True

    async def _finish_redirect(self, session: CDPSession, event: dict[str, Any]) -> None:
        """Answers a request that a redirect led to. Any other goes on to its route."""
        request, paused = event["request"], {"requestId": event["requestId"]}
        # A request keeps its network id through a redirect.
        network_id = event.get("networkId", event["requestId"])
        address = parse_url(request["url"]) if network_id in self._seen else None
        self._seen.add(network_id)
        with suppress(PlaywrightError):
            if not (address and self._redirected[address.href]):
                await session.send("Fetch.continueRequest", paused)
                return
            response = self._redirected[address.href].pop(0)
            headers = [
                {"name": name, "value": line}
                for name, lines in _returned(response).items()
                for line in lines.split("\n")
            ]
            answer = {
                "responseCode": response.status,
                "responsePhrase": "-",  # Chromium has none of its own for a rare status
                "responseHeaders": headers,
                "body": b64encode(response.body).decode(),
            }
            await session.send("Fetch.fulfillRequest", paused | answer)

    async def _navigate(self, route: Route, address: Url) -> bool:
        if not self._document_is_due:
            if (ending := await self._go_on_to(route.request, address)) is not None:
                self._end(ending)
                return False
            if self.url.href != address.href:
                # Unlike a real redirect, this brings the request back to its route.
                self._document_is_due = True
                await route.fulfill(
                    headers={"refresh": f"0;url={self.url.href}"},
                    content_type="text/html",
                    body="",
                )
                return True
        response = self.document
        headers = {k: v for k, v in _returned(response).items() if k not in _NOT_ON_DOCUMENTS}
        cookies = await self._network.script_cookies(self.url.href)
        headers["set-cookie"] = "\n".join(cookies)
        if "html" not in headers.get("content-type", "").lower():
            headers["content-type"] = "text/html"
        self._document_is_due = False
        self._parts.turn_to(self.url)
        body = _REFRESH.sub(b"data-", response.body)
        if is_thorough(self._request):
            body = _CLOSED_ROOT.sub(rb"\1open", body)
        await route.fulfill(headers=headers, body=body)
        return True

    async def _go_on_to(self, asked: BrowserRequest, address: Url) -> Response | Failure | None:
        """Fetches the next `document`. Returns what ends the visit, if that cannot be shown."""
        request = await self._scrapy_request(asked, address, "navigation")
        is_reload = request.method == "GET" and address.href == self.url.href
        if not is_reload and self._parts.would_write(request, navigates=True):
            # To stay would not do: the browser has stopped reading the page.
            subject = "It leads" if self._parts.play else "A script leads on"
            message = f"{subject} to {address.path[:200]}. {WOULD_WRITE.message}"
            return replace(WOULD_WRITE, message=message, sent=True)
        try:
            self.document = await self._leave_for(request)
        except FetchFailed as error:
            return error.failure
        return None if is_renderable(self.document) else self.document

    async def _leave_for(self, request: Request) -> Response:
        """The next document. A script that sends the visitor elsewhere is a temporary redirect."""
        self._navigations += 1
        if self._navigations > MAX_NAVIGATIONS:
            raise EndlessRedirects(f"more than {MAX_NAVIGATIONS} times", 200)
        url, stop_at = request.url, self._request.meta.get("stop_at")
        redirects = self.document.meta.get("redirects", ())
        if self.is_steered:
            return await self._follow_step(request)
        if url != self.url.href:
            redirects += (Redirect(url, permanent=False),)
        if url != self.url.href and stop_at and await self._network.stops_at(stop_at, url):
            there = self.document.replace(flags=[NOT_FOLLOWED], request=request)
        else:
            request.meta["stop_at"] = stop_at
            there = await self._download_document(request)
        there.meta["redirects"] = redirects + there.meta.get("redirects", ())
        return there

    async def _follow_step(self, request: Request) -> Response:
        """The next document, with no word of how it was reached. It is no sign of a moved page."""
        request.meta["stop_at"] = partial(self._parts.leads_to_a_write, request)
        there = await self._download_document(request)
        if NOT_FOLLOWED in there.flags:
            raise FetchFailed(WOULD_WRITE)
        if failure := status_failure(there):
            raise FetchFailed(failure)
        if there.status in GONE_STATUSES or not there.body:
            message = f"It leads to no document ({there.status}). Check the step against the page."
            raise FetchFailed(Failure(cause="http_error", message=message))
        there.meta["redirects"] = self.document.meta.get("redirects", ())
        return there

    async def _download_document(self, request: Request) -> Response:
        request.meta["documents_only"] = self._request.meta.get("documents_only")
        self.is_leaving = True
        try:
            return await self._network.download(request)
        finally:
            self.is_leaving = False

    async def _scrapy_request(self, asked: BrowserRequest, url: Url, purpose: Purpose) -> Request:
        """The browser's request, under the limits of the page's own and by the same proxy."""
        client, of_page = self._network.client, self._request.meta
        configured = client.own_headers(url)
        headers = {
            name: value
            for name, value in (await asked.all_headers()).items()
            if not _NOT_FORWARDED.fullmatch(name)
            and (name not in configured or _outranks_configured(asked, name, value))
        }
        request = client.request(
            url.href,
            purpose,
            trusted_host=trusted_host_of(self._request),
            download_timeout=of_page.get("download_timeout") or client.site.timeout,
            download_maxsize=of_page.get("download_maxsize"),
            **own_proxy(self._request),
        )
        return request.replace(method=asked.method, headers=headers, body=asked.post_data_buffer)


def is_thorough(request: Request) -> bool:
    """False for a look at the page as it first shows, to compare with a capture that is such."""
    return bool(request.meta.get("thorough", True))


def _is_preload(request: BrowserRequest) -> bool:
    """Data that the page asks for ahead of its script. A prefetch is of another page."""
    headers = request.headers
    is_for_later = "sec-purpose" in headers or "purpose" in headers
    return request.resource_type == "other" and headers.get("accept") == "*/*" and not is_for_later


def _outranks_configured(request: BrowserRequest, name: str, value: str) -> bool:
    """A header that a script chose does. One that the browser adds by itself does not."""
    if name == "cookie":
        return True  # the two are merged
    is_default = name in ("origin", "referer") or (name, value) == ("accept", "*/*")
    is_data = request.resource_type in ("xhr", "fetch")
    return is_data and not is_default and not _NO_TOKEN.fullmatch(value)


def _returned(response: Response) -> dict[str, str]:
    names = (name.decode("latin-1").lower() for name in response.headers)
    headers = {name: header(response, name) for name in names if not _NOT_RETURNED.fullmatch(name)}
    if "set-cookie" in headers:
        lines = response.headers.getlist("Set-Cookie")
        headers["set-cookie"] = b"\n".join(lines).decode(errors="replace")
    # Without one, Playwright would let the page read any other origin.
    headers.setdefault("access-control-allow-origin", "none")
    return headers
