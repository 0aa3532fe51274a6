"""The last word on a request: it must not act, nor lead from a public site to a private address."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from time import monotonic
from weakref import WeakKeyDictionary

from msgspec import Struct
from scrapy import Request
from scrapy.crawler import Crawler

from sitewatch.config.proxies import Proxy, parse_proxy
from sitewatch.fetch.answers import FetchFailed, failed
from sitewatch.fetch.client import Client, purpose_of, trusted_host_of, url_of
from sitewatch.middlewares import Middleware
from sitewatch.middlewares.credentials import brings_credentials
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import Url, address_of

# IPv6 addresses that stand for the IPv4 address in their last 32 bits.
_CARRIERS = [ip_network(n) for n in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
_LOCAL_V6 = [ip_network(n) for n in ("fec0::/10", "64:ff9b:1::/48")]
_REMEMBERED_SECONDS = 300
# Enough for the retries of one request. A slow "not found" must not be paid for by every page.
_REPEATS = 4
# The event loop's own few threads would let a handful of slow names delay every other host.
_THREADS = 64


class GuardMiddleware(Middleware):
    """Vets a request as the other middlewares left it, and names the IPs that it may go to."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.resolver = Resolver(system_lookup)
        # A run judges a host once, so one that starts public cannot turn private later.
        self._is_private: WeakKeyDictionary[Client, dict[str, bool]] = WeakKeyDictionary()
        self._has_public_site = False

    async def process_request(self, request: Request) -> None:
        client, url = self.client(request), url_of(request)
        if client.home and purpose_of(request) != "part" and not client.may_send:
            _refuse_action(request, url, client)
        timeout, proxy = client.site.timeout, _proxy_of(request)
        may_be_private = await self._may_be_private(request, client)
        if proxy is None:
            ips = await self.resolver.ips(url.host, timeout)
            request.meta["vetted_ips"] = ips if may_be_private else _public(url, ips)
            return
        is_exempt = may_be_private or (client.home and url.host == client.home.host)
        # With socks5:// the proxy is told an IP. Any other is told the name, and takes its pick.
        takes_ip = proxy.scheme == "socks5"
        ips = await self._known_ips(url.host, timeout) if takes_ip or not is_exempt else ()
        if takes_ip and not may_be_private:
            ips = _public(url, ips)
        elif not is_exempt:
            _public(url, tuple(filter(is_private, ips)))
        ipv4_first = sorted(ips, key=lambda ip: ":" in ip)
        request.meta["socks_host"] = ipv4_first[0] if takes_ip and ips else url.host
        request.meta["vetted_ips"] = await self.resolver.ips(proxy.host, timeout)

    async def _may_be_private(self, request: Request, client: Client) -> bool:
        """Whether the user has chosen a private host for the site, or for this very request."""
        if client.home is None:
            # A middleware may have made this request of a public site's, and dropped its `meta`.
            if self._has_public_site:
                return False
        elif await self._is_private_host(client.home.host, request, client):
            return True
        else:
            self._has_public_site = True
        return await self._is_private_host(trusted_host_of(request), request, client)

    async def _is_private_host(self, host: str, request: Request, client: Client) -> bool:
        judged = self._is_private.setdefault(client, {})
        if host not in judged:
            ips = await self._known_ips(host, client.site.timeout)
            if ips or request.meta.get("proxy"):
                judged.setdefault(host, bool(ips) and all(map(is_private, ips)))
        return judged.get(host, False)

    async def _known_ips(self, host: str, timeout: float) -> tuple[str, ...]:
        """Empty for an unknown name: behind a proxy, this machine may know no public one."""
        try:
            return await self.resolver.ips(host, timeout)
        except FetchFailed:
            return ()


def _refuse_action(request: Request, url: Url, client: Client) -> None:
    actions = client.actions
    if not actions.is_signed_in and brings_credentials(request):
        actions = copy(actions)
        actions.is_signed_in = True  # by a user's middleware
    link, asked = address_of(url.href), address_of(request.meta.get("asked_url", url.href))
    # A URL that the user chose may lead to a signed address, as downloads often do.
    is_chosen = actions.is_chosen(asked)
    is_redirected = "redirects" in request.meta and link.key != asked.key
    is_unproven = is_redirected and not is_chosen and actions.is_unproven(link)
    if is_unproven or actions.acts(link, allow_nonce=is_chosen):
        message = (
            f"This leads to a link that may act ({url.path[:200]}), such as sign out or delete, so"
            " it was not followed. If the site's credentials have expired, renew them; if it is a"
            " page, name it under `pages`."
        )
        raise FetchFailed(Failure(cause="blocked", message=message, sent=False, forbidden="action"))


def _proxy_of(request: Request) -> Proxy | None:
    given: str | None = request.meta.get("proxy")
    if not given:
        return None
    request.meta["proxy"] = given if "://" in given else f"http://{given}"
    proxy = parse_proxy(request.meta["proxy"])
    source = request.meta.get("proxy_variable", 'A request\'s meta["proxy"]')
    # The environment's proxy also counts for webhooks, which cannot use SOCKS.
    if proxy is None or (proxy.is_socks and source.endswith("_PROXY")):
        message = (
            f"{source} does not name an http or https proxy. "
            "Set it to one, such as http://proxy.example:3128, or unset it."
            " SOCKS5 goes in a site's `proxy`."
        )
        raise failed("network", message, sent=False)
    return proxy


def _public(url: Url, ips: tuple[str, ...]) -> tuple[str, ...]:
    """The public ones of a host's IPs. Raises `FetchFailed` if it has only private ones."""
    allowed = tuple(ip for ip in ips if not is_private(ip))
    if ips and not allowed:
        message = (
            f"{url.server} is a private address ({ips[0]}), and a public site may not "
            "lead there. If you mean to watch it, add it as a site of its own."
        )
        raise failed("blocked", message, sent=False)
    return allowed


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


def system_lookup(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class _Question(Struct, frozen=True):
    answer: asyncio.Future[tuple[str, ...]]
    asked: float
    misses: int  # how many questions in a row before this one found nothing

    def found_nothing(self) -> bool:
        return self.answer.done() and not self.answer.result()

    def is_stale(self) -> bool:
        worth_repeating = self.found_nothing() and self.misses < _REPEATS
        return worth_repeating or monotonic() - self.asked >= _REMEMBERED_SECONDS


class Resolver:
    """Looks host names up, each once for all the requests that wait for it."""

    def __init__(self, lookup: Callable[[str], Sequence[str]]) -> None:
        self._lookup = lookup
        self._threads = ThreadPoolExecutor(_THREADS, "sitewatch-dns")
        self._questions: dict[str, _Question] = {}

    async def ips(self, host: str, timeout: float) -> tuple[str, ...]:
        """At least one address, or the fetch fails."""
        question = self._questions.get(host)
        if question is None or question.is_stale():
            misses = question.misses + 1 if question and question.found_nothing() else 0
            question = self._questions[host] = _Question(self._ask(host), monotonic(), misses)
        answer = question.answer
        if not answer.done():
            await asyncio.wait([answer], timeout=max(question.asked + timeout - monotonic(), 0))
        if not answer.done():
            message = f"Looking up {host} took over {timeout:g} s. Check this machine's DNS."
            raise failed("timeout", message)
        if not answer.result():
            message = f"The name {host} was not found. Check its spelling, and this machine's DNS."
            raise failed("network", message)
        return answer.result()

    def _ask(self, host: str) -> asyncio.Future[tuple[str, ...]]:
        loop = asyncio.get_running_loop()
        try:
            literal = str(ip_address(host))
        except ValueError:
            return loop.run_in_executor(self._threads, self._find, host)
        answer = loop.create_future()
        answer.set_result((literal,))
        return answer

    def _find(self, host: str) -> tuple[str, ...]:
        try:
            return tuple(self._lookup(host))
        except (OSError, UnicodeError):
            return ()
