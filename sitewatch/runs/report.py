"""The report: its shape, how it is read from the store, and its files. See docs/report.md."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.config.model import Site
from sitewatch.errors import SitewatchError
from sitewatch.events import Event
from sitewatch.sitewide.faults import WHOLE_SITE, Fault
from sitewatch.sitewide.outcome import SiteRun
from sitewatch.sitewide.state import News, Page, SiteState
from sitewatch.store import events, journal, pages, runs, sites
from sitewatch.store.database import Store
from sitewatch.vocabulary import Aspect, Cause, Health, Limit, MissingReason, Mode
from sitewatch.whole_files import whole_file
from sitewatch.wording.terminal import as_json_pieces


class PageEntry(Struct, frozen=True, gc=False):
    doc_id: str
    title: str | None
    url: str
    site: str


class ChangedPage(PageEntry, frozen=True, kw_only=True):
    last_modified: str | None
    scraped_date: str | None
    reason: Literal["content_modified"] = "content_modified"
    aspects: tuple[Aspect, ...]
    derived: bool
    pending: bool


class ScrapeConfig(Struct, frozen=True):
    max_depth: int
    max_pages: int
    include: tuple[str, ...]
    exclude: tuple[str, ...]


class NewPage(PageEntry, frozen=True, kw_only=True):
    base_url: str
    scrape_config: ScrapeConfig
    watched: bool
    pending: bool


class MissingPage(PageEntry, frozen=True, kw_only=True):
    reason: MissingReason
    moved_to: str | None
    found_on: tuple[str, ...]
    pending: bool


class FailedPage(Struct, frozen=True, kw_only=True):
    doc_id: str | None  # a sitemap or feed has none
    title: str | None
    url: str
    site: str
    error: str
    cause: Cause


class BrokenLink(Struct, frozen=True, kw_only=True):
    url: str
    site: str
    status: int | None
    found_on: tuple[str, ...]


class Session(Struct, frozen=True, kw_only=True):
    site: str
    base_url: str
    docs_count: int
    baselined: int
    unchanged: int
    changed: int
    new: int
    missing: int
    failed: int
    truncated: bool
    truncated_by: Limit | None
    health: Health
    ok: bool
    first_run: bool
    requests: int
    bytes: int
    seconds: float
    notes: tuple[str, ...]


class Report(Struct, kw_only=True):
    run_id: str | None  # None, like `mode`, in the report of a period
    mode: Mode | None
    since: str
    until: str
    baselined: list[PageEntry] = []
    unchanged: list[PageEntry] = []
    changed: list[ChangedPage] = []
    new_pages: list[NewPage] = []
    missing_pages: list[MissingPage] = []
    failed: list[FailedPage] = []
    broken_links: list[BrokenLink] = []
    rescraped: list[str] = []
    scrape_sessions: list[Session] = []
    events: list[Event] = []


@dataclass(frozen=True, kw_only=True)
class _SiteRecords:
    """What the store holds of one site for the time that a report covers."""

    site: Site
    state: SiteState
    docs_count: int
    runs: Sequence[SiteRun]
    news: Iterable[tuple[Page, list[News]]]
    read: Iterable[pages.Listed]
    faults: Iterable[Fault]
    broken: Iterable[Page]
    events: Iterable[Event]


def run_report(
    store: Store, covered: Sequence[Site], run_id: str, mode: Mode, started: datetime, now: datetime
) -> Report:
    """One run's report. Where a site's run was a full one, it reaches back to the last such."""
    report = Report(run_id=run_id, mode=mode, since=stamp(started), until=stamp(now))
    for site in covered:
        name = site.name
        state, run = sites.state_of(store, name), runs.of_run(store, name, run_id)
        news = journal.news_after(store, name, state.reported_news)
        if run and "full" in run.modes:
            report.since = min(report.since, state.reported_at or report.since)
        else:
            news = (line for line in news if line.run_id == run_id or line.pending)
        records = _SiteRecords(
            site=site,
            state=state,
            docs_count=pages.count_documents(store, name),
            runs=[run] if run else [],
            news=_by_page(store, news),
            read=pages.read_in(store, name, run_id),
            faults=(fault for fault in sites.faults_of(store, name) if fault.run_id == run_id),
            broken=(p for p in pages.in_state(store, name, "broken") if p.run_id == run_id),
            events=events.of_run(store, run_id, name),
        )
        _add_site(report, records)
    return report


def period_report(store: Store, covered: Sequence[Site], since: datetime, now: datetime) -> Report:
    """What the store holds of the time since then, whichever runs found it."""
    report = Report(run_id=None, mode=None, since=stamp(since), until=stamp(now))
    for site in covered:
        name = site.name
        records = _SiteRecords(
            site=site,
            state=sites.state_of(store, name),
            docs_count=pages.count_documents(store, name),
            runs=runs.since(store, name, report.since),
            news=_by_page(store, journal.news_since(store, name, report.since)),
            read=pages.read_in(store, name, None),
            faults=sites.faults_of(store, name),
            broken=pages.in_state(store, name, "broken"),
            events=events.search(store, site=name, since=report.since),
        )
        _add_site(report, records)
    return report


def publish(store: Store, report: Report, file: Path | None, up_to: int | None = None) -> None:
    """Write the report's files. Only then does the next full report start from here.

    `up_to` is the last line of news that it covers, if another run may have added some since.
    """
    assert report.run_id
    names = [session.site for session in report.scrape_sessions]
    site_runs = (runs.of_run(store, name, report.run_id) for name in names)
    in_full = [run.site for run in site_runs if run and "full" in run.modes]
    if in_full:
        moment = datetime.fromisoformat(report.until).strftime("%Y-%m-%dT%H%M%SZ")
        _write(report, store.path.parent / "reports" / f"{moment}-{report.run_id}.json")
    if file:
        _write(report, file)
    with store.transaction():
        for name in in_full:
            state, line = sites.state_of(store, name), journal.last_news(store, name)
            line = max(line if up_to is None else min(line, up_to), state.reported_news)
            reported = replace(state, reported_news=line, reported_at=report.until)
            store.update("sites", "name", state, reported)


def _write(report: Report, file: Path) -> None:
    try:
        with whole_file(file, survive_crash=True) as stream:
            stream.writelines(as_json_pieces(report))
    except OSError as error:
        raise SitewatchError(
            f"Cannot write the report to {file}: {error.strerror}. Name a file that can be written."
            " The run itself is stored, and `sitewatch report` shows it."
        ) from error


def _by_page(store: Store, news: Iterable[News]) -> Iterator[tuple[Page, list[News]]]:
    for doc_id, lines in groupby(news, attrgetter("doc_id")):
        if page := pages.by_id(store, doc_id):
            yield page, list(lines)


def _add_site(report: Report, records: _SiteRecords) -> None:
    name = records.site.name
    part = Report(run_id=None, mode=None, since="", until="")
    for page, news in records.news:
        _place(part, records.site, page, news)
    part.failed = [
        FailedPage(
            doc_id=f.doc_id, title=f.title, url=f.url, site=name, error=f.message, cause=f.cause
        )
        for f in records.faults
        if f.subject != WHOLE_SITE
    ]
    lists = (part.baselined, part.changed, part.new_pages, part.missing_pages, part.failed)
    listed = {entry.doc_id for entries in lists for entry in entries}
    unchanged = [PageEntry(*page, name) for page in records.read if page.doc_id not in listed]
    report.unchanged += unchanged
    report.baselined += part.baselined
    report.changed += part.changed
    report.new_pages += part.new_pages
    report.missing_pages += part.missing_pages
    report.failed += part.failed
    report.broken_links += [
        BrokenLink(url=page.url, site=name, status=page.status, found_on=page.found_on)
        for page in records.broken
    ]
    report.rescraped += [page.doc_id for page in part.changed if not page.pending]
    report.events += records.events
    report.scrape_sessions.append(_session(records, part, len(unchanged)))


def _place(report: Report, site: Site, page: Page, news: list[News]) -> None:
    """Puts the page in the one list that fits its present state."""
    kinds = {line.kind for line in news}
    pending = any(line.pending for line in news)
    entry = (page.doc_id, page.title, page.url, site.name)
    is_present = page.state == "live" or (page.state == "missing" and page.result == "content")
    if page.state == "missing" and page.reason and "missing" in kinds:
        report.missing_pages.append(
            MissingPage(
                *entry,
                reason=page.reason,
                moved_to=page.moved_to,
                found_on=page.found_on,
                pending=pending,
            )
        )
    elif "new" in kinds and "arrived" not in kinds and (is_present or page.state == "unwatched"):
        config = ScrapeConfig(site.max_depth, site.max_pages, site.include, site.exclude)
        report.new_pages.append(
            NewPage(
                *entry, base_url=site.url, scrape_config=config, watched=is_present, pending=pending
            )
        )
    elif is_present and page.baseline and "changed" in kinds:
        edits = [line for line in news if line.kind == "changed"]
        report.changed.append(
            ChangedPage(
                *entry,
                last_modified=page.baseline.last_modified,
                scraped_date=edits[0].previous_at,
                aspects=tuple(sorted({aspect for line in edits for aspect in line.aspects})),
                derived=all(line.derived for line in edits),
                pending=pending,
            )
        )
    elif is_present and "baselined" in kinds:
        report.baselined.append(PageEntry(*entry))


def _session(records: _SiteRecords, part: Report, unchanged: int) -> Session:
    runs, state = records.runs, records.state
    last_full = next((run for run in reversed(runs) if "full" in run.modes), None)
    telling = last_full or (runs[-1] if runs else None)
    return Session(
        site=records.site.name,
        base_url=records.site.url,
        docs_count=records.docs_count,
        baselined=len(part.baselined),
        unchanged=unchanged,
        changed=len(part.changed),
        new=len(part.new_pages),
        missing=len(part.missing_pages),
        failed=len(part.failed),
        truncated=bool(telling and telling.cut_by),
        truncated_by=telling.cut_by if telling else None,
        health="paused" if state.paused_by_user else state.health,
        ok=runs[-1].ok if runs else True,
        first_run=any(run.is_baseline for run in runs),
        requests=sum(run.requests for run in runs),
        bytes=sum(run.bytes for run in runs),
        seconds=round(sum(run.seconds for run in runs), 3),
        notes=telling.notes if telling else (),
    )
