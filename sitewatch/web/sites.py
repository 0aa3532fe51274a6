"""The sites, one site with its tree of pages, adding a site, and "check now"."""

from datetime import timedelta
from itertools import islice
from typing import Any, get_args

from flask import Blueprint, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from sitewatch import watchlist
from sitewatch.clock import stamp
from sitewatch.config.limits import Refused
from sitewatch.errors import UsageError
from sitewatch.sitewide.faults import can_be_accepted
from sitewatch.status.summary import site_status
from sitewatch.status.wording import concerns
from sitewatch.store import held, sites
from sitewatch.store.database import Store
from sitewatch.web import queries, reports, site_settings
from sitewatch.web.check_queue import Progress
from sitewatch.web.context import app_state, config, now, site_or_404, store
from sitewatch.wording.text import count

NEWS_FOR = timedelta(days=7)
SITES_PER_PAGE = 100
_RUNS_CHARTED, _RUNS_LISTED, _LINKS_LISTED = 40, 8, 50
PER_LEVEL = 100  # rows of the tree
# Small folders are shown unfolded, up to these bounds. Others are opened one at a time.
_SMALL_FOLDER = 25  # pages
_UNFOLDED_PAGES = 200  # in all
_UNFOLDED_DEPTH = 6

views = Blueprint("sites", __name__)
views.register_blueprint(reports.views)


class Branch(Struct, frozen=True):
    node: queries.TreeNode
    label: str  # its key, less the folder that it is shown in
    branches: list["Branch"]  # empty for a page, and for a folder that is left closed


class PageTree(Struct, frozen=True):
    """As much of a site's tree of pages as fits in one view."""

    folder: str
    trail: list[str]  # the folders from the site's root down to `folder`
    branches: list[Branch]
    next_start: str | None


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
    keys: dict[str, Any] = {"crawl": False} if request.form.get("reach") == "page" else {}
    keys |= {"url": request.form["url"], "name": request.form.get("name", "").strip() or None}
    try:
        site = site_settings.add_site(keys)
    except Refused as error:
        elsewhere = "" if error.key in ("url", "name") else " That is under “More settings”."
        return listing(error.problem + elsewhere), 400
    except UsageError as error:
        return listing(str(error)), 400
    return redirect(url_for(".site", name=site.name), 303)


@views.get("/site")
def site() -> str:
    shown = site_or_404(request.args.get("name", ""))
    held_up_to = held.last_line(store())
    status = site_status(store(), shown, now())
    runs = queries.latest_runs(store(), shown.name, _RUNS_CHARTED)
    listed = runs[:_RUNS_LISTED]
    progress = _current_progress(shown.name)
    mark: Any = request.args.get("mark")
    return render_template(
        "site.html",
        site=shown,
        status=status,
        concerns=list(concerns(status, is_scheduled=app_state().schedule is not None)),
        can_accept=any(can_be_accepted(fault.error) for fault in status.failing),
        is_login_refused=sites.state_of(store(), shown.name).refusal is not None,
        held_up_to=held_up_to,
        runs=runs,
        listed=[
            (run, queries.count_events_of_run(store(), shown.name, run.run_id)) for run in listed
        ],
        reports={
            run.run_id for run in listed if "full" in run.modes and reports.file_of(run.run_id)
        },
        broken=queries.broken_links(store(), shown.name, _LINKS_LISTED),
        progress=progress,
        progress_text=progress and _in_words(progress),
        marks=get_args(queries.Mark),
        news_days=NEWS_FOR.days,
        tree=page_tree(
            store(),
            shown.name,
            stamp(now() - NEWS_FOR),
            folder=request.args.get("under"),
            start=request.args.get("start", ""),
            text=request.args.get("q", "").strip()[:500],
            mark=mark if mark in get_args(queries.Mark) else None,
        ),
    )


@views.post("/site/check")
def check() -> ResponseReturnValue:
    name = site_or_404(request.args.get("name", "")).name
    app_state().checks.start(name)
    return redirect(url_for(".site", name=name), 303)


@views.post("/site/<any(retry, accept):action>")
def go_on(action: str) -> ResponseReturnValue:
    """What `sitewatch resume` does, with or without `--accept`, and then a check."""
    shown = site_or_404(request.args.get("name", ""))
    watchlist.resume(store(), shown, accept_state=action == "accept")
    return check()


@views.get("/site/check")
def progress() -> ResponseReturnValue:
    found = app_state().checks.progress(request.args.get("name", ""))
    if found is None or found.stage == "done":
        return jsonify(done=True)
    share = min(found.pages_checked / found.known_pages, 1) if found.known_pages else None
    return jsonify(done=False, text=_in_words(found), share=share)


def _current_progress(site: str) -> Progress | None:
    """The check that was asked for here, unless a later run has outdated what it found."""
    progress = app_state().checks.progress(site)
    if progress is None or progress.ended is None:
        return progress
    run = queries.last_run(store(), site)
    if run is None or run.run_id == progress.run_id:
        return progress
    return progress if progress.problems and run.finished_at <= stamp(progress.ended) else None


def _in_words(progress: Progress) -> str:
    if progress.stage == "waiting":
        return "Waiting for another run to finish…"
    if progress.stage == "starting":
        return "Starting the check…"
    return f"Checking: {count(progress.pages_checked, 'page')} so far…"


def page_tree(
    store: Store,
    site: str,
    since: str,
    *,
    folder: str | None = None,
    start: str = "",
    text: str = "",
    mark: queries.Mark | None = None,
) -> PageTree:
    """The tree under `folder`, from the key `start` on. Pages count as news from `since`.

    With `text` or `mark`, it is a flat list of the pages that fit.
    """
    root = queries.root_folder(store, site)
    if text or mark:
        folder = root
        nodes = queries.pages_matching(
            store, site, since, text=text, mark=mark, start=start, limit=PER_LEVEL + 1
        )
    else:
        folder = folder if folder and folder.startswith(root) else root
        nodes = list(
            islice(queries.folder_contents(store, site, folder, since, start), PER_LEVEL + 1)
        )
    room = _UNFOLDED_PAGES

    def branch(node: queries.TreeNode, within: str, depth: int) -> Branch:
        nonlocal room
        inner: list[Branch] = []
        fits = node.pages <= min(room, _SMALL_FOLDER) and depth < _UNFOLDED_DEPTH
        if node.doc_id is None and fits:
            room -= node.pages
            children = queries.folder_contents(store, site, node.key, since)
            inner = [branch(child, node.key, depth + 1) for child in children]
        return Branch(node, node.key.removeprefix(within), inner)

    trail = [folder[:end] for end in range(len(root), len(folder) + 1)]
    return PageTree(
        folder=folder,
        trail=[each for each in trail if each == root or each.endswith("/")],
        branches=[branch(node, folder, 0) for node in nodes[:PER_LEVEL]],
        next_start=nodes[PER_LEVEL].key if len(nodes) > PER_LEVEL else None,
    )
