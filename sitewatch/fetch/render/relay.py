"""Answers the browser's requests for one page."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request, Route
from scrapy.http import Response

from sitewatch.fetch.address import Address, parse_address
from sitewatch.fetch.failures import FetchFailed
from sitewatch.fetch.follower import MAX_REDIRECTS, EndlessRedirects, Follower, Trail
from sitewatch.fetch.hop import Hop, Traffic, header
from sitewatch.fetch.identity import Identity
from sitewatch.fetch.render.dom import Activity
from sitewatch.fetch.render.parts import Parts
from sitewatch.structure.answers import Answer, Failure, Redirect

MAX_REQUESTS = 1000
_RELAYED_KINDS = ("script", "stylesheet", "xhr", "fetch")
_NOT_FORWARDED = re.compile(
    r"host|connection|content-length|accept-(encoding|language)|user-agent|sec-ch-.*|proxy-.*"
)
_NOT_RETURNED = re.compile(
    r"content-(encoding|length|disposition)|transfer-encoding|connection|refresh|link"
)
# An immediate refresh was followed before the browser came in. No other is to be.
_REFRESH = re.compile(rb"""(?<=\s)(?=http-equiv\s*=\s*["']?refresh)""", re.I)


class Relay:
    def __init__(
        self,
        document: Trail,
        stop_at: Callable[[str], bool] | None,
        follower: Follower,
        identity: Identity,
        parts: Parts,
        end: Callable[[Answer | Failure], None],
    ) -> None:
        self.document = document
        self.traffic = Traffic()
        self._stop_at = stop_at
        self._follower = follower
        self._identity = identity
        self._parts = parts
        self._end = end
        self._document_is_due = True
        self._closed = False
        self._requests = 0
        self._navigations = 0
        self._open: set[asyncio.Task[bool]] = set()

    def activity(self) -> Activity:
        loading = bool(self._open) or self._document_is_due
        return Activity(self._navigations, self._requests, loading)

    async def answer(self, route: Route) -> None:
        task = asyncio.create_task(self._answer(route))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        await asyncio.wait([task])
        if task.cancelled() or not task.result():
            with suppress(PlaywrightError):
                await route.abort()

    def close(self) -> None:
        self._closed = True
        for task in self._open:
            task.cancel()

    async def _answer(self, route: Route) -> bool:
        """False, here and below, for a request that is to fail."""
        request = route.request
        address = parse_address(request.url)
        if address is None or self._closed:
            return False
        # Playwright fails a request whose page or frame has gone.
        with suppress(PlaywrightError):
            if request.is_navigation_request() and not request.frame.parent_frame:
                return await self._navigate(route, address)
            if request.resource_type in _RELAYED_KINDS:
                return await self._load_part(route, address)
        return False

    async def _load_part(self, route: Route, address: Address) -> bool:
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            message = (
                f"The page made more than {MAX_REQUESTS:,} requests. "
                'Name what to wait for in `wait_for`, or set `render = "never"` for the page.'
            )
            self._end(Failure(cause="too_large", message=message))
            return False
        hop = replace(await self._hop(route.request, address), part_of=self.traffic)
        kind, page = route.request.resource_type, self.document.hop.address
        response = await self._parts.fetch(hop, kind, page)
        if response is None:
            return False
        headers = _returned(response)
        if response.url != address.url:
            headers.pop("set-cookie", None)
        # Without one, Playwright would let the page read any other origin.
        headers.setdefault("access-control-allow-origin", "none")
        await route.fulfill(status=response.status, headers=headers, body=response.body)
        return True

    async def _navigate(self, route: Route, address: Address) -> bool:
        if not self._document_is_due:
            try:
                self.document = await self._leave_for(await self._hop(route.request, address))
            except FetchFailed as error:
                self._end(error.failure)
                return False
            if not self.document.is_page():
                self._end(self.document.outcome())
                return False
            if self.document.hop.address.url != address.url:
                # Playwright does not route the request that follows a real redirect.
                self._document_is_due = True
                await route.fulfill(
                    headers={"refresh": f"0;url={self.document.hop.address.url}"},
                    content_type="text/html",
                    body="",
                )
                return True
        response = self.document.response
        headers = _returned(response)
        headers["set-cookie"] = "\n".join(self._identity.script_cookies(self.document.hop.address))
        if "html" not in headers.get("content-type", "").lower():
            headers["content-type"] = "text/html"
        self._document_is_due = False
        await route.fulfill(headers=headers, body=_REFRESH.sub(b"data-", response.body))
        return True

    async def _leave_for(self, hop: Hop) -> Trail:
        """A script that sends the visitor elsewhere is a temporary redirect."""
        self._navigations += 1
        if self._navigations > MAX_REDIRECTS:
            raise EndlessRedirects(f"more than {MAX_REDIRECTS} times", 200)
        here, url = self.document, hop.address.url
        redirects = here.redirects
        if url != here.hop.address.url:
            redirects += (Redirect(url, permanent=False),)
            if self._stop_at and self._stop_at(url):
                return replace(here, redirects=redirects, stopped=True)
        self.traffic.queued += 1
        try:
            there = await self._follower.follow(hop, stop_at=self._stop_at)
        finally:
            self.traffic.queued -= 1
        return replace(there, redirects=redirects + there.redirects)

    async def _hop(self, request: Request, address: Address) -> Hop:
        headers = await request.all_headers()
        return replace(
            self.document.hop,
            address=address,
            method=request.method,
            headers={k: v for k, v in headers.items() if not _NOT_FORWARDED.fullmatch(k)},
            body=request.post_data_buffer or b"",
            documents_only=self.document.hop.documents_only and request.is_navigation_request(),
        )


def _returned(response: Response) -> dict[str, str]:
    names = (name.decode("latin-1").lower() for name in response.headers)
    headers = {name: header(response, name) for name in names if not _NOT_RETURNED.fullmatch(name)}
    if "set-cookie" in headers:
        lines = response.headers.getlist("Set-Cookie")
        headers["set-cookie"] = b"\n".join(lines).decode(errors="replace")
    return headers
