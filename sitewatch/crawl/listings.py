"""Reads a site's sitemaps and feeds."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.crawl.context import Context
from sitewatch.crawl.feeds import read_feed
from sitewatch.crawl.listing import MAX_LISTING_BYTES, Listing, UnreadableListing
from sitewatch.crawl.membership import Entries, Entry, Reading
from sitewatch.crawl.sitemaps import read_sitemap
from sitewatch.sitewide.answers import Answer, Ask
from sitewatch.sitewide.cadence import is_audit_due
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Source, SourceKind, Validators
from sitewatch.store import captures, pages, sites
from sitewatch.urls import identify

MAX_NESTING = 5
MAX_SITEMAPS = 5000
_EMPTIED = (
    "The sitemap lists nothing, so its earlier entries still count. If it is still empty in the"
    " next run, that is taken as real."
)


class _Pointer(Struct, frozen=True):
    url: str
    kind: SourceKind
    is_comparable: bool = False  # if it has never been met before
    date: str | None = None
    is_guess: bool = False  # nothing declares it
    is_dispensable: bool = False  # a guess, where the site declares other sitemaps


class Listings:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.stored = {s.url: s for s in sites.listings_of(context.store, context.site.name)}
        self.readings: dict[str, Reading] = {}
        self.failures: dict[str, Failure] = {}
        self.were_read = False
        self._keys: set[str] = set()
        self._parsed: dict[str, Listing] = {}  # by digest, until its entries are asked for

    async def read_sitemaps(self, declared: Iterable[str], usual: str, *, by_date: bool) -> None:
        """`by_date` takes an index's word that a sitemap has not changed."""
        site, is_known_origin = self._context.site, usual in self.stored
        level = [_Pointer(url, "sitemap") for url in site.sitemaps]
        level += [_Pointer(url, "sitemap", is_known_origin) for url in declared]
        level.append(_Pointer(usual, "sitemap", is_guess=True, is_dispensable=bool(level)))
        self.were_read = True
        for nesting in range(1, MAX_NESTING + 1):
            readings = await self._read_all(level, by_date)
            level = []
            for reading in readings:
                children = reading.source.children
                if children and (nesting == MAX_NESTING or self._has_no_room(children, level)):
                    self._refuse_children(reading)
                    continue
                comparable = reading.is_comparable
                level += [_Pointer(url, "sitemap", comparable, d) for url, d in children.items()]
        for url, source in self.stored.items():
            if source.kind == "sitemap" and url not in self.readings:
                self._vanished(source)

    async def read_feeds(self, urls: Iterable[str]) -> list[Reading]:
        return await self._read_all([_Pointer(url, "feed") for url in urls], by_date=False)

    def vouch_for_stored_entries(self) -> None:
        """Known pages are checked before the sitemaps are read, and quick runs read none."""
        context = self._context
        for source in self.stored.values():
            self._entries_of(source)
        for address in pages.in_feeds(context.store, context.site.name):
            context.scope.vouch_for(address)

    def sources(self) -> list[Source]:
        """What to store: those that something still points at."""
        address = self._context.scope.address
        return [r.source for url, r in self.readings.items() if address(url).key in self._keys]

    async def _read_all(self, pointers: list[_Pointer], by_date: bool) -> list[Reading]:
        unseen = []
        for pointer in pointers:
            if (key := self._context.scope.address(pointer.url).key) not in self._keys:
                self._keys.add(key)
                unseen.append(pointer)
        readings: list[Reading] = []
        size = self._context.site.concurrency
        for start in range(0, len(unseen), size):
            batch = unseen[start : start + size]
            readings += await asyncio.gather(*(self._read(pointer, by_date) for pointer in batch))
        self.readings.update((reading.source.url, reading) for reading in readings)
        return readings

    async def _read(self, pointer: _Pointer, by_date: bool) -> Reading:
        earlier = self.stored.get(pointer.url)
        source = earlier or Source(site=self._context.site.name, url=pointer.url, kind=pointer.kind)
        same_date = pointer.date is not None and pointer.date == source.declared_date
        if by_date and same_date and source.trust_declared_date:
            return Reading(source, earlier, True, self._entries_of)
        read = await self._fetch(source, self._validators(source))
        if isinstance(read, Failure):
            source = self._after_failure(source, pointer, read)
        else:
            date_is_stuck = same_date and read.capture != source.capture
            trusted = source.trust_declared_date and not date_is_stuck
            source = replace(read, declared_date=pointer.date, trust_declared_date=trusted)
        comparable = bool(earlier.capture or earlier.absent) if earlier else pointer.is_comparable
        return Reading(source, earlier, comparable, self._entries_of)

    async def _fetch(self, source: Source, validators: Validators | None) -> Source | Failure:
        context = self._context
        limit = max(MAX_LISTING_BYTES, context.site.max_size)
        answer = await context.client.fetch(Ask(source.url, validators=validators, max_size=limit))
        if isinstance(answer, Failure):
            return answer
        if (
            answer.status == 304
            and validators
            and not validators.agree_with(answer.etag, answer.last_modified)
        ):
            return await self._fetch(source, None)
        if answer.status == 304:
            return replace(source, confirmed_at=context.now())
        if answer.status in (404, 410):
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
        context = self._context
        if source.read_at is None or context.doubts_validators:
            return None
        is_due = is_audit_due(context.site, source.read_at, context.clock())
        return None if is_due else source.validators

    def _with_body(self, source: Source, answer: Answer) -> Source:
        if captures.digest_of(answer.body) != source.capture:
            listing = _parse(source.kind, answer.body, source.url)
            if not (listing.pages or listing.sitemaps) and self._has_just_emptied(source):
                raise UnreadableListing("unreadable", _EMPTIED)
            digest = self._context.staging.keep(answer.body, answer.content_type)
            self._parsed[digest] = listing
            source = replace(source, capture=digest, children=listing.sitemaps, absent=False)
        has_validators = answer.etag or answer.last_modified
        validators = Validators(answer.url, answer.etag, answer.last_modified)
        now = self._context.now()
        return replace(
            source, confirmed_at=now, read_at=now, validators=validators if has_validators else None
        )

    def _has_just_emptied(self, source: Source) -> bool:
        """A sitemap is often empty while it is being built. The second time, it is believed."""
        context = self._context
        faults = sites.faults_of(context.store, context.site.name)
        was_empty = any(
            fault.subject == source.url and fault.message == _EMPTIED for fault in faults
        )
        had_entries = bool(source.children or self._entries_of(source))
        return source.kind == "sitemap" and had_entries and not was_empty

    def _after_failure(self, source: Source, pointer: _Pointer, failure: Failure) -> Source:
        """What could not be read keeps the entries that it had."""
        is_absent = failure.status in (404, 410)
        if pointer.is_guess and (not source.capture or (is_absent and pointer.is_dispensable)):
            absent = source.absent or is_absent or failure.status == 200
            return Source(site=source.site, url=source.url, kind=source.kind, absent=absent)
        address = self._context.scope.address(source.url)
        may_act = failure.forbidden and failure.cause != "robots"
        if may_act and not (source.capture or self._context.scope.actions.is_chosen(address)):
            self._context.skipped.add(address.key)
        else:
            self.failures[source.url] = failure
        return replace(source, absent=is_absent and not source.capture, declared_date=None)

    def _has_no_room(self, children: dict[str, str | None], level: list[_Pointer]) -> bool:
        return len(self._keys) + len(level) + len(children) > MAX_SITEMAPS

    def _refuse_children(self, reading: Reading) -> None:
        self.failures[reading.source.url] = Failure(
            cause="too_large",
            message=f"This index leads past the limit of {MAX_NESTING} levels or {MAX_SITEMAPS:,}"
            " sitemaps, so its sitemaps were not read. Name those you need under `sitemaps`.",
        )

    def _vanished(self, source: Source) -> None:
        blank = Source(site=source.site, url=source.url, kind=source.kind)
        self.readings[source.url] = Reading(blank, source, True, self._entries_of)

    def _entries_of(self, source: Source) -> Entries:
        if source.capture is None:
            return {}
        context, listing = self._context, self._parsed.pop(source.capture, None)
        if listing is None:
            with suppress(UnreadableListing):
                listing = _parse(source.kind, context.staging.body_of(source.capture), source.url)
        entries = {}
        for url, date in listing.pages.items() if listing else ():
            address = identify(url, context.site.ignore_params)
            if address:
                context.scope.vouch_for(address)
                if context.admits(address):
                    entries[address.key] = Entry(address, date)
        return entries


def _parse(kind: SourceKind, body: bytes, url: str) -> Listing:
    return read_feed(body, url) if kind == "feed" else read_sitemap(body, url)
