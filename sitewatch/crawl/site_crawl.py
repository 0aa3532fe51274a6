"""The coordinator of one site's run. The spiders say what it requests next."""

import time
from collections.abc import Callable, Iterator
from urllib.parse import urljoin

from msgspec.structs import replace

from sitewatch.crawl.checks import Checks
from sitewatch.crawl.context import Context
from sitewatch.crawl.intake import Intake
from sitewatch.crawl.listings import Listings
from sitewatch.crawl.membership import Entries, Reading, sitemap_edits
from sitewatch.crawl.robots import compare_robots, declared_sitemaps
from sitewatch.sitewide import health
from sitewatch.sitewide.answers import Answer
from sitewatch.sitewide.outcome import Findings, Job, Tally
from sitewatch.sitewide.state import SiteState, Source
from sitewatch.store import pages, sites

_SKIPPED = (
    "Links that may act, such as sign out, delete or buy, were skipped ({}). If one is a page, name"
    " it under `pages`, or spell it out in an `include` glob."
)


class SiteCrawl:
    def __init__(
        self, job: Job, state: SiteState, context: Context, on_check: Callable[[], None]
    ) -> None:
        self.job, self.state, self.context = job, state, context
        self.checks = Checks(context, on_check)
        self.intake = Intake(context, self.checks)
        self.listings = Listings(context)
        self.findings = Findings(started_at=context.now(), facets=state.facets)
        self.covers_every_page = False
        self._began = time.monotonic()
        self._origin = context.site.url
        self.start = self.checks.page_at(context.scope.start)
        if baseline := self.start.baseline:
            context.stored_home = baseline.text_digest
            self._follow_start(baseline.source_url, is_settled=False)
        context.doubts_validators = pages.any_with_stuck_validators(context.store, job.site.name)
        if context.scope.actions.is_signed_in:
            self.listings.vouch_for_stored_entries()

    async def check_start(self, *, head_first: bool = False) -> None:
        """First of all, since its redirects say where the site is."""
        await self.checks.run([self.start], head_first=head_first)
        outcome = self.context.staging.outcome(self.start.key)
        if outcome and outcome.baseline:
            self.context.home.add(outcome.baseline.text_digest)
            is_settled = self.start.baseline is None or outcome.target is not None
            self._follow_start(outcome.baseline.source_url, is_settled=is_settled)

    async def follow_moves(self) -> None:
        """If pages lead out of the site, its start page says whether all of it has moved."""
        scope = self.context.scope
        targets = (scope.address(o.target) for o in self.checks.redirects if o.target)
        if self.context.site.crawl and not all(map(scope.is_under_root, targets)):
            await self.check_start()
        await self.intake.adopt_redirect_targets()

    async def read_sitemaps(self, *, by_date: bool) -> None:
        robots_url = urljoin(self._origin, "/robots.txt")
        robots = await self.context.client.robots(robots_url)
        if isinstance(robots, Answer):
            declared = declared_sitemaps(self.context, robots_url, robots)
            usual = urljoin(self._origin, "/sitemap.xml")
            await self.listings.read_sitemaps(declared, usual, by_date=by_date)
        self.set_listings_aside()

    def set_listings_aside(self) -> None:
        urls = [urljoin(self._origin, "/robots.txt"), *self.listings.readings]
        self.intake.not_pages.update(self.context.scope.address(url).key for url in urls)

    async def check_sample(self) -> Tally:
        """The start page and a fixed few, counted apart from whatever else the run has read."""
        context, tally = self.context, Tally()
        await self.check_start()
        chosen = pages.sample(context.store, context.site.name, 3 * health.SAMPLE_SIZE)
        others = [p for p in chosen if p.key != self.start.key and self.checks.is_covered(p)]
        sample = [self.start, *map(self.checks.as_configured, others)][: health.SAMPLE_SIZE]
        await self.checks.run(sample)
        for page in sample:
            if outcome := context.staging.outcome(page.key):
                health.count(tally, page, outcome, is_start=page is self.start)
        return tally

    async def conclude(self) -> Findings:
        findings, context = self.findings, self.context
        robots_failed = context.site.crawl and not await self._watch_robots()
        if self.covers_every_page:
            findings.tally = self.checks.tally
        elif robots_failed or self._is_in_doubt():
            findings.tally, findings.is_sample = await self.check_sample(), True
            await self.follow_moves()
        if self.listings.were_read:
            self._conclude_listings()
        if self.intake.ran_out_of_room or (self.covers_every_page and self.checks.over_limit):
            findings.limit = "max_pages"
        if skipped := len(context.skipped - context.scope.named.keys()):
            findings.notes.append(_SKIPPED.format(skipped))
        findings.roots = tuple(context.scope.roots)
        findings.tried, findings.answered = self.checks.tried, self.checks.answered
        findings.requests, findings.bytes = context.client.requests, context.client.bytes
        findings.seconds = round(time.monotonic() - self._began, 3)
        return findings

    def _follow_start(self, source_url: str, *, is_settled: bool) -> None:
        """A passing redirect, such as one to a notice on another host, does not move the site."""
        context = self.context
        landed = context.scope.address(source_url)
        if is_settled or context.scope.admits(landed):
            context.scope.follow_start(landed)
            context.client.trust(source_url)
            self._origin = source_url

    async def _watch_robots(self) -> bool:
        url = urljoin(self._origin, "/robots.txt")
        answer = await self.context.client.robots(url)
        if isinstance(answer, Answer):
            self.findings.robots, self.findings.robots_edit = compare_robots(
                self.context, url, answer
            )
        return isinstance(answer, Answer)

    def _is_in_doubt(self) -> bool:
        """Whether a run that read only a few pages has to look at the site's health."""
        context, checks = self.context, self.checks
        faults = sites.faults_of(context.store, context.site.name)
        return (
            self.state.health != "ok"
            or self.findings.robots_edit is not None
            or any(fault.cause == "robots" for fault in faults)
            or (checks.tried > 0 and not checks.answered)
            or 2 * (health.troubled(checks.tally) + checks.tally.gone) > checks.tally.had_content
        )

    def _conclude_listings(self) -> None:
        findings, listings = self.findings, self.listings
        readings = list(listings.readings.values())
        for reading in readings:
            if reading.has_changed:
                reading.source = self._with_dates_judged(reading)
                if reading.source.kind == "feed":
                    findings.in_feeds.update(self._pages_behind(reading.before | reading.after))
        findings.sources = listings.sources()
        findings.source_failures = listings.failures
        rules_changed = self.state.reach is None or self.state.reach.lost_ground(self.context.site)
        if not rules_changed:
            findings.sitemap_edits = sitemap_edits(readings, self.context.now())

    def _pages_behind(self, entries: Entries) -> Iterator[str]:
        """The key of each entry, and of the page that it redirects to, as a short link does."""
        for key, entry in entries.items():
            yield key
            page, outcome = self.checks.page_at(entry.address), self.context.staging.outcome(key)
            target = outcome.target if outcome else page.moved_to
            yield self.context.scope.address(target).key if target else page.key

    def _with_dates_judged(self, reading: Reading) -> Source:
        """Dates lose our trust when most move and the pages do not, and regain it by resting."""
        if not reading.moves_most_dates():
            return replace(reading.source, trust_page_dates=True)
        outcomes = (self.context.staging.outcome(address.key) for address in reading.redated())
        edited = [outcome.is_edited for outcome in outcomes if outcome and outcome.baseline]
        if not edited:
            return reading.source
        return replace(reading.source, trust_page_dates=2 * sum(edited) >= len(edited))
