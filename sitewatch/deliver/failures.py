"""Why a message did not arrive, in words that cannot hold a secret.

What libraries and servers say may quote the address or a token, so it is only ever matched here.
"""

import logging
import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread

DEADLINE_SECONDS = 60
_STATUS = re.compile(r"\b(?:error|status)[= ]([1-5][0-9]{2})\b")
_SYMPTOMS = {
    r"SMTPAuth|\(53[045],|AUTH extension": "the mail server refused the login",
    r"\((?:45[0-2]|55[0-4]),": "the mail server refused the sender, a recipient or the message",
    r"'ascii' codec": "a mail login can only hold ASCII characters",
    r"CERTIFICATE_VERIFY": "its TLS certificate could not be verified",
    r"\[SSL|STARTTLS": "no TLS connection could be made",
    r"refused": "it refused the connection",
    r"timed out|Timeout": "it did not answer in time",
    r"NameResolution|Name or service|name resolution|nodename|getaddrinfo": "its host is unknown",
    r"Connection ?[Ee]rror|Socket Exception|Connection aborted": "the connection failed",
}


class NotDelivered(Exception):
    """Its text completes "not delivered, because …"."""


def refusal(status: int) -> NotDelivered:
    hint = ", a redirect, which is not followed" if 300 <= status < 400 else ""
    return NotDelivered(f"it answered HTTP {status}{hint}")


def diagnosis(said: str) -> NotDelivered:
    if status := _STATUS.search(said):
        return refusal(int(status[1]))
    reasons = (reason for symptom, reason in _SYMPTOMS.items() if re.search(symptom, said))
    return NotDelivered(next(reasons, "the service did not accept it"))


def silence_libraries() -> None:
    """They log the URLs that they call."""
    for name in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logger = logging.getLogger(name)
        logger.propagate = False
        if not logger.handlers:
            logger.addHandler(logging.NullHandler())


def in_time(send: Callable[[], None], seconds: float = DEADLINE_SECONDS) -> None:
    """A socket's timeout starts anew with each byte, so a trickling target needs a deadline."""
    sent: Future[None] = Future()

    def attempt() -> None:
        try:
            send()
            sent.set_result(None)
        except NotDelivered as failure:
            sent.set_exception(failure)
        except Exception as error:
            sent.set_exception(diagnosis(f"{type(error).__name__} {error}"))

    # A daemon, so that the process can end without it.
    Thread(target=attempt, daemon=True).start()
    if not wait([sent], seconds).done:
        raise NotDelivered("it did not answer in time")
    sent.result()
