"""One page: its versions, checks and series, and any two versions compared."""

from flask import Blueprint, render_template, request

from sitewatch.config.model import Site
from sitewatch.digest.queries import notes_on_events
from sitewatch.history.diff import between_versions
from sitewatch.history.series import amounts_on_page
from sitewatch.store import held, journal
from sitewatch.web import queries
from sitewatch.web.context import find_site, page_or_404, store

# How many of each a page shows at first.
_VERSIONS, _EVENTS, _CHECKS, _CHARTS = 15, 10, 40, 24

views = Blueprint("pages", __name__)


@views.get("/pages/<doc_id>")
def page(doc_id: str) -> str:
    held_up_to, shown = held.last_line(store()), page_or_404(doc_id)
    versions = list(enumerate(journal.versions_of(store(), doc_id), 1))[::-1]
    series = amounts_on_page(store(), doc_id)
    series.sort(key=lambda each: each.points[-1].at, reverse=True)
    events = queries.newest_events(store(), queries.EventFilter(doc_id=doc_id), _EVENTS)
    start = max(request.args.get("start", 0, type=int), 0)
    return render_template(
        "page.html",
        page=shown,
        site=find_site(shown.site),
        versions=versions,
        listed=versions[start : start + _VERSIONS],
        next_start=start + _VERSIONS if versions[start + _VERSIONS :] else None,
        series=series,
        charts=len(series) if request.args.get("charts") == "all" else _CHARTS,
        events=events,
        notes=notes_on_events(store(), [event.id for event in events]),
        checks=queries.latest_checks(store(), doc_id, _CHECKS),
        faults=queries.faults_of(store(), shown),
        echoes=queries.count_echoes(store(), events),
        held_up_to=held_up_to,
        is_held=queries.is_held(store(), shown),
    )


@views.get("/pages/<doc_id>/compare")
def compare(doc_id: str) -> str:
    shown = page_or_404(doc_id)
    site = find_site(shown.site)
    rules = site or Site(name=shown.site, url=shown.url)
    before, after = request.args.get("before"), request.args.get("after")
    return render_template(
        "compare.html",
        page=shown,
        site=site,
        versions=list(enumerate(journal.versions_of(store(), doc_id), 1))[::-1],
        difference=between_versions(store(), rules, shown, before, after),
    )
