"""A status as lines for a person."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from shlex import quote

from sitewatch.status.language_model import model_lines
from sitewatch.status.queries import FailingPages
from sitewatch.status.summary import Rate, SiteStatus, Status, Undelivered
from sitewatch.vocabulary import LIMIT_ADVICE
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import and_other_pages, count, moment, one_line

_SHOWN = 3  # pages of each kind of concern
_IN_DETAIL = 20  # of more sites, a healthy one gets a single line
_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


def status_lines(status: Status) -> Iterator[Line]:
    """A status as lines. Sites that need attention come last, to stay on the screen."""
    for site in sorted(status.sites, key=lambda site: site.needs_attention):
        if site.needs_attention or len(status.sites) <= _IN_DETAIL:
            yield from _site_lines(site, status.at)
        else:
            yield Line(_summary_line(site))
    for target in status.outbox:
        yield from _outbox_lines(target)
    if status.model:
        yield from model_lines(status.model)
    waiting = sum(site.last_run is None and not site.paused_by_user for site in status.sites)
    troubled = sum(site.needs_attention for site in status.sites)
    if not status.sites:
        yield Line("No site is watched yet. Add one with: sitewatch add URL")
    elif waiting:
        yield Line(f"To take the baseline of {count(waiting, 'site')}, run: sitewatch check")
    if len(status.sites) > 1 and waiting < len(status.sites):
        text = f"{count(len(status.sites), 'site')}, {troubled or 'none'} in need of attention."
        yield Line(text, "warning" if troubled else "good")


def concerns(site: SiteStatus, *, is_scheduled: bool = False) -> Iterator[Line]:
    """A line for each thing about a site that needs attention, with its next step."""
    yield from _stoppages(site, is_scheduled)
    for fault in site.failing:
        yield Line(_failing_text(fault, site), "bad")
    for dead in site.dead_regions:
        yield Line(
            f"Dead region {one_line(dead.region, 80)!r}: it has matched nothing since"
            f" {moment(dead.since)} UTC on {_pages(dead.url, dead.count)}."
            f" {_try_doctor(dead.url)}",
            "bad",
        )
    for name, rate in (("Errors", site.error_rate), ("Timeouts", site.timeout_rate)):
        if rate and rate.is_high:
            yield Line(f"{name} are high: {_rate_text(rate)}.", "warning")
    yield from _page_concerns(site)
    if site.truncated_by:
        yield Line(LIMIT_ADVICE[site.truncated_by], "warning")


def _site_lines(site: SiteStatus, now: str) -> Iterator[Line]:
    yield Line(_summary_line(site), "heading")
    if site.last_run:
        success = _ago(site.last_success, now) if site.last_success else "never"
        runs = ", ".join(f"{mode} {_ago(at, now)}" for mode, at in site.last_runs.items())
        yield Line(f"  Last success: {success}." + (runs and f" Last runs: {runs}."), "detail")
    if site.error_rate and site.timeout_rate:
        rates = (
            f"  Errors: {_rate_text(site.error_rate)}. Timeouts: {_rate_text(site.timeout_rate)}."
        )
        yield Line(rates, "detail")
    for line in concerns(site):
        yield Line(f"  {line.text}", line.tone)
    yield from (Line(f"  {note}", "detail") for note in site.notes)


def _summary_line(site: SiteStatus) -> str:
    if site.last_run is None:
        return f"{site.site} ({site.url}): {'paused' if site.paused_by_user else 'not checked yet'}"
    is_failing = site.health == "ok" and site.last_run != site.last_success
    parts = ["could not be checked" if is_failing else site.health, count(site.docs_count, "page")]
    parts += [f"{site.missing:,} missing"] if site.missing else []
    parts += [f"{site.moved:,} moved"] if site.moved else []
    parts += [count(site.broken_links, "broken link")] if site.broken_links else []
    parts += [f"{site.pending:,} held for `accept`"] if site.pending else []
    parts += [f"cut by `{site.truncated_by}`"] if site.truncated_by else []
    return f"{site.site} ({site.url}): {', '.join(parts)}"


def _stoppages(site: SiteStatus, is_scheduled: bool) -> Iterator[Line]:
    """A line for each reason why the site is not being checked."""
    if site.paused_by_user:
        yield Line(f"Paused by hand. To go on: sitewatch resume {quote(site.site)}", "warning")
    elif site.health == "paused":
        yield Line("Paused: only a few sample pages are fetched, until they read normally.", "bad")
    if site.retry_after:
        yield Line(f"The host asked for no visit before {moment(site.retry_after)} UTC.", "warning")
    if site.overdue:
        late = ", ".join(f"{each.mode} since {moment(each.due_at)} UTC" for each in site.overdue)
        keys = ", ".join(f"`{each.mode}_every`" for each in site.overdue)
        step = f"Have `sitewatch check --due` run (see `sitewatch schedule`), or raise {keys}."
        if is_scheduled:
            step = f"The schedule is catching up. If this lasts, raise {keys}."
        yield Line(f"Overdue: {late}. {step}", "warning")


def _failing_text(fault: FailingPages, site: SiteStatus) -> str:
    since, error = f"since {moment(fault.since)} UTC", one_line(fault.error, 500)
    is_sites_own = fault.cause == "degraded" and fault is site.failing[0]
    if is_sites_own and site.health != "ok":
        return f"Degraded {since}: {error}"
    return f"Failing ({fault.cause}) {since}: {_pages(fault.url, fault.count)}. {error}"


def _page_concerns(site: SiteStatus) -> Iterator[Line]:
    swings = [
        f"Sections went from {swing.previous_sections} to {swing.current_sections} on"
        f" {moment(swing.at)} UTC. Run: sitewatch history {quote(swing.url)}"
        for swing in site.section_swings
    ]
    rewrites = [
        f"{rewrite.share:.0%} of the text changed under the same layout on"
        f" {moment(rewrite.at)} UTC. Run: sitewatch history {quote(rewrite.url)}"
        for rewrite in site.large_text_changes
    ]
    unstable = [
        f"Unstable: changed on {page.changes} of its last {page.checks} checks."
        f" {_try_doctor(page.url)}"
        for page in site.unstable_pages
    ]
    for texts in (swings, rewrites, unstable):
        yield from (Line(text, "warning") for text in texts[:_SHOWN])
        if len(texts) > _SHOWN:
            yield Line("…and more like it, which `--json` lists.", "warning")


def _outbox_lines(target: Undelivered) -> Iterator[Line]:
    since = f", the oldest from {moment(target.oldest_at)} UTC" if target.oldest_at else ""
    yield Line(
        f"Route {target.route!r} to {target.target}: {count(target.events, 'event')} not"
        f" delivered{since}",
        "heading",
    )
    if target.last_error:
        yield Line(f"  {one_line(target.last_error, 400)}", "bad")
    if target.owed:
        yield Line(f"  {count(target.owed, 'message')} owed. Each run tries again.", "warning")
    if target.parked:
        parked = count(target.parked, "message")
        yield Line(f"  {parked} parked. To send again: sitewatch outbox --resend", "bad")


def _try_doctor(url: str) -> str:
    return f"Run: sitewatch doctor {quote(url)}"


def _pages(url: str, number: int) -> str:
    return url + and_other_pages(number)


def _rate_text(rate: Rate) -> str:
    usual = "" if rate.usual is None else f", usually {_percent(rate.usual)}"
    return f"{_percent(rate.recent)} of checks{usual}"


def _percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")


def _ago(at: str, now: str) -> str:
    age = datetime.fromisoformat(now) - datetime.fromisoformat(at)
    for name, unit in _UNITS.items():
        if age // unit > 1:  # "30 hours" says more than "1 day"
            return f"{count(age // unit, name)} ago"
    return "just now"
