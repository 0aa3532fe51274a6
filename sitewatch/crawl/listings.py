"""A site's sitemaps and feeds in one run: what they list now, against what they listed before."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.content import Sighting
from sitewatch.crawl.clues import SiteClues
from sitewatch.crawl.frontier import Age, Lead
from sitewatch.crawl.sitemaps import (
    MAX_LISTING_BYTES,
    Listing,
    UnreadableListing,
    read_feed,
    read_sitemap,
)
from sitewatch.fetch.answers import GONE_STATUSES, Answer
from sitewatch.fetch.client import Client
from sitewatch.sitewide import wikis
from sitewatch.sitewide.cadence import is_audit_due
from sitewatch.sitewide.outcome import Failure, SourceEdit
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Source, SourceKind, Validators
from sitewatch.store import captures, pages, sites
from sitewatch.store.staging import Staging
from sitewatch.urls import Address, identify

_FEWEST_MOVED_DATES = 3  # fewer may well be as many edits
MAX_NESTING = 5
MAX_SITEMAPS = 5000
_EMPTIED = (
    "The sitemap lists nothing, so its earlier entries still count. If it is still empty in the"
    " next run, that is taken as real."
)


class ListedUrl(NamedTuple):
    address: Address
    date: str | None
    views: tuple[str, ...] = ()  # the keys of a wiki's diffs and revisions that point at it


Entries = dict[str, ListedUrl]  # by key; only those within the site's scope


@dataclass
class ListingState:
    """One sitemap or feed in one run. Its entries are parsed only if they are asked for."""

    source: Source
    earlier: Source | None
    is_comparable: bool  # what it adds has just appeared, rather than just come into view
    entries_of: Callable[[Source], Entries]

    @property
    def has_changed(self) -> bool:
        return self.source.capture != (self.earlier.capture if self.earlier else None)

    @cached_property
    def after(self) -> Entries:
        return self.entries_of(self.source)

    @cached_property
    def before(self) -> Entries:
        if not self.has_changed:
            return self.after
        return self.entries_of(self.earlier) if self.earlier else {}

    def leads(self) -> Iterator[Lead]:
        """A lead for each entry, with whether it has just appeared."""
        added = Age.FRESH if self.is_comparable else Age.UNKNOWN
        for key, entry in self.after.items():
            age = Age.OLD if key in self.before else added
            yield Lead(entry.address, 0, age, listed_in=self.source.url)

    def release(self) -> None:
        """Frees a sitemap's entries, unless they have yet to be compared with earlier ones."""
        if self.source.kind == "sitemap" and not (self.has_changed and self.before):
            vars(self).pop("after", None)
            vars(self).pop("before", None)

    def redated(self) -> list[Address]:
        """The URLs whose date has moved."""
        if not self.before:
            return []
        return [
            entry.address
            for key, entry in self.after.items()
            if key in self.before and entry.date not in (None, self.before[key].date)
        ]

    def revised(self) -> list[Address]:
        """The pages that a wiki's feed has a new entry for: a diff, or a line of its log."""
        if not any(entry.views for entry in self.after.values()):
            return []
        return [
            entry.address
            for key, entry in self.after.items()
            if key not in self.before or not set(entry.views) <= set(self.before[key].views)
        ]

    def moves_most_dates(self) -> bool:
        """Whether most of the dated entries have a new date, as after a rebuild."""
        moved = len(self.redated())
        if moved < _FEWEST_MOVED_DATES:
            return False
        dated = sum(key in self.before and bool(entry.date) for key, entry in self.after.items())
        return 2 * moved > dated


def appeared(listings: Iterable[ListingState]) -> list[Lead]:
    """The URLs that the changed listings hold now, and that none of them held before."""
    changed = [listing for listing in listings if listing.has_changed]
    listed = set().union(*(listing.before for listing in changed))
    leads = (lead for listing in changed for lead in listing.leads())
    return [lead for lead in leads if lead.address.key not in listed]


def sitemap_edits(listings: Iterable[ListingState], at: str) -> list[SourceEdit]:
    """The URLs that entered or left the sitemaps as a whole, by the file that shows it."""
    sitemaps = [listing for listing in listings if listing.source.kind == "sitemap"]
    changed = [listing for listing in sitemaps if listing.has_changed]
    if all(listing.before.keys() == listing.after.keys() for listing in changed):
        return []
    before = set().union(*(listing.before for listing in sitemaps))
    after = set().union(*(listing.after for listing in sitemaps))
    # What seems to have left may be in a sitemap that has just appeared, and could not be read.
    is_whole = all(r.earlier or r.source.capture or r.source.absent for r in sitemaps)
    edits = []
    for listing in changed:
        entered = _claim_new(listing.after, before) if listing.is_comparable else ()
        left = _claim_new(listing.before, after) if is_whole else ()
        if entered or left:
            edits.append(
                SourceEdit(
                    url=listing.source.url,
                    at=at,
                    evidence_ref=listing.source.capture,
                    previous=sighting_of(listing.earlier),
                    entered=entered,
                    left=left,
                )
            )
    return edits


def sighting_of(source: Source | None) -> Sighting | None:
    """The source's capture and when it was last confirmed, or None if it was never read."""
    if source and source.capture and source.confirmed_at:
        return Sighting(source.capture, source.confirmed_at)
    return None


def _claim_new(entries: Entries, accounted_for: set[str]) -> tuple[str, ...]:
    """The URLs that are not accounted for yet. From now on they are."""
    keys = entries.keys() - accounted_for
    accounted_for |= keys
    return tuple(sorted(entries[key].address.url for key in keys))


class _Pointer(Struct, frozen=True):
    """A sitemap or feed that is to be read, and what led to it."""

    url: str
    kind: SourceKind
    is_comparable: bool = False  # if it has never been met before
    date: str | None = None
    is_guess: bool = False  # nothing declares it
    is_dispensable: bool = False  # a guess, where the site declares other sitemaps


class Listings:
    """Fetches a site's sitemaps and feeds. `read` and `failures` have them by their URLs."""

    def __init__(self, client: Client, scope: Scope, staging: Staging, clues: SiteClues) -> None:
        self._client, self._scope, self._staging, self._clues = client, scope, staging, clues
        self._site, self._store = client.site, staging.store
        self.stored = {s.url: s for s in sites.listings_of(self._store, self._site.name)}
        self.read: dict[str, ListingState] = {}
        self.failures: dict[str, Failure] = {}
        self.were_read = False
        self._keys: set[str] = set()
        self._article_folders: dict[str, str | None] = {}  # by the URL of a wiki's feed
        self._parsed: dict[str, Listing] = {}  # by digest, until its entries are asked for

    async def read_sitemaps(self, declared: Iterable[str], usual: str, *, by_date: bool) -> None:
        """`by_date` takes an index's word that a sitemap has not changed."""
        site, is_known_origin = self._site, usual in self.stored
        level = [_Pointer(url, "sitemap") for url in site.sitemaps]
        level += [_Pointer(url, "sitemap", is_known_origin) for url in declared]
        level.append(_Pointer(usual, "sitemap", is_guess=True, is_dispensable=bool(level)))
        self.were_read = True
        for nesting in range(1, MAX_NESTING + 1):
            listings = await self._read_all(level, by_date)
            level = []
            for listing in listings:
                children = listing.source.children
                if children and (nesting == MAX_NESTING or self._has_no_room(children, level)):
                    self._refuse_children(listing)
                    continue
                comparable = listing.is_comparable
                level += [_Pointer(url, "sitemap", comparable, d) for url, d in children.items()]
        for url, source in self.stored.items():
            if source.kind == "sitemap" and url not in self.read:
                self._vanished(source)

    async def read_feeds(self, urls: Iterable[str]) -> list[ListingState]:
        """Reads and returns the feeds at `urls` that this run has not read yet."""
        return await self._read_all([_Pointer(url, "feed") for url in urls], by_date=False)

    def vouch_for_stored_entries(self) -> None:
        """Known pages are checked before the sitemaps are read, and quick runs read none."""
        for source in self.stored.values():
            self._entries_of(source)
        for address in pages.in_feeds(self._store, self._site.name):
            self._scope.vouch_for(address)

    def sources(self) -> list[Source]:
        """The sitemaps and feeds to store: those that something still points at."""
        address = self._scope.address
        return [r.source for url, r in self.read.items() if address(url).key in self._keys]

    async def _read_all(self, pointers: list[_Pointer], by_date: bool) -> list[ListingState]:
        unseen = []
        for pointer in pointers:
            if (key := self._scope.address(pointer.url).key) not in self._keys:
                self._keys.add(key)
                unseen.append(pointer)
        listings: list[ListingState] = []
        size = self._site.concurrency
        for start in range(0, len(unseen), size):
            batch = unseen[start : start + size]
            listings += await asyncio.gather(*(self._read(pointer, by_date) for pointer in batch))
        self.read.update((listing.source.url, listing) for listing in listings)
        return listings

    async def _read(self, pointer: _Pointer, by_date: bool) -> ListingState:
        earlier = self.stored.get(pointer.url)
        source = earlier or Source(site=self._site.name, url=pointer.url, kind=pointer.kind)
        same_date = pointer.date is not None and pointer.date == source.declared_date
        if by_date and same_date and source.trust_declared_date:
            return ListingState(source, earlier, True, self._entries_of)
        read = await self._fetch(source, self._validators(source))
        if isinstance(read, Failure):
            source = self._after_failure(source, pointer, read)
        else:
            date_is_stuck = same_date and read.capture != source.capture
            trusted = source.trust_declared_date and not date_is_stuck
            source = replace(read, declared_date=pointer.date, trust_declared_date=trusted)
        comparable = bool(earlier.capture or earlier.absent) if earlier else pointer.is_comparable
        return ListingState(source, earlier, comparable, self._entries_of)

    async def _fetch(self, source: Source, validators: Validators | None) -> Source | Failure:
        limit = max(MAX_LISTING_BYTES, self._site.max_size)
        answer = await self._client.fetch(
            source.url, "listing", source=source, validators=validators, download_maxsize=limit
        )
        if isinstance(answer, Failure):
            return answer
        if answer.status == HTTPStatus.NOT_MODIFIED:
            if validators and not validators.agree_with(answer.etag, answer.last_modified):
                return await self._fetch(source, None)
            return replace(source, confirmed_at=self._now())
        if answer.status in GONE_STATUSES:
            message = (
                f"The {source.kind} is not found (HTTP {answer.status}). If it has moved, name the"
                f" new address under `{source.kind}s`; if it is gone, run `sitewatch forget` on it."
            )
            return Failure(cause="http_error", message=message, status=answer.status)
        try:
            return self._with_body(source, answer)
        except UnreadableListing as problem:
            return Failure(cause=problem.cause, message=problem.message, status=answer.status)

    def _validators(self, source: Source) -> Validators | None:
        if source.read_at is None or self._clues.doubts_validators:
            return None
        is_due = is_audit_due(self._site, source.read_at, self._client.environment.clock())
        return None if is_due else source.validators

    def _with_body(self, source: Source, answer: Answer) -> Source:
        if captures.digest_of(answer.body) != source.capture:
            listing = _parse(source.kind, answer.body, source.url)
            if not (listing.pages or listing.sitemaps) and self._has_just_emptied(source):
                raise UnreadableListing("unreadable", _EMPTIED)
            digest = self._staging.keep(answer.body, answer.content_type)
            self._parsed[digest] = listing
            source = replace(source, capture=digest, children=listing.sitemaps, absent=False)
        now = self._now()
        return replace(source, confirmed_at=now, read_at=now, validators=answer.validators)

    def _has_just_emptied(self, source: Source) -> bool:
        """Whether a sitemap that is now empty had entries, and has no fault for that yet.

        A sitemap is often empty while it is being built. The second time, it is believed.
        """
        faults = sites.faults_of(self._store, self._site.name)
        was_empty = any(
            fault.subject == source.url and fault.message == _EMPTIED for fault in faults
        )
        had_entries = bool(source.children or self._entries_of(source))
        return source.kind == "sitemap" and had_entries and not was_empty

    def _after_failure(self, source: Source, pointer: _Pointer, failure: Failure) -> Source:
        """The source to store after a failure. It keeps its entries, unless it was a guess."""
        is_absent = failure.status in GONE_STATUSES
        if pointer.is_guess and (not source.capture or (is_absent and pointer.is_dispensable)):
            absent = source.absent or is_absent or failure.status == HTTPStatus.OK
            return Source(site=source.site, url=source.url, kind=source.kind, absent=absent)
        address = self._scope.address(source.url)
        is_wanted = source.capture or self._scope.actions.is_chosen(address)
        # Many a theme links to a feed whether or not the site has one.
        is_stray = is_absent and source.kind == "feed"
        if failure.forbidden == "action" and not is_wanted:
            self._scope.skip(address)
        elif is_wanted or not is_stray:
            self.failures[source.url] = failure
        return replace(source, absent=is_absent and not source.capture, declared_date=None)

    def _has_no_room(self, children: dict[str, str | None], level: list[_Pointer]) -> bool:
        return len(self._keys) + len(level) + len(children) > MAX_SITEMAPS

    def _refuse_children(self, listing: ListingState) -> None:
        self.failures[listing.source.url] = Failure(
            cause="too_large",
            message=f"This index leads past the limit of {MAX_NESTING} levels or {MAX_SITEMAPS:,}"
            " sitemaps, so its sitemaps were not read. Name those you need under `sitemaps`.",
        )

    def _now(self) -> str:
        return stamp(self._client.environment.clock())

    def _vanished(self, source: Source) -> None:
        blank = Source(site=source.site, url=source.url, kind=source.kind)
        self.read[source.url] = ListingState(blank, source, True, self._entries_of)

    def _entries_of(self, source: Source) -> Entries:
        if source.capture is None:
            return {}
        listing = self._parsed.pop(source.capture, None)
        if listing is None:
            with suppress(UnreadableListing):
                listing = _parse(source.kind, self._staging.body_of(source.capture), source.url)
        entries: Entries = {}
        views = []
        for url, date in listing.pages.items() if listing else ():
            address = identify(url, self._site.ignore_params)
            if address and self._scope.is_view(address):
                views.append(address)
            elif address and self._is_followed(address):
                entries[address.key] = ListedUrl(address, date)
        if views and source.url not in self._article_folders:
            self._article_folders[source.url] = self._article_folder(views)
        for view in views:
            page = self._scope.address(wikis.page_of(view, self._article_folders[source.url]).url)
            if self._is_followed(page):
                self._scope.inferred.add(page.key)
                entry = entries.get(page.key) or ListedUrl(page, None)
                entries[page.key] = entry._replace(views=(*entry.views, view.key))
        return entries

    def _is_followed(self, listed: Address) -> bool:
        self._scope.vouch_for(listed)
        return self._scope.follows(listed)

    def _article_folder(self, views: list[Address]) -> str | None:
        """Even in a first run the start page shows it, since it links to its own history."""
        name, key = self._site.name, self._scope.start.key
        start, outcome = pages.by_key(self._store, name, key), self._staging.outcome(key)
        urls = []
        if start and start.baseline:
            urls += [start.baseline.source_url, *pages.links_of(self._store, start.doc_id).urls]
        elif outcome and outcome.baseline and outcome.links:
            urls += [outcome.baseline.source_url, *outcome.links.urls]
        linked = list(map(self._scope.address, urls))
        known = [*linked, *pages.watched_by_depth(self._store, name)]
        return wikis.article_folder([*views, *filter(wikis.is_view, linked)], known)


def _parse(kind: SourceKind, body: bytes, url: str) -> Listing:
    return read_feed(body, url) if kind == "feed" else read_sitemap(body, url)
