"""What all the sites of a run have in common."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from sitewatch.clock import Clock
from sitewatch.config.secrets import Secrets
from sitewatch.fetch.pacing import Pace
from sitewatch.fetch.proxies import Proxies
from sitewatch.fetch.resolver import Resolver
from sitewatch.fetch.robots import RobotsCache
from sitewatch.urls import Url, without_credentials

if TYPE_CHECKING:
    from sitewatch.fetch.render.browser import Browser


@dataclass
class Shared:
    crawler: Crawler
    secrets: Secrets
    clock: Clock
    holds: dict[str, datetime]
    resolver: Resolver
    browser_setting: str | None
    proxies: Proxies = field(default_factory=Proxies)
    robots: RobotsCache = field(default_factory=RobotsCache)
    paces: dict[str, Pace] = field(default_factory=dict)

    @property
    def browser(self) -> "Browser":
        return _browser_of(self.crawler, self.browser_setting)

    def pace_of(self, address: Url) -> Pace:
        server = address.server
        if server not in self.paces:
            self.paces[server] = Pace(server, self.holds, self.clock)
        return self.paces[server]

    def redact(self, text: str) -> str:
        return self.secrets.redact(without_credentials(text))


@cache
def _browser_of(crawler: Crawler, setting: str | None) -> "Browser":
    """One for a crawler, however many runs it serves."""
    from sitewatch.fetch.render.browser import Browser

    return Browser(crawler, setting)
