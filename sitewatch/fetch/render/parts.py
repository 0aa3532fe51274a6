"""Fetches the scripts, styles and data that a rendered page asks for."""

import asyncio
import re
from functools import partial
from hashlib import sha256

from scrapy import Request
from scrapy.http import Response

from sitewatch.fetch.answers import (
    GONE_STATUSES,
    NOT_FOLLOWED,
    TRY_AGAIN,
    FetchFailed,
    status_failure,
    timed_out,
)
from sitewatch.fetch.client import Traffic, url_of
from sitewatch.fetch.play import Play
from sitewatch.fetch.render.losses import Loss, is_first_party
from sitewatch.fetch.render.network import Network
from sitewatch.fetch.render.writes import writes
from sitewatch.fetch.shot import Shot
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import Url, parse_url

CACHE_BYTES = 32_000_000
# A tracker that hangs must not use up the whole of a page's time.
THIRD_PARTY_SHARE = 1 / 3
_FOR_THE_LOOK = ("stylesheet", "image", "font")  # the text is whole without them
_ERROR_TEXT_BYTES = 200
_OUTAGES = ("http_error", "timeout", "network", "tls", "rate_limited", "too_large", "unreadable")
WOULD_WRITE = Failure(
    cause="blocked",
    message=(
        "The request may change something on the site, so it was not sent. If it only reads, add "
        'its path to `include`, as in ["/*", "/api/plans"].'
    ),
    sent=False,
)
_NO_STREAMS = Failure(
    cause="needs_js", message="sitewatch opens no WebSockets or event streams.", sent=False
)

Loaded = tuple[Response | None, Failure | None]


class Parts:
    """One page's parts, and those of them that could not be had.

    `is_confirming` says that this visit is to show whether an edit holds.
    """

    def __init__(self, network: Network, shot: Shot | None, *, is_confirming: bool) -> None:
        self._network, self._shot, self._is_confirming = network, shot, is_confirming
        self._cache = network.client.scripts_and_styles
        # By request, since a page may post many queries to one address.
        self._losses: dict[tuple[str, str, bytes], Loss] = {}
        self.play: Play | None = None  # while its steps are played
        self._page: Url | None = None

    @property
    def losses(self) -> list[Loss]:
        return list(self._losses.values())

    def turn_to(self, page: Url) -> None:
        """For each document that the browser shows: it has parts of its own."""
        self._page = page
        self._losses.clear()

    def lose_stream(self, url: str, kind: str, page: Url) -> None:
        """Notes a WebSocket or an event stream, which is never opened."""
        if address := parse_url(re.sub("^ws", "http", url)):
            self._losses["GET", url, b""] = Loss(
                url=url, failure=_NO_STREAMS, kind=kind, is_own=is_first_party(page, address)
            )

    def would_write(self, request: Request, *, navigates: bool = False) -> bool:
        """Whether the request may change something on the site, and so must not be sent."""
        if may_send := self._network.client.may_send:
            return not may_send(request)
        url = url_of(request)
        # A step does not speak for a third party's script that posts at the same moment.
        is_own = navigates or (self._page is not None and is_first_party(self._page, url))
        return writes(
            request,
            signed_in=self._network.has_credentials(url),
            navigates=navigates,
            vouched_for=self._network.is_vouched_for(url),
            by_step=self.play is not None and is_own,
        )

    async def fetch(self, request: Request, kind: str, page: Url) -> Response | None:
        """The response at the end of any redirects. None if the request is to fail."""
        url, own = url_of(request).href, is_first_party(page, url_of(request))
        if kind != "script" and kind not in _FOR_THE_LOOK:
            response, failure = await self._load(request, own)
        elif self._is_wanted_fresh(url, kind):
            response, failure = await self._load_and_keep(request, own)
        else:
            response, failure = await self._load_once(request, own)
        self._note_image(url, kind, response)
        key = request.method, url, request.body
        self._losses.pop(key, None)
        if failure:
            loss = self._loss(request, kind, own, failure, response)
            if kind not in _FOR_THE_LOOK:
                self._losses[key] = loss
            elif self._shot and loss.is_outage:
                self._shot.lost.add(self._network.client.conceal(url.partition("?")[0]))
        return response

    def _is_wanted_fresh(self, url: str, kind: str) -> bool:
        if self._shot and self._shot.is_fresh and kind != "script":
            return True
        # A file is often gone for a moment during a deployment, and the page then reads otherwise.
        kept = self._cache.get(url)
        return self._is_confirming and kept is not None and kept.status in GONE_STATUSES

    async def _load_once(self, request: Request, own: bool) -> Loaded:
        """What the run already has of the request, or what another page is waiting for."""
        url, under_way = url_of(request).href, self._network.client.parts_under_way
        if url in self._cache:
            return self._cache[url], _failure_of(self._cache[url])
        if other := under_way.get(url):
            # The other page keeps the time of its request, which may still wait for its turn.
            traffic: Traffic = request.meta["traffic"]
            traffic.queued += 1
            try:
                await asyncio.wait([other])
            finally:
                traffic.queued -= 1
            if not other.cancelled():  # as it is when its page closes
                return other.result()
        under_way[url] = task = asyncio.create_task(self._load_and_keep(request, own))
        try:
            return await task
        finally:
            under_way.pop(url, None)

    async def _load_and_keep(self, request: Request, own: bool) -> Loaded:
        response, failure = await self._load(request, own)
        if response and response.status in (200, *GONE_STATUSES):
            kept = sum(len(cached.body) for cached in self._cache.values())
            if kept + len(response.body) <= CACHE_BYTES:
                self._cache[url_of(request).href] = response
        return response, failure

    def _note_image(self, url: str, kind: str, response: Response | None) -> None:
        if self._shot and kind == "image" and response and response.status == 200:
            self._shot.images[url] = sha256(response.body).hexdigest()

    def _loss(
        self, request: Request, kind: str, own: bool, failure: Failure, response: Response | None
    ) -> Loss:
        status, body = (response.status, response.body) if response else (0, b"")
        is_refusal = 400 <= status < 500 and status not in (408, 429)
        return Loss(
            url=url_of(request).href,
            failure=failure,
            kind=kind,
            is_own=own,
            is_gone=status in GONE_STATUSES,
            is_outage=failure.cause in _OUTAGES and not is_refusal,
            is_for_members=status == 401 and not self._network.has_credentials(url_of(request)),
            error_text=body[:_ERROR_TEXT_BYTES].decode(errors="replace").strip(),
        )

    def leads_to_a_write(self, request: Request, url: str) -> bool:
        """Whether it may act to follow the request's redirect to `url`."""
        target, signed_in = parse_url(url) or url_of(request), self._network.has_credentials
        # A 307 or 308 repeats a POST, and may take it to where the credentials go.
        gains_credentials = signed_in(target) and not signed_in(url_of(request))
        as_sent = request if gains_credentials else request.replace(method="GET", body=b"")
        return self.would_write(as_sent.replace(url=target.href))

    async def _load(self, request: Request, own: bool) -> Loaded:
        if self.would_write(request):
            return None, WOULD_WRITE
        allowed = request.meta["download_timeout"] * THIRD_PARTY_SHARE
        request.meta["stop_at"] = partial(self.leads_to_a_write, request)
        try:
            async with asyncio.timeout(None if own else allowed):
                response = await self._network.download(request)
        except TimeoutError:
            return None, timed_out(allowed).failure
        except FetchFailed as error:
            return None, error.failure
        if NOT_FOLLOWED in response.flags:
            return None, WOULD_WRITE
        if 300 <= response.status < 400 and response.status != 304:
            return None, status_failure(response)
        return response, _failure_of(response)


def _failure_of(response: Response) -> Failure | None:
    if response.status < 400:
        return None
    message = f"The server answered {response.status}. {TRY_AGAIN}"
    return status_failure(response) or Failure(cause="http_error", message=message)
