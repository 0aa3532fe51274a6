"""Fetches each origin's robots.txt, and obeys it."""

import asyncio
from collections.abc import Hashable
from weakref import WeakKeyDictionary

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from sitewatch.fetch.answers import CUT_OFF, Answer, EndlessRedirects, FetchFailed, answer_of
from sitewatch.fetch.client import (
    Client,
    Environment,
    own_proxy,
    purpose_of,
    trusted_host_of,
    url_of,
)
from sitewatch.middlewares import Middleware
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.robots import RobotsRules
from sitewatch.urls import Url

MAX_ROBOTS_BYTES = 500 * 1024
MAX_ROBOTS_REDIRECTS = 5


class Robots:
    """One origin's robots.txt: the answer, or why it is unknown, and its rules."""

    def __init__(
        self, outcome: Answer | Failure, user_agent: str, *, is_led_away: bool = False
    ) -> None:
        self.outcome = outcome
        self._is_led_away = is_led_away
        self.rules = RobotsRules(outcome.body if isinstance(outcome, Answer) else b"", user_agent)

    @property
    def is_withheld(self) -> bool:
        """Whether a refusal, or the way to a login, came in the file's place."""
        answer = self.outcome
        is_another = isinstance(answer, Answer) and (
            bool(answer.redirects) or (bool(answer.body) and "html" in answer.content_type)
        )
        return self._is_led_away or is_another or answer.status in (401, 403)

    def refusal(self, url: Url) -> Failure | None:
        """Why the URL may not be fetched, or None if it may."""
        if isinstance(self.outcome, Failure):
            return Failure(cause=self.outcome.cause, message=self.outcome.message, sent=False)
        if self.rules.allows(url.href):
            return None
        message = (
            f"{url.origin}/robots.txt forbids {url.target[:200]}. Ask the site's owner to allow"
            f" the user agent {self.rules.token}, or `exclude` the page."
        )
        return Failure(cause="robots", message=message, sent=False, forbidden="robots")


class RobotsMiddleware(Middleware):
    """Refuses what robots.txt forbids, and passes its `Crawl-delay` on in `meta`."""

    switch = "ROBOTSTXT_OBEY"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._files: WeakKeyDictionary[Environment, dict[Hashable, asyncio.Task[Robots]]]
        self._files = WeakKeyDictionary()

    async def process_request(self, request: Request) -> None:
        # A user's own request is treated as Scrapy would. A check always obeys.
        is_foreign = "client" not in request.meta
        opts_out = is_foreign and request.meta.get("dont_obey_robotstxt")
        if purpose_of(request) == "robots" or opts_out:
            return
        robots = await self.robots_for(request)
        if refusal := robots.refusal(url_of(request)):
            if is_foreign and refusal.forbidden:
                raise IgnoreRequest(refusal.message)
            raise FetchFailed(refusal)
        request.meta["crawl_delay"] = robots.rules.crawl_delay

    async def robots_for(self, request: Request) -> Robots:
        """The robots.txt of the request's origin. A run reads it once, however many wait for it."""
        client, url = self.client(request), url_of(request)
        site, hosts = client.site, (client.home and client.home.host, trusted_host_of(request))
        # Sites share a reading when the server could not tell their requests apart.
        sender = site.user_agent, site.verify_tls, site.proxy
        key = url.origin, sender, hosts, *client.own_headers(url).items()
        files = self._files.setdefault(client.environment, {})

        async def reading(key: Hashable, jar: str | None) -> Robots:
            if key not in files:
                files[key] = asyncio.create_task(_read(client, url, request, jar))
            return files[key].result() if files[key].done() else await asyncio.shield(files[key])

        # It must be known before signing in. A site may show it to members only.
        robots = await reading(key, "robots" if site.login else None)
        if "keeper" in request.meta and client.is_own(url) and robots.is_withheld:
            return await reading((key, site.name), None)
        return robots


async def robots_of(client: Client, url: str) -> Robots:
    """The robots.txt that holds for a site's request for `url`."""
    middleware = client.crawler.get_downloader_middleware(RobotsMiddleware)
    assert middleware
    return await middleware.robots_for(client.request(url))


async def _read(client: Client, url: Url, cause: Request, jar: str | None) -> Robots:
    """Fetches the file by the same way as the request that needs it."""
    address = cause.url[: cause.url.index("@") + 1] + url.server if url.login else url.origin
    request = client.request(
        f"{address}/robots.txt",
        "robots",
        trusted_host=trusted_host_of(cause),
        download_maxsize=MAX_ROBOTS_BYTES,
        keeps_start=True,
        cookiejar=jar,
        redirect_max_times=MAX_ROBOTS_REDIRECTS,
        **own_proxy(cause),
    )
    if purpose_of(cause) == "style":  # a host that only serves style sheets is not waited for
        request.meta.update(dont_retry=True, download_timeout=cause.meta["download_timeout"])
    absent = Answer(url=f"{url.origin}/robots.txt", status=404)
    try:
        response = await client.download(request)
    except EndlessRedirects:
        # The RFC lets a crawler take this for a file that does not exist.
        return Robots(absent, client.site.user_agent, is_led_away=True)
    except FetchFailed as error:
        failure = error.failure
        if failure.forbidden == "action":  # such as a login with a nonce
            return Robots(absent, client.site.user_agent, is_led_away=True)
        is_held = failure.cause == "rate_limited"
        return Robots(failure if is_held else _by_status(url, failure), client.site.user_agent)
    if CUT_OFF in response.flags:
        # A file past the limit is read up to it. Half a rule would be another rule.
        response = response.replace(body=response.body.rpartition(b"\n")[0], flags=[])
    return Robots(_by_status(url, answer_of(response)), client.site.user_agent)


def _by_status(asked: Url, outcome: Answer | Failure) -> Answer | Failure:
    """A 4xx means that there are no rules. Another error means that they cannot be known."""
    status, url = outcome.status, f"{asked.origin}/robots.txt"
    if isinstance(outcome, Answer):
        return outcome if outcome.status < 400 else replace(outcome, body=b"")
    if status is None or outcome.cause == "network":
        return outcome
    if 400 <= status < 500:
        return Answer(url=url, status=status, elapsed_ms=outcome.elapsed_ms)
    if outcome.cause == "blocked":
        return outcome
    message = (
        f"{url} answered {status}, so nothing there may be fetched in this run. "
        "The next run tries again; if it lasts, tell the site's owner."
    )
    return replace(outcome, cause="robots", message=message)
