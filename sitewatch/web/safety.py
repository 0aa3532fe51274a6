"""Who may use the page and the API, and what a browser may do with what it is sent."""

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
TOKEN_VARIABLE = "SITEWATCH_TOKEN"
WRONG_PASSWORDS_A_MINUTE = 30  # and as many wrong tokens
GUESSES_WAIT = 60  # seconds
UNKNOWN_HOST = (
    "sitewatch does not answer to that host name. Use the address that `sitewatch serve` printed,"
    " or start it with --allow-host NAME."
)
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
    return _secret_in(folder, PASSWORD_VARIABLE)


def token_in(folder: Path) -> str | None:
    """The API's token as it is now. Raises ConfigError if it cannot be read."""
    return _secret_in(folder, TOKEN_VARIABLE)


def _secret_in(folder: Path, name: str) -> str | None:
    secrets = Secrets(folder)
    return secrets.resolve(f"${{{name}}}") if secrets.has(name) else None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class HostNames:
    """The names that the page and the API answer to."""

    def __init__(self, access: Access, config: Path) -> None:
        self._access, self._config = access, config
        self._review_host: str | None = None

    def has_requested(self, *, is_locked: bool) -> bool:
        """Whether the request names one. That of `review_url` counts only behind a secret."""
        host = _host_name(request.headers.get("Host", ""))
        return self._is_our_name(host) or (is_locked and self._is_review_host(host))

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


class Guesses:
    """Compares what a request brings with a secret, and counts each client's wrong guesses."""

    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=10_000)

    def are_used_up(self) -> bool:
        start, client = time.monotonic() - GUESSES_WAIT, request.remote_addr
        wrong = sum(at > start and who == client for at, who in tuple(self._wrong))
        return wrong >= WRONG_PASSWORDS_A_MINUTE

    def is_right(self, given: bytes, secret: str) -> bool:
        if hmac.compare_digest(given, secret.encode(errors="surrogateescape")):
            return True
        if given:
            self._wrong.append((time.monotonic(), request.remote_addr))
        return False


class Gate:
    """Refuses a request before any view sees it. A refusal tells nothing of the store."""

    def __init__(self, access: Access, config: Path) -> None:
        self._access, self._config = access, config
        self._hosts, self._guesses = HostNames(access, config), Guesses()

    def __call__(self) -> Response | None:
        try:
            password = password_in(self._config.parent)
        except ConfigError:
            return _refusal(503, _SHUT)
        if not self._hosts.has_requested(is_locked=bool(password)):
            return _refusal(403, UNKNOWN_HOST)
        if request.method not in ("GET", "HEAD") and _is_cross_site():
            return _refusal(403, "Another site sent this request, so nothing was changed.")
        if password:
            return self._ask_for(password)
        return _refusal(503, _SHUT) if self._access.needs_password else None

    def _ask_for(self, password: str) -> Response | None:
        """A refusal, or None if the request brings the password."""
        if self._guesses.are_used_up():
            retry = {"Retry-After": str(GUESSES_WAIT)}
            return _refusal(429, "Too many wrong passwords. Wait a minute.", retry)
        given = request.authorization
        # A bearer token may be written as parameters, one of which is named `password`.
        typed = given.password if given and given.type == "basic" else None
        if self._guesses.is_right((typed or "").encode(), password):
            return None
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
