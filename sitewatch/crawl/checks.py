"""Which of a site's pages get a check, within `max_pages`, and what the checks come to.

The generators here yield each check for the spider to request, no more at once than the site's
`concurrency`, and end once all of them have their outcome.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.crawl.clues import SiteClues
from sitewatch.crawl.frontier import Age, Lead
from sitewatch.crawl.page_check import PageCheck
from sitewatch.crawl.screenshots import Screenshots
from sitewatch.fetch.client import Client
from sitewatch.middlewares.robots import robots_of
from sitewatch.sitewide import health, transitions
from sitewatch.sitewide.outcome import Failure, Outcome, Tally
from sitewatch.sitewide.scope import Reach, Scope
from sitewatch.sitewide.state import Page
from sitewatch.store import pages, sites
from sitewatch.store.staging import Staging
from sitewatch.urls import Address, document_id, parse_url

_BATCH = 1000  # new pages that are held in memory at once


class Checks:
    """`reach` are the rules of the last full run. `on_check` is called for each outcome."""

    def __init__(
        self,
        client: Client,
        scope: Scope,
        staging: Staging,
        reach: Reach | None,
        on_check: Callable[[], None],
    ) -> None:
        self._client, self._scope, self._staging = client, scope, staging
        self._site, self._store = client.site, staging.store
        self._reach, self._on_check = reach, on_check
        self.clues = SiteClues(client, scope, self._store)
        self.under_way: set[PageCheck] = set()
        self.done: set[str] = set()  # the keys of pages that have had their turn
        self.not_pages: set[str] = set()  # the keys of robots.txt, sitemaps and feeds
        self.never_read_failures: list[Page] = []
        self.absorbed: set[str] = set()  # the keys of the URLs that named pages have moved to
        self.framed: set[str] = set()  # the keys of the documents that pages show in frames
        self.with_gaps: dict[str, Page] = {}  # the checked pages that have gaps, or had, by key
        self.tally = Tally()
        self.tried = self.answered = self.ignored = 0
        self.ran_out_of_room = False
        self._ended: asyncio.Queue[PageCheck] = asyncio.Queue()
        self._screenshots = Screenshots(staging)
        self._in_browser: set[asyncio.Task[None]] = set()  # checks that wait for their screenshot
        self._aliases: dict[str, str] = {}  # the key of a URL that a page is read from: the page's
        self._former_aliases: set[str] = set()  # stored ones that their page no longer leads to
        self._redirects: list[Outcome] = []  # of known pages that lead to another
        self._room_taken = 0
        self._believed: list[str] = []  # the keys of pages that validators alone confirmed

    # The site's pages

    def page_at(self, address: Address) -> Page:
        """The stored page, or a blank one."""
        name, key = self._site.name, self._aliases.get(address.key, address.key)
        if key in self._scope.named or key in self._former_aliases:
            page = pages.by_key(self._store, name, key)
        else:
            page = pages.find(self._store, name, key)
        return self.as_configured(
            page or Page(doc_id=document_id(name, key), site=name, key=key, url=address.url)
        )

    def as_configured(self, page: Page) -> Page:
        """The page, with the URL that the configuration gives it if it names it."""
        url = self._scope.named.get(page.key)
        if url is None:
            return replace(page, named=False) if page.named else page
        return replace(page, url=url, named=True)

    def is_covered(self, page: Page) -> bool:
        """Whether a stored page is to be checked under today's rules and limit."""
        watches = self._scope.watches(page.address)
        return page.is_watched and watches and page.key not in self.over_limit

    def is_candidate(self, page: Page) -> bool:
        """Whether the page has yet to be taken in."""
        is_stored = page.checked_at is not None and (page.is_watched or page.state == "forgotten")
        return not (is_stored or page.key in self.done or page.key in self.not_pages)

    def known_pages(self) -> Iterator[Page]:
        """The pages that the configuration names, and then the stored ones that the rules cover."""
        for key, url in self._scope.named.items():
            yield self.page_at(Address(url, key))
        stored = chain(self._rate_limited(), pages.watched(self._store, self._site.name))
        others = (page for page in stored if page.key not in self._scope.named)
        yield from filter(self.is_covered, map(self.as_configured, others))
        yield from self._covered_again()

    def _rate_limited(self) -> Iterator[Page]:
        """The pages that were refused for their rate at their last check.

        They come first, or a host that rations its answers would refuse the same ones always.
        """
        for fault in sites.faults_of(self._store, self._site.name):
            if fault.cause == "rate_limited" and (page := pages.by_id(self._store, fault.subject)):
                yield page

    def _covered_again(self) -> list[Page]:
        """Pages that `include` or `exclude` left out until now. They may have moved or gone."""
        site, reach = self._site, self._reach
        globs = frozenset(site.include), frozenset(site.exclude)
        if reach is None or (reach.include, reach.exclude) == globs:
            return []
        rules = replace(site, include=tuple(reach.include), exclude=tuple(reach.exclude))
        earlier = Scope(rules, self._scope.roots)
        back = [
            self.as_configured(page)
            for page in pages.in_state(self._store, site.name, "unwatched")
            if page.baseline and self._scope.watches(page.address)
            if not earlier.covers(page.address)
        ]
        return back[: max(self.room, 0)]

    def crawled(self) -> Iterator[str]:
        """The keys of the stored pages that count towards max_pages, nearest the start first."""
        for address in pages.watched_by_depth(self._store, self._site.name):
            if address.key not in self._scope.named and self._scope.watches(address):
                yield address.key

    @cached_property
    def _crawled_count(self) -> int:
        return sum(1 for _ in self.crawled())

    @cached_property
    def over_limit(self) -> set[str]:
        """The keys of known pages that a lowered max_pages leaves out."""
        store, name = self._store, self._site.name
        taken = pages.count_watched(store, name) + pages.count_duplicates(store, name)
        if taken < self._site.max_pages:
            return set()
        return set(islice(self.crawled(), self._site.max_pages - 1, None))

    @property
    def room(self) -> int:
        """How many more pages can be watched. The start page always has its place."""
        return self._site.max_pages - 1 - self._crawled_count - self._room_taken

    # Checking them

    async def run(self, to_check: Iterable[Page]) -> AsyncIterator[PageCheck]:
        """Yields a check for each page that has had none in this run, and stages its outcome.

        A check that needs another request is yielded again. The loop ends when all have ended.
        """
        waiting = (page for page in to_check if page.key not in self.done)
        while True:
            while len(self.under_way) < self._site.concurrency and (page := next(waiting, None)):
                self.done.add(page.key)
                check = PageCheck(
                    page, self._client, self._scope, self._staging, self.clues, self._on_end
                )
                self.under_way.add(check)
                yield check
            if not self.under_way:
                break
            if not self._record(check := await self._ended.get()):
                check.is_waiting = True
                yield check
        if self.clues.doubts_validators and self._believed:
            async for check in self.run(self._no_longer_believed()):
                yield check

    def _on_end(self, check: PageCheck) -> None:
        outcome = check.outcome
        if not (outcome and self._screenshots.bears_on(check.page, check.rules, outcome)):
            self._ended.put_nowait(check)
            return
        task = asyncio.create_task(self._end_with_screenshot(check, outcome))
        self._in_browser.add(task)
        task.add_done_callback(self._in_browser.discard)

    async def _end_with_screenshot(self, check: PageCheck, outcome: Outcome) -> None:
        add = self._screenshots.added
        check.outcome = await add(check.page, check.rules, outcome, check.fetch_again)
        self._ended.put_nowait(check)

    def record_ended(self) -> None:
        """Takes in the outcomes that have come, for a run that is cut short."""
        for task in self._in_browser:
            task.cancel()
        while not self._ended.empty():
            self._record(self._ended.get_nowait())

    def _no_longer_believed(self) -> list[Page]:
        """The pages that validators alone confirmed, taken out of the counts to be checked again.

        One page has changed behind its validators, so the others' may be as stuck.
        """
        keys, self._believed = self._believed, []
        found = (pages.by_key(self._store, self._site.name, key) for key in keys)
        again = [self.as_configured(page) for page in found if page]
        self.done.difference_update(keys)
        self.tried -= len(again)
        self.answered -= len(again)
        self.tally.checked -= len(again)
        self.tally.had_content -= sum(page.state == "live" and not page.excused for page in again)
        return again

    def _record(self, check: PageCheck) -> bool:
        """Stages and counts a check's outcome. False if it has none, and needs another request."""
        if check.error:
            raise check.error
        page, outcome = check.page, check.outcome
        if outcome is None:
            return False
        self.under_way.remove(check)
        self._on_check()
        failure, is_stored = outcome.failure, page.checked_at is not None and page.is_watched
        if failure and failure.forbidden and not (page.named or is_stored):
            self._pass_over(page, failure)
            return True
        # No link leads there: a view may be of a page that was deleted since.
        is_only_inferred = page.key in self._scope.inferred and not (page.named or is_stored)
        if is_only_inferred and outcome.result == "gone":
            return True
        after = transitions.advance(page, outcome).page
        self._room_taken += after.takes_room - (is_stored and page.takes_room)
        health.count(self.tally, page, outcome, is_start=page.key == self._scope.start.key)
        self.tried += 1
        if failure:
            self.answered += failure.cause == "region_empty"
        else:
            self.answered += page.baseline is not None or after.state == "live"
        self._remember(page, outcome)
        self._remember_gaps_and_frames(page, after)
        has_news = outcome.changes or outcome.look or failure
        self._staging.add(outcome, is_plain=page.state == after.state == "live" and not has_news)
        return True

    def _pass_over(self, link: Page, failure: Failure) -> None:
        """A link that may not be requested is no page, and no fault."""
        if failure.forbidden == "action":
            self._scope.skip(link.address)
        self.ignored += failure.forbidden == "middleware"

    def _remember(self, page: Page, outcome: Outcome) -> None:
        """Notes what the rest of the run needs to know of a check."""
        if outcome.baseline and not outcome.size and page.state == "live":
            self._believed.append(page.key)
        if outcome.alias_key:
            self._aliases[outcome.alias_key] = page.key
            if outcome.target:
                self.absorbed.add(outcome.alias_key)
        if outcome.baseline and page.alias_key and page.alias_key != outcome.alias_key:
            self._former_aliases.add(page.alias_key)
        if outcome.result == "redirected" and page.baseline:
            self._redirects.append(outcome)
        if outcome.failure and page.state == "unread" and not outcome.failure.forbidden:
            self.never_read_failures.append(page)

    def _remember_gaps_and_frames(self, before: Page, after: Page) -> None:
        if (before.baseline and before.baseline.gaps) or (after.baseline and after.baseline.gaps):
            self.with_gaps[after.key] = after
        for frame in after.baseline.frames if after.baseline else ():
            self.framed.add(self._scope.address(frame.address).key)

    # Taking in new ones

    async def admit(self, leads: list[Lead]) -> AsyncIterator[PageCheck]:
        """Yields the leads' checks in order, while `max_pages` has room, and turns the rest away.

        What turns out to be no page leaves its room to the next.
        """
        waiting = deque(leads)
        while waiting and self.room > 0:
            size = min(self.room, len(waiting), _BATCH)
            async for check in self.run([self._page_for(waiting.popleft()) for _ in range(size)]):
                yield check
        retries = []
        for page in map(self._page_for, waiting):
            if page.state in ("broken", "skipped"):
                retries.append(page)
            else:
                await self._turn_away(page)
        async for check in self.run(retries):
            yield check
        for page in retries:
            outcome = self._staging.outcome(page.key)
            if outcome and transitions.advance(page, outcome).page.takes_room:
                await self._turn_away(page)

    async def adopt(self, leads: list[Lead]) -> AsyncIterator[PageCheck]:
        """Yields the checks of the new pages among `leads`, then of their redirects' targets."""
        while leads := list(
            {lead.address.key: lead for lead in leads if self._is_wanted(lead)}.values()
        ):
            async for check in self.admit(leads):
                yield check
            leads = [target for lead in leads if (target := self.redirect_of(lead))]

    def redirect_targets(self) -> list[Lead]:
        """A lead to each address that a known page has moved to, at that page's depth."""
        redirects = sorted(self._redirects, key=lambda outcome: outcome.key)
        address = self._scope.address
        return [Lead(address(o.target), o.depth, Age.FRESH) for o in redirects if o.target]

    def redirect_of(self, lead: Lead) -> Lead | None:
        """The lead to where `lead` redirected in this run, or None.

        A redirect that fails today leads where it did, so nothing is lost.
        """
        outcome = self._staging.outcome(lead.address.key)
        if not outcome or outcome.result not in ("redirected", "failed"):
            return None
        before = self.page_at(lead.address)
        target = outcome.target or before.moved_to
        # As when /latest is pointed at a new release: the link is old, and its page is not.
        age = lead.age if before.moved_to in (None, target) else Age.FRESH
        address = self._scope.address
        return replace(lead, address=address(target), age=age) if target else None

    def _is_wanted(self, lead: Lead) -> bool:
        admitted = self._scope.admits(lead.address)
        return admitted and self.is_candidate(self.page_at(lead.address))

    def _page_for(self, lead: Lead) -> Page:
        page = self.page_at(lead.address)
        return replace(
            page,
            depth=lead.depth,
            fresh=page.fresh if page.checked_at else lead.age == Age.FRESH,
            found_on=(lead.listed_in,) if lead.listed_in else (),
        )

    async def _turn_away(self, page: Page) -> None:
        """Notes that there is no room for the page, unless robots.txt rules it out anyway."""
        url = parse_url(page.url)
        if url is None or (await robots_of(self._client, page.url)).refusal(url):
            return
        self.ran_out_of_room = True
        self.done.add(page.key)
        if page.state != "unwatched":
            now = stamp(self._client.environment.clock())
            self._staging.add(
                Outcome(key=page.key, url=page.url, at=now, result="no_room", fresh=page.fresh)
            )
