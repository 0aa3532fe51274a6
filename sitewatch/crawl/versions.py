"""Reads captures for a comparison that is no check: of two addresses, or across a move."""

from contextlib import suppress

from scrapy.exceptions import DropItem

from sitewatch.config.model import PageRules
from sitewatch.content import Version
from sitewatch.fetch.answers import Answer
from sitewatch.fetch.client import Client
from sitewatch.items import CaptureItem, run_pipelines, stored_version
from sitewatch.sitewide.state import Baseline
from sitewatch.store.staging import Staging


class Versions:
    """Each comes through the pipelines. It is None if they cannot read the capture, or drop it."""

    def __init__(self, client: Client, staging: Staging) -> None:
        self._crawler, self._staging = client.crawler, staging

    async def stored(
        self, baseline: Baseline, rules: PageRules, *, any_format: bool = False
    ) -> Version | None:
        with suppress(DropItem):
            return await stored_version(self._crawler, self._staging, baseline, rules, any_format)
        return None

    async def fetched(
        self, answer: Answer, rules: PageRules, *, any_format: bool = False
    ) -> Version | None:
        item = CaptureItem(answer.capture(), rules, any_format, self._staging)
        with suppress(DropItem):
            return (await run_pipelines(self._crawler, item)).version
        return None
