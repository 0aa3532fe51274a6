"""Keeps a public site from leading sitewatch to a private address."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.fetch.failures import FetchFailed, failed
from sitewatch.fetch.hop import Hop
from sitewatch.fetch.proxies import Proxies
from sitewatch.fetch.resolver import Resolver
from sitewatch.urls import Url, parse_url

# IPv6 addresses that stand for the IPv4 address in their last 32 bits.
_CARRIERS = [ip_network(n) for n in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
_LOCAL_V6 = [ip_network(n) for n in ("fec0::/10", "64:ff9b:1::/48")]


class Way(Struct, frozen=True):
    ips: tuple[str, ...]  # of the proxy if there is one, else of the host
    proxy: str | None = None


@lru_cache(maxsize=4096)
def is_private(ip: str) -> bool:
    """True for anything but a unicast address on the public internet."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _LOCAL_V6):
            return True
        if any(address in network for network in _CARRIERS):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        else:
            address = address.sixtofour or address
    return not address.is_global or address.is_multicast


def named_addresses(site: Site) -> list[Url]:
    """The addresses that the user wrote into the site's table."""
    regions = (region.page for region in site.regions if region.page)
    urls = (site.url, *site.pages, *site.sitemaps, *site.feeds, *regions)
    return [address for url in urls if (address := parse_url(url))]


class Guard:
    def __init__(self, site: Site, home: Url, resolver: Resolver, proxies: Proxies) -> None:
        self._timeout = site.timeout
        self._home = home
        self._resolver = resolver
        self._proxies = proxies
        self._named = {address.href for address in named_addresses(site)}
        # A host is judged once, so one that starts public cannot turn private later in the run.
        self._private_hosts: dict[str, bool] = {}

    async def may_be_private(self, start: Url) -> bool:
        """Whether a fetch that starts here, with all that it leads to, may go anywhere."""
        if await self._is_private_host(self._home):
            return True
        return start.href in self._named and await self._is_private_host(start)

    async def way_to(self, hop: Hop) -> Way:
        proxy = self._proxies.proxy_for(hop.address)
        if proxy is None:
            return Way(_vetted(hop, await self._resolver.ips(hop.address.host, hop.timeout)))
        if not hop.may_be_private and hop.address.host != self._home.host:
            _vetted(hop, await self._known_ips(hop.address))
        return Way(await self._resolver.ips(urlsplit(proxy).hostname or "", hop.timeout), proxy)

    async def _is_private_host(self, address: Url) -> bool:
        host = address.host
        if host not in self._private_hosts:
            ips = await self._known_ips(address)
            if ips or self._proxies.proxy_for(address):
                self._private_hosts.setdefault(host, bool(ips) and all(map(is_private, ips)))
        return self._private_hosts.get(host, False)

    async def _known_ips(self, address: Url) -> tuple[str, ...]:
        """Empty for an unknown name: behind a proxy, this machine may know no public one."""
        try:
            return await self._resolver.ips(address.host, self._timeout)
        except FetchFailed:
            return ()


def _vetted(hop: Hop, ips: tuple[str, ...]) -> tuple[str, ...]:
    allowed = ips if hop.may_be_private else tuple(ip for ip in ips if not is_private(ip))
    if ips and not allowed:
        message = (
            f"{hop.address.server} is a private address ({ips[0]}), and a public site may not "
            "lead there. If you mean to watch it, add it as a site of its own."
        )
        raise failed("blocked", message, sent=False)
    return allowed
