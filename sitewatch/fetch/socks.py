"""Connections through a SOCKS5 proxy, which aiohttp cannot make by itself."""

import asyncio
import socket
from collections.abc import Callable
from typing import Any

from aiohttp.client_proto import ResponseHandler
from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError, ProxyType
from python_socks.async_.asyncio import Proxy as SocksClient

from sitewatch.config.proxies import Proxy
from sitewatch.fetch.answers import failed
from sitewatch.fetch.lenient import LenientConnector

_NO_TIMEOUT = 86_400  # the request has its own
_CHECK = "Check the site's `proxy`."


class SocksConnector(LenientConnector):
    """`meta_now` gives the `meta` of the request that connects, with its vetted addresses.

    The connector of aiohttp-socks would look the proxy up again, and bring its own parser.
    """

    def __init__(
        self, proxy: Proxy, meta_now: Callable[[], dict[str, Any]], **options: Any
    ) -> None:
        super().__init__(**options)
        self._proxy, self._meta_now = proxy, meta_now

    async def _wrap_create_connection(
        self, *args: Any, **details: Any
    ) -> tuple[asyncio.Transport, ResponseHandler]:
        del details["addr_infos"]
        url, meta = details["req"].url, self._meta_now()
        tunnel = await self._tunnel(meta["vetted_ips"], meta["socks_host"], url.port)
        return await self._wrap_existing_connection(*args, sock=tunnel, **details)

    async def _tunnel(self, proxy_ips: tuple[str, ...], host: str, port: int) -> socket.socket:
        """The library's own words stay out, as they do for an HTTP proxy."""
        proxy = self._proxy
        for ip in proxy_ips:
            login = proxy.user or None, proxy.password or None
            client = SocksClient(ProxyType.SOCKS5, ip, proxy.port, *login, rdns=True)
            try:
                return await client.connect(host, port, _NO_TIMEOUT)
            except (ProxyConnectionError, ProxyTimeoutError):
                continue
            except (ProxyError, OSError) as error:
                if "authentication" in str(error).lower():
                    raise failed("network", f"The proxy refused its login. {_CHECK}") from None
                message = f"The proxy gave no SOCKS5 connection to {host}:{port}. {_CHECK}"
                raise failed("network", message) from None
        raise failed("network", f"The proxy could not be reached. {_CHECK}")
