"""The forms "mute this" and "watch this". A GET previews a rule, and a POST writes it."""

import msgspec
from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sitewatch.config import edit
from sitewatch.errors import UsageError
from sitewatch.history.versions import StoredCapture
from sitewatch.sitewide.state import Page
from sitewatch.store import inbox
from sitewatch.web import rule_trials as teaching
from sitewatch.web.captures import as_capture, is_html, stored_capture
from sitewatch.web.context import config, event_or_404, page_or_404, site_or_404, store
from sitewatch.web.mute_proposal import propose_mute
from sitewatch.web.phrases import can_mute
from sitewatch.web.picking import Picking
from sitewatch.web.previews import take_turn

_REGION_KEYS = ("name", "css", "kind", "layer", "decision")

views = Blueprint("teaching", __name__)


@views.route("/events/<event_id>/mute", methods=["GET", "POST"])
def mute(event_id: str) -> ResponseReturnValue:
    event = event_or_404(event_id)
    if not can_mute(event):
        raise UsageError("Only an edit on a page can be muted, and only if it was reported.")
    site, page = site_or_404(event.site), page_or_404(event.doc_id or "")
    proposed = msgspec.structs.asdict(propose_mute(event, site, page))
    form = {key: request.values.get(key, value) for key, value in proposed.items()}
    preview, error = None, ""
    try:
        by = "css" if form["by"] == "css" else "text"
        rule = teaching.mute_rule(site, None if form["scope"] == "site" else page, by, form[by])
        if request.method == "POST":
            teaching.save_mute(config(), site, rule)
            inbox.mark(store(), [event.id], read=True)
            flash(f"Muted from the next check on. The rule is in {config().path.name}.")
            return redirect(url_for("inbox.events", _anchor=f"event-{event.id}"), 303)
        preview = take_turn(lambda past: teaching.preview_mute(past, site, page, rule))
    except UsageError as problem:
        error = str(problem)
    shown = {"event": event, "site": site, "page": page, "form": form, "preview": preview}
    return render_template("mute.html", **shown, error=error), 400 if error else 200


@views.route("/pages/<doc_id>/watch", methods=["GET", "POST"])
def watch(doc_id: str) -> ResponseReturnValue:
    page = page_or_404(doc_id)
    site, capture = site_or_404(page.site), _capture_to_pick_from(page)
    form = {key: request.values.get(key, "") for key in _REGION_KEYS}
    preview, found, error = None, None, ""
    try:
        if request.method == "POST" or form["css"] or form["name"]:
            region = teaching.region_rule(site, page, **form)
            latest = Picking(as_capture(_latest_capture(page)))
            latest.refuse_empty(region, page.rules(site))
            if request.method == "POST":
                edit.add_region(config().path, site.name, region)
                flash(f"Watching “{region.name}”. The rule is in {config().path.name}.")
                return redirect(url_for("pages.page", doc_id=doc_id), 303)
            found = Picking(as_capture(capture)).by_css(form["css"])
            preview = take_turn(lambda past: teaching.preview_region(past, site, page, region))
    except UsageError as problem:
        error = str(problem)
    shown = {"page": page, "site": site, "capture": capture, "form": form, "preview": preview}
    return render_template("watch.html", **shown, found=found, error=error), 400 if error else 200


@views.get("/captures/<digest>/proposal")
def proposal(digest: str) -> Response:
    """For an element that was clicked, for a piece of text, or for a selector."""
    picking, given = Picking(as_capture(stored_capture(digest))), request.args
    if "element" in given:
        found = picking.by_number(given.get("element", -1, type=int))
    else:
        found = picking.by_css(given["css"]) if "css" in given else picking.by_text(given["text"])
    return Response(msgspec.json.encode(found), mimetype="application/json")


def _latest_capture(page: Page) -> StoredCapture:
    if page.baseline is None:
        raise UsageError(f"{page.url} has not been read yet. Check its site first.")
    return stored_capture(page.baseline.capture)


def _capture_to_pick_from(page: Page) -> StoredCapture:
    digest = request.values.get("capture")
    capture = stored_capture(digest) if digest else _latest_capture(page)
    if not is_html(capture):
        raise UsageError(
            "Only a part of an HTML page can be picked. For JSON or XML, add a [[site.region]]"
            f" with `json` or `xpath` to {config().path.name}."
        )
    return capture
