"""A site's client: what the middlewares and the handler know of the site behind a request.

It travels in `meta["client"]`. A request without one, such as those of a user's own spider, gets
a client that has no site's credentials.
"""

import asyncio
import logging
import re
import sys
from base64 import b64encode
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from weakref import WeakKeyDictionary, WeakSet

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings

from sitewatch.clock import Clock, utc_now
from sitewatch.config.conceal import SHORTEST_SECRET, Concealer, with_parts
from sitewatch.config.model import Site
from sitewatch.config.proxies import Proxy, proxy_of
from sitewatch.config.rules import texts_with_secrets
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.errors import ConfigError
from sitewatch.fetch.answers import Answer, FetchFailed, Redirect, answer_of, unusable_url
from sitewatch.fetch.cookies import Cookies
from sitewatch.fetch.session import Session, SessionSecrets
from sitewatch.project import is_set
from sitewatch.sitewide.actions import Actions
from sitewatch.sitewide.logins import account_of
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import (
    DEFAULT_PORTS,
    Url,
    is_same_domain,
    parse_url,
    without_credentials,
)

logger = logging.getLogger("sitewatch.fetch")

# What a request is for. A "part" is a script, style or data of a rendered page, a "navigation" is
# where its script leads, and a "probe" asks whether a host that seems down still serves anything.
# A "picture" is fetched to see whether it was replaced, and a "style" sheet to be kept.
Purpose = Literal[
    "page", "frame", "listing", "robots", "part", "navigation", "probe", "picture", "style", "login"
]

SITE_PROXY = "the site's `proxy`"  # as `meta["proxy_variable"]`

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_default_clients: "WeakKeyDictionary[Crawler, Client]" = WeakKeyDictionary()


@dataclass(eq=False)
class Environment:
    """What the clients of one run share. Middlewares keep paces and robots.txt files by it."""

    secrets: Secrets
    clock: Clock = utc_now
    browser: str | None = None  # the `browser` key
    holds: dict[str, datetime] = field(default_factory=dict)  # until when hosts want no requests
    # For each site's own host: the longest delay and the lowest concurrency of the sites on it.
    limits: dict[str, tuple[float, int]] = field(default_factory=dict)

    with_sessions: "WeakSet[Client]" = field(default_factory=WeakSet)

    def add_site(self, site: Site, server: str) -> None:
        delay, concurrency = self.limits.get(server, (site.delay, site.concurrency))
        self.limits[server] = max(delay, site.delay), min(concurrency, site.concurrency)

    def redact(self, text: str) -> str:
        """The text without any secret or password."""
        text = self.secrets.redact(without_credentials(text))
        for client in list(self.with_sessions):
            text = client.conceal(text)
        return text


@dataclass
class Traffic:
    """The requests of one rendered page that wait for a turn, and those that have theirs."""

    queued: int = 0
    flying: int = 0


class Client:
    """Makes one site's requests in one run, and holds its credentials, cookies and counts.

    Raises `ConfigError` if a header cannot be used.
    """

    def __init__(self, crawler: Crawler, site: Site, environment: Environment) -> None:
        self.crawler, self.environment = crawler, environment
        self.configured_site = site
        self.site = site = _with_settings(site, crawler.settings)
        self.home = parse_url(site.url)
        if self.home:
            environment.add_site(site, self.home.server)
        self.actions = Actions(site)
        self.account = account_of(site)
        self.session = Session()
        self.extra_meta: dict[str, Any] = {}  # for each request
        # While it signs in, this decides what a page's scripts may send.
        self.may_send: Callable[[Request], bool] | None = None
        self.owner = self  # whose counts its requests add to
        self._jars: dict[Hashable, Cookies] = defaultdict(Cookies)
        self.requests = 0  # sent, with retries, redirects, robots.txt and what rendered pages load
        self.bytes = 0  # of body, before decompression
        self.certificates: dict[str, str] = {}  # when each origin's expires
        self.last_served: dict[str, Request] = {}  # by host, to send again as a probe
        self.scripts_and_styles: dict[str, Response] = {}  # by URL, for the rendered pages
        self.parts_under_way: dict[str, asyncio.Task[tuple[Response | None, Failure | None]]] = {}
        resolve = environment.secrets.resolve
        self._homes = [self.home] if self.home else []
        self._headers = _resolved_headers(site, resolve)
        self.proxy = proxy_of(site.name, site.proxy, environment.secrets)
        self._secrets = secrets = _secrets_of(site, resolve) | _secrets_of_proxy(self.proxy)
        self._of_configuration = Concealer(secrets) if secrets else None
        self._of_sessions = SessionSecrets(secrets) if site.login else None
        self._login_url = parse_url(site.login.url) if site.login else None
        if site.login:
            environment.with_sessions.add(self)
        regions = (region.page for region in site.regions if region.page)
        named = map(parse_url, (site.url, *site.pages, *site.sitemaps, *site.feeds, *regions))
        self._named = {url.href for url in named if url}

    @property
    def cookies(self) -> Cookies:
        return self.session.cookies

    @property
    def _concealer(self) -> Concealer | None:
        if self._of_sessions:
            return self._of_sessions.concealer(self.session)
        return self._of_configuration

    def helper(self, session: Session) -> "Client":
        """A client for the same site with this session, whose requests count as this one's."""
        helper = copy(self)
        helper.session, helper.extra_meta, helper._jars = session, {}, defaultdict(Cookies)
        helper.scripts_and_styles, helper.parts_under_way, helper.last_served = {}, {}, {}
        if session is not self.session:
            helper._of_sessions = SessionSecrets(self._secrets)
            self.environment.with_sessions.add(helper)
        return helper

    def meta(self, url: str, purpose: Purpose = "page", **more: Any) -> dict[str, Any]:
        """The `meta` of a request that this site makes for `url`."""
        parsed = parse_url(url)
        named = parsed if parsed and parsed.href in self._named else self.home
        return {
            "client": self,
            "purpose": purpose,
            "asked_url": url,
            # If this host or the site's own is private, so may be all that the request leads to.
            "trusted_host": named.host if named else None,
            "verbatim_url": True,
            **self.extra_meta,
            **more,
        }

    def request(self, url: str, purpose: Purpose = "page", **meta: Any) -> Request:
        """A GET for `download`."""
        if parse_url(url) is None:
            raise unusable_url(url)
        return Request(url, NO_CALLBACK, meta=self.meta(url, purpose, **meta), dont_filter=True)

    async def download(self, request: Request) -> Response:
        """Sends a request through the middlewares, past the scheduler. Raises `FetchFailed`."""
        assert self.crawler.engine
        cancellation = request.meta["cancellation"] = _Cancellation()
        download = asyncio.create_task(self.crawler.engine.download_async(request))
        try:
            # A middleware that was cancelled halfway would never end its turn at the host.
            return await asyncio.shield(download)
        except asyncio.CancelledError:
            cancellation.cancel()
            # Reading the exception keeps asyncio from logging it.
            download.add_done_callback(lambda done: done.cancelled() or done.exception())
            raise
        except FetchFailed:
            raise
        except Exception as error:
            raise FetchFailed(self.failure_of(error)) from None

    async def fetch(self, url: str, purpose: Purpose = "page", **meta: Any) -> Answer | Failure:
        """Downloads a URL. It never raises for anything that a server can do."""
        if parse_url(url) is None:
            return self.concealed(unusable_url(url).failure)
        return await self.answer_to(self.request(url, purpose, **meta))

    async def answer_to(self, request: Request) -> Answer | Failure:
        """As `fetch`, for a request that is made already."""
        try:
            return self.answer_of(await self.download(request))
        except FetchFailed as error:
            return self.concealed(error.failure)

    def answer_of(self, response: Response) -> Answer | Failure:
        """What the response says, with its secrets concealed."""
        return self.concealed(answer_of(response))

    def failure_of(self, error: BaseException) -> Failure:
        """Why a request ended in this exception."""
        if isinstance(error, FetchFailed):
            failure = error.failure
        elif isinstance(error, IgnoreRequest):
            reason = f" ({error})" if str(error) else ""
            message = (
                f"A Scrapy middleware ignored the request{reason}. Let it pass, or `exclude` the"
                " page."
            )
            failure = Failure(cause="blocked", message=message, sent=False, forbidden="middleware")
        else:
            logger.error("A middleware failed", exc_info=error)
            message = (
                f"A Scrapy middleware failed on this request ({type(error).__name__}). The log has"
                " the details."
            )
            failure = Failure(cause="unreadable", message=message, sent=False)
        return replace(failure, message=self.environment.redact(failure.message))

    def concealed(self, answer: Answer | Failure) -> Answer | Failure:
        """The answer with `${NAME}` wherever it repeats a secret, as signed-in pages often do."""
        if isinstance(answer, Failure):
            return replace(answer, message=self.environment.redact(answer.message))
        if self._concealer is None:
            return answer
        conceal = self._concealer.text

        def unless_secret(validator: str | None) -> str | None:
            return validator if validator and conceal(validator) == validator else None

        # An address with a secret cannot be stored and asked for again. So the redirect to it goes
        # unrecorded, and the content is that of the page that led there.
        redirects = tuple(
            Redirect(to, redirect.permanent)
            for redirect in answer.redirects
            if (to := conceal(redirect.to)) == redirect.to or answer.stopped
        )
        return replace(
            answer,
            account=self.account,
            url=conceal(answer.url),
            body=self._concealer.body(answer.body),
            content_type=conceal(answer.content_type),
            etag=unless_secret(answer.etag),
            last_modified=unless_secret(answer.last_modified),
            robots_header=conceal(answer.robots_header),
            redirects=redirects,
        )

    def conceal(self, text: str) -> str:
        """The text as `concealed` would leave it in a body."""
        return self._concealer.text(text) if self._concealer else text

    def conceal_body(self, body: bytes) -> bytes:
        return self._concealer.body(body) if self._concealer else body

    def is_own(self, url: Url) -> bool:
        """Whether the URL is where the site's session may count: its own domain, or its login's."""
        homes = filter(None, (*self._homes, self._login_url))
        return any(is_spelling_of(home, url) or _is_sister_host(home, url) for home in homes)

    def own_headers(self, url: Url) -> dict[str, str]:
        """The configured headers that this URL may see, and its own login. Names are lower case."""
        login = (
            {"authorization": f"Basic {b64encode(url.login.encode()).decode()}"}
            if url.login
            else {}
        )
        is_home = any(is_spelling_of(home, url) for home in self._homes)
        return login | self._headers if is_home else login

    def cookies_for(self, request: Request) -> Cookies:
        """The site's own jar, unless `meta["cookiejar"]` names another."""
        if (name := request.meta.get("cookiejar")) is not None:
            return self._jars[name]
        # By the rules for cookies alone, a session would also go to other ports, and down to http.
        is_withheld = self._login_url is not None and not self.is_own(url_of(request))
        return self._jars[None] if is_withheld else self.cookies

    def follow_start(self, landed_at: str) -> None:
        """A site that sends its http visitors to https may do so on any port of its host."""
        home, landed = self.home, parse_url(landed_at)
        if home and landed and _is_same_host(home, landed) and _steps_up(home, landed):
            self._homes.append(landed)


def client_of(request: Request, crawler: Crawler) -> Client:
    """The client that made the request, or else the crawler's own for requests of no site."""
    client: Client | None = request.meta.get("client")
    if client is None and crawler not in _default_clients:
        # Scrapy's own settings set the pace of such requests.
        site = Site(name="", url="", delay=0, concurrency=sys.maxsize)
        _default_clients[crawler] = Client(crawler, site, Environment(Secrets(Path())))
    return client or _default_clients[crawler]


def url_of(request: Request) -> Url:
    """The request's URL in parts. Raises `FetchFailed` unless it is a well-formed http(s) one."""
    url = parse_url(request.url)
    if url is None:
        raise unusable_url(request.url)
    return url


def current_url(request: Request) -> str:
    """Where the request's redirects have led so far, with the hash route that it asks for."""
    redirects: tuple[Redirect, ...] = request.meta.get("redirects", ())
    return redirects[-1].to if redirects else str(request.meta.get("asked_url", request.url))


def purpose_of(request: Request) -> Purpose:
    purpose: Purpose = request.meta.get("purpose", "page")
    return purpose


def trusted_host_of(request: Request) -> str:
    """The host that the user chose, and whose being private lets the request be so too."""
    if not request.meta.get("trusted_host"):
        request.meta["trusted_host"] = url_of(request).host
    return str(request.meta["trusted_host"])


def own_proxy(request: Request) -> dict[str, Any]:
    """The `meta` that sends a further request by the proxy that a user gave this one, if any."""
    is_own = "proxy" in request.meta and "proxy_variable" not in request.meta
    return {"proxy": request.meta["proxy"]} if is_own else {}


def deadline(request: Request, seconds: float | None) -> AbstractAsyncContextManager[object]:
    """As `asyncio.timeout`. It also raises `IgnoreRequest` once nobody waits for the request."""
    cancellation: _Cancellation | None = request.meta.get("cancellation")
    return cancellation.timeout(seconds) if cancellation else asyncio.timeout(seconds)


class _Cancellation:
    """Scrapy does not pass a cancellation on to a handler, and would wait out its timeout."""

    def __init__(self) -> None:
        self._is_cancelled = False
        self._timer: asyncio.Timeout | None = None

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._timer and not self._timer.expired():
            self._timer.reschedule(0)

    @asynccontextmanager
    async def timeout(self, seconds: float | None) -> AsyncIterator[None]:
        try:
            if self._is_cancelled:
                raise TimeoutError
            async with asyncio.timeout(seconds) as self._timer:
                yield
        except TimeoutError:
            if self._is_cancelled:
                raise IgnoreRequest("cancelled") from None
            raise
        finally:
            self._timer = None


def _with_settings(site: Site, settings: BaseSettings) -> Site:
    """The site, with the Scrapy settings that the user has given in place of its own keys."""
    keys: dict[str, Any] = {}
    if is_set(settings, "USER_AGENT") and settings["USER_AGENT"]:
        keys["user_agent"] = settings["USER_AGENT"]
    if is_set(settings, "DOWNLOAD_TIMEOUT"):
        keys["timeout"] = settings.getfloat("DOWNLOAD_TIMEOUT")
    if is_set(settings, "DOWNLOAD_MAXSIZE"):
        keys["max_size"] = settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize
    if is_set(settings, "RETRY_TIMES"):
        keys["retries"] = settings.getint("RETRY_TIMES")
    if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        keys["verify_tls"] = False
    return replace(site, **keys)


def is_spelling_of(home: Url, other: Url) -> bool:
    """The same origin, give or take `www.` and a step up from http to https."""
    if not _is_same_host(home, other):
        return False
    if home.scheme == other.scheme:
        return home.port == other.port
    has_usual_ports = all(url.port == DEFAULT_PORTS[url.scheme] for url in (home, other))
    return has_usual_ports and _steps_up(home, other)


def _is_sister_host(home: Url, other: Url) -> bool:
    """Another name in the same registered domain, and no step down to http."""
    is_sister = not _is_same_host(home, other) and is_same_domain(home.host, other.host)
    return is_sister and not _steps_up(other, home)


def _is_same_host(one: Url, other: Url) -> bool:
    return one.host.removeprefix("www.") == other.host.removeprefix("www.")


def _steps_up(home: Url, other: Url) -> bool:
    return (home.scheme, other.scheme) == ("http", "https")


def _secrets_of(site: Site, resolve: Callable[[str], str]) -> dict[str, str]:
    """The reference to each. A value that is part of the site's address is no secret."""
    passwords = site.login.passwords(resolve) if site.login else {}
    return passwords | {
        secret: reference
        for text in texts_with_secrets(site)
        for found in REFERENCE.finditer(text)
        for secret, reference in with_parts(found[1], resolve(found[0])).items()
        if len(secret) >= SHORTEST_SECRET and secret not in site.url
    }


def _secrets_of_proxy(proxy: Proxy | None) -> dict[str, str]:
    """A proxy's own pages may repeat its login."""
    parts = with_parts("proxy", f"{proxy.user}:{proxy.password}") if proxy and proxy.user else {}
    return {secret: name for secret, name in parts.items() if len(secret) >= SHORTEST_SECRET}


def _resolved_headers(site: Site, resolve: Callable[[str], str]) -> dict[str, str]:
    headers = {name.lower(): resolve(value).strip() for name, value in site.headers.items()}
    for name, value in headers.items():
        if _CONTROL.search(value):
            raise ConfigError(
                f"The header {name!r} of site {site.name!r} holds a line break or another "
                "control character. Take it out of the value, or of the variable that it names."
            )
    return headers
