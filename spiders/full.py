"""`full`: every known page, the sitemaps and feeds, and a breadth-first crawl of the links."""

from collections.abc import AsyncIterator, Iterable, Iterator
from itertools import chain

from msgspec.structs import replace
from scrapy import Request

from sitewatch.crawl.frontier import Age, Lead, Rank
from sitewatch.crawl.listings import ListingState
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.crawl.walk import Walk
from sitewatch.spiders.base import SiteSpider
from sitewatch.store import pages

MAX_DECLARED_FEEDS = 20


class FullSpider(SiteSpider):
    """Each loop ends when its pages have been through `parse` and the pipelines."""

    name = mode = "full"

    async def site_requests(self, crawl: SiteCrawl) -> AsyncIterator[Request]:
        crawl.covers_every_page = True
        async for check in crawl.check_start():
            yield self.page_request(check)
        # Known pages first: those that are gone leave their room to new ones, whatever the timing.
        async for check in crawl.checks.run(crawl.checks.known_pages()):
            yield self.page_request(check)
        walk = Walk(crawl)
        if crawl.site.crawl:
            async for request in self.link_requests(crawl, walk):
                yield request
        walk.conclude()

    async def link_requests(self, crawl: SiteCrawl, walk: Walk) -> AsyncIterator[Request]:
        """The requests for the new pages that redirects, sitemaps, feeds and links lead to."""
        await crawl.read_sitemaps(by_date=False)
        moved = crawl.checks.redirect_targets()
        async for check in crawl.checks.adopt(moved):
            yield self.page_request(check)
        await crawl.read_feeds(walk.links_of(crawl.start).feeds_of_pages[:MAX_DECLARED_FEEDS])
        listed = _leads(crawl.listings.read.values())
        async for check in walk.follow(chain([Lead(crawl.start.address, 0)], listed)):
            yield self.page_request(check)

        # What is left comes last, so that it takes no room from what the site puts forward.
        deeper_feeds = await crawl.read_feeds(list(walk.feeds)[:MAX_DECLARED_FEEDS])
        once_in_feeds = pages.in_feeds(crawl.store, crawl.site.name)
        rest = chain(
            _leads(deeper_feeds),
            (replace(m, rank=Rank.WAITING) for m in moved if crawl.scope.admits(m.address)),
            (Lead(address, crawl.site.max_depth, Age.OLD) for address in once_in_feeds),
        )
        async for check in walk.follow(rest):
            yield self.page_request(check)


def _leads(listings: Iterable[ListingState]) -> Iterator[Lead]:
    for listing in listings:
        yield from listing.leads()
        listing.release()
