"""`discover`: robots.txt, sitemaps and feeds, and only the pages that they give a reason for."""

from sitewatch.crawl import membership
from sitewatch.crawl.frontier import Lead
from sitewatch.crawl.membership import Reading
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.spiders.base import SiteSpider
from sitewatch.urls import Address


class DiscoverSpider(SiteSpider):
    name = "discover"

    @staticmethod
    async def plan(crawl: SiteCrawl) -> None:
        site, listings, checks = crawl.job.site, crawl.listings, crawl.checks
        if not site.crawl:
            return
        await crawl.read_sitemaps(by_date=True)
        if not listings.were_read:
            return
        known_feeds = [url for url, source in listings.stored.items() if source.kind == "feed"]
        await listings.read_feeds([*site.feeds, *known_feeds])
        crawl.set_listings_aside()

        readings = list(listings.readings.values())
        appeared = membership.appeared(readings)
        listed = (checks.page_at(lead.address) for lead in appeared)
        returned = [page for page in listed if page.state == "missing" and checks.is_covered(page)]
        crawl.findings.reached_orphans = {page.key for page in returned if page.orphan}
        await checks.run(returned)
        redated = _redated(readings)
        suspects = map(checks.page_at, _dropped(crawl, readings) + redated)
        await checks.run(page for page in suspects if page.checked_at and checks.is_covered(page))
        await crawl.intake.adopt_redirect_targets()
        # A sitemap can be published before its page.
        retries = [Lead(url, 0) for url in redated if checks.page_at(url).state == "broken"]
        await crawl.intake.adopt(appeared + retries)


def _dropped(crawl: SiteCrawl, readings: list[Reading]) -> list[Address]:
    edits = membership.sitemap_edits(readings, crawl.context.now())
    return [crawl.context.scope.address(url) for edit in edits for url in edit.left]


def _redated(readings: list[Reading]) -> list[Address]:
    changed = (reading for reading in readings if reading.has_changed)
    trusted = (r for r in changed if r.source.trust_page_dates or not r.moves_most_dates())
    return [address for reading in trusted for address in reading.redated()]
