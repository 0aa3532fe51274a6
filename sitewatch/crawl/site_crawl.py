"""One site's part of a run: what the spiders plan with, and the findings that it ends in."""

import time
from collections.abc import AsyncIterator, Callable, Container, Iterator
from http import HTTPStatus
from urllib.parse import urljoin

from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.crawl import frames, unwatched
from sitewatch.crawl.checks import Checks
from sitewatch.crawl.duplicates import Duplicates
from sitewatch.crawl.listings import Listings, ListingState, sighting_of, sitemap_edits
from sitewatch.crawl.moves import find_moves
from sitewatch.crawl.page_check import PageCheck
from sitewatch.crawl.sitemaps import sitemaps_in_robots
from sitewatch.crawl.style_sheets import StyleSheets
from sitewatch.fetch.answers import GONE_STATUSES, Answer
from sitewatch.fetch.client import Client
from sitewatch.middlewares.robots import robots_of
from sitewatch.sitewide import health, scale
from sitewatch.sitewide.outcome import Findings, Job, SourceEdit, Tally
from sitewatch.sitewide.robots import robots_change, rules_text
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page, Source
from sitewatch.store import pages, sites
from sitewatch.store.staging import Staging
from sitewatch.urls import address_of
from sitewatch.vocabulary import Mode

_SAMPLE_CANDIDATES = 3 * health.SAMPLE_SIZE  # the rules may no longer cover some
_SKIPPED = (
    "Links that may act, such as sign out, delete or buy, were skipped ({}). If one is a page, name"
    " it under `pages`, or spell it out in an `include` glob. `-v` lists them."
)
_IGNORED = "A Scrapy middleware ignored the requests of links that are not watched yet ({})."


class SiteCrawl:
    """It reads the store, and writes only to its staging. `on_check` is called for each check."""

    def __init__(
        self, job: Job, client: Client, staging: Staging, on_check: Callable[[], None]
    ) -> None:
        self.job, self.site, self.client, self.staging = job, job.site, client, staging
        self.store = store = staging.store
        self.state = state = sites.state_of(store, self.site.name)
        self.scope = Scope(self.site, state.roots if state.has_baseline_of(self.site) else ())
        self.checks = Checks(client, self.scope, staging, state.reach, on_check)
        self.listings = Listings(client, self.scope, staging, self.checks.clues)
        self.duplicates = Duplicates(client, self.scope, staging, self.checks)
        self.findings = Findings(started_at=self.now(), facets=state.facets)
        self.covers_every_page = False
        self.reached: Container[str] = ()  # the keys that a full run's links have led to
        self._began = time.monotonic()
        self._origin = self.site.url
        self.start = self.checks.page_at(self.scope.start)
        if baseline := self.start.baseline:
            self.checks.clues.home.stored_text = baseline.text_digest
            self._follow_start(baseline.source_url, is_settled=False)
        if self.scope.actions.is_signed_in:
            self.listings.vouch_for_stored_entries()

    @property
    def modes(self) -> tuple[Mode, ...]:
        """Those to run, in order. A site's first run is always a full one, as is an account's."""
        state, site = self.state, self.site
        is_known = state.has_baseline_of(site) and not state.has_new_account(site)
        return self.job.modes if is_known else ("full",)

    def now(self) -> str:
        return stamp(self.client.environment.clock())

    async def check_start(self) -> AsyncIterator[PageCheck]:
        """The start page's check. It comes first, since its redirects say where the site is."""
        async for check in self.checks.run([self.start]):
            yield check
        outcome = self.staging.outcome(self.start.key)
        if outcome and outcome.baseline:
            self.checks.clues.home.read_texts.add(outcome.baseline.text_digest)
            is_settled = self.start.baseline is None or outcome.target is not None
            self._follow_start(outcome.baseline.source_url, is_settled=is_settled)

    async def check_sample(self) -> AsyncIterator[PageCheck]:
        """The checks of the start page and a fixed few, which `sample_tally` then counts."""
        async for check in self.check_start():
            yield check
        async for check in self.checks.run(self._sample()):
            yield check

    def sample_tally(self) -> Tally:
        """The sample's outcomes, apart from whatever else the run has read."""
        tally = Tally()
        for page in self._sample():
            if outcome := self.staging.outcome(page.key):
                health.count(tally, page, outcome, is_start=page is self.start)
        return tally

    async def check_asked_pages(self) -> AsyncIterator[PageCheck]:
        """The checks of the job's single pages, and of the new addresses of pages that moved."""
        asked = (self.checks.page_at(self.scope.address(url)) for url in self.job.pages)
        async for check in self.checks.run(asked):
            yield check
        async for check in self._follow_moves():
            yield check

    async def check_scale(self) -> AsyncIterator[PageCheck]:
        """Checks a sample if a small run has met what may be a site-wide edit, and then all.

        Otherwise each later run would tell the same edit again, of the few pages that it reads.
        """
        if self.covers_every_page:
            return
        suspects = scale.suspects(self.staging.outcomes(with_plain=False))
        if not suspects:
            return
        # If the run has read the sample already, two of its pages have to agree.
        sample = self._sample()
        further = [page for page in sample if page.key not in self.checks.done]
        async for check in self.check_sample():
            yield check
        outcomes = filter(None, (self.staging.outcome(page.key) for page in further or sample))
        showing = sum(not suspects.isdisjoint(scale.swaps(outcome)) for outcome in outcomes)
        if showing >= (1 if further else 2):
            self.covers_every_page = True
            async for check in self.checks.run(self.checks.known_pages()):
                yield check
        async for check in self._follow_moves():
            yield check

    async def check_health(self) -> AsyncIterator[PageCheck]:
        """Reads robots.txt, and checks a sample if a small run has left the site in doubt."""
        findings = self.findings
        robots_failed = self.site.crawl and not await self._watch_robots()
        if not self.covers_every_page and (robots_failed or self._is_in_doubt()):
            async for check in self.check_sample():
                yield check
            findings.tally, findings.is_sample = self.sample_tally(), True
            # The sample may be the first to meet a site-wide edit.
            if health.reads_normally(findings.tally):
                async for check in self.check_scale():
                    yield check
            async for check in self._follow_moves():
                yield check
        if self.covers_every_page:
            findings.tally, findings.is_sample = self.checks.tally, False

    async def read_sitemaps(self, *, by_date: bool) -> None:
        """`by_date` takes an index's word that a sitemap has not changed."""
        robots = await self._robots()
        if robots:
            declared = sitemaps_in_robots(robots.body, self._robots_url)
            # A file that is withheld, or names none for the first time, declares those that it did.
            if not declared and (earlier := self._stored_robots()) and earlier.capture:
                declared = sitemaps_in_robots(
                    self.staging.body_of(earlier.capture), self._robots_url
                )
            usual = urljoin(self._origin, "/sitemap.xml")
            await self.listings.read_sitemaps(declared, usual, by_date=by_date)
        self._set_listings_aside()

    async def read_feeds(self, declared: list[str]) -> list[ListingState]:
        """Those of the configured and the `declared` feeds that had not been read yet."""
        if not self.listings.were_read:
            return []
        feeds = await self.listings.read_feeds([*self.site.feeds, *declared])
        self._set_listings_aside()
        return feeds

    async def conclude(self, *, is_cut_short: bool = False) -> Findings:
        """All that the commit needs, beside the staged outcomes."""
        findings, checks = self.findings, self.checks
        if is_cut_short:
            self._forget_conclusions()
        else:
            if self.listings.were_read:
                self._conclude_listings()
            if checks.ran_out_of_room or (self.covers_every_page and checks.over_limit):
                findings.limit = "max_pages"
        if skipped := len(self.scope.skipped - self.scope.named.keys()):
            findings.notes.append(_SKIPPED.format(skipped))
        if checks.ignored:
            findings.notes.append(_IGNORED.format(checks.ignored))
        findings.notes += unwatched.notes(self.staging, checks.with_gaps, checks.is_covered)
        await self.duplicates.fold(findings, self.reached)
        frames.mute_repeats(self.staging, self.scope)
        findings.moves = await find_moves(
            self.client, self.scope, self.staging, self.state, findings.unreached
        )
        if self.site.style_sheets and checks.clues.styled and not is_cut_short:
            sheets = StyleSheets(self.client, self.staging)
            findings.style_sheets = await sheets.attach_all(checks.clues.styled)
        findings.roots = tuple(self.scope.roots)
        findings.tried, findings.answered = checks.tried, checks.answered
        findings.requests, findings.bytes = self.client.requests, self.client.bytes
        findings.holds = dict(self.client.environment.holds)
        findings.certificates = self._own_certificates()
        findings.seconds = round(time.monotonic() - self._began, 3)
        return findings

    def _forget_conclusions(self) -> None:
        """A run that was cut short knows the pages that it checked, and nothing of the others.

        It counts as no mode, and stores no sitemap, so that the next run finds what it left.
        """
        self.checks.record_ended()
        findings = self.findings
        findings.modes, findings.limit = (), "closespider"
        findings.tally, findings.is_sample = self.checks.tally, True
        findings.unreached, findings.uncovered = set(), set()
        findings.sources, findings.sitemap_edits, findings.notes = None, [], []

    def _own_certificates(self) -> dict[str, str]:
        """Those of the hosts that have the site's pages, and not of third parties."""
        hosts = {key.partition("/")[0] for key in (*self.scope.roots, *self.scope.named)}
        seen = self.client.certificates.items()
        return {origin: end for origin, end in seen if address_of(origin).host in hosts}

    def _sample(self) -> list[Page]:
        checks = self.checks
        chosen = pages.sample(self.store, self.site.name, _SAMPLE_CANDIDATES)
        others = [p for p in chosen if p.key != self.start.key and checks.is_covered(p)]
        return [self.start, *map(checks.as_configured, others)][: health.SAMPLE_SIZE]

    async def _follow_moves(self) -> AsyncIterator[PageCheck]:
        """If pages lead out of the site, its start page says whether all of it has moved."""
        targets = (lead.address for lead in self.checks.redirect_targets())
        if self.site.crawl and not all(map(self.scope.is_under_root, targets)):
            async for check in self.check_start():
                yield check
        async for check in self.checks.adopt(self.checks.redirect_targets()):
            yield check

    def _follow_start(self, source_url: str, *, is_settled: bool) -> None:
        """A passing redirect, such as one to a notice on another host, does not move the site."""
        landed = self.scope.address(source_url)
        if is_settled or self.scope.admits(landed):
            self.scope.follow_start(landed)
            self.client.follow_start(source_url)
            self._origin = source_url

    def _is_in_doubt(self) -> bool:
        """Whether a run that read only a few pages has to look at the site's health."""
        checks, tally = self.checks, self.checks.tally
        was_barred = any(f.cause == "robots" for f in sites.faults_of(self.store, self.site.name))
        has_robots_news = was_barred or self.findings.robots_edit is not None
        none_answered = checks.tried > 0 and not checks.answered
        most_are_amiss = 2 * (health.troubled(tally) + tally.gone) > tally.had_content
        return self.state.health != "ok" or has_robots_news or none_answered or most_are_amiss

    # robots.txt

    @property
    def _robots_url(self) -> str:
        return urljoin(self._origin, "/robots.txt")

    async def _robots(self) -> Answer | None:
        """The answer for robots.txt, or None if there is none. Any 4xx is one without a body."""
        robots = await robots_of(self.client, self._robots_url)
        answer = self.client.concealed(robots.outcome)
        return answer if isinstance(answer, Answer) else None

    def _stored_robots(self) -> Source | None:
        earlier, address = sites.robots_of(self.store, self.site.name), self.scope.address
        is_this_one = earlier and address(earlier.url).key == address(self._robots_url).key
        return earlier if is_this_one else None

    async def _watch_robots(self) -> bool:
        """Puts the file and its edit in the findings. False if it cannot be known."""
        answer, url, now = await self._robots(), self._robots_url, self.now()
        if answer is None:
            return False
        # A 403 or a 429 allows everything, and says nothing of what the file holds.
        if answer.status >= HTTPStatus.BAD_REQUEST and answer.status not in GONE_STATUSES:
            return True
        capture = self.staging.keep(answer.body, answer.content_type)
        self.findings.robots = Source(
            site=self.site.name,
            url=url,
            kind="robots",
            capture=capture,
            absent=not rules_text(answer.body),
            confirmed_at=now,
        )
        earlier = self._stored_robots()
        is_watched_as_page = self.scope.address(url).key in self.scope.named
        if not (earlier and earlier.capture) or earlier.capture == capture or is_watched_as_page:
            return True
        if change := robots_change(self.staging.body_of(earlier.capture), answer.body):
            self.findings.robots_edit = SourceEdit(
                url=url, at=now, evidence_ref=capture, previous=sighting_of(earlier), change=change
            )
        return True

    # Sitemaps and feeds

    def _set_listings_aside(self) -> None:
        urls = [self._robots_url, *self.listings.read]
        self.checks.not_pages.update(self.scope.address(url).key for url in urls)

    def _conclude_listings(self) -> None:
        findings, listings = self.findings, self.listings
        for listing in listings.read.values():
            if listing.has_changed:
                listing.source = self._with_dates_judged(listing)
                if listing.source.kind == "feed":
                    findings.in_feeds.update(self._pages_behind(listing))
        findings.sources = listings.sources()
        findings.source_failures = listings.failures
        reach = self.state.reach
        if reach and not reach.lost_ground(self.site):
            findings.sitemap_edits = sitemap_edits(listings.read.values(), self.now())

    def _pages_behind(self, feed: ListingState) -> Iterator[str]:
        """The key of each entry, and of the page that it redirects to, as a short link does."""
        for key, entry in (feed.before | feed.after).items():
            yield key
            page, outcome = self.checks.page_at(entry.address), self.staging.outcome(key)
            target = outcome.target if outcome else page.moved_to
            yield self.scope.address(target).key if target else page.key

    def _with_dates_judged(self, listing: ListingState) -> Source:
        """The listing's source, with `trust_page_dates` as this run has shown it.

        Dates lose our trust when most move and the pages do not, and regain it by resting.
        """
        if not listing.moves_most_dates():
            return replace(listing.source, trust_page_dates=True)
        outcomes = (self.staging.outcome(address.key) for address in listing.redated())
        edited = [outcome.is_edited for outcome in outcomes if outcome and outcome.baseline]
        if not edited:
            return listing.source
        return replace(listing.source, trust_page_dates=2 * sum(edited) >= len(edited))
