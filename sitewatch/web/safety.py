"""Who may use the page, and what a browser may do with what it is sent."""

import hmac
import time
from collections import deque
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Response, request
from msgspec import Struct

PASSWORD_VARIABLE = "SITEWATCH_PASSWORD"
WRONG_PASSWORDS_A_MINUTE = 30
_MINUTE = 60  # seconds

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
    """The host names that the page answers to, and the password that it asks for."""

    names: frozenset[str] = frozenset()  # that the page is reached by, besides the loopback ones
    all_interfaces: bool = False  # it listens on every address of the machine
    password: str | None = None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Gate:
    """Refuses a request before any view sees it. A refusal tells nothing of the store."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=10_000)

    def __call__(self) -> Response | None:
        if not self._is_our_name(_host_name(request.headers.get("Host", ""))):
            return _refusal(
                403,
                "This page does not answer to that host name. Use the address that `sitewatch"
                " serve` printed, or start it with --allow-host NAME.",
            )
        if request.method not in ("GET", "HEAD") and _is_cross_site():
            return _refusal(403, "Another site sent this request, so nothing was changed.")
        return self._ask_for(self._access.password) if self._access.password else None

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
