"""A run, from the request to the report. `scrapy crawl`, `check` and Python all come here."""

from collections.abc import Mapping
from pathlib import Path
from secrets import token_hex
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import Clock, utc_now
from sitewatch.config.model import Config, Site
from sitewatch.config.network import use_network_settings
from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.mirror import mirroring
from sitewatch.notify import delivery, heartbeat
from sitewatch.runs import reports
from sitewatch.runs.observer import Observer
from sitewatch.runs.shape import Report
from sitewatch.runs.work import Work, Workers
from sitewatch.sitewide.cadence import due_modes
from sitewatch.sitewide.outcome import Job
from sitewatch.sitewide.scope import Scope
from sitewatch.store import journal, locks, pages, pruning, runs, sites
from sitewatch.store import site_names as renaming
from sitewatch.store.backups import refuse_as_output
from sitewatch.store.database import Store
from sitewatch.store.renaming import rekey_named_pages
from sitewatch.vocabulary import Mode
from sitewatch.whole_files import is_url


class RunRequest(Struct, frozen=True, kw_only=True):
    mode: Mode = "full"
    sites: tuple[str, ...] = ()  # with no `pages` either: every site
    pages: dict[str, tuple[str, ...]] = {}  # single URLs to check, by site
    due: bool = False  # each site's cadence chooses its mode
    hold: bool = False
    accept: bool = False  # `pages` that could be checked are no longer held
    report_file: str | None = None
    max_depth: int | None = None
    max_pages: int | None = None


class RunResult(Struct, frozen=True):
    report: Report
    problems: tuple[str, ...] = ()  # beside those in the report, each a sentence
    least_status: int = 0
    warnings: tuple[str, ...] = ()  # they leave the exit status as it is

    @property
    def exit_status(self) -> int:
        is_sound = not self.problems and all(s.ok for s in self.report.scrape_sessions)
        return max(self.least_status, int(not is_sound))


def run_check(
    config: Config,
    request: RunRequest,
    *,
    clock: Clock = utc_now,
    observer: Observer | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: Workers | None = None,
) -> RunResult:
    """Without `workers` it runs Scrapy, with these `settings`. A process can do that once."""
    observer = observer or Observer()
    use_network_settings(config.folder)
    chosen, secrets = _chosen_sites(config, request), Secrets(config.folder)
    _refuse_before_any_request(config, request, secrets, fetched_here=[] if workers else chosen)
    is_single_pages = bool(request.pages) and not request.sites
    lock = None if is_single_pages else "due" if request.due else request.mode
    with locks.turn(config.data, lock, observer.waiting), Store(config.data) as store:
        started = clock()
        renaming.follow_renames(store, config)
        for site in chosen:
            rekey_named_pages(store, site)
        jobs = [job for site in chosen if (job := _job(store, site, request, clock))]
        work = Work(
            config=config,
            store=store,
            run_id=token_hex(6),
            jobs=jobs,
            hold=request.hold,
            clock=clock,
            observer=observer,
        )
        mode = _mode(request, jobs)
        errors = _crawl(work, mode, secrets, settings or {}, workers)
        if request.accept:
            _accept_checked(store, jobs, work.run_id)
        left_out = {job.site.name for job in jobs} - work.finished
        covered = [job.site for job in jobs] if request.due else chosen
        covered = [site for site in covered if site.name not in left_out]
        report = reports.run_report(store, covered, work.run_id, mode, started, clock())
        return _hand_over(work, request, secrets, report, errors)


def _crawl(
    work: Work, mode: Mode, secrets: Secrets, settings: Mapping[str, Any], workers: Workers | None
) -> list[SitewatchError]:
    if not work.jobs:
        return []
    work.observer.starting(sum(pages.count_watched(work.store, j.site.name) for j in work.jobs))
    try:
        if workers is None:
            from sitewatch.runs.engine import run_here

            run_here(work, mode, secrets, settings)
            return []
        errors = workers(work)
    finally:
        work.observer.finished()
    if errors and not work.finished:
        raise errors[0]
    return errors


def _hand_over(
    work: Work, request: RunRequest, secrets: Secrets, report: Report, errors: list[SitewatchError]
) -> RunResult:
    store, config, clock = work.store, work.config, work.clock
    problems = [str(error) for error in errors]
    problems += delivery.send_owed(store, config, secrets, clock)
    problems += mirroring.update(store, config, secrets, clock)
    pruning.apply_retention(store, [job.site for job in work.jobs if "full" in job.modes], clock())
    if report.mode == "full":
        pruning.expire_reports(config, clock())
    reports.publish(store, report, Path(request.report_file) if request.report_file else None)
    checked = [session.site for session in report.scrape_sessions if session.requests]
    unwell = [session.site for session in report.scrape_sessions if not session.ok]
    warnings = [] if problems else heartbeat.beat(config, secrets, checked=checked, unwell=unwell)
    least_status = max((error.exit_status for error in errors), default=0)
    return RunResult(report, tuple(problems), least_status, tuple(warnings))


def _chosen_sites(config: Config, request: RunRequest) -> list[Site]:
    names = dict.fromkeys([*request.sites, *request.pages])
    chosen = [config.site(name) for name in names] or list(config.sites)
    if not chosen:
        raise UsageError(f"{config.path} has no site yet. Add one with: sitewatch add URL")
    limits = {"max_depth": request.max_depth, "max_pages": request.max_pages}
    given = {key: value for key, value in limits.items() if value is not None}
    return [replace(site, **given) for site in chosen]


def _refuse_before_any_request(
    config: Config, request: RunRequest, secrets: Secrets, fetched_here: list[Site]
) -> None:
    delivery.refuse_unusable(config, secrets)
    mirroring.refuse_unusable(config, secrets)
    for site in fetched_here:
        for value in site.headers.values():
            secrets.resolve(value)
    if request.report_file and is_url(request.report_file):
        raise UsageError("The report takes a path on this machine, not a URL. Upload it after.")
    if request.report_file:
        refuse_as_output(config, Path(request.report_file))


def _job(store: Store, site: Site, request: RunRequest, clock: Clock) -> Job | None:
    if sites.state_of(store, site.name).paused_by_user:
        return None
    urls = request.pages.get(site.name, ())
    if urls and site.name not in request.sites:
        return Job(site=site, modes=(), pages=urls)
    if not request.due:
        return Job(site=site, modes=(request.mode,), pages=urls)
    modes = due_modes(site, runs.last_started(store, site.name), clock())
    return Job(site=site, modes=modes, due_only=True) if modes else None


def _accept_checked(store: Store, jobs: list[Job], run_id: str) -> None:
    with store.transaction():
        for job in jobs:
            for url in job.pages:
                page = pages.find(store, job.site.name, Scope(job.site).address(url).key)
                if page and page.run_id == run_id and page.result != "failed":
                    journal.accept(store, page)


def _mode(request: RunRequest, jobs: list[Job]) -> Mode:
    """The run is named after the widest mode in it."""
    modes = {mode for job in jobs for mode in job.modes}
    if not request.due:
        return request.mode if modes or not jobs else "quick"
    return "full" if "full" in modes else "quick" if "quick" in modes else "discover"
