from typing import Any, Self

from scrapy.crawler import Crawler

from sitewatch import content
from sitewatch.items import CaptureItem
from sitewatch.settings import as_shipped


class Normalize:
    """Parses the capture once: boilerplate is marked, and whitespace and markup stop mattering.

    A body that differs from its baseline's only where nothing is read is not parsed at all.
    """

    _knows_what_is_read = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline, ours = cls(), as_shipped["ITEM_PIPELINES_BASE"]
        first, last = min(ours.values()), max(ours.values())
        orders = crawler.settings.getwithbase("ITEM_PIPELINES").items()
        readers = {name for name, order in orders if order is not None and first <= order <= last}
        # A pipeline of the user's own may read any byte, and expects a document.
        pipeline._knows_what_is_read = readers == ours.keys()
        return pipeline

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, CaptureItem):
            return item
        if item.baseline and item.may_be_known and self._knows_what_is_read:
            earlier = item.staging.body_of(item.baseline.capture)
            item.is_known = content.reads_the_same(earlier, item.capture, item.rules)
        if not item.is_known:
            try:
                item.document = content.normalize(item.capture, item.rules, item.any_format)
            except content.Unreadable as problem:
                # Its frames refer to the item, and that circle would keep the parse in memory.
                item.problem = problem.with_traceback(None)
        return item
