"""The items that spiders yield: a capture for each body to read, and each event as a dict.

An event's keys are the fields of `sitewatch.events.Event`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Document, Judgement, Section, Unreadable, Version, Wall
from sitewatch.sitewide.state import Baseline
from sitewatch.store.staging import Staging

# A signal, sent before the pipelines close. Its handlers may still pass items through them.
closing_pipelines = object()


@dataclass(slots=True, repr=False)
class CaptureItem:
    """A raw body on its way through the five pipelines.

    A page's stored capture takes the same way as its new one, so that like is compared with like.
    """

    capture: Capture  # its `url`, `body` and `content_type`
    rules: PageRules
    any_format: bool  # the configuration names the page, so it need not be a document
    staging: Staging  # where its site's results wait
    is_stored: bool = False  # it was taken in an earlier run
    at: str = ""  # the time of the check
    baseline: Baseline | None = None  # what it is compared with
    baseline_body: bytes | None = None  # to be read in place of the baseline's own
    first_version: Version | None = None  # of the first fetch, if this is a check's second
    accepts_wall: bool = False  # the user has said that what looks like a wall is content
    may_be_known: bool = False  # all but its body is as the baseline's, with nothing left open
    # What the check that yielded it does with the result.
    conclude: Callable[["CaptureItem"], Awaitable[None]] | None = None

    is_known: bool = False  # from Normalize: it reads as the baseline does, and is not parsed
    document: Document | None = None  # from Normalize, or else:
    problem: Unreadable | None = None  # why it cannot be read
    sections: tuple[Section, ...] | None = None  # from Section
    version: Version | None = None  # from Hash
    baseline_version: Version | None = None  # from Diff, if the two may differ
    wall: Wall | None = None  # from Diff; also the `problem`, unless it is accepted
    judgement: Judgement | None = None  # from Diff; None if there is nothing to compare with
    evidence_ref: str = ""  # from Store

    def __repr__(self) -> str:
        return f"<capture of {self.capture.url}, {len(self.capture.body):,} bytes>"


class Staged(DropItem):
    """Ends a capture's way, so that later pipelines and feed exports get events alone."""

    def __init__(self, item: CaptureItem) -> None:
        super().__init__("staged", log_level="DEBUG")
        self.item = item


async def run_pipelines(crawler: Crawler, item: CaptureItem) -> CaptureItem:
    """The item as the pipelines leave it, for a capture that no callback yields.

    Raises `DropItem` if a user's pipeline drops it.
    """
    assert crawler.engine
    try:
        await crawler.engine.scraper.itemproc.process_item_async(item)
    except Staged as staged:
        return staged.item
    raise DropItem("a pipeline put something else in the capture's place")


async def stored_version(
    crawler: Crawler,
    staging: Staging,
    baseline: Baseline,
    rules: PageRules,
    any_format: bool,
    body: bytes | None = None,
) -> Version | None:
    """A baseline's capture under today's rules and pipelines, or None if they cannot read it."""
    capture = staging.capture_of(baseline) if body is None else baseline.with_body(body)
    item = CaptureItem(capture, rules, any_format, staging, is_stored=True)
    return (await run_pipelines(crawler, item)).version
