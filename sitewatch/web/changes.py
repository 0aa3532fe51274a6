"""The changes that were made on the page, and undoing them."""

from urllib.parse import parse_qs, urlsplit

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sitewatch.clock import stamp
from sitewatch.errors import UsageError
from sitewatch.web.context import back, config, editor

views = Blueprint("changes", __name__)


@views.get("/changes")
def listing(error: str = "") -> str:
    changes = [(change, stamp(change.at)) for change in editor().changes]
    return render_template("changes.html", changes=changes, error=error)


@views.post("/changes/<change_id>/undo")
def undo(change_id: str) -> ResponseReturnValue:
    try:
        change = editor().undo(change_id)
    except UsageError as error:
        return listing(str(error)), 409
    flash(f"Undone: {change.summary}")
    named = parse_qs(urlsplit(request.form.get("back", "")).query).get("name", [])
    if set(named) <= {site.name for site in config().sites}:
        return back()
    return redirect(url_for("sites.listing"), 303)  # the view was of a site that is gone
