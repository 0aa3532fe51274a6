"""A run: what was asked for, the sites that it covers, each site's commit, and its end."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config, Site
from sitewatch.config.network import use_network_settings
from sitewatch.config.proxies import proxy_of
from sitewatch.config.rules import texts_with_secrets
from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.events import Event
from sitewatch.mirror import mirroring
from sitewatch.notify import delivery, heartbeat
from sitewatch.runs.report import Report, publish, run_report
from sitewatch.sitewide.cadence import due_modes
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.sitewide.scope import Scope
from sitewatch.store import (
    events,
    journal,
    locks,
    lookup,
    model_records,
    pages,
    pruning,
    renaming,
    runs,
    sites,
)
from sitewatch.store.backups import refuse_as_output
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.vocabulary import Mode
from sitewatch.whole_files import is_url

SPIDER_ARGUMENTS = ("site", "report", "max_depth", "max_pages", "config")


class RunRequest(Struct, frozen=True, kw_only=True):
    """What a command or the Python API asks a run to do."""

    mode: Mode = "full"
    sites: tuple[str, ...] = ()  # with no `pages` either: every site
    pages: dict[str, tuple[str, ...]] = {}  # single URLs to check, by site
    due: bool = False  # each site's cadence chooses its mode
    hold: bool = False
    accept: bool = False  # `pages` that could be checked are no longer held
    report_file: str | None = None
    max_depth: int | None = None
    max_pages: int | None = None
    spider: str | None = None  # in place of the one that is named after the mode
    spider_arguments: dict[str, str] = {}

    @classmethod
    def from_arguments(cls, config: Config, mode: Mode, given: Mapping[str, str]) -> Self:
        """The request that a spider's `-a` arguments make."""
        return cls(
            mode=mode,
            sites=(lookup.site_named(config, given["site"]).name,) if "site" in given else (),
            report_file=given.get("report"),
            max_depth=_number(given, "max_depth", least=0),
            max_pages=_number(given, "max_pages", least=1),
        )


class RunResult(Struct, frozen=True):
    report: Report
    problems: tuple[str, ...] = ()  # beside those in the report, each a sentence
    least_status: int = 0
    warnings: tuple[str, ...] = ()  # they leave the exit status as it is

    @property
    def exit_status(self) -> int:
        is_sound = not self.problems and all(s.ok for s in self.report.scrape_sessions)
        return max(self.least_status, int(not is_sound))


class Observer:
    """Is told of a run's progress, and does nothing. Whoever shows it overrides what it needs."""

    def waiting(self) -> None:
        """A run of another mode is at work."""

    def starting(self, known_pages: int) -> None:
        """Requests are about to go out."""

    def checked(self, site: str) -> None:
        """One more page is done."""

    def finished(self) -> None:
        """No more requests will go out."""


class Run:
    """`jobs` are to be checked, by a spider or by workers, and each is handed to `commit`."""

    def __init__(
        self,
        config: Config,
        request: RunRequest,
        store: Store,
        secrets: Secrets,
        clock: Clock,
        observer: Observer,
        step_aside: locks.StepAside,
    ) -> None:
        self.config, self.store, self.secrets = config, store, secrets
        self.clock, self.observer, self._step_aside = clock, observer, step_aside
        self.id = token_hex(6)
        self.finished: set[str] = set()  # the names of the sites that are committed
        self._request, self._started = request, clock()
        self._sites = _chosen_sites(config, request)
        self.jobs = [job for site in self._sites if (job := self._job(site))]

    @property
    def mode(self) -> Mode:
        """The widest mode in the run, after which it is named."""
        modes = {mode for job in self.jobs for mode in job.modes}
        if not self._request.due:
            return self._request.mode if modes or not self.jobs else "quick"
        return "full" if "full" in modes else "quick" if "quick" in modes else "discover"

    def known_pages(self) -> int:
        return sum(pages.count_watched(self.store, job.site.name) for job in self.jobs)

    def commit(self, job: Job, findings: Findings, staging: Staging) -> list[Event]:
        """Stores a site's run with the messages that it causes, and returns its unmuted events."""
        from sitewatch.store.commit import commit_site

        site, now = job.site, self.clock()

        def on_events(told: list[Event]) -> None:
            delivery.enqueue(self.store, self.config, self.id, site, told, now)
            model_records.mark_new(self.store, site, told, has_model=bool(self.config.model))

        told = commit_site(
            site,
            findings,
            staging,
            run_id=self.id,
            hold=self._request.hold,
            now=stamp(now),
            on_events=on_events,
        )
        self.finished.add(site.name)
        return told

    def finish(self, errors: list[SitewatchError]) -> RunResult:
        """Sends what is owed, updates the mirror, prunes, and writes the report.

        `errors` say why sites were left unfinished.
        """
        store, config, secrets, clock = self.store, self.config, self.secrets, self.clock
        if self._request.accept:
            self._accept_checked()
        report = run_report(store, self._covered(), self.id, self.mode, self._started, clock())
        problems = [str(error) for error in errors]
        up_to, warnings = None, []
        if config.model and model_records.pending(store):
            names = [session.site for session in report.scrape_sessions]
            up_to = max((journal.last_news(store, name) for name in names), default=0)
            warnings += self._ask_model()
            report.events = [e for name in names for e in events.of_run(store, self.id, name)]
        problems += delivery.send_owed(store, config, secrets, clock)
        problems += mirroring.update(store, config, secrets, clock)
        pruning.apply_retention(
            store, [job.site for job in self.jobs if "full" in job.modes], clock()
        )
        if report.mode == "full":
            pruning.expire_reports(config, clock())
        file = self._request.report_file
        publish(store, report, Path(file) if file else None, up_to)
        checked = [session.site for session in report.scrape_sessions if session.requests]
        unwell = [session.site for session in report.scrape_sessions if not session.ok]
        if not problems:
            warnings += heartbeat.beat(config, secrets, checked=checked, unwell=unwell)
        least_status = max((error.exit_status for error in errors), default=0)
        return RunResult(report, tuple(problems), least_status, tuple(warnings))

    def _ask_model(self) -> list[str]:
        """Gets the pending events their verdicts. Nobody waits for the turn meanwhile."""
        from sitewatch.language_model.verdicts import judge

        with self._step_aside():
            return judge(self.store, self.config, self.clock)

    def _job(self, site: Site) -> Job | None:
        request = self._request
        if sites.state_of(self.store, site.name).paused_by_user:
            return None
        urls = request.pages.get(site.name, ())
        former = renaming.former_names(self.store, self.config, site)
        if urls and site.name not in request.sites:
            return Job(site=site, modes=(), pages=urls, former_names=former)
        if not request.due:
            return Job(site=site, modes=(request.mode,), pages=urls, former_names=former)
        modes = due_modes(site, runs.last_started(self.store, site.name), self.clock())
        return Job(site=site, modes=modes, due_only=True, former_names=former) if modes else None

    def _covered(self) -> list[Site]:
        """The sites of the report: those that were checked, and without `due` the paused ones."""
        left_out = {job.site.name for job in self.jobs} - self.finished
        asked = [job.site for job in self.jobs] if self._request.due else self._sites
        return [site for site in asked if site.name not in left_out]

    def _accept_checked(self) -> None:
        with self.store.transaction():
            for job in self.jobs:
                for url in job.pages:
                    page = pages.find(self.store, job.site.name, Scope(job.site).address(url).key)
                    if page and page.run_id == self.id and page.result != "failed":
                        journal.accept(self.store, page)


@contextmanager
def open_run(
    config: Config,
    request: RunRequest,
    clock: Clock,
    observer: Observer,
    *,
    fetches_here: bool = True,
) -> Iterator[Run]:
    """A run that has its turn at the store. What could not work is refused before any request."""
    use_network_settings(config.folder)
    chosen, secrets = _chosen_sites(config, request), Secrets(config.folder)
    _refuse_before_any_request(config, request, secrets, chosen if fetches_here else [])
    is_single_pages = bool(request.pages) and not request.sites
    lock = None if is_single_pages else "due" if request.due else request.mode
    with locks.turn(config.data, lock, observer.waiting) as step_aside, Store(config.data) as store:
        renaming.follow_renames(store, config)
        for site in chosen:
            renaming.rekey_named_pages(store, site)
        yield Run(config, request, store, secrets, clock, observer, step_aside)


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
        for value in texts_with_secrets(site):
            secrets.resolve(value)
        proxy_of(site.name, site.proxy, secrets)
    if request.report_file and is_url(request.report_file):
        raise UsageError("The report takes a path on this machine, not a URL. Upload it after.")
    if request.report_file:
        refuse_as_output(config, Path(request.report_file))


def _number(given: Mapping[str, str], name: str, least: int) -> int | None:
    if name not in given:
        return None
    text = str(given[name]).strip()
    if not text.isdecimal() or int(text) < least:
        raise UsageError(f"-a {name} takes a whole number from {least} up, not {text!r}.")
    return int(text)
