from typing import Any, Self

from scrapy.crawler import Crawler

from sitewatch import content
from sitewatch.items import CaptureItem, stored_version
from sitewatch.sitewide.state import Baseline


class Diff:
    """Compares the version with what the same pipelines make of the page's stored capture."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        is_page = isinstance(item, CaptureItem) and item.version and not item.version.not_found
        if is_page and item.baseline:
            item.judgement = await self._judge(item, item.baseline, item.version)
        return item

    async def _judge(
        self, item: CaptureItem, baseline: Baseline, version: content.Version
    ) -> content.Judgement | None:
        """None if today's rules cannot read the stored capture, so that this is a new baseline."""
        rules, memory = item.rules, baseline.memory
        is_same = (
            version.digest == baseline.digest and content.fingerprint(rules) == baseline.fingerprint
        )
        if is_same and not (memory.unsettled or item.first_version):
            return content.Judgement((), memory, wants_second_look=False)
        before = item.baseline_version = item.baseline_version or await stored_version(
            self._crawler, item.staging, baseline, rules, item.any_format, item.baseline_body
        )
        if before is None:
            return None
        after, again = (item.first_version, version) if item.first_version else (version, None)
        return content.judge(
            before, after, rules, seen=baseline.sighting, memory=memory, again=again
        )
