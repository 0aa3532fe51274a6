"""`history` and `evidence`: a page's versions, and the captures behind them."""

import heapq
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from sitewatch.config.model import Config
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.history import queries
from sitewatch.sitewide.outcome import Attachment, Role
from sitewatch.sitewide.state import Page, PageState
from sitewatch.store import attachments, captures, journal, lookup
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion
from sitewatch.wording.events import headline
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import count, moment, one_line

SHORTEST_REF = 6  # the fewest characters of a reference that are accepted
SHOWN_REF = 12  # and how many are printed
_REF = re.compile(rf"[0-9a-f]{{{SHORTEST_REF},64}}")
_EVENTS_SHOWN = 10
_STATE_NOTES = {
    "missing": "The page is missing, and goes on being checked.",
    "unread": "The page is watched, and has never been read.",
    "duplicate": "This is another address of a page, and is checked in case the two differ.",
    "broken": "This is a link that has never worked.",
    "skipped": "This is a link that redirects to another page, or leads to no document.",
    "unwatched": "The page is not watched: the rules or `max_pages` leave it out.",
    "forgotten": "The page is not watched: `sitewatch forget` named it.",
}


class PageVersion(Struct, frozen=True, kw_only=True):
    """One version of a page, with the edits that led to it."""

    number: int  # from 1, among those that are kept
    at: str
    kind: Literal["baseline", "changed", "noise"]
    evidence_ref: str
    title: str
    section_count: int
    events: list[Event]  # with the muted ones
    attachments: dict[Role, tuple[Attachment, ...]]


class History(Struct, frozen=True, kw_only=True):
    """What `history --json` prints."""

    site: str
    doc_id: str
    url: str
    state: PageState
    checked_at: str | None
    versions: list[PageVersion]  # oldest first
    events: list[Event]  # those of no version: new, missing, moved, faults


class StoredCapture(Struct, frozen=True):
    digest: str
    content_type: str
    body: bytes


def one_page(config: Config, store: Store, text: str, site: str | None = None) -> Page:
    """The page that a URL or `doc_id` names, or a UsageError.

    Of several sites that have met the URL, it takes the one that has read it.
    """
    found = lookup.known_pages(config, store, text, site)
    found = [page for page in found if journal.versions_of(store, page.doc_id)] or found[:1]
    if len(found) > 1:
        names = ", ".join(page.site for page in found)
        raise UsageError(f"Several sites watch {found[0].url}: {names}. Choose one with --site.")
    return found[0]


def history_of(store: Store, page: Page) -> History:
    """A page's stored versions, each with its edits, and its other events."""
    stored = enumerate(journal.versions_of(store, page.doc_id), 1)
    return History(
        site=page.site,
        doc_id=page.doc_id,
        url=page.url,
        state=page.state,
        checked_at=page.checked_at,
        versions=[page_version(store, number, version) for number, version in stored],
        events=queries.other_events(store, page),
    )


def page_version(store: Store, number: int, version: StoredVersion) -> PageVersion:
    """The stored version, with its edits and attachments."""
    return PageVersion(
        number=number,
        at=version.at,
        kind=version.kind,
        evidence_ref=version.capture,
        title=version.title,
        section_count=version.section_count,
        events=queries.edits_in(store, version),
        attachments=attachments.of_version(store, version),
    )


def find_capture(store: Store, ref: str) -> StoredCapture:
    """The capture that an `evidence_ref`, its start or an event's id names, or a UsageError."""
    ref = ref.strip().lower()
    if not _REF.fullmatch(ref):
        raise UsageError(
            f"{ref[:80]!r} is no reference. Give an event's `evidence_ref` or `id`, or the"
            f" reference that `sitewatch history URL` shows: at least {SHORTEST_REF} characters."
        )
    if event := queries.event_by_id(store, ref):
        ref = event.evidence_ref or event.previous_evidence_ref or ""
        if not ref:
            raise UsageError(f"The {event.kind} event {event.id} has no capture: nothing was read.")
    digests = queries.digests_starting(store, ref)
    if len(digests) > 1:
        raise UsageError(f"Several captures start with {ref}. Give more of the reference.")
    body = captures.body_of(store, digests[0]) if digests else None
    if body is None:
        raise UsageError(
            f"The store has no capture {ref}. Check the reference with `sitewatch history URL`;"
            " one that is older than `keep_history` or `keep_muted` has been removed."
        )
    return StoredCapture(digests[0], captures.capture_type(store, digests[0]) or "", body)


def history_lines(history: History) -> Iterator[Line]:
    """The history as lines for a person: versions and other events, in the order of time."""
    versions = count(len(history.versions), "version")
    yield Line(f"{history.url} ({history.site}): {versions}, times in UTC", "heading")
    # Each list is in its true order, which times from a wrong clock must not turn round.
    stored = ((version.at, list(_version_lines(version))) for version in history.versions)
    others = (
        (e.observed_at, [Line(f"      {moment(e.observed_at)}  {headline(e)}", "warning")])
        for e in history.events
    )
    for _, lines in heapq.merge(stored, others, key=lambda entry: entry[0]):
        yield from lines
    if history.checked_at:
        yield Line(f"Last checked {moment(history.checked_at)}.", "detail")
    if history.state in _STATE_NOTES:
        yield Line(_STATE_NOTES[history.state], "warning")


def _version_lines(version: PageVersion) -> Iterator[Line]:
    yield Line(
        f"{version.number:>4}  {moment(version.at)}  {version.kind:<8}"
        f"  {version.evidence_ref[:SHOWN_REF]}  {one_line(version.title, 60)}".rstrip(),
        "detail" if version.kind == "noise" else "heading",
    )
    reported = [event for event in version.events if not event.muted]
    for event in reported[:_EVENTS_SHOWN]:
        yield Line(f"        {headline(event)}")
    if len(reported) > _EVENTS_SHOWN:
        yield Line(f"        …and {len(reported) - _EVENTS_SHOWN:,} more, which `--json` lists.")
    if reasons := [event.muted for event in version.events if event.muted]:
        why = one_line("; ".join(dict.fromkeys(reasons)), 120)
        yield Line(f"        {len(reasons):,} muted: {why}", "detail")
