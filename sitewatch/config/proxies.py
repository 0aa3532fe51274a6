"""A site's `proxy`: how it is written, and its parts. No message shows it."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from sitewatch.config.keys import Kind, check_references, text
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.errors import ConfigError, UsageError
from sitewatch.urls import HIGHEST_PORT

DIRECT = "none"  # no proxy, not even the environment's
HOW_TO_WRITE = "Write http://HOST:PORT or socks5://HOST:PORT, with USER:PASSWORD@ before the host."

_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
# The login reaches to the last @, so a password need not be escaped.
_URL = re.compile(r"(?:(\w+)://)?(?:(.*)@)?([^@]*?)/?", re.DOTALL)
_SERVER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::([1-9][0-9]{0,4}))?", re.ASCII)


class Proxy(NamedTuple):
    scheme: str
    host: str
    port: int
    user: str = ""
    password: str = ""

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def url(self) -> str:
        login = f"{quote(self.user, '')}:{quote(self.password, '')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{login}{host}:{self.port}"


def parse_proxy(url: str, resolve: Callable[[str], str] = str) -> Proxy | None:
    """The parts of a proxy's URL, with `resolve` filling in `${NAME}`. None if it is not one."""
    if REFERENCE.fullmatch(url):
        url, resolve = resolve(url), str
    parts = _URL.fullmatch(url)
    server = parts and _SERVER.fullmatch(resolve(parts[3]).lower())
    if not (parts and server) or (scheme := (parts[1] or "http").lower()) not in _PORTS:
        return None
    user, _, password = resolve(unquote(parts[2] or "")).partition(":")
    port = int(server[3] or _PORTS[scheme])
    proxy = Proxy(scheme, server[1] or server[2], port, user, password)
    return proxy if port <= HIGHEST_PORT else None


def proxy_of(site_name: str, written: str | None, secrets: Secrets) -> Proxy | None:
    """A site's own proxy, if it has one. Raises ConfigError if its variables do not make one."""
    if written is None or written == DIRECT:
        return None
    proxy = parse_proxy(written, secrets.resolve)
    if proxy is None:
        raise ConfigError(f"The `proxy` of site {site_name!r} is not one. {HOW_TO_WRITE}")
    return proxy


def _read(value: Any) -> str:
    if value is False or str(value).strip().lower() in (DIRECT, "direct"):
        return DIRECT
    if not isinstance(value, str):
        raise UsageError(HOW_TO_WRITE)
    url: str = text(check_references).read(value)
    if parse_proxy(url, lambda part: REFERENCE.sub("1", part)) is None:
        raise UsageError(f"It is no HTTP or SOCKS5 proxy. {HOW_TO_WRITE}")
    return url


PROXY = Kind(_read, {"anyOf": [{"type": "string", "minLength": 1}, {"const": False}]})
