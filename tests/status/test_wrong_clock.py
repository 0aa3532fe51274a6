"""What was stored last is the latest, also after a clock that ran ahead."""

import pytest

from sitewatch.digest.queries import last_run_at
from sitewatch.store import journal, pruning, runs
from sitewatch.store.database import Store
from sitewatch.web import queries
from tests.sites import html, publish

AHEAD = 400  # days


@pytest.fixture
def set_right(user, server):
    """Three edits. The first was seen under a wrong clock, in a run that `max_pages` cut."""
    publish(server, "/a", "/b")
    for text, days, limit in (("post", 0, 2), ("fax", AHEAD, 2), ("mail", 0, 9), ("chat", 0, 9)):
        server["/a"] = html("/a", f"<p>Support is by {text}.</p>")
        user.configure(server.url(), max_pages=limit, keep_checks="forever")
        user.wait(days=days)
        report = user.check()
        user.wait(days=-days)
    return report


def test_the_last_run_and_the_newest_event_are_those_stored_last(user, set_right):
    [site] = user.json("status")["sites"]
    assert site["last_run"] == site["last_success"] == set_right["until"]
    assert site["truncated_by"] is None
    with Store(user.folder / "data") as store:
        assert last_run_at(store, "acme") == set_right["until"]
        assert queries.latest_runs(store, "acme", 1)[0].run_id == set_right["run_id"]
        edits = queries.newest_events(store, queries.EventFilter(kind="changed", text="support"), 9)
        assert [edit.current_value.split()[-1] for edit in edits] == ["chat.", "mail.", "fax."]

        # Once all of it is past its time, what stays is the last, not the one stamped latest.
        pruning.expire_events(store, "acme", "9999")
        pruning.expire_versions(store, "acme", "9999")
        pruning.expire_runs(store, "acme", "9999")
        kept = journal.versions_of(store, edits[0].doc_id)
        assert [version.capture for version in kept] == [edits[0].evidence_ref]
        assert runs.since(store, "acme", "")[-1].run_id == set_right["run_id"]


def test_a_run_in_the_future_does_not_hide_that_none_has_followed(user, server):
    publish(server)
    user.configure(server.url())
    user.wait(days=AHEAD)
    user.check()
    user.wait(days=-AHEAD)
    assert [late["mode"] for late in user.json("status")["sites"][0]["overdue"]] == [
        "full",
        "quick",
    ]
    user.check()
    assert user.json("status")["sites"][0]["overdue"] == []
