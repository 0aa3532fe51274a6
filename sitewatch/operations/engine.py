"""Runs a spider in this process."""

import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from sitewatch.errors import SitewatchError
from sitewatch.operations.observer import Observer
from sitewatch.spiders.base import Assignment


def run_spider(
    spider: str | type[Spider],
    assignment: Assignment,
    observer: Observer,
    overrides: Mapping[str, Any],
) -> None:
    settings = Settings()
    settings.setmodule("sitewatch.settings", priority="project")
    settings.update(overrides, priority="cmdline")
    process = AsyncCrawlerProcess(settings)
    task = process.crawl(spider, assignment=assignment)
    try:
        with _stopping_on_signals(observer):
            process.start(install_signal_handlers=False)
    finally:
        observer.finished()
    if error := assignment.error or task.exception():
        raise error
    if not assignment.is_complete:
        raise SitewatchError(
            "Scrapy stopped before the run was over. Run again with -v to see why."
        )


@contextmanager
def _stopping_on_signals(observer: Observer) -> Iterator[None]:
    """At once: a run can be cut anywhere, while Scrapy's graceful stop would fail the requests
    that are under way, and those would be stored as faults."""

    def stop(number: int, frame: object) -> None:
        observer.finished()
        message = b"Interrupted. Sites that had finished are stored; the next run does the rest.\n"
        os.write(sys.stderr.fileno(), message)
        os._exit(128 + number)

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
