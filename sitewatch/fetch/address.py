"""A URL taken apart once, so that the guards and the connection cannot read it differently."""

import re
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from w3lib.url import safe_url_string

DEFAULT_PORTS = {"http": 80, "https": 443}
MAX_URL_LENGTH = 16_384
_CREDENTIALS = re.compile(r"(?<=//)[^/?#\s]*@")
_HOST = re.compile(r"[a-z0-9_.~-]+|[0-9a-f:.]+")


class Address(Struct, frozen=True):
    scheme: str
    host: str  # ASCII in lower case; an IPv6 address has no brackets
    port: int
    target: str  # path and query, as they are sent
    login: str | None = None  # "user:password"

    @property
    def server(self) -> str:
        """The host, with its port unless that is the scheme's own."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.server}"

    @property
    def url(self) -> str:
        return self.origin + self.target


def parse_address(url: str) -> Address | None:
    """None for anything but a well-formed http or https URL."""
    if len(url) > MAX_URL_LENGTH:
        return None
    try:
        parts = urlsplit(safe_url_string(url))
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not _HOST.fullmatch(host) or port == 0:
        return None
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    login = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else None
    return Address(parts.scheme, host, port or DEFAULT_PORTS[parts.scheme], target, login)


def without_credentials(text: str) -> str:
    """The text with `user:password@` taken out of every URL in it."""
    return _CREDENTIALS.sub("", text)
