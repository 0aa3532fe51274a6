"""The forms "mute this" and "watch this". A GET previews a rule, and a POST writes it."""

from collections.abc import Callable
from datetime import timedelta
from secrets import token_hex
from typing import cast
from urllib.parse import urlencode

import msgspec
from flask import (
    Blueprint,
    Response,
    current_app,
    flash,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.local import LocalProxy

from sitewatch.config import edit
from sitewatch.errors import UsageError
from sitewatch.history.replay import Stepwise
from sitewatch.history.versions import StoredCapture
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.web import queries, rules
from sitewatch.web.captures import as_capture, capture_or_404, shows_as_html
from sitewatch.web.context import config, event_or_404, now, page_or_404, site_or_404, store
from sitewatch.web.filters import can_mute
from sitewatch.web.picker import Picker
from sitewatch.web.rules import Preview

_REGION_KEYS = ("name", "css", "kind", "layer", "decision")
# A preview may replay years of captures, so each request does only a short turn of it.
TURN = timedelta(milliseconds=60)
MOST_UNFINISHED = 8

views = Blueprint("rule_forms", __name__)


class Unfinished(Struct):
    """A preview that needs another request."""

    work: Stepwise[Preview]
    url: str  # of its next turn
    steps: int = 0


@views.route("/events/<event_id>/mute", methods=["GET", "POST"])
def mute(event_id: str) -> ResponseReturnValue:
    event = event_or_404(event_id)
    if not can_mute(event):
        raise UsageError("Only an edit on a page can be muted, and only if it was reported.")
    site, page = site_or_404(event.site), page_or_404(event.doc_id or "")
    proposed = msgspec.structs.asdict(rules.propose_mute(event, site, page))
    form = {key: request.values.get(key, value) for key, value in proposed.items()}
    preview, error = None, ""
    try:
        by = "css" if form["by"] == "css" else "text"
        rule = rules.mute_rule(site, None if form["scope"] == "site" else page, by, form[by])
        if request.method == "POST":
            rules.save_mute(config(), site, rule)
            queries.mark_events(store(), [event.id], read=True)
            flash(f"Muted from the next check on. The rule is in {config().path.name}.")
            return redirect(url_for("inbox.events", _anchor=f"event-{event.id}"), 303)
        preview = _take_turn(lambda past: rules.preview_mute(past, site, page, rule))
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
        is_filled_in = form["css"] or form["name"]
        if request.method == "POST" or is_filled_in:
            region = rules.region_rule(site, page, **form)
            latest = Picker(as_capture(_latest_capture(page), doc_id))
            latest.refuse_empty(region, page.rules(site))
            if request.method == "POST":
                edit.add_region(config().path, site.name, region)
                flash(f"Watching “{region.name}”. The rule is in {config().path.name}.")
                return redirect(url_for("pages.page", doc_id=doc_id), 303)
            found = Picker(as_capture(capture, doc_id)).by_css(form["css"])
            preview = _take_turn(lambda past: rules.preview_region(past, site, page, region))
    except UsageError as problem:
        error = str(problem)
    shown = {"page": page, "site": site, "capture": capture, "form": form, "preview": preview}
    return render_template("watch.html", **shown, found=found, error=error), 400 if error else 200


@views.get("/captures/<digest>/proposal")
def proposal(digest: str) -> Response:
    """A region proposal as JSON, for a clicked element, a piece of text or a selector."""
    given = request.args
    picker = Picker(as_capture(capture_or_404(digest), given.get("page")))
    if "element" in given:
        found = picker.by_number(given.get("element", -1, type=int))
    else:
        found = picker.by_css(given["css"]) if "css" in given else picker.by_text(given["text"])
    return Response(msgspec.json.encode(found), mimetype="application/json")


def _latest_capture(page: Page) -> StoredCapture:
    if page.baseline is None:
        raise UsageError(f"{page.url} has not been read yet. Check its site first.")
    return capture_or_404(page.baseline.capture)


def _capture_to_pick_from(page: Page) -> StoredCapture:
    digest = request.values.get("capture")
    capture = capture_or_404(digest) if digest else _latest_capture(page)
    if not shows_as_html(capture):
        raise UsageError(
            "Only a part of an HTML page can be picked. For JSON or XML, add a [[site.region]]"
            f" with `json` or `xpath` to {config().path.name}."
        )
    return capture


def _take_turn(begin: Callable[[Store], Stepwise[Preview]]) -> Preview | Unfinished:
    """Work for one turn on the preview of this request's URL, which `begin` starts if need be."""
    waiting: dict[str, Unfinished] = current_app.extensions.setdefault("previews", {})
    url = _url_with(request.args.get("ticket") or token_hex(8))
    # Each turn reads through its own request's connection, so none stays open between turns.
    preview = waiting.pop(url, None) or Unfinished(begin(cast(Store, LocalProxy(store))), url)
    until = now() + TURN
    try:
        while True:
            next(preview.work)
            preview.steps += 1
            if now() >= until:
                break
    except StopIteration as end:
        return cast(Preview, end.value)
    waiting[url] = preview
    for abandoned in list(waiting)[:-MOST_UNFINISHED]:
        waiting.pop(abandoned, None)
    return preview


def _url_with(ticket: str) -> str:
    query = urlencode({**request.args.to_dict(), "ticket": ticket})
    return f"{request.script_root}{request.path}?{query}"
