"""`discover`: robots.txt, sitemaps and feeds, and only the pages that they give a reason for."""

from collections.abc import AsyncIterator

from scrapy import Request

from sitewatch.crawl.frontier import Lead
from sitewatch.crawl.listings import ListingState, appeared, sitemap_edits
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.spiders.base import SiteSpider
from sitewatch.urls import Address


class DiscoverSpider(SiteSpider):
    name = mode = "discover"

    async def site_requests(self, crawl: SiteCrawl) -> AsyncIterator[Request]:
        checks, stored = crawl.checks, crawl.listings.stored
        if not crawl.site.crawl:
            return
        await crawl.read_sitemaps(by_date=True)
        await crawl.read_feeds([url for url, source in stored.items() if source.kind == "feed"])
        listings = list(crawl.listings.read.values())
        new, redated = appeared(listings), _redated(listings)

        listed = (checks.page_at(lead.address) for lead in new)
        returned = [page for page in listed if page.state == "missing" and checks.is_covered(page)]
        crawl.findings.reached_orphans = {page.key for page in returned if page.orphan}
        async for check in checks.run(returned):
            yield self.page_request(check)
        suspects = map(checks.page_at, _dropped(crawl, listings) + redated)
        async for check in checks.run(p for p in suspects if p.checked_at and checks.is_covered(p)):
            yield self.page_request(check)
        async for check in checks.adopt(checks.redirect_targets()):
            yield self.page_request(check)
        # A sitemap can be published before its page.
        retries = [Lead(url, 0) for url in redated if checks.page_at(url).state == "broken"]
        async for check in checks.adopt(new + retries):
            yield self.page_request(check)


def _dropped(crawl: SiteCrawl, listings: list[ListingState]) -> list[Address]:
    edits = sitemap_edits(listings, crawl.now())
    return [crawl.scope.address(url) for edit in edits for url in edit.left]


def _redated(listings: list[ListingState]) -> list[Address]:
    """The URLs with a new revision in a wiki's feed, or with a new date that can be trusted."""
    changed = (listing for listing in listings if listing.has_changed)
    trusted = (
        each for each in changed if each.source.trust_page_dates or not each.moves_most_dates()
    )
    revised = [address for each in listings if each.has_changed for address in each.revised()]
    return revised + [address for listing in trusted for address in listing.redated()]
