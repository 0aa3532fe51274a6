"""One heartbeat."""

from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError
from sitewatch.notify.failures import NotDelivered, in_time, refusal
from sitewatch.notify.session import new_session

_SECONDS = 10
_TRIES = 2


def failure_of(written: str, secrets: Secrets) -> str | None:
    """Fetches the URL. A failure never holds it: it is all that it takes to fake a heartbeat."""
    try:
        url = secrets.resolve(written)
    except ConfigError as error:
        return str(error)
    if not url.lower().startswith(("http://", "https://")):
        return "The value of `heartbeat` is not an http or https URL. Correct it."
    for _ in range(_TRIES):
        try:
            in_time(lambda: _fetch(url), _SECONDS)
        except NotDelivered as failure:
            reason = str(failure)
        else:
            return None
    return f"{reason[0].upper()}{reason[1:]}. Check `heartbeat`. The next run tries again."


def _fetch(url: str) -> None:
    with new_session() as session, session.get(url, timeout=_SECONDS, stream=True) as answer:
        if not answer.ok:
            raise refusal(answer.status_code)
