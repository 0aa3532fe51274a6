"""Reads a site's run as a whole, so that one act of an editor is one event.

Each step mutes the events that another one explains. None is dropped: an echo names its cause in
`follows`. docs/echoes.md describes the steps for users.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.events import Event
from sitewatch.sitewide.acts.copies import follow_copies
from sitewatch.sitewide.acts.evidence import Evidence, Finding
from sitewatch.sitewide.acts.links import follow_links
from sitewatch.sitewide.acts.listings import follow_listings
from sitewatch.sitewide.acts.redesign import find_redesign, follow_redesign
from sitewatch.sitewide.acts.repeats import SAME_EDIT, fold, follow_metadata, follow_renames
from sitewatch.sitewide.acts.stamps import follow_stamps
from sitewatch.sitewide.acts.take_down import follow_take_down
from sitewatch.sitewide.acts.template import find_frame, find_own
from sitewatch.sitewide.events import page_edits
from sitewatch.sitewide.outcome import Outcome
from sitewatch.vocabulary import Aspect


class PageDifference(NamedTuple):
    """What differs on one edited page, for the report."""

    aspects: tuple[Aspect, ...]
    derived: bool  # only echoes and the template do


class Acts(Struct, frozen=True):
    """What `read_run` returns."""

    events: list[Event]
    differences: dict[str, PageDifference]  # by doc_id


def read_run(
    site: str,
    run_id: str,
    outcomes: Iterable[Outcome],
    page_events: Sequence[Event],
    evidence: Evidence,
) -> Acts:
    """The events of the outcomes' edits and the `page_events`, with their ids and echoes muted."""
    edits = [
        Finding(event, change, change.muted)
        for outcome in outcomes
        for change, event in page_edits(site, outcome)
    ]
    pages = [Finding(event) for event in page_events]
    find_own(edits, evidence)
    unmuted = [edit for edit in edits if not edit.muted]
    recent: list[Finding] = []
    acts: list[Finding] = []
    if unmuted or pages:
        sightings = filter(None, (edit.event.previous_observed_at for edit in unmuted))
        recent = _as_findings(evidence.recent(min(sightings, default=None)))
        follow_listings(unmuted, pages, recent, evidence)
        follow_copies(unmuted, pages, recent, evidence)
        follow_links(unmuted, [*recent, *pages], evidence)
        follow_renames(unmuted, pages, evidence)
        find_frame(unmuted, evidence)
        if not follow_take_down(edits, pages, evidence):
            acts = _follow_redesign(edits, pages, recent, evidence)
        follow_stamps(unmuted, recent, evidence.checked)
    kept = fold(edits, recent)
    follow_metadata(unmuted, evidence)
    found = [*acts, *kept, *pages]
    for number, each in enumerate(found):
        name = f"{run_id} {site} {each.event.observed_at} {number}"
        each.event = replace(each.event, id=sha256(name.encode()).hexdigest()[:16])
    return Acts([_as_event(each) for each in found], _differences(unmuted))


def _follow_redesign(
    edits: list[Finding], pages: list[Finding], recent: list[Finding], evidence: Evidence
) -> list[Finding]:
    """The `redesigned` event, unless there is none or an earlier run has told of it."""
    told = next((each for each in recent if each.event.kind == "redesigned"), None)
    redesign = told or find_redesign(edits, evidence)
    if redesign:
        follow_redesign(redesign, edits, pages, evidence)
    return [redesign] if redesign and not told else []


def _as_findings(events: list[Event]) -> list[Finding]:
    """Stored events, each echo with its cause if that is among them."""
    by_id = {event.id: Finding(event, muted=event.muted) for event in events}
    for finding in by_id.values():
        finding.follows = by_id.get(finding.event.follows or "")
    return list(by_id.values())


def _as_event(finding: Finding) -> Event:
    event, origin, change = finding.event, finding.origin, finding.change
    return replace(
        event,
        region=change.place if finding.pages and change and change.place else event.region,
        pages=finding.pages,
        muted=finding.muted,
        follows=None if origin is finding else origin.event.follows or origin.event.id,
    )


def _differences(edits: list[Finding]) -> dict[str, PageDifference]:
    by_page: dict[str, list[Finding]] = defaultdict(list)
    for edit in edits:
        by_page[edit.page].append(edit)
    return {
        page: PageDifference(
            aspects=tuple(sorted({edit.event.aspect or "text" for edit in its})),
            derived=not any(map(_is_own, its)),
        )
        for page, its in by_page.items()
    }


def _is_own(edit: Finding) -> bool:
    """An edit that many pages share in their content is each one's own."""
    shared = edit.follows if edit.muted == SAME_EDIT else None
    return not (shared or edit).muted
