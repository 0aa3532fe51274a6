"""`full`: every known page, the sitemaps and feeds, and a breadth-first crawl of the links."""

from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from sitewatch.crawl.frontier import Age, Lead, Rank
from sitewatch.crawl.membership import Reading
from sitewatch.crawl.reach import conclude_walk
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.crawl.traps import Traps
from sitewatch.crawl.walk import Walk
from sitewatch.spiders.base import SiteSpider
from sitewatch.store import pages

MAX_DECLARED_FEEDS = 20


class FullSpider(SiteSpider):
    name = "full"

    @staticmethod
    async def plan(crawl: SiteCrawl) -> None:
        crawl.covers_every_page = True
        await crawl.check_start()
        # Known pages first: those that are gone leave their room to new ones, whatever the timing.
        await crawl.checks.run(crawl.checks.known_pages())
        traps = Traps(crawl.state.facets)
        walk = Walk(crawl.context, crawl.checks, crawl.intake, traps)
        if crawl.job.site.crawl:
            await _crawl_links(crawl, walk)
        conclude_walk(crawl, walk, traps)


async def _crawl_links(crawl: SiteCrawl, walk: Walk) -> None:
    context, listings = crawl.context, crawl.listings
    await crawl.read_sitemaps(by_date=False)
    moved = await crawl.intake.adopt_redirect_targets()
    await _read_feeds(crawl, walk.links_of(crawl.start).feeds_of_pages)
    start = Lead(crawl.start.address, 0)
    await walk.run(chain([start], _leads(listings.readings.values())))

    # What is left comes last, so that it takes no room from what the site itself puts forward.
    deeper_feeds = await _read_feeds(crawl, walk.feeds)
    once_in_feeds = pages.in_feeds(context.store, context.site.name)
    depth = context.site.max_depth
    await walk.run(
        chain(
            _leads(deeper_feeds),
            (replace(m, rank=Rank.WAITING) for m in moved if context.scope.admits(m.address)),
            (Lead(address, depth, Age.OLD) for address in once_in_feeds),
        )
    )


async def _read_feeds(crawl: SiteCrawl, declared: Iterable[str]) -> list[Reading]:
    if not crawl.listings.were_read:
        return []
    of_pages = list(declared)[:MAX_DECLARED_FEEDS]
    readings = await crawl.listings.read_feeds([*crawl.job.site.feeds, *of_pages])
    crawl.set_listings_aside()
    return readings


def _leads(readings: Iterable[Reading]) -> Iterator[Lead]:
    for reading in readings:
        yield from reading.leads()
