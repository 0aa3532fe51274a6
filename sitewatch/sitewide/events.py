"""Makes events of a run's edits: each difference with its context."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from sitewatch.content.values import Change, Sighting
from sitewatch.events import Event
from sitewatch.sitewide.outcome import Outcome, SourceEdit
from sitewatch.sitewide.state import Baseline
from sitewatch.vocabulary import EditKind

MANY_PAGES = 3
TEMPLATE = "site template: the same edit, outside the content, on many pages"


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
        selector=change.selector,
        aspect=change.aspect,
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


def content_events(site: str, outcomes: Iterable[Outcome]) -> Iterator[tuple[Event, list[str]]]:
    """The events of a run's edits, each with its pages' keys. An edit on many pages is one."""
    alike: dict[tuple[str | None, ...], list[tuple[str, Change, Event]]] = {}
    for outcome in outcomes:
        for change, event in _page_events(site, outcome):
            shape = (change.kind, change.place, change.previous_value, change.current_value)
            alike.setdefault((*shape, change.muted), []).append((outcome.key, change, event))
    for group in alike.values():
        urls = {key: event.source_url for key, _, event in group}
        if len(urls) < MANY_PAGES:
            yield from ((event, [key]) for key, _, event in group)
            continue
        _, change, event = group[0]
        is_template = all(each.peripheral for _, each, _ in group)
        merged = replace(
            event,
            region=change.place or change.region,
            pages=tuple(urls.values()),
            muted=change.muted or (TEMPLATE if is_template else None),
        )
        yield merged, list(urls)


def _page_events(site: str, outcome: Outcome) -> Iterator[tuple[Change, Event]]:
    if baseline := outcome.baseline:
        now = Sighting(baseline.capture, outcome.at)
        for change in outcome.changes:
            event = edit_event(site, change, baseline.source_url, now, outcome.previous)
            yield change, replace(event, doc_id=outcome.doc_id)
