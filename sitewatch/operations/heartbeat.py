"""Tells an outside service that a run went well, so that it notices when runs stop."""

from sitewatch import __version__
from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError
from sitewatch.report.shape import Report

_SECONDS = 10
_TRIES = 2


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
    import asyncio

    async def fetch_all() -> list[str | None]:
        return await asyncio.gather(*(_failure_of(url, secrets) for url in due))

    return [
        f"The heartbeat of {site} was not delivered: {failure}"
        for site, failure in zip(due.values(), asyncio.run(fetch_all()), strict=True)
        if failure
    ]


async def _failure_of(written: str, secrets: Secrets) -> str | None:
    """It never holds the URL, which is all that it takes to fake a heartbeat."""
    import aiohttp

    try:
        url = secrets.resolve(written)
    except ConfigError as error:
        return str(error)
    async with aiohttp.ClientSession(
        headers={"User-Agent": f"sitewatch/{__version__}"},
        timeout=aiohttp.ClientTimeout(total=_SECONDS),
        trust_env=True,
    ) as session:
        for _ in range(_TRIES):
            try:
                async with session.get(url) as response:
                    if response.status < 300:
                        return None
                    failure = f"the service answered HTTP {response.status}"
            except TimeoutError:
                failure = f"the service did not answer within {_SECONDS} seconds"
            except (ValueError, aiohttp.NonHttpUrlClientError):
                failure = "its value is not an http or https URL"
            except aiohttp.ClientError as error:
                failure = f"the service could not be reached ({type(error).__name__})"
    return f"{failure}. Check `heartbeat`. The next run tries again."
