"""Attachments of any role, through commits, pruning, workers, renaming and the archive."""

import pytest

from sitewatch.config.model import Site
from sitewatch.export import queries
from sitewatch.sitewide.outcome import Attachment, Findings, Outcome
from sitewatch.sitewide.state import Baseline
from sitewatch.store import attachments, journal, pages, pruning, renaming, transfer
from sitewatch.store.captures import body_of, digest_of
from sitewatch.store.commit import commit_site
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging

URL = "http://acme.example/"
SOURCES = {"style": URL + "a.css", "screenshot": ""}


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "data") as store:
        yield store


def check(store, day, body, **files):
    """Commits a check of the one page, with a file for each role given. Returns the page."""
    staging, at = Staging(store, "acme"), f"2026-03-{day:02}T07:00:00.000Z"
    earlier = pages.by_key(store, "acme", "acme.example/")
    baseline = Baseline(
        capture=staging.keep(body, "text/html"),
        source_url=URL,
        content_type="text/html",
        **dict.fromkeys(("fingerprint", "digest", "text_digest"), ""),
        **dict.fromkeys(("taken_at", "read_at", "confirmed_at"), at),
        section_count=1,
        text_length=1,
    )
    named = {
        role: (Attachment(staging.keep(file, "text/plain"), SOURCES[role]),)
        for role, file in files.items()
    }
    outcome = Outcome(
        key="acme.example/",
        url=URL,
        at=at,
        result="content",
        baseline=baseline,
        previous=earlier and earlier.baseline.sighting,
        attachments=named,
    )
    staging.add(outcome)
    findings = Findings(started_at=at, tried=1, answered=1)
    options = {"run_id": str(day), "hold": False, "now": at, "on_events": len}
    commit_site(Site(name="acme", url=URL), findings, staging, **options)
    return pages.by_key(store, "acme", "acme.example/")


def attached(store, page, role):
    found = attachments.of_capture(store, page.baseline.capture, role, page.doc_id)
    return [body_of(store, file.digest) for file in found]


def bodies(store):
    return {body_of(store, digest) for digest in store.column("SELECT digest FROM captures")}


def test_a_role_that_a_check_leaves_out_keeps_its_files(store):
    check(store, 1, b"first", style=b"red", screenshot=b"one")
    check(store, 2, b"first", screenshot=b"two")
    page = check(store, 3, b"another token")
    assert attached(store, page, "style") + attached(store, page, "screenshot") == [b"red", b"two"]
    [version] = journal.versions_of(store, page.doc_id)
    assert attachments.of_version(store, version)["screenshot"] == (Attachment(digest_of(b"one")),)


def test_pruning_keeps_what_a_version_or_the_baseline_has_and_nothing_else(store):
    check(store, 1, b"first", style=b"red", screenshot=b"one")
    check(store, 2, b"first", screenshot=b"two")
    check(store, 3, b"first", screenshot=b"three")
    check(store, 4, b"token", style=b"green")
    check(store, 5, b"last", style=b"blue")
    pruning.sweep(store)
    assert bodies(store) == {b"first", b"red", b"one", b"three", b"last", b"blue"}
    store.execute("DELETE FROM versions")
    pruning.sweep(store)
    assert bodies(store) == {b"last", b"three", b"blue"}
    assert store.value("SELECT count(*) FROM attachment_lists") == 2


def test_a_worker_knows_a_renamed_sites_attachments(store, tmp_path):
    check(store, 1, b"first", screenshot=b"one")
    page = check(store, 2, b"second", screenshot=b"two")
    renaming.rename_site(store, "acme", "other")
    with Store(tmp_path / "scratch") as scratch:
        for piece in transfer.known_state(store, "other"):
            transfer.load(scratch, piece)
        found = attachments.of_capture(scratch, page.baseline.capture, "screenshot")
        assert found == (Attachment(digest_of(b"two")),)
        assert scratch.value("SELECT count(*) FROM attachment_lists") == 1


def test_the_archive_has_each_attachment_once(store):
    check(store, 1, b"first", style=b"red", screenshot=b"one")
    check(store, 2, b"second", screenshot=b"two")

    def archived(**only):
        found = queries.captures(store, queries.Filter(**only), [])
        return [(taken.url, body_of(store, taken.digest)) for taken in found]

    picture = f"urn:screenshot:{URL}"
    first = [(URL, b"first"), (URL + "a.css", b"red"), (picture, b"one")]
    assert archived() == [*first, (URL, b"second"), (picture, b"two")]
    assert (URL + "a.css", b"red") in archived(since="2026-03-02")
    assert (picture, b"one") not in archived(since="2026-03-02")
    assert archived(site="other") == []
