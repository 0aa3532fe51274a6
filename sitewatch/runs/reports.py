"""Reports, read from the store and written to files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.config.model import Site
from sitewatch.errors import SitewatchError
from sitewatch.runs.assembly import SiteRecords, add_site
from sitewatch.runs.shape import Report
from sitewatch.sitewide.state import News, Page
from sitewatch.store import events, journal, pages, runs, sites
from sitewatch.store.database import Store
from sitewatch.vocabulary import Mode
from sitewatch.whole_files import whole_file
from sitewatch.wording.terminal import as_json


def run_report(
    store: Store, covered: Sequence[Site], run_id: str, mode: Mode, started: datetime, now: datetime
) -> Report:
    """Where a site's run was a full one, its lists reach back to its last full report."""
    report = Report(run_id=run_id, mode=mode, since=stamp(started), until=stamp(now))
    for site in covered:
        name = site.name
        state, run = sites.state_of(store, name), runs.of_run(store, name, run_id)
        news = journal.news_after(store, name, state.reported_news)
        if run and "full" in run.modes:
            report.since = min(report.since, state.reported_at or report.since)
        else:
            news = (line for line in news if line.run_id == run_id or line.pending)
        records = SiteRecords(
            site=site,
            state=state,
            docs_count=pages.count_watched(store, name),
            runs=[run] if run else [],
            news=_by_page(store, news),
            read=pages.read_in(store, name, run_id),
            faults=(fault for fault in sites.faults_of(store, name) if fault.run_id == run_id),
            broken=(p for p in pages.in_state(store, name, "broken") if p.run_id == run_id),
            events=events.of_run(store, run_id, name),
        )
        add_site(report, records)
    return report


def period_report(store: Store, covered: Sequence[Site], since: datetime, now: datetime) -> Report:
    report = Report(run_id=None, mode=None, since=stamp(since), until=stamp(now))
    for site in covered:
        name = site.name
        records = SiteRecords(
            site=site,
            state=sites.state_of(store, name),
            docs_count=pages.count_watched(store, name),
            runs=runs.since(store, name, report.since),
            news=_by_page(store, journal.news_since(store, name, report.since)),
            read=pages.read_in(store, name, None),
            faults=sites.faults_of(store, name),
            broken=pages.in_state(store, name, "broken"),
            events=events.search(store, site=name, since=report.since),
        )
        add_site(report, records)
    return report


def publish(store: Store, report: Report, file: Path | None) -> None:
    """Write the report's files. Only then does the next full report start from here."""
    assert report.run_id
    names = [session.site for session in report.scrape_sessions]
    site_runs = (runs.of_run(store, name, report.run_id) for name in names)
    in_full = [run.site for run in site_runs if run and "full" in run.modes]
    if in_full:
        moment = datetime.fromisoformat(report.until).strftime("%Y-%m-%dT%H%M%SZ")
        write_report(report, store.path.parent / "reports" / f"{moment}-{report.run_id}.json")
    if file:
        write_report(report, file)
    with store.transaction():
        for name in in_full:
            state, line = sites.state_of(store, name), journal.last_news(store, name)
            line = max(line, state.reported_news)
            sites.save_state(store, replace(state, reported_news=line, reported_at=report.until))


def write_report(report: Report, file: Path) -> None:
    try:
        with whole_file(file, survive_crash=True) as stream:
            stream.write(as_json(report) + b"\n")
    except OSError as error:
        raise SitewatchError(
            f"Cannot write the report to {file}: {error.strerror}. Name a file that can be written."
            " The run itself is stored, and `sitewatch report` shows it."
        ) from error


def _by_page(store: Store, news: Iterable[News]) -> Iterator[tuple[Page, list[News]]]:
    lines: dict[str, list[News]] = defaultdict(list)
    for line in news:
        lines[line.doc_id].append(line)
    for doc_id, of_page in lines.items():
        if page := pages.by_id(store, doc_id):
            yield page, of_page
