"""Scrapy downloader middlewares, one for each rule that a request obeys. settings.py has the order.

Every request passes them: pages, sitemaps, robots.txt, each hop of a redirect, and whatever a
rendered page loads.
"""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitewatch.fetch.client import Client, client_of


class Middleware:
    """What they have in common."""

    switch: str | None = None  # the Scrapy setting that turns it off

    def __init__(self, crawler: Crawler) -> None:
        if self.switch and not crawler.settings.getbool(self.switch):
            raise NotConfigured
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def client(self, request: Request) -> Client:
        return client_of(request, self.crawler)
