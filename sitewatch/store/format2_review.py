"""A part of the step to format 2: what a run now stores with each event for the review page."""

import json

from sqlite_utils import Database

from sitewatch.events import Event
from sitewatch.store.held_events import tie_all
from sitewatch.store.text_search import spellings

_SEARCHED = ("source_url", "region", "previous_value", "current_value", "decision", "muted")


def index_events(db: Database) -> None:
    sql = f"SELECT seq, CAST(pages AS TEXT), {', '.join(_SEARCHED)} FROM event_log"
    for seq, pages, *texts in db.execute(sql):
        fields = dict(zip(_SEARCHED, texts, strict=True), pages=json.loads(pages or "null"))
        event = Event(site="", kind="changed", observed_at="", **fields)
        row = [seq, *spellings(event)]
        db.execute("INSERT INTO event_spellings (rowid, signs, words) VALUES (?, ?, ?)", row)
    tie_all(db.conn)
