"""`quick`: a conditional HEAD on each known page. It finds no new pages."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from sitewatch.crawl.page_check import PageCheck
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.sitewide.cadence import is_page_due
from sitewatch.sitewide.state import Page
from sitewatch.spiders.base import SiteSpider


class QuickSpider(SiteSpider):
    name = mode = "quick"

    async def site_requests(self, crawl: SiteCrawl) -> AsyncIterator[Request]:
        crawl.covers_every_page = True
        if _is_wanted(crawl, crawl.start):
            async for check in crawl.check_start():
                yield self.cheapest_request(check)
        async for check in crawl.checks.run(_wanted_pages(crawl)):
            yield self.cheapest_request(check)

    def cheapest_request(self, check: PageCheck) -> Request:
        """A HEAD if the page has validators that can be trusted, and else its GET."""
        request = self.page_request(check)
        if not check.may_use_head:
            return request
        # Any redirect is followed, and nothing is rendered.
        meta = request.meta | {"stop_at": None, "documents_only": False, "render": False}
        return request.replace(
            method="HEAD", callback=self.parse_head, errback=self.head_failed, meta=meta
        )

    def parse_head(self, response: Response) -> Iterator[Any]:
        check: PageCheck = response.meta["check"]
        if check.is_confirmed_by(response):
            yield from self.parse(response)
        else:
            yield self.page_request(check)

    def head_failed(self, failure: Failure) -> Iterator[Request]:
        """Many servers refuse or mishandle a HEAD."""
        check: PageCheck = failure.request.meta["check"]  # type: ignore[attr-defined]
        check.note_failed_head()
        yield self.page_request(check)


def _wanted_pages(crawl: SiteCrawl) -> Iterator[Page]:
    for page in crawl.checks.known_pages():
        if _is_wanted(crawl, page):
            yield page
        else:
            crawl.covers_every_page = False


def _is_wanted(crawl: SiteCrawl, page: Page) -> bool:
    """Under `--due`, each page has its own cadence if some have one."""
    site = crawl.site
    if not crawl.job.due_only or all("quick_every" not in rule.given for rule in site.overrides):
        return True
    every = page.rules(site).quick_every
    return is_page_due(site, page.checked_at, every, crawl.client.environment.clock())
