"""robots.txt, as RFC 9309 reads it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable

from msgspec.structs import replace
from protego import Protego

from sitewatch.crawl.sitemaps import robots_text
from sitewatch.sitewide.answers import Answer
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import Url

MAX_ROBOTS_BYTES = 500 * 1024
MAX_ROBOTS_REDIRECTS = 5
MAX_CRAWL_DELAY_SECONDS = 60
_NAMED_AGENT = re.compile(r"^\s*user[- ]?agent\s*:\s*([\w-]++)(?:/.*|\s*#.*|\s*)$", re.IGNORECASE)


def product_token(user_agent: str) -> str:
    """`acmebot` of both `AcmeBot/2.1` and `Mozilla/5.0 (compatible; AcmeBot/2.1)`."""
    named = re.search(r"compatible; *([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return named[1].lower() if named else "sitewatch"


class Robots:
    """What one origin allows one user agent."""

    def __init__(self, origin: str, outcome: Answer | Failure, user_agent: str) -> None:
        self._token = product_token(user_agent)
        self.outcome = _reading(origin, outcome)
        body = self.outcome.body if isinstance(self.outcome, Answer) else b""
        # Protego takes the group of `site` for `sitewatch`, and not that of `sitewatch/1.0`.
        # With a slash after each bare token, on both sides, only whole tokens match.
        lines = robots_text(body).splitlines()
        rules = (_NAMED_AGENT.sub(r"user-agent: \1/", line) for line in lines)
        self._rules = Protego.parse("\n".join(rules))

    @property
    def crawl_delay(self) -> float:
        return min(self._rules.crawl_delay(f"{self._token}/") or 0, MAX_CRAWL_DELAY_SECONDS)

    def refusal(self, address: Url) -> Failure | None:
        if isinstance(self.outcome, Failure):
            return Failure(cause=self.outcome.cause, message=self.outcome.message, sent=False)
        if self._rules.can_fetch(address.href, f"{self._token}/"):
            return None
        message = (
            f"{address.origin}/robots.txt forbids {address.target[:200]}. "
            f"Ask the site's owner to allow the user agent {self._token}, or `exclude` the page."
        )
        return Failure(cause="robots", message=message, sent=False, forbidden=True)


def _reading(origin: str, outcome: Answer | Failure) -> Answer | Failure:
    """A 4xx means that there are no rules. Another error means that they cannot be known."""
    status, url = outcome.status, f"{origin}/robots.txt"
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


class RobotsCache:
    """Reads each robots.txt once, however many fetches wait for it."""

    def __init__(self) -> None:
        self._read: dict[Hashable, Robots] = {}
        self._locks: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def get(self, key: Hashable, read: Callable[[], Awaitable[Robots]]) -> Robots:
        if key not in self._read:
            async with self._locks[key]:
                if key not in self._read:
                    self._read[key] = await read()
        return self._read[key]
