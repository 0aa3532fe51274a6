"""Makes the events of a run's changes of look, and gives its other events their screenshots."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256

from msgspec.structs import replace

from sitewatch.content.judging import UNSTABLE
from sitewatch.events import Event
from sitewatch.sitewide.events import MANY_PAGES
from sitewatch.sitewide.outcome import Look, Outcome
from sitewatch.vocabulary import Area

SAME_LOOK = "the same change of look as on other pages"
REDESIGN = "changed with the template"

_MOST_OF_A_PAGE = 0.6


def with_appearance(
    events: Sequence[Event], outcomes: Iterable[Outcome], site: str, run_id: str, start: str
) -> list[Event]:
    """The events, and those of the `outcomes` that look different. `start` is a page's key."""
    pictured = [outcome for outcome in outcomes if outcome.look and not outcome.duplicate_of]
    # The start page shows a change of many pages best, and else the one nearest to it.
    pictured.sort(key=lambda outcome: (outcome.key != start, len(outcome.url)))
    found = [_with_first_pair(e, pictured) if e.kind == "redesigned" else e for e in events]
    changed = [(o.look, _event(o, site, run_id)) for o in pictured if o.look and o.look.areas]
    redesign = next((event for event in found if event.kind == "redesigned"), None)
    if redesign:
        return [*found, *(replace(e, muted=REDESIGN, follows=redesign.id) for _, e in changed)]
    found += [replace(event, muted=UNSTABLE) for look, event in changed if look.is_unstable]
    return found + _folded([(look, event) for look, event in changed if not look.is_unstable])


def _with_first_pair(redesign: Event, pictured: list[Outcome]) -> Event:
    """The event, with the screenshots before and after of the first page that has them."""
    if not pictured:
        return redesign
    look, baseline = pictured[0].look, pictured[0].baseline
    assert look and baseline
    return replace(
        redesign, screenshot_ref=baseline.screenshot, previous_screenshot_ref=look.previous_ref
    )


def _event(outcome: Outcome, site: str, run_id: str) -> Event:
    look, baseline = outcome.look, outcome.baseline
    assert look and look.previous and baseline
    return Event(
        id=sha256(f"{run_id} {site} {outcome.at} {outcome.key}".encode()).hexdigest()[:16],
        site=site,
        kind="changed",
        aspect="appearance",
        source_url=baseline.source_url,
        region="appearance",
        current_value=_described(look),
        observed_at=outcome.at,
        previous_observed_at=look.previous.observed_at,
        evidence_ref=baseline.capture,
        previous_evidence_ref=look.previous.evidence_ref,
        doc_id=outcome.doc_id,
        screenshot_ref=baseline.screenshot,
        previous_screenshot_ref=look.previous_ref,
        areas=look.areas,
        previous_areas=look.previous_areas,
    )


def _described(look: Look) -> str:
    """Such as "A picture changed in 1 area, 12% of the page"."""
    what = "A picture changed" if look.images and not look.styles else "The look changed"
    share = _size(look.areas) / (look.size[0] * look.size[1])
    if share > _MOST_OF_A_PAGE:
        return f"{what} on most of the page"
    number = len(look.areas)
    return f"{what} in {number} area{'s' * (number > 1)}, {max(share, 0.01):.0%} of the page"


def _size(areas: Iterable[Area]) -> int:
    return sum(area.width * area.height for area in areas)


def _folded(changed: list[tuple[Look, Event]]) -> list[Event]:
    """One event with `pages` for each change that many pages share, which the others follow.

    A new colour restyles other boxes on each page, so one shared mark is enough. An image that was
    replaced on a page or two is their own news, whatever else they share.
    """
    found: list[Event] = []
    pages_with = Counter(mark for look, _ in changed for mark in look.marks)
    while marks := Counter(mark for look, _ in changed for mark in look.marks):
        if (most := max(marks.values())) < MANY_PAGES:
            break
        mark = min(mark for mark, pages in marks.items() if pages == most)
        group = [(look, event) for look, event in changed if mark in look.marks]
        changed = [(look, event) for look, event in changed if mark not in look.marks]
        own = [e for look, e in group if any(pages_with[i] < MANY_PAGES for i in look.images)]
        first = next((event for _, event in group if event not in own), group[0][1])
        urls = dict.fromkeys(event.source_url for event in (first, *(e for _, e in group)))
        found.append(replace(first, pages=tuple(urls)))
        found += [
            event if event in own else replace(event, muted=SAME_LOOK, follows=first.id)
            for _, event in group
            if event is not first
        ]
    return found + [event for _, event in changed]
