"""Checks a site's pages side by side, stages their outcomes, and keeps count."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from sitewatch.crawl.context import Context
from sitewatch.crawl.page_check import PageCheck
from sitewatch.sitewide import health, transitions
from sitewatch.sitewide.outcome import Failure, Outcome, Tally
from sitewatch.sitewide.state import Page
from sitewatch.store import pages, sites
from sitewatch.urls import Address, document_id

logger = logging.getLogger(__name__)


class Checks:
    def __init__(self, context: Context, on_check: Callable[[], None]) -> None:
        self._context, self._on_check = context, on_check
        self.done: set[str] = set()  # keys
        self.aliases: dict[str, str] = {}  # the key of a URL that a page is read from: the page's
        self.redirects: list[Outcome] = []  # of known pages that lead to another
        self.never_read_failures: list[Page] = []
        self.tally = Tally()
        self.tried = self.answered = 0
        self._room_taken = 0
        self._believed: list[str] = []  # the keys of pages that validators alone confirmed
        self._former_aliases: set[str] = set()  # stored ones that their page no longer leads to

    def page_at(self, address: Address) -> Page:
        """The stored page, or a blank one."""
        context, key = self._context, self.aliases.get(address.key, address.key)
        name = context.site.name
        if key in context.scope.named or key in self._former_aliases:
            page = pages.by_key(context.store, name, key)
        else:
            page = pages.find(context.store, name, key)
        blank = Page(doc_id=document_id(name, key), site=name, key=key, url=address.url)
        return self.as_configured(page or blank)

    def as_configured(self, page: Page) -> Page:
        url = self._context.scope.named.get(page.key)
        if url is None:
            return replace(page, named=False) if page.named else page
        return replace(page, url=url, named=True)

    def is_covered(self, page: Page) -> bool:
        """Whether a stored page is to be checked under today's rules and limit."""
        watches = self._context.scope.watches(page.address)
        return page.is_watched and watches and page.key not in self.over_limit

    def known_pages(self) -> Iterator[Page]:
        context = self._context
        for key, url in context.scope.named.items():
            yield self.page_at(Address(url, key))
        stored = chain(self._turned_away(), pages.watched(context.store, context.site.name))
        yield from filter(self.is_covered, map(self.as_configured, stored))

    def _turned_away(self) -> Iterator[Page]:
        """They come first, or a host that rations its answers would refuse the same ones always."""
        store = self._context.store
        for fault in sites.faults_of(store, self._context.site.name):
            if fault.cause == "rate_limited" and (page := pages.by_id(store, fault.subject)):
                yield page

    @cached_property
    def crawled(self) -> list[str]:
        """The keys of the stored pages that count towards max_pages, nearest the start first."""
        context = self._context
        return [
            address.key
            for address in pages.watched_by_depth(context.store, context.site.name)
            if address.key not in context.scope.named and context.scope.watches(address)
        ]

    @cached_property
    def over_limit(self) -> set[str]:
        """Known pages that a lowered max_pages leaves out."""
        context = self._context
        if pages.count_watched(context.store, context.site.name) < context.site.max_pages:
            return set()
        return set(self.crawled[context.site.max_pages - 1 :])

    @property
    def room(self) -> int:
        """How many more pages can be watched. The start page always has its place."""
        return self._context.site.max_pages - 1 - len(self.crawled) - self._room_taken

    async def run(self, to_check: Iterable[Page], *, head_first: bool = False) -> None:
        """Check each page that this run has not checked yet."""
        waiting = iter(to_check)

        async def work() -> None:
            for page in waiting:
                if page.key not in self.done:
                    self.done.add(page.key)
                    self._record(page, await self._check(page, head_first))

        async with asyncio.TaskGroup() as workers:
            for _ in range(self._context.site.concurrency):
                workers.create_task(work())
        if self._context.doubts_validators and self._believed:
            await self._check_believed_again(head_first)

    async def _check_believed_again(self, head_first: bool) -> None:
        """One page has changed behind its validators, so the others' may be as stuck."""
        keys, self._believed = self._believed, []
        found = (pages.by_key(self._context.store, self._context.site.name, key) for key in keys)
        again = [self.as_configured(page) for page in found if page]
        self.done.difference_update(keys)
        self.tried -= len(again)
        self.answered -= len(again)
        self.tally.checked -= len(again)
        self.tally.had_content -= sum(page.state == "live" and not page.excused for page in again)
        await self.run(again, head_first=head_first)

    async def _check(self, page: Page, head_first: bool) -> Outcome:
        check = PageCheck(self._context, page)
        try:
            return await check.run(head_first=head_first)
        except sqlite3.Error:
            raise
        except Exception as error:
            # One page that breaks a parser must not cost the others. Many make the run degraded.
            logger.info("Failed on %s", page.url, exc_info=True)
            message = (
                f"sitewatch failed while reading this page ({type(error).__name__}). Run"
                " `sitewatch check -v` for the details, and report them as a bug."
            )
            return check.failed(Failure(cause="unreadable", message=message))

    def _record(self, page: Page, outcome: Outcome) -> None:
        self._on_check()
        failure = outcome.failure
        is_stored = page.checked_at is not None and page.is_watched
        if failure and failure.forbidden and not (page.named or is_stored):
            if failure.cause != "robots":
                self._context.skipped.add(page.key)
            return
        after = transitions.advance(page, outcome, transitions.Context()).page
        self._room_taken += after.takes_room - (is_stored and page.takes_room)
        is_start = page.key == self._context.scope.start.key
        health.count(self.tally, page, outcome, is_start=is_start)
        self.tried += 1
        is_read = not failure or failure.cause == "region_empty"
        self.answered += is_read and (
            page.baseline is not None or after.state == "live" or bool(failure)
        )
        if outcome.baseline and not outcome.size and page.state == "live":
            self._believed.append(page.key)
        if outcome.alias_key:
            self.aliases[outcome.alias_key] = page.key
        if outcome.baseline and page.alias_key and page.alias_key != outcome.alias_key:
            self._former_aliases.add(page.alias_key)
        if outcome.result == "redirected" and page.baseline:
            self.redirects.append(outcome)
        if failure and page.state == "unread" and not failure.forbidden:
            self.never_read_failures.append(page)
        is_plain = page.state == after.state == "live" and not (outcome.changes or failure)
        self._context.staging.add(outcome, is_plain=is_plain)
