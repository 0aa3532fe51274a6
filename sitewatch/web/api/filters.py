"""The `site` and `since` that several lists take."""

from datetime import datetime

from sitewatch.config.limits import Refused
from sitewatch.config.units import parse_since
from sitewatch.errors import UsageError
from sitewatch.store.sites import site_names
from sitewatch.web.api.sites import site_or_404
from sitewatch.web.context import now, store


def known_site(name: str | None) -> str | None:
    """The name, or a 404. A site that was removed from the configuration still has its history."""
    if name is not None and name not in site_names(store()):
        site_or_404(name)
    return name


def start_of(since: str) -> datetime:
    try:
        return parse_since(since, now(), "It")
    except UsageError as error:
        raise Refused(str(error), "since") from None
