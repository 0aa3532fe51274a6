"""The inbox, its feed, and what can be done to the events in it."""

from datetime import date
from typing import Any, get_args

from flask import Blueprint, Response, flash, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from sitewatch import watchlist
from sitewatch.clock import stamp
from sitewatch.digest.queries import notes_on_events
from sitewatch.errors import UsageError
from sitewatch.events import EventKind
from sitewatch.store import coverage, inbox, site_health
from sitewatch.vocabulary import Layer
from sitewatch.web.context import back, config, now, page_or_404, store, wants_json
from sitewatch.wording.text import count

PER_PAGE = 50
MAX_SEARCH = 200

views = Blueprint("inbox", __name__)


def wanted() -> inbox.Filter:
    """The filter that the address gives."""
    given = request.args
    if len(text := given.get("q", "").strip()) > MAX_SEARCH:
        raise UsageError(f"A search takes up to {MAX_SEARCH} characters. Use a few of its words.")
    since, until = _day("since"), _day("until")
    return inbox.Filter(
        site=given.get("site"),
        layer=_choice("layer", get_args(Layer)),
        kind=_choice("kind", get_args(EventKind)),
        since=since,
        until=until and f"{until}T23:59:59.999Z",
        text=text,
        doc_id=given.get("page"),
        run_id=given.get("run"),
        muted=_choice("show", ("unread", "muted")) == "muted",
        unread=given.get("show") == "unread",
    )


@views.get("/")
def events() -> str:
    chosen, up_to = wanted(), inbox.last_seq(store())
    before = inbox.entry(store(), request.args.get("before", ""))
    found = inbox.newest(store(), chosen, PER_PAGE + 1, before)
    names = [chosen.site] if chosen.site else [site.name for site in config().sites]
    shown = [site for site in config().sites if chosen.site in (None, "", site.name)]
    return render_template(
        "inbox.html",
        entries=found[:PER_PAGE],
        notes=notes_on_events(store(), [event.id for event in found]),
        has_more=len(found) > PER_PAGE,
        wanted=chosen,
        is_filtered=chosen != inbox.Filter(muted=chosen.muted, unread=chosen.unread),
        up_to=up_to,
        layers=get_args(Layer),
        failing=site_health.failing_sites(store(), names),
        cut={
            site.name: limit for site in shown if (limit := coverage.limit_reached(store(), site))
        },
        held=site_health.count_held(store(), names),
    )


@views.get("/feed.atom")
def feed() -> Response:
    entries = inbox.newest(store(), wanted(), PER_PAGE)
    updated = entries[0].observed_at if entries else stamp(now())
    text = render_template("feed.xml", entries=entries, updated=updated)
    return Response(text, mimetype="application/atom+xml")


@views.post("/read")
def mark() -> ResponseReturnValue:
    inbox.mark(store(), request.form.getlist("event"), read=request.form.get("read") != "no")
    return jsonify(unread=inbox.count_unread(store())) if wants_json() else back()


@views.post("/read-all")
def mark_all() -> ResponseReturnValue:
    up_to = min(request.form.get("up_to", 0, type=int), inbox.last_seq(store()))
    marked = inbox.mark_all_read(store(), wanted(), max(up_to, 0))
    flash(f"Marked {count(marked, 'event')} as read.")
    return back()


@views.post("/accept")
def accept() -> ResponseReturnValue:
    """The pages named, or else all that are held, of one site or of every site."""
    held = [page_or_404(doc_id) for doc_id in request.form.getlist("page")]
    held = held or watchlist.held_pages(config(), store(), request.form.get("site"))
    accepted = watchlist.accept(store(), held)
    flash(f"Accepted {count(len(accepted), 'page')}." if accepted else "Nothing was held.")
    return back(request.form.get("anchor", ""))


def _choice(name: str, allowed: tuple[str, ...]) -> Any:
    value = request.args.get(name) or None
    if value and value not in allowed:
        raise UsageError(f"`{name}` is one of {', '.join(allowed)}, not {value!r}.")
    return value


def _day(name: str) -> str | None:
    text = request.args.get(name)
    try:
        return date.fromisoformat(text).isoformat() if text else None
    except ValueError:
        raise UsageError(f"`{name}` takes a date, such as 2026-03-01, not {text!r}.") from None
