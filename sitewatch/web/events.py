"""One event, and the notes on it."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue

from sitewatch.content.diff.words import word_diff
from sitewatch.digest.notes import write_note
from sitewatch.digest.queries import delete_note, notes_on_event
from sitewatch.history.queries import digests_starting
from sitewatch.history.series import series_of
from sitewatch.history.surroundings import surroundings
from sitewatch.store import inbox, pages
from sitewatch.web.context import back, event_or_404, find_site, now, store
from sitewatch.web.inbox import wanted
from sitewatch.web.mute_proposal import place_of
from sitewatch.web.phrases import is_edit

views = Blueprint("events", __name__)


@views.get("/events/<event_id>")
def event(event_id: str) -> str:
    """Its neighbours are those in the list that it was opened from."""
    shown, chosen = event_or_404(event_id), wanted()
    site = find_site(shown.site)
    lead, tail = surroundings(store(), shown) if is_edit(shown) else ("", "")
    refs = filter(None, (shown.previous_evidence_ref, shown.evidence_ref))
    return render_template(
        "event.html",
        event=shown,
        site=site,
        pieces=word_diff(shown.previous_value, shown.current_value),
        mark=place_of(shown, site, pages.by_id(store(), shown.doc_id or "")),
        lead=lead,
        tail=tail,
        kept={ref for ref in refs if digests_starting(store(), ref)},
        series=series_of(store(), [shown]).get(shown.id),
        notes=notes_on_event(store(), shown.id),
        older=next(iter(inbox.newest(store(), chosen, 1, shown)), None),
        newer=inbox.next_newer(store(), chosen, shown),
    )


@views.post("/events/<event_id>/notes")
def note(event_id: str) -> ResponseReturnValue:
    write_note(store(), event_or_404(event_id).id, request.form["text"], now())
    return back(f"event-{event_id}")


@views.post("/notes/<int(max=9223372036854775807):note_id>/remove")
def remove_note(note_id: int) -> ResponseReturnValue:
    if delete_note(store(), note_id):
        flash("Removed the note.")
    return back()
