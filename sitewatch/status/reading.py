"""What an operator watches of each site, read from the store."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from msgspec import convert

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Site
from sitewatch.sitewide.cadence import is_ahead
from sitewatch.status import page_queries as status_pages
from sitewatch.status.shape import Overdue, Rate, SiteStatus, Status, Undelivered
from sitewatch.store import outbox
from sitewatch.store import status as stored
from sitewatch.store.database import FILE_NAME, Store
from sitewatch.store.sites import holds
from sitewatch.store.status import Counts
from sitewatch.vocabulary import Mode

_UPHEAVALS_FOR = timedelta(days=7)
_UNSTABLE_FOR = timedelta(days=70)  # ten weekly checks
_RUNS_READ = 30
_LONGEST_GRACE = timedelta(days=1)


def status_of(config: Config, now: datetime, sites: Sequence[Site] = ()) -> Status:
    """Of the sites given, or of all. Before the first run it creates no store."""
    sites = sites or config.sites
    if not (config.data / FILE_NAME).exists():
        return Status(at=stamp(now), sites=[SiteStatus(site=s.name, url=s.url) for s in sites])
    with Store(config.data) as store:
        stored.hold_still(store)
        waiting = [each for each in outbox.backlogs(store) if each.owed or each.parked]
        return Status(
            at=stamp(now),
            sites=[site_status(store, site, now) for site in sites],
            outbox=convert(waiting, list[Undelivered], from_attributes=True),
        )


def site_status(store: Store, site: Site, now: datetime) -> SiteStatus:
    name = site.name
    standing = stored.standing(store, name)
    if standing is None:
        return SiteStatus(site=name, url=site.url)
    found = SiteStatus(site=name, url=site.url, **standing._asdict())
    found.last_runs = stored.last_started(store, name)
    found.paused_by_user = bool(standing.paused_by_user)
    if found.paused_by_user:
        found.health = "paused"
    else:
        found.overdue = _overdue(site, found.last_runs, now)
    found.truncated_by = stored.limit_reached(store, site)
    found.notes = stored.last_crawl(store, name).notes
    if until := holds(store, now).get(urlsplit(site.url).netloc):
        found.retry_after = stamp(until)
    found.error_rate, found.timeout_rate = _rates(stored.run_counts(store, name, _RUNS_READ))
    if stored.has_faults(store, name):
        found.failing = stored.failing(store, name)
        found.dead_regions = stored.dead_regions(store, name)
    found.section_swings, found.large_text_changes = status_pages.upheavals(
        store, name, stamp(now - _UPHEAVALS_FOR)
    )
    found.unstable_pages = status_pages.unstable(store, name, stamp(now - _UNSTABLE_FOR))
    found.needs_attention = _needs_attention(found)
    return found


def _needs_attention(site: SiteStatus) -> bool:
    return (
        site.health != "ok"
        # A depth is how many users draw the edge of a site, so it is shown but raises no alarm.
        or site.truncated_by == "max_pages"
        or any(rate and rate.is_high for rate in (site.error_rate, site.timeout_rate))
        or any((site.overdue, site.retry_after, site.failing, site.dead_regions))
        or any((site.section_swings, site.large_text_changes, site.unstable_pages))
    )


def _overdue(site: Site, last_runs: dict[Mode, str], now: datetime) -> list[Overdue]:
    """A full run does the work of the other two. Many users never run `discover`, and need not."""
    if "full" not in last_runs:
        return []
    intervals = [rule.quick_every for rule in site.overrides if rule.quick_every is not None]
    cadences: dict[Mode, timedelta] = {
        "full": site.full_every,
        "quick": min([site.quick_every, *intervals]),
    }
    if site.crawl and "discover" in last_runs:
        cadences["discover"] = site.discover_every
    late = []
    for mode, every in cadences.items():
        starts = [datetime.fromisoformat(last_runs[m]) for m in (mode, "full") if m in last_runs]
        # A start in the future came from a wrong clock, and must not hide a schedule that stopped.
        past = [start for start in starts if not is_ahead(start, now)]
        due = max(past) + every if past else now
        if not past or now > due + min(every / 2, _LONGEST_GRACE):
            late.append(Overdue(mode, stamp(due)))
    return late


def _rates(runs: list[tuple[int, int, int]]) -> tuple[Rate | None, Rate | None]:
    """Of errors and of timeouts. Runs come newest first.

    A run that checked a page or two says little, so the newest are pooled until they hold half as
    many checks as the largest.
    """
    if not runs:
        return None, None
    enough, taken, checks = max(runs)[0] / 2, 0, 0
    while checks < enough:
        checks += runs[taken][0]
        taken += 1
    recent, earlier = _total(runs[:taken]), _total(runs[taken:])
    return (
        _rate(recent.failed, recent.checked, earlier.failed, earlier.checked),
        _rate(recent.timeouts, recent.checked, earlier.timeouts, earlier.checked),
    )


def _total(runs: list[tuple[int, int, int]]) -> Counts:
    return Counts._make(map(sum, zip((0, 0, 0), *runs, strict=True)))


def _rate(bad: int, checks: int, earlier_bad: int, earlier_checks: int) -> Rate:
    recent = bad / checks
    usual = earlier_bad / earlier_checks if earlier_checks else None
    is_high = recent >= max(2 * (usual or 0), (usual or 0) + 0.05)
    return Rate(round(recent, 4), None if usual is None else round(usual, 4), is_high)
