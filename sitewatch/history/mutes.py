"""Mute rules held against a site's stored captures: which to propose, and what they silence."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from sitewatch.config.model import Site
from sitewatch.config.rules import is_glob, named_urls, names
from sitewatch.content.mutes.proposal import Elsewhere, Proposal, propose
from sitewatch.content.mutes.reach import (
    Mute,
    Reach,
    Silenced,
    fields_of,
    reach_of,
    silenced_by,
    unmuted,
)
from sitewatch.content.values import Capture, Document, Unreadable
from sitewatch.events import Event
from sitewatch.sitewide.state import Page
from sitewatch.store import captures, journal, pages
from sitewatch.store.database import Store
from sitewatch.urls import absolute_url, address_of

_PRUNED = "The captures of this edit are no longer kept, so no rule can be tried on them."
_VERSIONS_BESIDE = 2  # of an edit's own, that show which of its parts keep changing
_NAMED_READ = 50
_TRIED_FOR_A_GLOB = 50  # pages, for each that is read


class Budget(NamedTuple):
    """How much of the rest of a site is read."""

    pages: int
    size: int  # bytes


GLANCE = Budget(8, 300_000)  # while a person waits for a form
SEARCH = Budget(200, 10_000_000)  # before a rule is written or suggested


class Read(NamedTuple):
    """A capture of a page, and its reading without `ignore` and `ignore_text`."""

    page: Page
    digest: str
    capture: Capture
    document: Document


class StoredSite:
    """Reads a site's captures, each once."""

    def __init__(self, store: Store, site: Site) -> None:
        self._store, self._site = store, site
        self._read: dict[tuple[str, str], Read | None] = {}

    def read(self, page: Page, digest: str | None = None) -> Read | None:
        """That capture, or else the latest. None if it is gone or unreadable."""
        digest = digest or (page.baseline.capture if page.baseline else "")
        if (page.doc_id, digest) not in self._read:
            found = None
            url = page.baseline.source_url if page.baseline else page.url
            if capture := captures.find(self._store, digest, url):
                with suppress(Unreadable):
                    found = Read(page, digest, capture, unmuted(capture, page.rules(self._site)))
            self._read[page.doc_id, digest] = found
        return self._read[page.doc_id, digest]

    def sides(self, page: Page, event: Event) -> list[Read]:
        """The event's captures before and after, as far as they are kept."""
        refs = filter(None, (event.previous_evidence_ref, event.evidence_ref))
        return list(filter(None, (self.read(page, ref) for ref in refs)))

    def propose(self, page: Page, event: Event, budget: Budget) -> tuple[Proposal, bool]:
        """The rules for an edit, and whether they are for every page.

        They are if many pages had the edit, and none of those read would lose other text.
        """
        sides = [each.document for each in self.sides(page, event)]
        if len(sides) < 2:
            return Proposal(refusal=_PRUNED), False
        if event.pages:
            keys = {self._key(url) for url in event.pages}
            rest = list(self.latest("*", budget, but=page))
            elsewhere = Elsewhere(
                sharing=[each.document for each in rest if each.page.key in keys],
                others=[each.document for each in rest if each.page.key not in keys],
            )
            shared = propose(event, sides[0], sides[1], elsewhere)
            if shared.mutes and not shared.refusal:
                return shared, True
        return propose(event, sides[0], sides[1]), False

    def lasting(self, page: Page, edits: Sequence[Event]) -> tuple[list[Mute], bool]:
        """As `propose`, for what changes in most of these edits, and none that is risky.

        A real edit may share an event with noise, and two values may share words by chance.
        """
        sides = [
            (read, fields_of(edit.region, value))
            for edit in edits
            for read, value in zip(
                self.sides(page, edit), (edit.previous_value, edit.current_value), strict=False
            )
        ]
        for edit in reversed(edits):
            proposal, is_for_site = self.propose(page, edit, SEARCH)
            found = {
                mute: [silenced_by(mute, read.document, fields) for read, fields in sides]
                for mute in proposal.mutes
            }
            mutes = [m for m, seen in found.items() if 2 * _count_changes(seen) > len(edits)]
            if mutes and all(all(found[mute]) for mute in mutes):
                is_risky = any(self.reach(mutes, *side).is_risky for side in sides)
                return [] if is_risky else mutes, is_for_site
        return [], False

    def recurring(self, page: Page, event: Event, mutes: Sequence[Mute]) -> list[Mute]:
        """Those of the rules whose text changed at another time too, just before or after."""
        digests = [each.capture for each in journal.versions_of(self._store, page.doc_id)]
        if event.evidence_ref not in digests:
            return []
        after = len(digests) - digests[::-1].index(event.evidence_ref)
        end = min(after + _VERSIONS_BESIDE // 2, len(digests))
        near = [self.read(page, each) for each in digests[:end][-_VERSIONS_BESIDE - 2 :]]
        documents = [each.document for each in near if each]
        return [m for m in mutes if _count_changes(silenced_by(m, d) for d in documents) > 1]

    def reach(self, mutes: Sequence[Mute], read: Read, fields: Sequence[str] = ()) -> Reach:
        """What the rules silence in that capture. Raises Unreadable for too slow a pattern."""
        return reach_of(mutes, read.capture, read.page.rules(self._site), read.document, fields)

    def latest(self, match: str, budget: Budget, but: Page | None = None) -> Iterator[Read]:
        """The latest captures of pages that `match` names, those with regions first."""
        seen, size = {but.doc_id} if but else set(), 0
        pages_left = budget.pages
        for page in self._pages(match, budget):
            if page.doc_id not in seen and (read := self.read(page)):
                yield read
                seen.add(page.doc_id)
                size, pages_left = size + len(read.capture.body), pages_left - 1
                if size >= budget.size or not pages_left:
                    return

    def _pages(self, match: str, budget: Budget) -> Iterator[Page]:
        site = self._site
        if not is_glob(match):
            yield from self._at([absolute_url(site.url, match)])
            return
        named = self._at(named_urls(site)[:_NAMED_READ])
        watched = [page for page in named if page.rules(site).regions]
        size = budget.pages + 1 if match == "*" else budget.pages * _TRIED_FOR_A_GLOB
        for some in (watched, pages.sample(self._store, site.name, size)):
            yield from (page for page in some if names(match, site, page.url))

    def _at(self, urls: Iterable[str]) -> Iterator[Page]:
        found = (pages.find(self._store, self._site.name, self._key(url)) for url in urls)
        return filter(None, found)

    def _key(self, url: str) -> str:
        return address_of(url, self._site.ignore_params).key


def _count_changes(silenced: Iterable[list[Silenced]]) -> int:
    """How often a rule's text differs from one capture to the next."""
    texts = ([each.text for each in found] for found in silenced)
    return sum(before != after for before, after in pairwise(texts))
