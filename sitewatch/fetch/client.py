"""One site's way to the web, for one run."""

from msgspec.structs import replace
from scrapy.http import Response

from sitewatch.config.model import Site
from sitewatch.errors import ConfigError
from sitewatch.fetch.failures import FetchFailed, unusable_url
from sitewatch.fetch.follower import Follower
from sitewatch.fetch.guard import Guard
from sitewatch.fetch.hop import Hop
from sitewatch.fetch.identity import Identity
from sitewatch.fetch.sender import Sender
from sitewatch.fetch.shared import Shared
from sitewatch.sitewide.answers import Answer, Ask
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import parse_url, without_credentials


class Client:
    def __init__(self, shared: Shared, site: Site) -> None:
        home = parse_url(site.url)
        if home is None:
            raise ConfigError(
                f"The `url` of site {site.name!r} is not an http or https address. Mend it."
            )
        shared.pace_of(home).limit(site.delay, site.concurrency)
        self._shared = shared
        self._site = site
        self._guard = Guard(site, home, shared.resolver, shared.proxies)
        self._identity = Identity(site, home, shared.secrets.resolve)
        self._sender = Sender(shared, site, self._guard, self._identity)
        self._follower = Follower(shared, site, self._guard, self._identity, self._sender)
        self._scripts_and_styles: dict[str, Response] = {}

    @property
    def requests(self) -> int:
        """Requests sent, with retries, redirects, robots.txt and what rendered pages load."""
        return self._sender.requests

    @property
    def bytes(self) -> int:
        """Bytes of body received, before decompression."""
        return self._sender.bytes

    async def fetch(self, ask: Ask) -> Answer | Failure:
        """Never raises for anything that a server can do."""
        try:
            outcome = await self._fetch(ask)
        except FetchFailed as error:
            outcome = error.failure
        if isinstance(outcome, Answer) and not outcome.redirects and outcome.url != ask.url:
            outcome = replace(outcome, url=without_credentials(ask.url))
        return self._redacted(outcome)

    async def robots(self, url: str) -> Answer | Failure:
        """The robots.txt of the URL's origin. Any 4xx is an `Answer` without a body."""
        try:
            hop = await self._first_hop(Ask(url))
            robots = await self._follower.robots(hop.address, hop.may_be_private)
            if robots.outcome.status not in (200, 404, 410):
                self._shared.pace_of(hop.address).refuse_if_closed()
        except FetchFailed as error:
            return self._redacted(error.failure)
        return self._redacted(robots.outcome)

    async def allows(self, url: str) -> bool:
        """Whether robots.txt would let the URL be fetched."""
        try:
            hop = await self._first_hop(Ask(url))
            robots = await self._follower.robots(hop.address, hop.may_be_private)
        except FetchFailed:
            return False
        return robots.refusal(hop.address) is None

    def trust(self, url: str) -> None:
        """Takes the origin where the start URL's permanent redirects ended as the site's own.

        Configured headers never follow it to another host.
        """
        if address := parse_url(url):
            self._identity.trust(address)
            self._shared.pace_of(address).limit(self._site.delay, self._site.concurrency)

    async def _fetch(self, ask: Ask) -> Answer | Failure:
        hop = await self._first_hop(ask)
        trail = await self._follower.follow(hop, ask.validators, ask.stop_at)
        if not (ask.render and trail.is_page()):
            return trail.outcome()
        from sitewatch.fetch.render.network import Network
        from sitewatch.fetch.render.visit import Visit

        network = Network(self._site, self._follower, self._identity)
        return await self._shared.browser.render(
            lambda: Visit(ask, trail, network, self._scripts_and_styles)
        )

    async def _first_hop(self, ask: Ask) -> Hop:
        address = parse_url(ask.url)
        if address is None:
            raise unusable_url(ask.url)
        return Hop(
            address=address,
            method="HEAD" if ask.head and not ask.render else "GET",
            max_size=ask.max_size or self._site.max_size,
            timeout=self._site.timeout,
            documents_only=ask.documents_only,
            may_be_private=await self._guard.may_be_private(address),
        )

    def _redacted(self, outcome: Answer | Failure) -> Answer | Failure:
        if isinstance(outcome, Answer):
            return self._identity.concealed(outcome)
        return replace(outcome, message=self._shared.redact(outcome.message))
