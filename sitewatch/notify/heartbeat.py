"""Tells an outside service that a run went well, so that it notices when runs stop."""

from collections.abc import Iterable

from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError

_AT_ONCE = 16
_TRIES = 2


def beat(
    config: Config, secrets: Secrets, *, checked: Iterable[str], unwell: Iterable[str]
) -> list[str]:
    """Fetches the heartbeats of the `checked` sites. Returns a sentence for each that failed.

    A URL that sites share is fetched once, and only if none of them is `unwell`.
    """
    urls = {site.name: site.heartbeat for site in config.sites if site.heartbeat}
    withheld = {urls.get(site) for site in unwell}
    due = {urls[site]: site for site in checked if site in urls and urls[site] not in withheld}
    if not due:
        return []
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_AT_ONCE) as threads:
        failures = list(threads.map(lambda url: _failure_of(url, secrets), due))
    return [
        f"The heartbeat of {site} was not delivered. {failure}"
        for site, failure in zip(due.values(), failures, strict=True)
        if failure
    ]


def _failure_of(written: str, secrets: Secrets) -> str | None:
    """Fetches the URL. A failure never holds it: it is all that it takes to fake a heartbeat."""
    from sitewatch.notify.transport import NotDelivered, ping

    try:
        url = secrets.resolve(written)
    except ConfigError as error:
        return str(error)
    if not url.lower().startswith(("http://", "https://")):
        return "The value of `heartbeat` is not an http or https URL. Correct it."
    for _ in range(_TRIES):
        try:
            ping(url)
        except NotDelivered as failure:
            reason = str(failure)
        else:
            return None
    return f"{reason[0].upper()}{reason[1:]}. Check `heartbeat`. The next run tries again."
