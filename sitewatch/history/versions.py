"""A page's versions, and the captures behind them."""

import re

from msgspec import Struct

from sitewatch.config.model import Config
from sitewatch.content.values import Capture
from sitewatch.errors import UsageError
from sitewatch.history.history_lines import History, PageVersion
from sitewatch.sitewide.state import Page
from sitewatch.store import captures, history, journal, lookup
from sitewatch.store.captures import capture_type
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion

SHORTEST_REF = 6
_REF = re.compile(rf"[0-9a-f]{{{SHORTEST_REF},64}}")


class StoredCapture(Struct, frozen=True):
    digest: str
    content_type: str
    body: bytes


def one_page(config: Config, store: Store, text: str, site: str | None = None) -> Page:
    """By URL or `doc_id`. Of several sites that have met the URL, the one that has read it."""
    found = lookup.known_pages(config, store, text, site)
    found = [page for page in found if journal.versions_of(store, page.doc_id)] or found[:1]
    if len(found) > 1:
        names = ", ".join(page.site for page in found)
        raise UsageError(f"Several sites watch {found[0].url}: {names}. Choose one with --site.")
    return found[0]


def history_of(store: Store, page: Page) -> History:
    versions = [
        PageVersion(
            number=number,
            at=version.at,
            kind=version.kind,
            evidence_ref=version.capture,
            title=version.title,
            section_count=version.section_count,
            events=history.edits_in(store, version),
        )
        for number, version in enumerate(journal.versions_of(store, page.doc_id), 1)
    ]
    return History(
        site=page.site,
        doc_id=page.doc_id,
        url=page.url,
        state=page.state,
        checked_at=page.checked_at,
        versions=versions,
        events=history.other_events(store, page),
    )


def capture_of(store: Store, version: StoredVersion) -> Capture | None:
    """None once retention has removed it."""
    body = captures.body_of(store, version.capture)
    if body is None:
        return None
    return Capture(version.source_url, body, version.content_type, version.robots_header)


def find_capture(store: Store, ref: str) -> StoredCapture:
    """By an `evidence_ref` or its start, or by the id of an event."""
    ref = ref.strip().lower()
    if not _REF.fullmatch(ref):
        raise UsageError(
            f"{ref[:80]!r} is no reference. Give an event's `evidence_ref` or `id`, or the"
            f" reference that `sitewatch history URL` shows: at least {SHORTEST_REF} characters."
        )
    if event := history.event(store, ref):
        ref = event.evidence_ref or event.previous_evidence_ref or ""
        if not ref:
            raise UsageError(f"The {event.kind} event {event.id} has no capture: nothing was read.")
    digests = history.digests_starting(store, ref)
    if len(digests) > 1:
        raise UsageError(f"Several captures start with {ref}. Give more of the reference.")
    body = captures.body_of(store, digests[0]) if digests else None
    if body is None:
        raise UsageError(
            f"The store has no capture {ref}. Check the reference with `sitewatch history URL`;"
            " one that is older than `keep_history` or `keep_muted` has been removed."
        )
    return StoredCapture(digests[0], capture_type(store, digests[0]) or "", body)
