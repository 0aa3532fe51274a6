"""`quick`: a conditional HEAD on each known page. It finds no new pages."""

from collections.abc import Iterator

from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.sitewide.cadence import is_page_due
from sitewatch.sitewide.state import Page
from sitewatch.spiders.base import SiteSpider


class QuickSpider(SiteSpider):
    name = "quick"

    @staticmethod
    async def plan(crawl: SiteCrawl) -> None:
        crawl.covers_every_page = True
        if _is_wanted(crawl, crawl.start):
            await crawl.check_start(head_first=True)
        await crawl.checks.run(_wanted_pages(crawl), head_first=True)


def _wanted_pages(crawl: SiteCrawl) -> Iterator[Page]:
    for page in crawl.checks.known_pages():
        if _is_wanted(crawl, page):
            yield page
        else:
            crawl.covers_every_page = False


def _is_wanted(crawl: SiteCrawl, page: Page) -> bool:
    """Under `--due`, each page has its own cadence if some have one."""
    site = crawl.job.site
    if not crawl.job.due_only or all("quick_every" not in rule.given for rule in site.overrides):
        return True
    every = page.rules(site).quick_every
    return is_page_due(site, page.checked_at, every, crawl.context.clock())
