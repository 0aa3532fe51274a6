"""Makes an event of each difference, and says what an event shows of a whole page."""

from collections.abc import Iterator

from msgspec.structs import replace

from sitewatch.content.values import Change, Sighting
from sitewatch.events import Event
from sitewatch.sitewide.outcome import Outcome, SourceEdit
from sitewatch.sitewide.state import Baseline
from sitewatch.vocabulary import EditKind

MANY_PAGES = 3  # an edit or a fault on so many is one event


def edit_event(
    site: str, change: Change, url: str, now: Sighting, before: Sighting | None
) -> Event:
    before = change.since or before
    return Event(
        site=site,
        kind=change.kind,
        source_url=url,
        region=change.region,
        previous_value=change.previous_value,
        current_value=change.current_value,
        observed_at=now.observed_at,
        previous_observed_at=before.observed_at if before else None,
        layer=change.layer,
        evidence_ref=now.evidence_ref or None,
        previous_evidence_ref=before.evidence_ref if before else None,
        confidence=change.confidence,
        decision=change.decision,
        previous_amount=change.previous_amount,
        current_amount=change.current_amount,
        currency=change.currency,
        muted=change.muted,
        muted_evidence=change.muted_evidence,
        selector=change.selector,
        aspect=change.aspect,
        availability=change.availability,
        areas=change.areas or None,
        previous_areas=change.previous_areas or None,
    )


def source_event(site: str, edit: SourceEdit, change: Change) -> Event:
    now = Sighting(edit.evidence_ref or "", edit.at)
    return edit_event(site, change, edit.url, now, edit.previous)


def membership_change(entered: list[str], left: list[str]) -> Change:
    kind: EditKind = "changed" if entered and left else "added" if entered else "removed"
    return Change(
        kind=kind,
        region="sitemap",
        place="sitemap",
        aspect="metadata",
        previous_value="\n".join(left) or None,
        current_value="\n".join(entered) or None,
        layer="site",
        confidence="anchored",
    )


def introduction(baseline: Baseline) -> str:
    """What an event shows of a whole page."""
    lines = dict.fromkeys(filter(None, (baseline.title, baseline.summary)))
    return "\n".join(lines) or baseline.source_url


def page_edits(site: str, outcome: Outcome) -> Iterator[tuple[Change, Event]]:
    """Each change that a check found, with its event."""
    if baseline := outcome.baseline:
        now = Sighting(baseline.capture, outcome.at)
        # A screenshot is not renewed for what is only muted.
        screenshot = baseline.screenshot if outcome.is_edited else ""
        earlier = outcome.look.previous_ref if screenshot and outcome.look else None
        for change in outcome.changes:
            event = edit_event(site, change, baseline.source_url, now, outcome.previous)
            event = replace(
                event, screenshot_ref=screenshot or None, previous_screenshot_ref=earlier
            )
            yield change, replace(event, doc_id=outcome.doc_id)
