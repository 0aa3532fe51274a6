"""The sites, one site with its tree of pages, adding a site, and "check now"."""

from datetime import timedelta
from pathlib import Path
from typing import Any, get_args

from flask import Blueprint, flash, jsonify, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from sitewatch import watchlist
from sitewatch.clock import stamp
from sitewatch.errors import UsageError
from sitewatch.status.summary import site_status
from sitewatch.status.wording import concerns
from sitewatch.store import inbox, site_health, site_tree
from sitewatch.web.check_queue import Progress
from sitewatch.web.context import config, not_found, now, setting, site_or_404, store
from sitewatch.web.outline import outline
from sitewatch.wording.text import count

NEWS_FOR = timedelta(days=7)
SITES_PER_PAGE = 100
_RUNS_CHARTED, _RUNS_LISTED, _LINKS_LISTED = 40, 8, 50

views = Blueprint("sites", __name__)


@views.get("/sites")
def listing(error: str = "") -> str:
    text = request.args.get("q", "").strip().lower()
    found = [site for site in config().sites if text in f"{site.name} {site.url}".lower()]
    start = max(request.args.get("start", 0, type=int), 0)
    end = start + SITES_PER_PAGE
    return render_template(
        "sites.html",
        statuses=[site_status(store(), site, now()) for site in found[start:end]],
        next_start=end if end < len(found) else None,
        error=error,
    )


@views.post("/sites")
def add() -> ResponseReturnValue:
    keys = {"crawl": False} if request.form.get("reach") == "page" else {}
    name = request.form.get("name", "").strip() or None
    try:
        site = watchlist.add_site(setting().config_path, request.form["url"], name, **keys)
    except UsageError as error:
        return listing(str(error)), 400
    setting().checks.start(site.name)
    flash(f"Added {site.name} to {setting().config_path.name}.")
    return redirect(url_for(".site", name=site.name), 303)


@views.get("/site")
def site() -> str:
    shown = site_or_404(request.args.get("name", ""))
    status = site_status(store(), shown, now())
    runs = site_health.latest_runs(store(), shown.name, _RUNS_CHARTED)
    listed = runs[:_RUNS_LISTED]
    progress = setting().checks.progress(shown.name)
    mark: Any = request.args.get("mark")
    return render_template(
        "site.html",
        site=shown,
        status=status,
        concerns=list(concerns(status)),
        runs=runs,
        listed=[(run, inbox.count_of_run(store(), shown.name, run.run_id)) for run in listed],
        reports={run.run_id for run in listed if "full" in run.modes and _report(run.run_id)},
        broken=site_health.broken_links(store(), shown.name, _LINKS_LISTED),
        progress=progress,
        progress_text=progress and _in_words(progress),
        marks=get_args(site_tree.Mark),
        news_days=NEWS_FOR.days,
        tree=outline(
            store(),
            shown.name,
            stamp(now() - NEWS_FOR),
            folder=request.args.get("under"),
            start=request.args.get("start", ""),
            text=request.args.get("q", "").strip()[:500],
            mark=mark if mark in get_args(site_tree.Mark) else None,
        ),
    )


@views.post("/site/check")
def check() -> ResponseReturnValue:
    name = site_or_404(request.args.get("name", "")).name
    setting().checks.start(name)
    return redirect(url_for(".site", name=name), 303)


@views.get("/site/check")
def progress() -> ResponseReturnValue:
    found = setting().checks.progress(request.args.get("name", ""))
    if found is None or found.stage == "done":
        return jsonify(done=True)
    share = min(found.pages_checked / found.known_pages, 1) if found.known_pages else None
    return jsonify(done=False, text=_in_words(found), share=share)


@views.get("/reports/<run_id>")
def report(run_id: str) -> ResponseReturnValue:
    file = _report(run_id) or not_found("That run has left no report, or it has been pruned.")
    return send_file(file, "application/json", as_attachment=True)


def _report(run_id: str) -> Path | None:
    files = (config().data / "reports").glob(f"*-{run_id}.json") if run_id.isalnum() else []
    return next(iter(files), None)


def _in_words(progress: Progress) -> str:
    if progress.stage == "waiting":
        return "Waiting for another run to finish…"
    if progress.stage == "starting":
        return "Starting the check…"
    return f"Checking: {count(progress.pages_checked, 'page')} so far…"
