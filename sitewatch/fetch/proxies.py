"""The proxy that the environment names for an address."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import (  # type: ignore[attr-defined]
    getproxies_environment,
    proxy_bypass_environment,
)

from sitewatch.fetch.failures import failed
from sitewatch.urls import Url, parse_url


class Proxies:
    def __init__(self) -> None:
        self._variables: dict[str, str] = getproxies_environment()

    def proxy_for(self, address: Url) -> str | None:
        """The proxy's URL, with its credentials."""
        name = address.scheme if address.scheme in self._variables else "all"
        proxy = self._variables.get(name)
        if proxy is None or self._is_exempt(address):
            return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        if parse_url(proxy) is None:
            message = (
                f"{name.upper()}_PROXY does not name an http or https proxy. "
                "Set it to one, such as http://proxy.example:3128, or unset it."
            )
            raise failed("network", message, sent=False)
        return proxy

    def _is_exempt(self, address: Url) -> bool:
        for entry in self._variables.get("no", "").split(","):
            with suppress(ValueError):
                if ip_address(address.host) in ip_network(entry.strip(), strict=False):
                    return True
        return bool(proxy_bypass_environment(f"{address.host}:{address.port}", self._variables))
