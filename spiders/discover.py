"""`discover`: robots.txt, sitemaps and feeds, and only the pages that they give a reason for."""

from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.spiders.base import SiteSpider
from sitewatch.structure import membership
from sitewatch.structure.membership import Reading
from sitewatch.structure.urls import Address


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
        listed_again = (checks.page_at(lead.address) for lead in appeared)
        await checks.run(p for p in listed_again if p.state == "missing" and checks.is_covered(p))
        suspects = map(checks.page_at, _dropped_or_redated(crawl, readings))
        await checks.run(page for page in suspects if page.checked_at and checks.is_covered(page))
        await crawl.intake.adopt_redirect_targets()
        await crawl.intake.adopt(appeared)


def _dropped_or_redated(crawl: SiteCrawl, readings: list[Reading]) -> list[Address]:
    edits = membership.sitemap_edits(readings, crawl.context.now())
    addresses = [crawl.context.scope.address(url) for edit in edits for url in edit.left]
    for reading in readings:
        if reading.has_changed and (
            reading.source.trust_page_dates or not reading.moves_most_dates()
        ):
            addresses += reading.redated()
    return addresses
