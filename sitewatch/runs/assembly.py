"""Puts each of a site's pages in the list that fits its present state."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sitewatch.config.model import Site
from sitewatch.events import Event
from sitewatch.runs.shape import (
    BrokenLink,
    ChangedPage,
    FailedPage,
    MissingPage,
    NewPage,
    PageEntry,
    Report,
    ScrapeConfig,
    Session,
)
from sitewatch.sitewide.faults import WHOLE_SITE, Fault
from sitewatch.sitewide.outcome import SiteRun
from sitewatch.sitewide.state import News, Page, SiteState


@dataclass(frozen=True, kw_only=True)
class SiteRecords:
    """What the store holds of one site for the time that a report covers."""

    site: Site
    state: SiteState
    docs_count: int
    runs: Sequence[SiteRun]
    news: Iterable[tuple[Page, list[News]]]
    read: Iterable[tuple[str, str | None, str]]  # doc_id, title and URL
    faults: Iterable[Fault]
    broken: Iterable[Page]
    events: Iterable[Event]


def add_site(report: Report, records: SiteRecords) -> None:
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
    report.unchanged += (
        unchanged := [PageEntry(*r, name) for r in records.read if r[0] not in listed]
    )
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
    kinds = {line.kind for line in news}
    pending = any(line.pending for line in news)
    entry = (page.doc_id, page.title, page.url, page.site)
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
        earliest = next(line.previous_at for line in news if line.kind == "changed")
        modified = page.baseline.last_modified
        report.changed.append(
            ChangedPage(*entry, last_modified=modified, scraped_date=earliest, pending=pending)
        )
    elif is_present and "baselined" in kinds:
        report.baselined.append(PageEntry(*entry))


def _session(records: SiteRecords, part: Report, unchanged: int) -> Session:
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
