"""One call to a receiver: webhooks, a deadline, and why a message did not arrive.

What libraries and servers say may quote the address or a token, so only an error's type counts.
"""

import hmac
import logging
import smtplib
import socket
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from http import HTTPStatus
from threading import Thread
from typing import Any

import msgspec
import requests
from requests.adapters import HTTPAdapter

from sitewatch import __version__
from sitewatch.notify.targets import Endpoint
from sitewatch.tls import trusted_context

DEADLINE_SECONDS = 60  # for a whole message
_SMTP_TOO_LARGE = 552
_REFUSED_MAIL = "the mail server refused the sender, a recipient or the message"
TIMEOUT_SECONDS = 10  # of silence on a connection


class NotDelivered(Exception):
    """Its text completes "not delivered, because …"."""


class TooLarge(NotDelivered):
    """A smaller message may be taken."""


def failure_for_status(status: int) -> NotDelivered:
    """The failure that an HTTP status outside 2xx stands for."""
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return TooLarge(f"it answered HTTP {status}, which means that the message is too large")
    is_redirect = HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST
    hint = ", a redirect, which is not followed" if is_redirect else ""
    return NotDelivered(f"it answered HTTP {status}{hint}")


def failure_for_error(error: BaseException) -> NotDelivered:
    """The reason for an error of requests, smtplib or a socket."""
    causes = list(_causes(error))
    if isinstance(error, smtplib.SMTPResponseException) and error.smtp_code == _SMTP_TOO_LARGE:
        return TooLarge("the mail server found the message too large, or the mailbox full")
    # The most telling first: all of them are kinds of OSError.
    reasons: dict[type[BaseException], str] = {
        ssl.SSLCertVerificationError: "its TLS certificate could not be verified",
        requests.exceptions.ProxyError: "the proxy could not be reached, or refused the call",
        smtplib.SMTPAuthenticationError: "the mail server refused the login",
        smtplib.SMTPSenderRefused: _REFUSED_MAIL,
        smtplib.SMTPRecipientsRefused: _REFUSED_MAIL,
        smtplib.SMTPDataError: _REFUSED_MAIL,
        smtplib.SMTPNotSupportedError: "no TLS connection could be made, or no login is offered",
        ssl.SSLError: "no TLS connection could be made",
        ConnectionRefusedError: "it refused the connection",
        TimeoutError: "it did not answer in time",
        socket.gaierror: "its host is unknown",
        requests.exceptions.InvalidURL: "its address, or the proxy's, is not a valid URL",
        requests.exceptions.InvalidSchema: "its address, or the proxy's, is not http or https",
        OSError: "the connection failed",
    }
    for kind, reason in reasons.items():
        if any(isinstance(cause, kind) for cause in causes):
            return NotDelivered(reason)
    if isinstance(error, UnicodeEncodeError):
        return NotDelivered("a mail login can only hold ASCII characters, as can a header")
    return NotDelivered("the service did not accept it")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def silence_libraries() -> None:
    """Keeps the libraries' logs to themselves: they hold the URLs that were called."""
    for name in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logger = logging.getLogger(name)
        logger.propagate = False
        if not logger.handlers:
            logger.addHandler(logging.NullHandler())


def with_deadline(send: Callable[[], None], seconds: float = DEADLINE_SECONDS) -> None:
    """Calls `send`, and raises `NotDelivered` if it fails or takes longer than `seconds`.

    A socket's timeout starts anew with each byte, so it would not stop a trickling target.
    """
    sent: Future[None] = Future()

    def attempt() -> None:
        try:
            send()
            sent.set_result(None)
        except NotDelivered as failure:
            sent.set_exception(failure)
        except Exception as error:
            sent.set_exception(failure_for_error(error))

    # A daemon, so that the process can end without it.
    Thread(target=attempt, daemon=True).start()
    if not wait([sent], seconds).done:
        raise NotDelivered("it did not answer in time")
    sent.result()


def post_json(endpoint: Endpoint, payload: object) -> None:
    """POSTs it, signed if the endpoint has a key. Raises `NotDelivered` unless a 2xx answers."""
    post_body(endpoint, msgspec.json.encode(payload))


def post_body(endpoint: Endpoint, body: bytes) -> None:
    """The same, for JSON that is already written."""
    headers = {"Content-Type": "application/json"}
    if endpoint.key:
        signature = hmac.new(endpoint.key.encode(), body, "sha256").hexdigest()
        headers["X-Sitewatch-Signature"] = f"sha256={signature}"

    def send() -> None:
        # A redirect would turn the POST into a GET, and a login page's 200 into a delivery.
        with (
            new_session() as session,
            session.post(
                endpoint.url,
                body,
                headers=headers,
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as answer,
        ):
            if not HTTPStatus.OK <= answer.status_code < HTTPStatus.MULTIPLE_CHOICES:
                raise failure_for_status(answer.status_code)

    with_deadline(send)


def ping(url: str) -> None:
    """GETs a heartbeat's URL. Raises `NotDelivered`."""

    def send() -> None:
        with (
            new_session() as session,
            session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as answer,
        ):
            if not answer.ok:
                raise failure_for_status(answer.status_code)

    with_deadline(send, TIMEOUT_SECONDS)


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
    """A session that trusts the certificate authorities that pages do."""
    silence_libraries()
    session = requests.Session()
    session.headers["User-Agent"] = f"sitewatch/{__version__}"
    for scheme in ("http://", "https://"):
        session.mount(scheme, TrustingAdapter())
    return session
