"""What was edited on a page as it moved: its last capture against the first at its new address."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec.structs import replace

from sitewatch import content
from sitewatch.config.rules import rules_for
from sitewatch.content import ROTATING, Change, Memory, Unreadable
from sitewatch.store import history, pages
from sitewatch.structure.moves import is_same_page
from sitewatch.structure.outcome import Outcome
from sitewatch.structure.state import Page
from sitewatch.verdict.ruling import Ruling

# Other runs wait for the store while these are compared.
MOST_COMPARED = 500
FOLLOWS_THE_MOVE = "an address that moved with the page"


def edits_in_moves(ruling: Ruling, arrived: set[str]) -> Iterator[Outcome]:
    """`arrived` are the keys of the new pages that this run found to be the ends of moves."""
    edited = _maybe_edited(ruling, arrived) if arrived else []
    if len(edited) > MOST_COMPARED:
        ruling.findings.notes.append(
            f"{len(edited):,} moved pages may have been edited, and {MOST_COMPARED} were compared."
            " `sitewatch history URL` lists the captures of the others."
        )
    for old, new in edited[:MOST_COMPARED]:
        with suppress(Unreadable):
            yield _compared(ruling, old, new)


def _maybe_edited(ruling: Ruling, arrived: set[str]) -> list[tuple[Page, Page]]:
    """Pages whose text differs come first. The others can differ only in what a region reads."""
    reworded, with_regions = [], []
    for old, new in _moves(ruling, arrived):
        if not (old.baseline and new.baseline):
            continue
        if old.baseline.text_digest != new.baseline.text_digest:
            reworded.append((old, new))
        elif rules_for(ruling.site, new.url).regions:
            with_regions.append((old, new))
    return reworded + with_regions


def _moves(ruling: Ruling, arrived: set[str]) -> list[tuple[Page, Page]]:
    """Of several pages that lead to one, one with its title counts, or else the first."""
    found: dict[str, tuple[Page, Page]] = {}
    for old in pages.in_state(ruling.store, ruling.site.name, "missing"):
        key = old.moved_to and ruling.scope.address(old.moved_to).key
        new = ruling.stored(key) if key and key in arrived else None
        if new and (new.key not in found or old.title == new.title):
            found[new.key] = old, new
    return list(found.values())


def _compared(ruling: Ruling, old: Page, new: Page) -> Outcome:
    was, now, rules = old.baseline, new.baseline, rules_for(ruling.site, new.url)
    assert was and now
    before, after = (
        content.extract(ruling.staging.capture_of(each), rules, new.named) for each in (was, now)
    )
    outcome = Outcome(key=new.key, url=new.url, at=now.taken_at, result="content", baseline=now)
    # A page that is given up often redirects to its category, which is no edit of it.
    if not is_same_page(before, after):
        return outcome
    memory = Memory(regions=was.memory.regions)
    changes = content.judge(before, after, rules, seen=was.sighting, memory=memory).changes
    # There was no second fetch, so only the old page's record can tell what rotates.
    rotating = history.rotating_regions(ruling.store, old.doc_id)
    changes = tuple(_muting(change, old, new, rotating) for change in changes)
    return replace(outcome, changes=changes, previous=was.sighting)


def _muting(change: Change, old: Page, new: Page, rotating: list[str]) -> Change:
    if change.muted or change.named:
        return change
    if change.region in rotating:
        return replace(change, muted=ROTATING)
    old_path, new_path = urlsplit(old.url).path, urlsplit(new.url).path
    respelled = (change.previous_value or "").replace(old_path, new_path)
    if change.region in ("canonical", "hreflang") or respelled == change.current_value:
        return replace(change, muted=FOLLOWS_THE_MOVE)
    return change
