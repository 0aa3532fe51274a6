"""A report as lines for a person."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sitewatch.vocabulary import LIMIT_ADVICE
from sitewatch.wording.alerts import alert_lines, alerts_of, count_events, trimmed
from sitewatch.wording.events import reason_of
from sitewatch.wording.terminal import Line, Tone
from sitewatch.wording.text import and_other_pages, count, printable

if TYPE_CHECKING:
    from sitewatch.events import Event
    from sitewatch.runs.report import Report, Session

_SHOWN = 25


def summary(report: Report, *, only_news: bool = False) -> Iterator[Line]:
    """`only_news` leaves out each site that has no event, is healthy and has been seen before."""
    events: dict[str, list[Event]] = defaultdict(list)
    for event in report.events:
        events[event.site].append(event)
    for session in report.scrape_sessions:
        if events[session.site] or session.first_run or not session.ok or not only_news:
            yield Line(f"{printable(session.site)}: {_counts(session)}", "heading")
            yield from _site_lines(report, session, events[session.site])


def _counts(session: Session) -> str:
    if session.first_run and not (session.changed or session.new or session.missing):
        parts = [f"took a new baseline of {count(session.baselined, 'page')}"]
    else:
        numbers = {
            "changed": session.changed,
            "new": session.new,
            "missing": session.missing,
            "baselined": session.baselined,
            "unchanged": session.unchanged,
        }
        parts = [f"{number:,} {word}" for word, number in numbers.items() if number]
    parts += [f"{session.failed:,} failed"] if session.failed else []
    parts += [session.health] if session.health != "ok" else []
    effort = f" ({count(session.requests, 'request')}, {session.seconds:.1f} s)"
    nothing = "nothing new" if session.requests or session.docs_count else "not checked yet"
    return (", ".join(parts) or nothing) + (effort if session.requests else "")


def _site_lines(report: Report, session: Session, events: list[Event]) -> Iterator[Line]:
    site = session.site
    shown = trimmed(alerts_of(events), _SHOWN)
    for alert in shown:
        yield from alert_lines(alert, "  ")
    if rest := len(events) - count_events(shown):
        yield Line(f"  …and {rest:,} more. List them with `sitewatch events`.")
    told = {url for event in events for url in event.pages or [event.source_url]}
    # An event has the address that was read, which is not the page's own after a redirect.
    with_events = {event.doc_id for event in events}
    told.update(page.url for page in report.changed if page.derived or page.doc_id in with_events)
    yield from _some(
        [
            f"{label}{' (held)' if page.pending else ''}: {page.url}"
            for label, pages in (("Changed", report.changed), ("New", report.new_pages))
            for page in pages
            if page.site == site and (page.pending or page.url not in told)
        ]
        + [
            f"Missing{' (held)' if page.pending else ''}: {page.url} ({reason_of(page.reason)})"
            for page in report.missing_pages
            if page.site == site and (page.pending or page.url not in told)
        ],
        "plain",
    )
    yield from _failures(report, site, {e.current_value for e in events if e.kind == "fault"})
    broken = [link for link in report.broken_links if link.site == site and link.url not in told]
    yield from _some(
        [f"Broken link: {b.url}" + "".join(f" on {url}" for url in b.found_on[:1]) for b in broken],
        "warning",
        limit=5,
    )
    cut = [LIMIT_ADVICE[session.truncated_by]] if session.truncated_by else []
    yield from _some([*cut, *session.notes], "warning")


def _failures(report: Report, site: str, told: set[str | None]) -> Iterator[Line]:
    """Pages that fail in the same way share their sentence."""
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for page in report.failed:
        if page.site == site and page.error not in told:
            alike[page.cause, page.error].append(page.url)
    lines = [
        f"Failed ({cause}): {urls[0]}{and_other_pages(len(urls))}. {error}"
        for (cause, error), urls in alike.items()
    ]
    return _some(lines, "bad", limit=10)


def _some(texts: Sequence[str], tone: Tone, limit: int = _SHOWN) -> Iterator[Line]:
    for text in texts[:limit]:
        yield Line("  " + printable(text), tone)
    if len(texts) > limit:
        yield Line(f"  …and {len(texts) - limit:,} more, which `--json` lists.", tone)
