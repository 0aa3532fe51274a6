"""When a run, a page or an audit is due."""

from datetime import datetime, timedelta

from sitewatch.config.model import Site
from sitewatch.vocabulary import Mode

_SLACK = timedelta(minutes=5)


def is_due(last: str | None, every: timedelta, now: datetime) -> bool:
    """Cron starts a little early or late. Without slack, an hourly job would skip hours."""
    return last is None or now - datetime.fromisoformat(last) >= every - min(every / 10, _SLACK)


def due_modes(site: Site, last_runs: dict[Mode, str], now: datetime) -> tuple[Mode, ...]:
    """What `check --due` runs for a site. A full run does the work of the other two."""
    last_full = last_runs.get("full")
    if is_due(last_full, site.full_every, now):
        return ("full",)
    intervals = [rule.quick_every for rule in site.overrides if rule.quick_every is not None]
    cadences: dict[Mode, timedelta] = {"discover": site.discover_every} if site.crawl else {}
    cadences["quick"] = min([site.quick_every, *intervals])
    return tuple(
        mode
        for mode, every in cadences.items()
        if is_due(max(last_runs.get(mode, ""), last_full or ""), every, now)
    )
