"""Pairs the pages that went with those that came, over every run since the last full report."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from sitewatch.config.rules import rules_for
from sitewatch.content import Unreadable
from sitewatch.sitewide import transitions
from sitewatch.sitewide.moves import find_moves
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store import journal, pages
from sitewatch.store.ruling import Ruling

_BYSTANDERS = 12


@dataclass
class Moves:
    by_content: dict[str, str] = field(default_factory=dict)  # a page's key: its new URL
    targets: set[str] = field(default_factory=set)  # keys, of moves of either kind
    unreported: set[str] = field(default_factory=set)  # keys of new pages that no full report has


def moves_of(ruling: Ruling) -> Moves:
    moves = Moves()
    gone: dict[str, Baseline] = {}
    arrived: dict[str, Baseline] = {}
    for outcome in ruling.staging.outcomes(with_plain=False):
        page = ruling.page_before(outcome)
        if page.baseline is None:
            if outcome.baseline and transitions.is_new(page):
                arrived[page.key] = outcome.baseline
        elif outcome.result == "redirected" and outcome.target:
            if outcome.target != page.moved_to:
                moves.targets.add(ruling.scope.address(outcome.target).key)
        elif outcome.result == "gone" and page.state == "live":
            gone[page.key] = page.baseline
    gone |= _baselines([ruling.stored(key) for key in ruling.findings.unreached])
    if arrived:
        moves.targets |= _awaited(ruling) & arrived.keys()
    if gone or arrived or moves.targets:
        _add_earlier_runs(ruling, gone, arrived)
        moves.unreported = set(arrived)
        _match(
            ruling, moves, gone, {k: page for k, page in arrived.items() if k not in moves.targets}
        )
    return moves


def _awaited(ruling: Ruling) -> set[str]:
    """Where pages are known to have moved. The run that saw it may not have read the target."""
    missing = pages.in_state(ruling.store, ruling.site.name, "missing")
    return {ruling.scope.address(page.moved_to).key for page in missing if page.moved_to}


def _add_earlier_runs(
    ruling: Ruling, gone: dict[str, Baseline], arrived: dict[str, Baseline]
) -> None:
    """A quick run may see a page go days before a full run finds where it went, or the reverse."""
    unreported = partial(
        journal.unreported, ruling.store, ruling.site.name, ruling.state.reported_news
    )
    for page in unreported("missing"):
        outcome = ruling.staging.outcome(page.key)
        is_back = outcome is not None and outcome.result != "gone" and not page.orphan
        if page.state == "missing" and page.reason != "moved" and not is_back:
            gone |= _baselines([page])
    taken = {page.key for page in unreported("arrived")}
    arrived |= _baselines(
        [
            p
            for p in unreported("new")
            if p.state == "live" and p.key not in taken and p.key not in gone
        ]
    )


def _match(
    ruling: Ruling, moves: Moves, gone: dict[str, Baseline], arrived: dict[str, Baseline]
) -> None:
    if not (gone and arrived):
        return
    involved = {page.text_digest for page in (*gone.values(), *arrived.values())}
    sample = _baselines(list(pages.sample(ruling.store, ruling.site.name, _BYSTANDERS))).values()
    bystanders = (page for page in sample if page.text_digest not in involved)
    for old, new in find_moves(gone, arrived, bystanders, partial(_text_of, ruling)).items():
        moves.by_content[old] = ruling.scope.address(arrived[new].source_url).url
        moves.targets.add(new)


def _text_of(ruling: Ruling, page: Baseline) -> str:
    from sitewatch.content import extract

    capture = ruling.staging.capture_of(page)
    with suppress(Unreadable):
        return extract(capture, rules_for(ruling.site, page.source_url)).text
    return ""


def _baselines(found: list[Page | None]) -> dict[str, Baseline]:
    return {page.key: page.baseline for page in found if page and page.baseline}
