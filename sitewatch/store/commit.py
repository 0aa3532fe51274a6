"""One site's verdict. Baselines, validators, events and their messages commit together."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.events import Event
from sitewatch.sitewide import transitions
from sitewatch.sitewide.events import membership_change, source_event
from sitewatch.sitewide.health import judge_health
from sitewatch.sitewide.outcome import Findings, SiteRun
from sitewatch.sitewide.scope import Reach, Scope
from sitewatch.sitewide.state import SiteState
from sitewatch.store import events, journal, renaming, runs, sites
from sitewatch.store.commit_faults import SiteFaults
from sitewatch.store.commit_pages import PageVerdict
from sitewatch.store.ruling import Ruling
from sitewatch.store.staging import Staging


def commit_site(
    site: Site,
    findings: Findings,
    staging: Staging,
    *,
    run_id: str,
    hold: bool,
    now: str,
    on_events: Callable[[Site, list[Event]], None],
) -> list[Event]:
    """Returns the unmuted events. `on_events` gets them within the transaction."""
    store = staging.store
    with store.transaction():
        if findings.has_moved:
            # A worker has done this only in its own copy of the store.
            renaming.relocate_site(store, site)
        earlier = sites.state_of(store, site.name)
        scope = Scope(site, findings.roots)
        ruling = Ruling(site, earlier, scope, findings, staging, run_id, hold, now)
        state, faults = judge_health(earlier, findings), SiteFaults(ruling)
        # In an outage, robots.txt is gone like any other file.
        is_lost = state.health != "ok" and findings.robots is not None and findings.robots.absent
        found = [] if is_lost else _robots_events(ruling)
        if state.health != "ok" and findings.tally:
            faults.site_is_degraded(findings.tally)
        elif not earlier.has_baseline_of(site) and not findings.answered:
            _note_failed_start(ruling, faults)
        else:
            found += _apply(ruling, faults)
            state = _advanced(state, ruling)
        faults.save()
        sites.save_state(store, state)
        sites.save_holds(store, findings.holds)
        runs.record(store, _site_run(ruling, state, _record_checks(ruling)))
        told = events.record(store, run_id, found + faults.book.events)
        on_events(site, told)
    staging.clear()
    return told


def _apply(ruling: Ruling, faults: SiteFaults) -> list[Event]:
    verdict = PageVerdict(ruling, faults)
    found = verdict.apply() + _sitemap_events(ruling, verdict.explained)
    faults.after_listings()
    faults.site_is_healthy()
    if (sources := ruling.findings.sources) is not None:
        for source in sources:
            ruling.staging.commit_capture(source.capture)
        sites.replace_listings(ruling.store, ruling.site.name, sources)
    return found


def _note_failed_start(ruling: Ruling, faults: SiteFaults) -> None:
    """Nothing could be read, so nothing is kept but the faults: the next run is still the first."""
    for outcome in ruling.staging.outcomes():
        page = replace(ruling.page_before(outcome), named=outcome.key in ruling.scope.named)
        faults.after_check(transitions.advance(page, outcome, transitions.Context()).page, outcome)
    faults.site_is_healthy()


def _advanced(state: SiteState, ruling: Ruling) -> SiteState:
    state = replace(state, roots=ruling.findings.roots, facets=ruling.findings.facets)
    if ruling.is_full:
        baselined_at = state.baselined_at or ruling.now
        return replace(state, reach=Reach.of(ruling.site), baselined_at=baselined_at)
    return state


def _robots_events(ruling: Ruling) -> list[Event]:
    robots, edit = ruling.findings.robots, ruling.findings.robots_edit
    if robots:
        ruling.staging.commit_capture(robots.capture)
        sites.save_robots(ruling.store, robots)
    return [source_event(ruling.site.name, edit, edit.change)] if edit and edit.change else []


def _sitemap_events(ruling: Ruling, explained: set[str]) -> list[Event]:
    """A URL that entered or left is no news of its own when its page came or went."""
    if not ruling.findings.sitemap_edits:
        return []
    # A quick run may have followed a page's redirect before any run read the sitemap.
    arrivals = journal.unreported(
        ruling.store, ruling.site.name, ruling.state.reported_news, "arrived"
    )
    have_arrived = {page.key for page in arrivals}

    def is_news(url: str, *, has_left: bool) -> bool:
        key = ruling.scope.address(url).key
        page = ruling.stored(key)
        is_gone = page is not None and page.state in ("missing", "forgotten")
        return key not in explained and not (is_gone if has_left else key in have_arrived)

    found = []
    for edit in ruling.findings.sitemap_edits:
        entered = [url for url in edit.entered if is_news(url, has_left=False)]
        left = [url for url in edit.left if is_news(url, has_left=True)]
        if entered or left:
            found.append(source_event(ruling.site.name, edit, membership_change(entered, left)))
    return found


def _record_checks(ruling: Ruling) -> Counter[str]:
    totals: Counter[str] = Counter()
    for outcome in ruling.staging.outcomes():
        if outcome.result != "no_room":
            runs.record_check(ruling.store, ruling.site.name, ruling.run_id, outcome)
            totals["checked"] += 1
            totals["elapsed_ms"] += outcome.elapsed_ms
            if outcome.failure:
                totals["failed"] += 1
                totals["timeouts"] += outcome.failure.cause == "timeout"
    return totals


def _site_run(ruling: Ruling, state: SiteState, totals: Counter[str]) -> SiteRun:
    findings = ruling.findings
    return SiteRun(
        site=ruling.site.name,
        run_id=ruling.run_id,
        modes=findings.modes,
        started_at=findings.started_at,
        finished_at=ruling.now,
        health=state.health,
        ok=state.health == "ok" and (findings.answered > 0 or findings.tried == 0),
        is_baseline=ruling.state.baselined_at is None and state.baselined_at is not None,
        checked=totals["checked"],
        failed=totals["failed"],
        timeouts=totals["timeouts"],
        elapsed_ms=totals["elapsed_ms"],
        requests=findings.requests,
        bytes=findings.bytes,
        seconds=findings.seconds,
        cut_by=findings.limit,
        notes=tuple(findings.notes),
    )
