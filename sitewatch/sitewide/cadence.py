"""When a run or a page is due."""

from datetime import datetime, timedelta

from sitewatch.config.model import Site
from sitewatch.config.rules import rule_variants
from sitewatch.vocabulary import Mode

LONGEST_HOLD = timedelta(days=7)  # that a Retry-After can ask for

_SLACK = timedelta(minutes=5)
_HOUR = timedelta(hours=1)


def is_ahead(then: datetime, now: datetime) -> bool:
    """Whether a stored time is in the future, so that a clock was or is wrong."""
    return then > now + _SLACK


def is_due(last: str | None, every: timedelta, now: datetime) -> bool:
    """Whether `every` has passed since `last`, or nearly.

    Schedulers start late, some by half an hour. An hourly job must not skip hours for that.
    """
    if last is None:
        return True
    then = datetime.fromisoformat(last)
    if is_ahead(then, now) or now - then >= every - min(every / 10, _SLACK):
        return True
    seconds = every.total_seconds()
    is_next_period = now.timestamp() // seconds > then.timestamp() // seconds
    return every <= _HOUR and is_next_period and now - then >= every / 2


def due_modes(site: Site, last_runs: dict[Mode, str], now: datetime) -> tuple[Mode, ...]:
    """What `check --due` runs for a site. A full run does the work of the other two."""
    last_full = last_runs.get("full")
    if is_due(last_full, site.full_every, now):
        return ("full",)
    cadences: dict[Mode, timedelta] = {"discover": site.discover_every} if site.crawl else {}
    cadences["quick"] = shortest_quick(site)
    return tuple(
        mode
        for mode, every in cadences.items()
        if is_due(max(last_runs.get(mode, ""), last_full or ""), every, now)
    )


def is_page_due(site: Site, checked_at: str | None, every: timedelta, now: datetime) -> bool:
    """Whether this quick run is the one nearest to the page's time.

    It need not be past that time, since a page is checked some while after its run starts.
    """
    return (
        checked_at is None
        or every == shortest_quick(site)
        or is_ahead(datetime.fromisoformat(checked_at), now)
        or now - datetime.fromisoformat(checked_at) >= every - shortest_quick(site) / 2
    )


def shortest_quick(site: Site) -> timedelta:
    """How often a quick run is due: the least `quick_every` of any of the site's pages."""
    return min(rules.quick_every for rules in rule_variants(site))


def is_audit_due(site: Site, read_at: str, now: datetime) -> bool:
    """Whether a body was last read so long ago that a 304 is no longer taken for it."""
    then = datetime.fromisoformat(read_at)
    return is_ahead(then, now) or now - then >= site.audit_every
