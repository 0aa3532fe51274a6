"""HTTP for webhooks, heartbeats and chats, which trust the authorities that pages do."""

from typing import Any

import requests
from requests.adapters import HTTPAdapter

from sitewatch import __version__
from sitewatch.notify.failures import silence_libraries
from sitewatch.tls import trusted_context


class TrustingAdapter(HTTPAdapter):
    """Verifies with `trusted_context()`, to which requests adds its own bundle."""

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: bool | str, cert: Any = None
    ) -> tuple[Any, Any]:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        if verify and host["scheme"] == "https":
            pool["ssl_context"] = trusted_context()
        return host, pool

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.lower().startswith("https:"):
            options["proxy_ssl_context"] = trusted_context()
        return super().proxy_manager_for(proxy, **options)


def new_session() -> requests.Session:
    silence_libraries()
    session = requests.Session()
    session.headers["User-Agent"] = f"sitewatch/{__version__}"
    for scheme in ("http://", "https://"):
        session.mount(scheme, TrustingAdapter())
    return session
