"""What `status --json` prints, and how it is put together from the store.

docs/troubleshooting.md explains each field.
"""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from urllib.parse import urlsplit

from msgspec import Struct, convert

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Site
from sitewatch.sitewide.cadence import is_ahead, shortest_quick
from sitewatch.status import queries
from sitewatch.status.language_model import ModelStatus, model_status
from sitewatch.status.queries import (
    CheckCounts,
    DeadRegion,
    FailingPages,
    LargeTextChange,
    SectionSwing,
    UnstablePage,
)
from sitewatch.store import coverage, outbox
from sitewatch.store.database import Store, has_store
from sitewatch.store.runs import last_started
from sitewatch.store.sites import holds
from sitewatch.vocabulary import Health, Limit, Mode

_LARGE_CHANGES_FOR = timedelta(days=7)
_UNSTABLE_FOR = timedelta(days=70)  # ten weekly checks
_RUNS_READ = 30  # from which the usual rates are taken
# A run is overdue half an interval after its time, since schedulers drift, or else after this.
_LONGEST_GRACE = timedelta(days=1)
# A rate is high at twice the usual, if it is also five points above: twice almost none is little.
_HIGH_FACTOR = 2
_HIGH_MARGIN = 0.05


class Rate(Struct, frozen=True):
    """A share of checks, from 0 to 1. `usual` is None until earlier runs show one."""

    recent: float
    usual: float | None
    is_high: bool


class Overdue(Struct, frozen=True):
    mode: Mode
    due_at: str


class SiteStatus(Struct, kw_only=True):
    site: str
    url: str
    health: Health = "ok"
    paused_by_user: bool = False
    needs_attention: bool = False
    last_run: str | None = None
    last_success: str | None = None
    last_runs: dict[Mode, str] = {}
    overdue: list[Overdue] = []
    retry_after: str | None = None
    docs_count: int = 0
    missing: int = 0
    moved: int = 0
    broken_links: int = 0
    pending: int = 0
    truncated_by: Limit | None = None
    notes: tuple[str, ...] = ()  # of the last crawl, on the links that it left alone
    error_rate: Rate | None = None
    timeout_rate: Rate | None = None
    failing: list[FailingPages] = []
    dead_regions: list[DeadRegion] = []
    section_swings: list[SectionSwing] = []
    large_text_changes: list[LargeTextChange] = []
    unstable_pages: list[UnstablePage] = []


class Undelivered(Struct, frozen=True, kw_only=True):
    """The messages that one target of a route has not had."""

    route: str
    target: str
    owed: int
    parked: int
    events: int
    oldest_at: str | None
    last_attempt_at: str | None
    last_error: str | None


class Status(Struct, kw_only=True):
    at: str
    sites: list[SiteStatus]
    outbox: list[Undelivered] = []
    model: ModelStatus | None = None


def status_of(config: Config, now: datetime, sites: Sequence[Site] = ()) -> Status:
    """The status of the sites given, or of all. Before the first run it creates no store."""
    sites = sites or config.sites
    if not has_store(config.data):
        unchecked = [SiteStatus(site=s.name, url=s.url) for s in sites]
        return Status(at=stamp(now), sites=unchecked, model=model_status(None, config, now))
    with Store(config.data) as store, store.snapshot():
        waiting = [each for each in outbox.backlogs(store) if each.owed or each.parked]
        return Status(
            at=stamp(now),
            sites=[site_status(store, site, now) for site in sites],
            outbox=convert(waiting, list[Undelivered], from_attributes=True),
            model=model_status(store, config, now),
        )


def site_status(store: Store, site: Site, now: datetime) -> SiteStatus:
    """How one site is doing at the time `now`."""
    name = site.name
    overview = queries.overview(store, name)
    if overview is None:
        return SiteStatus(site=name, url=site.url)
    found = SiteStatus(site=name, url=site.url, **overview._asdict())
    found.last_runs = last_started(store, name)
    found.paused_by_user = bool(overview.paused_by_user)
    if found.paused_by_user:
        found.health = "paused"
    else:
        found.overdue = _overdue(site, found.last_runs, now)
    found.truncated_by = coverage.limit_reached(store, site)
    found.notes = coverage.last_crawl(store, name).notes
    if until := holds(store, now).get(urlsplit(site.url).netloc):
        found.retry_after = stamp(until)
    found.error_rate, found.timeout_rate = _rates(queries.run_counts(store, name, _RUNS_READ))
    if queries.has_faults(store, name):
        found.failing = queries.failing(store, name)
        found.dead_regions = queries.dead_regions(store, name)
    found.section_swings, found.large_text_changes = queries.large_changes(
        store, name, stamp(now - _LARGE_CHANGES_FOR)
    )
    found.unstable_pages = queries.unstable_pages(store, name, stamp(now - _UNSTABLE_FOR))
    found.needs_attention = _needs_attention(found)
    return found


def _needs_attention(site: SiteStatus) -> bool:
    has_stopped = site.health != "ok" or bool(site.overdue or site.retry_after)
    # A depth is how many users draw the edge of a site, so it is shown but raises no alarm.
    is_cut = site.truncated_by == "max_pages"
    has_high_rate = any(rate.is_high for rate in (site.error_rate, site.timeout_rate) if rate)
    has_faults = any((site.failing, site.dead_regions))
    has_odd_pages = any((site.section_swings, site.large_text_changes, site.unstable_pages))
    return any((has_stopped, is_cut, has_high_rate, has_faults, has_odd_pages))


def _overdue(site: Site, last_runs: dict[Mode, str], now: datetime) -> list[Overdue]:
    """The modes whose next run is late.

    A full run does the work of the other two. Many users never run `discover`, and need not.
    """
    if "full" not in last_runs:
        return []
    cadences: dict[Mode, timedelta] = {"full": site.full_every, "quick": shortest_quick(site)}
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


def _rates(runs: list[CheckCounts]) -> tuple[Rate | None, Rate | None]:
    """The rates of errors and of timeouts, from the counts of runs, newest first.

    A run that checked a page or two says little, so the newest are pooled until they hold half as
    many checks as the largest.
    """
    if not runs:
        return None, None
    enough = max(run.checked for run in runs) / 2
    pooled = bisect_left(list(accumulate(run.checked for run in runs)), enough) + 1
    recent, earlier = runs[:pooled], runs[pooled:]
    return _rate(recent, earlier, "failed"), _rate(recent, earlier, "timeouts")


def _rate(latest: list[CheckCounts], earlier: list[CheckCounts], kind: str) -> Rate:
    def share(runs: list[CheckCounts]) -> float:
        return float(sum(getattr(run, kind) for run in runs) / sum(run.checked for run in runs))

    recent, usual = share(latest), share(earlier) if earlier else 0
    is_high = recent >= max(_HIGH_FACTOR * usual, usual + _HIGH_MARGIN)
    return Rate(round(recent, 4), round(usual, 4) if earlier else None, is_high)
