"""Chooses the site's proxy, or else the environment's, for a request that has none of its own."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import (  # type: ignore[attr-defined]
    getproxies_environment,
    proxy_bypass_environment,
)

from scrapy import Request
from scrapy.crawler import Crawler

from sitewatch.fetch.client import SITE_PROXY, url_of
from sitewatch.middlewares import Middleware
from sitewatch.urls import Url


class ProxyMiddleware(Middleware):
    """`HTTPPROXY_ENABLED` turns off the environment's alone: a site's own is never passed by."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        is_enabled = crawler.settings.getbool("HTTPPROXY_ENABLED")
        self._variables: dict[str, str] = getproxies_environment() if is_enabled else {}

    def process_request(self, request: Request) -> None:
        meta = request.meta
        # What was chosen for an earlier hop of a redirect may not hold for this one.
        if meta.pop("proxy_variable", None) and meta.get("proxy") == meta.pop("chosen_proxy"):
            del meta["proxy"]
        if "proxy" in meta:
            return
        client = self.client(request)
        if client.proxy:
            meta["proxy"] = meta["chosen_proxy"] = client.proxy.url
            meta["proxy_variable"] = SITE_PROXY
        if client.site.proxy or not self._variables:
            return
        url = url_of(request)
        name = url.scheme if url.scheme in self._variables else "all"
        if (proxy := self._variables.get(name)) and not self._is_exempt(url):
            meta["proxy"] = meta["chosen_proxy"] = proxy if "://" in proxy else f"http://{proxy}"
            meta["proxy_variable"] = f"{name.upper()}_PROXY"

    def _is_exempt(self, url: Url) -> bool:
        for entry in self._variables.get("no", "").split(","):
            with suppress(ValueError):
                if ip_address(url.host) in ip_network(entry.strip(), strict=False):
                    return True
        return bool(proxy_bypass_environment(f"{url.host}:{url.port}", self._variables))
