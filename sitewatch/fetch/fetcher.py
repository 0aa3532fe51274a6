"""Hands out the clients of one run."""

from collections.abc import Mapping
from datetime import datetime

from scrapy.crawler import Crawler

from sitewatch.clock import Clock, utc_now
from sitewatch.config.model import Site
from sitewatch.config.secrets import Secrets
from sitewatch.fetch.client import Client
from sitewatch.fetch.resolver import Lookup, Resolver, system_lookup
from sitewatch.fetch.shared import Shared


class Fetcher:
    def __init__(
        self,
        crawler: Crawler,
        *,
        secrets: Secrets,
        holds: Mapping[str, datetime] | None = None,
        clock: Clock = utc_now,
        browser: str | None = None,
        lookup: Lookup = system_lookup,
    ) -> None:
        now = clock()
        # Until when each host asked to be left alone: those handed in, and those met in this run.
        self.holds = {server: until for server, until in (holds or {}).items() if until > now}
        self._shared = Shared(crawler, secrets, clock, self.holds, Resolver(lookup), browser)

    def for_site(self, site: Site) -> Client:
        """Raises `ConfigError` if a header names a secret that is not set."""
        return Client(self._shared, site)
