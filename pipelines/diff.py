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
        is_new = isinstance(item, CaptureItem) and not item.is_stored
        if is_new and item.version and not item.version.not_found:
            await self._compare(item, item.version)
        return item

    async def _compare(self, item: CaptureItem, version: content.Version) -> None:
        """Gives the item its `judgement`, or a `problem` in place of its version if it is a wall.

        It gets neither if it is to be a new baseline, as when the stored one cannot be read.
        """
        rules, baseline = item.rules, item.baseline
        if baseline and _is_settled(item, baseline, version):
            item.judgement = content.Judgement(
                (), baseline.memory.confirmed(), wants_second_look=False
            )
            return
        if baseline and item.baseline_version is None:
            item.baseline_version = await stored_version(
                self._crawler, item.staging, baseline, rules, item.any_format, item.baseline_body
            )
        before = item.baseline_version
        item.wall = content.screen(version, before)
        if item.wall and not item.accepts_wall:
            item.version, item.problem = None, item.wall
        elif baseline and before:
            after, again = (item.first_version, version) if item.first_version else (version, None)
            # `doctor` empties the fingerprint, to have a known body read.
            has_new_rules = baseline.fingerprint not in ("", content.fingerprint(rules))
            memory = baseline.memory.without_figures() if has_new_rules else baseline.memory
            item.judgement = content.judge(
                before,
                after,
                rules,
                seen=baseline.sighting,
                memory=memory,
                again=again,
                now=item.at,
            )


def _is_settled(item: CaptureItem, baseline: Baseline, version: content.Version) -> bool:
    """Whether the version is the baseline's, with nothing left open about it."""
    is_open = baseline.memory.unsettled or item.first_version is not None
    return baseline.was_read_under(item.rules) and version.digest == baseline.digest and not is_open
