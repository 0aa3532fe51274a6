"""Who may use the page, and what a browser may do with what it is sent."""

import hmac
import time
from collections import deque
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from flask import Response, request
from msgspec import Struct

from sitewatch.config.load import load_config
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError

PASSWORD_VARIABLE = "SITEWATCH_PASSWORD"
WRONG_PASSWORDS_A_MINUTE = 30
_MINUTE = 60  # seconds
_SHUT = (
    f"This page is shut, since its password is missing or cannot be read. Set {PASSWORD_VARIABLE}"
    " in the .env beside the configuration."
)

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access(Struct, frozen=True, kw_only=True):
    """The host names that the page answers to."""

    names: frozenset[str] = frozenset()  # that the page is reached by, besides the loopback ones
    all_interfaces: bool = False  # it listens on every address of the machine

    @property
    def needs_password(self) -> bool:
        """Whether other machines could reach it."""
        return self.all_interfaces or not all(map(is_loopback, self.names))


def password_in(folder: Path) -> str | None:
    """The page's password as it is now. Raises ConfigError if it cannot be read."""
    secrets = Secrets(folder)
    return secrets.resolve(f"${{{PASSWORD_VARIABLE}}}") if secrets.has(PASSWORD_VARIABLE) else None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Gate:
    """Refuses a request before any view sees it. A refusal tells nothing of the store."""

    def __init__(self, access: Access, config: Path) -> None:
        self._access, self._config = access, config
        self._review_host: str | None = None
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=10_000)

    def __call__(self) -> Response | None:
        try:
            password = password_in(self._config.parent)
        except ConfigError:
            return _refusal(503, _SHUT)
        host = _host_name(request.headers.get("Host", ""))
        if not self._is_our_name(host) and not (password and self._is_review_host(host)):
            return _refusal(
                403,
                "This page does not answer to that host name. Use the address that `sitewatch"
                " serve` printed, or start it with --allow-host NAME.",
            )
        if request.method not in ("GET", "HEAD") and _is_cross_site():
            return _refusal(403, "Another site sent this request, so nothing was changed.")
        if password:
            return self._ask_for(password)
        return _refusal(503, _SHUT) if self._access.needs_password else None

    def _is_review_host(self, host: str) -> bool:
        """While the configuration has a mistake, its last `review_url` counts."""
        if host != self._review_host:
            with suppress(ConfigError):
                url = load_config(self._config).review_url
                self._review_host = urlsplit(url).hostname if url else None
        return host == self._review_host

    def _is_our_name(self, host: str) -> bool:
        """Whether to answer to `host`. A foreign page may have pointed any other name here."""
        if is_loopback(host) or host in self._access.names:
            return True
        try:
            ip_address(host)
        except ValueError:
            return False
        return self._access.all_interfaces

    def _ask_for(self, password: str) -> Response | None:
        """A refusal, or None if the request brings the password."""
        now, client = time.monotonic(), request.remote_addr
        wrong = sum(now - at < _MINUTE and who == client for at, who in tuple(self._wrong))
        if wrong >= WRONG_PASSWORDS_A_MINUTE:
            retry = {"Retry-After": str(_MINUTE)}
            return _refusal(429, "Too many wrong passwords. Wait a minute.", retry)
        if given := request.authorization and request.authorization.password:
            if hmac.compare_digest(given.encode(), password.encode()):
                return None
            self._wrong.append((now, client))
        return _refusal(
            401,
            f"Sign in with any user name, and the password that {PASSWORD_VARIABLE} holds.",
            {"WWW-Authenticate": 'Basic realm="sitewatch", charset="UTF-8"'},
        )


def add_headers(response: Response) -> Response:
    """The response, with each security header that its view has not set."""
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else (urlsplit(f"//{header}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_cross_site() -> bool:
    """Whether another site made a browser send this request.

    A browser sends one of these headers with every POST. Other programs cannot be misled so.
    """
    if relation := request.headers.get("Sec-Fetch-Site"):
        return relation != "same-origin"
    source = request.headers.get("Origin") or request.headers.get("Referer")
    return bool(source) and str(source).split("/")[2:3] != [request.headers["Host"]]


def _refusal(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return Response(reason + "\n", status, headers, mimetype="text/plain")
