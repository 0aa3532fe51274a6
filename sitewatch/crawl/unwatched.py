"""Says what is left unwatched on pages that are watched, for as long as it is."""

from collections import defaultdict

from sitewatch.crawl.checks import Checks
from sitewatch.store import pages
from sitewatch.store.staging import Staging
from sitewatch.wording.text import count

_MOST_NOTES = 10


def notes(checks: Checks, staging: Staging) -> list[str]:
    """A sentence for each gap, with the first page that has it and the number of others."""
    stored = pages.with_gaps(staging.store, staging.site)
    latest = {page.key: page for page in stored if checks.is_covered(page)} | checks.with_gaps
    urls: dict[str, list[str]] = defaultdict(list)
    for _, page in sorted(latest.items()):
        for gap in page.baseline.gaps if page.baseline and page.state == "live" else ():
            urls[gap].append(page.url)
    found = [f"On {first}{_and(len(others))}: {gap}" for gap, (first, *others) in urls.items()]
    more = [f"There are {len(found) - _MOST_NOTES} more such notes."] * (len(found) > _MOST_NOTES)
    return found[:_MOST_NOTES] + more


def _and(others: int) -> str:
    return f" and {count(others, 'other page')}" if others else ""
