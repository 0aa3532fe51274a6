"""Tries a request again after a failure that may pass."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitewatch.fetch.answers import FetchFailed, is_challenge
from sitewatch.fetch.client import deadline
from sitewatch.middlewares import Middleware
from sitewatch.project import is_set

MAX_BACK_OFF_SECONDS = 10
_MOST_DOUBLINGS = 10  # or a large `retries` would overflow a float
_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 525)})
_PASSING_CAUSES = ("timeout", "network", "unreadable")


class RetryMiddleware(Middleware):
    """Retries a GET, and a page's own POST. A GET follows a failed HEAD; other POSTs may act."""

    switch = "RETRY_ENABLED"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._statuses = _PASSING_STATUSES
        if is_set(crawler.settings, "RETRY_HTTP_CODES"):
            self._statuses = frozenset(map(int, crawler.settings.getlist("RETRY_HTTP_CODES")))

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in self._statuses or is_challenge(response):
            return response
        return await self._retry(request, str(response.status)) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        failure = exception.failure if isinstance(exception, FetchFailed) else None
        if failure and failure.sent and failure.cause in _PASSING_CAUSES:
            return await self._retry(request, failure.cause)
        return None

    async def _retry(self, request: Request, reason: str) -> Request | None:
        """A copy of the request after a pause, or None if it has no tries left."""
        site, meta, stats = self.client(request).site, request.meta, self.crawler.stats
        assert stats
        if (request.method != "GET" and not meta.get("is_query")) or meta.get("dont_retry"):
            return None
        retries = meta.get("retry_times", 0)
        if retries >= meta.get("max_retry_times", site.retries):
            stats.inc_value("retry/max_reached")
            return None
        stats.inc_value("retry/count")
        stats.inc_value(f"retry/reason_count/{reason}")
        async with deadline(request, None):
            await asyncio.sleep(back_off(site.delay, retries))
        return request.replace(meta=meta | {"retry_times": retries + 1}, dont_filter=True)


def back_off(delay: float, retry: int) -> float:
    """Seconds before a retry, counted from 0: 0.5, 1, 2 and so on at the usual `delay`."""
    first = min(5 * delay, 1)
    return float(min(first * 2 ** min(retry, _MOST_DOUBLINGS), MAX_BACK_OFF_SECONDS))
