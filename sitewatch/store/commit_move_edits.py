"""What a page takes along as it moves, and what was edited on the way."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from sitewatch import content
from sitewatch.content import ROTATING, Change, Memory, Unreadable, Version
from sitewatch.sitewide.moves import is_same_page, with_addresses_muted
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store import journal, pages
from sitewatch.store.ruling import Ruling


def follow_moves(ruling: Ruling, arrived: set[str]) -> Iterator[Outcome]:
    """Hand each moved page's history and rules on to its new address, and yield its edits.

    `arrived` are the keys of the new pages that this run found to be the ends of moves.
    """
    moves = _moves(ruling, arrived) if arrived else []
    new_urls = {old.url: new.url for old, new in moves}
    for old, new in moves:
        was, now = old.baseline, new.baseline
        if not (was and now):
            continue
        heir = replace(new, moved_from=old.former_addresses)
        if (was.digest, was.fingerprint) == (now.digest, now.fingerprint):
            pages.save(ruling.store, _remembering(heir, was.memory))
            continue
        before, after = _read(ruling, heir, was), _read(ruling, heir, now)
        if before is None:
            continue
        if after is None or (was.rendered, was.wait_for) != (now.rendered, now.wait_for):
            # It was not fetched as the old page's rules ask. The next check is, and compares.
            pages.save(ruling.store, replace(heir, baseline=was))
        # A page that is given up often redirects to its category, which is no edit of it.
        elif is_same_page(before, after):
            rules, memory = heir.rules(ruling.site), Memory(regions=was.memory.regions)
            judged = content.judge(before, after, rules, seen=was.sighting, memory=memory)
            pages.save(ruling.store, _remembering(heir, judged.memory))
            changes = with_addresses_muted(judged.changes, old.url, new.url, new_urls)
            yield Outcome(
                key=new.key,
                doc_id=new.doc_id,
                url=new.url,
                at=now.taken_at,
                result="content",
                baseline=now,
                changes=_with_rotation_muted(ruling, old, changes),
                previous=was.sighting,
            )


def _moves(ruling: Ruling, arrived: set[str]) -> list[tuple[Page, Page]]:
    """Of several pages that lead to one, one with its title counts, or else the first."""
    found: dict[str, tuple[Page, Page]] = {}
    for old in pages.in_state(ruling.store, ruling.site.name, "missing"):
        key = old.moved_to and ruling.scope.address(old.moved_to).key
        new = ruling.stored(key) if key and key in arrived else None
        if new and (new.key not in found or old.title == new.title):
            found[new.key] = old, new
    return list(found.values())


def _read(ruling: Ruling, page: Page, baseline: Baseline) -> Version | None:
    with suppress(Unreadable):
        capture = ruling.staging.capture_of(baseline)
        return content.extract(capture, page.rules(ruling.site), page.named)
    return None


def _remembering(page: Page, memory: Memory) -> Page:
    """The page, with the values that its regions last reported: `min_change` counts from them."""
    assert page.baseline
    return replace(page, baseline=replace(page.baseline, memory=Memory(regions=memory.regions)))


def _with_rotation_muted(
    ruling: Ruling, old: Page, changes: tuple[Change, ...]
) -> tuple[Change, ...]:
    """There was no second fetch, so only the old page's record can tell what rotates."""
    rotating = journal.rotating_regions(ruling.store, old.doc_id)
    return tuple(
        replace(change, muted=change.muted or ROTATING)
        if change.region in rotating and not change.named
        else change
        for change in changes
    )
