"""Tells an outside service that a run went well, so that it notices when runs stop."""

from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.runs.shape import Report

_AT_ONCE = 16


def beat(config: Config, secrets: Secrets, report: Report, *, is_sound: bool) -> list[str]:
    """Returns what went wrong. A URL that sites share is fetched once, if all of them are well."""
    written = {site.name: site.heartbeat for site in config.sites if site.heartbeat}
    sessions = [session for session in report.scrape_sessions if session.site in written]
    unwell = {written[session.site] for session in sessions if not session.ok}
    due = {
        written[s.site]: s.site for s in sessions if s.requests and written[s.site] not in unwell
    }
    if not (is_sound and due):
        return []
    from concurrent.futures import ThreadPoolExecutor

    from sitewatch.notify.heartbeat import failure_of

    with ThreadPoolExecutor(_AT_ONCE) as threads:
        failures = list(threads.map(lambda url: failure_of(url, secrets), due))
    return [
        f"The heartbeat of {site} was not delivered. {failure}"
        for site, failure in zip(due.values(), failures, strict=True)
        if failure
    ]
