"""A run, from the request to the report. `scrapy crawl`, `check` and Python all come here."""

from collections.abc import Mapping
from pathlib import Path
from secrets import token_hex
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import Clock, stamp, utc_now
from sitewatch.config.model import Config, Site
from sitewatch.config.secrets import Secrets
from sitewatch.errors import UsageError
from sitewatch.operations import delivery, heartbeat, mirroring, pruning, reports
from sitewatch.operations.observer import Observer
from sitewatch.report.shape import Report
from sitewatch.store import journal, locks, pages, runs, sites
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.structure.cadence import due_modes
from sitewatch.structure.events import Event
from sitewatch.structure.outcome import Findings, Job
from sitewatch.structure.urls import address_of
from sitewatch.vocabulary import Mode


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

    @property
    def exit_status(self) -> int:
        return int(bool(self.problems) or not all(s.ok for s in self.report.scrape_sessions))


def run_check(
    config: Config,
    request: RunRequest,
    *,
    clock: Clock = utc_now,
    observer: Observer | None = None,
    settings: Mapping[str, Any] | None = None,
) -> RunResult:
    """It runs Scrapy in this process, which can be done once. `settings` are Scrapy's."""
    observer = observer or Observer()
    chosen = _chosen_sites(config, request)
    secrets = Secrets(config.folder)
    _refuse_before_any_request(chosen, secrets, request)
    delivery.refuse_unusable(config, secrets)
    mirroring.refuse_unusable(config, secrets)
    is_single_pages = bool(request.pages) and not request.sites
    lock = None if is_single_pages else "due" if request.due else request.mode
    with locks.turn(config.data, lock, observer.waiting), Store(config.data) as store:
        run_id, started = token_hex(6), clock()
        jobs = [job for site in chosen if (job := _job(store, site, request, clock))]

        def finish(job: Job, findings: Findings, staging: Staging) -> list[Event]:
            from sitewatch.verdict.commit import commit_site

            return commit_site(
                job.site,
                findings,
                staging,
                run_id=run_id,
                hold=request.hold,
                now=stamp(clock()),
                on_events=lambda site, events: delivery.enqueue(
                    store, config, run_id, site, events, clock()
                ),
            )

        mode = _mode(request, jobs)
        if jobs:
            from sitewatch.operations.engine import run_spider
            from sitewatch.spiders.base import Assignment

            observer.starting(sum(pages.count_watched(store, job.site.name) for job in jobs))
            assignment = Assignment(
                jobs=jobs,
                store=store,
                secrets=secrets,
                clock=clock,
                browser=config.browser,
                on_check=observer.checked,
                finish=finish,
                holds=sites.holds(store, started),
            )
            run_spider(mode, assignment, observer, settings or {})
        if request.accept:
            _accept_checked(store, jobs, run_id)
        covered = [job.site for job in jobs] if request.due else chosen
        report = reports.run_report(store, covered, run_id, mode, started, clock())
        problems = delivery.send_owed(store, config, secrets, clock)
        problems += mirroring.update(store, config, secrets, clock)
        reports.publish(store, report, Path(request.report_file) if request.report_file else None)
        pruning.apply_retention(store, [job.site for job in jobs if "full" in job.modes], clock())
        if mode == "full":
            pruning.expire_reports(config, clock())
        problems += heartbeat.beat(config, secrets, report, is_sound=not problems)
        return RunResult(report, tuple(problems))


def _chosen_sites(config: Config, request: RunRequest) -> list[Site]:
    names = dict.fromkeys([*request.sites, *request.pages])
    chosen = [config.site(name) for name in names] or list(config.sites)
    if not chosen:
        raise UsageError(f"{config.path} has no site yet. Add one with: sitewatch add URL")
    limits = {"max_depth": request.max_depth, "max_pages": request.max_pages}
    given = {key: value for key, value in limits.items() if value is not None}
    return [replace(site, **given) for site in chosen]


def _refuse_before_any_request(chosen: list[Site], secrets: Secrets, request: RunRequest) -> None:
    for site in chosen:
        for value in site.headers.values():
            secrets.resolve(value)
    if request.report_file and Path(request.report_file).is_dir():
        raise UsageError(f"{request.report_file} is a folder. Name a file for the report.")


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
                page = pages.find(store, job.site.name, address_of(url, job.site.ignore_params).key)
                if page and page.run_id == run_id and page.result != "failed":
                    journal.accept(store, page)


def _mode(request: RunRequest, jobs: list[Job]) -> Mode:
    """The run is named after the widest mode in it."""
    modes = {mode for job in jobs for mode in job.modes}
    if not request.due:
        return request.mode if modes or not jobs else "quick"
    return "full" if "full" in modes else "quick" if "quick" in modes else "discover"
