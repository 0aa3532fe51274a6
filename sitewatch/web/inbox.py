"""The inbox, its feed, one event with its notes, and what can be done to events."""

from collections.abc import Iterable
from datetime import date
from itertools import groupby
from typing import Any, get_args

from flask import (
    Blueprint,
    Response,
    flash,
    get_template_attribute,
    jsonify,
    render_template,
    request,
)
from flask.typing import ResponseReturnValue
from msgspec.structs import replace
from werkzeug.exceptions import NotFound

from sitewatch.clock import stamp
from sitewatch.content.diff.words import word_diff
from sitewatch.digest.notes import write_note
from sitewatch.digest.queries import delete_note, notes_on_event, notes_on_events
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.events import EventKind
from sitewatch.history.queries import digests_starting
from sitewatch.history.series import series_of
from sitewatch.history.surroundings import surroundings
from sitewatch.store import coverage, held, pages
from sitewatch.store.database import FILE_NAME, explained
from sitewatch.store.events import last_seq
from sitewatch.vocabulary import Layer, Priority
from sitewatch.web import queries
from sitewatch.web.context import (
    back,
    config,
    event_or_404,
    find_site,
    now,
    page_or_404,
    store,
    wants_json,
)
from sitewatch.web.filters import is_edit
from sitewatch.web.outlines import outlines_of
from sitewatch.wording.alerts import Alert, alerts_of
from sitewatch.wording.text import count

PER_PAGE = 50
MAX_SEARCH = 200
MAX_ECHOES = 50
_MAX_IMPORTANT = 100
_CURSORS = ("before", "after", "at")
_MAX_ORDERED = 500  # events of a run; a longer one is stepped through as it was recorded

views = Blueprint("inbox", __name__)


@views.get("/")
def events() -> str:
    # Both are read first, so that they cover nothing that is not shown.
    up_to, held_up_to = last_seq(store()), held.last_line(store())
    chosen = _requested_filter()
    listed, has_newer, has_older = _page_of(chosen)
    names = [chosen.site] if chosen.site else [site.name for site in config().sites]
    shown = [site for site in config().sites if chosen.site in (None, "", site.name)]
    limits = {site.name: coverage.limit_reached(store(), site) for site in shown}
    is_filtered = replace(chosen, muted=False, unread=False, held=False) != queries.EventFilter()
    return render_template(
        "inbox.html",
        listed=listed,
        alerts=_alerts(listed),
        notes=notes_on_events(store(), [event.id for event in listed]),
        echoes=queries.count_echoes(store(), listed),
        has_newer=has_newer,
        has_older=has_older,
        wanted=chosen,
        is_filtered=is_filtered,
        important=[] if is_filtered or has_newer else _important_further_down(chosen, listed),
        cause=queries.event_by_id(store(), chosen.follows or ""),
        held_up_to=held_up_to,
        up_to=up_to,
        layers=get_args(Layer),
        priorities=get_args(Priority),
        failing=queries.failing_sites(store(), names),
        cut={name: limit for name, limit in limits.items() if limit},
        held=queries.count_held(store(), names),
    )


@views.get("/feed.atom")
def feed() -> Response:
    listed = queries.newest_events(store(), _requested_filter(), PER_PAGE)
    updated = listed[0].observed_at if listed else stamp(now())
    text = render_template("feed.xml", listed=listed, updated=updated)
    return Response(text, mimetype="application/atom+xml")


@views.post("/read")
def mark() -> ResponseReturnValue:
    queries.mark_events(
        store(), request.form.getlist("event"), read=request.form.get("read") != "no"
    )
    return jsonify(unread=queries.count_unread(store())) if wants_json() else back()


@views.post("/read-all")
def mark_all() -> ResponseReturnValue:
    up_to = min(request.form.get("up_to", 0, type=int), last_seq(store()))
    marked = queries.mark_all_read(store(), _requested_filter(), max(up_to, 0))
    flash(f"Marked {count(marked, 'event')} as read.")
    return back()


@views.post("/accept")
def accept() -> ResponseReturnValue:
    """Accept the events named, or else what a page, a site or all sites held at `up_to`."""
    form = request.form
    up_to = form.get("up_to", type=lambda text: max(min(int(text), held.last_line(store())), 0))
    if "event" in form:
        accepted = held.accept_events(store(), form.getlist("event"))
    elif "page" in form:
        accepted = held.accept_pages(store(), [page_or_404(form["page"]).doc_id], up_to)
    else:
        sites = [config().site(form["site"])] if form.get("site") else config().sites
        accepted = held.accept_sites(store(), [site.name for site in sites], up_to)
    said = [f"Accepted {count(len(accepted.pages), 'page')}."] if accepted.pages else []
    if left := len(accepted.still_held):
        said = said or ["Accepted."]
        said.append(f"Other changes still hold {count(left, 'page')}.")
    flash(" ".join(said) or "Nothing of that was still held.")
    return back(form.get("anchor", ""))


@views.get("/events/<event_id>")
def event(event_id: str) -> str:
    """One event. Its neighbours are those in the list that it was opened from."""
    shown, chosen = event_or_404(event_id), _requested_filter()
    site, page = find_site(shown.site), pages.by_id(store(), shown.doc_id or "")
    lead, tail = surroundings(store(), shown) if is_edit(shown) else ("", "")
    refs = filter(None, (shown.previous_evidence_ref, shown.evidence_ref))
    newer, older = _neighbours(shown, chosen)
    echoes, echo_count = queries.echoes_of(store(), shown.id, MAX_ECHOES)
    return render_template(
        "event.html",
        event=shown,
        site=site,
        pieces=word_diff(shown.previous_value, shown.current_value),
        outlines=outlines_of(store(), shown, site, page) if is_edit(shown) else ({}, {}),
        lead=lead,
        tail=tail,
        kept={ref for ref in refs if digests_starting(store(), ref)},
        series=series_of(store(), [shown]).get(shown.id),
        notes=notes_on_event(store(), shown.id),
        cause=queries.event_by_id(store(), shown.follows or ""),
        echoes=echoes,
        echo_count=echo_count,
        older=older,
        newer=newer,
    )


@views.post("/events/<event_id>/notes")
def note(event_id: str) -> ResponseReturnValue:
    """Whatever goes wrong, the text stays in the script's form, or comes back in a new one."""
    try:
        with explained(config().data / FILE_NAME):
            written = write_note(store(), event_or_404(event_id).id, request.form["text"], now())
    except (SitewatchError, NotFound) as error:
        if wants_json():
            raise
        reason = error.description if isinstance(error, NotFound) else str(error)
        status = 404 if isinstance(error, NotFound) else 400 if type(error) is UsageError else 503
        return render_template("unsaved_note.html", reason=reason), status
    if wants_json():
        line = get_template_attribute("event_rows.html", "note_line")
        return jsonify(id=written.id, html=line(written, request.form.get("back", "")))
    return back(f"event-{event_id}")


@views.post("/notes/<int(max=9223372036854775807):note_id>/remove")
def remove_note(note_id: int) -> ResponseReturnValue:
    if delete_note(store(), note_id):
        flash("Removed the note.")
    return back()


def _page_of(chosen: queries.EventFilter) -> tuple[list[queries.InboxEvent], bool, bool]:
    """The events to list, and whether others stand above them, and below.

    They are those `before` or `after` an event, or else those around the one that the reader is
    `at`. That one stays in the list though it has just been read or accepted.
    """
    before, after, at = (
        queries.event_by_id(store(), request.args.get(name, "")) for name in _CURSORS
    )
    chosen = replace(chosen, keeping=at.seq if at else 0)
    if after:
        above = queries.inbox_page(store(), chosen, PER_PAGE + 1, after, upward=True)
        if above:
            return above[:PER_PAGE][::-1], len(above) > PER_PAGE, True
    elif at and not before:
        above = queries.inbox_page(store(), chosen, PER_PAGE, at, upward=True)
        before = above[PER_PAGE // 2] if len(above) == PER_PAGE else None
    found = queries.inbox_page(store(), chosen, PER_PAGE + 1, before)
    return found[:PER_PAGE], bool(before), len(found) > PER_PAGE


def _important_further_down(
    chosen: queries.EventFilter, listed: list[queries.InboxEvent]
) -> list[queries.InboxEvent]:
    """The unread events of high priority, if a later run has pushed any of them down."""
    if chosen.muted or chosen.held or not listed:
        return []
    wanted = replace(chosen, unread=True, priority="high")
    found = queries.newest_events(store(), wanted, _MAX_IMPORTANT)
    return found if any(event.run_id != listed[0].run_id for event in found) else []


def _alerts(listed: list[queries.InboxEvent]) -> list[Alert[queries.InboxEvent]]:
    """The runs stay in their order. Within each, the most important alert comes first."""
    runs = groupby(listed, lambda event: event.run_id)
    return [alert for _, of_run in runs for alert in alerts_of(_latest_first(of_run))]


def _latest_first(events: Iterable[queries.InboxEvent]) -> list[queries.InboxEvent]:
    return sorted(events, key=lambda event: event.seq, reverse=True)


def _neighbours(
    shown: queries.InboxEvent, chosen: queries.EventFilter
) -> tuple[queries.InboxEvent | None, queries.InboxEvent | None]:
    """The events above and below this one in the inbox."""
    run = _run_as_listed(shown, chosen)
    at = run.index(shown)
    above, below = run[:at], run[at + 1 :]
    recorded = sorted(run, key=lambda event: event.seq)
    if not above and (newer := queries.next_newer_event(store(), chosen, recorded[-1])):
        above = _run_as_listed(newer, chosen)
    if not below and (older := queries.newest_events(store(), chosen, 1, recorded[0])):
        below = _run_as_listed(older[0], chosen)
    return next(reversed(above), None), next(iter(below), None)


def _run_as_listed(
    event: queries.InboxEvent, chosen: queries.EventFilter
) -> list[queries.InboxEvent]:
    """The event, among those of its run that fit. It may itself no longer fit, once it is read."""
    found = queries.newest_events(store(), replace(chosen, run_id=event.run_id), _MAX_ORDERED)
    if len(found) == _MAX_ORDERED:
        return [event]
    run = _latest_first([event, *(each for each in found if each.id != event.id)])
    return [each for alert in alerts_of(run) for each in alert.events]


def _requested_filter() -> queries.EventFilter:
    """The filter that the URL's query gives, or a UsageError."""
    given = request.args
    if len(text := given.get("q", "").strip()) > MAX_SEARCH:
        raise UsageError(f"A search takes up to {MAX_SEARCH} characters. Use a few of its words.")
    since, until = _day("since"), _day("until")
    show = _choice("show", ("unread", "held", "muted"))
    return queries.EventFilter(
        site=given.get("site") or None,
        layer=_choice("layer", get_args(Layer)),
        kind=_choice("kind", get_args(EventKind)),
        priority=_choice("priority", get_args(Priority)),
        since=since,
        until=until and f"{until}T23:59:59.999Z",
        text=text,
        doc_id=given.get("page") or None,
        run_id=given.get("run") or None,
        follows=given.get("follows") or None,
        muted=show == "muted",
        unread=show == "unread",
        held=show == "held",
    )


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
