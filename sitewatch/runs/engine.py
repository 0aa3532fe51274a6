"""Runs a spider in this process."""

import gc
from collections.abc import Mapping
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError
from sitewatch.runs.interruption import stopping_on_signals
from sitewatch.runs.observer import Observer
from sitewatch.runs.work import Work
from sitewatch.spiders.base import Assignment
from sitewatch.store import sites
from sitewatch.vocabulary import Mode


def crawler_process(overrides: Mapping[str, Any]) -> AsyncCrawlerProcess:
    settings = Settings()
    settings.setmodule("sitewatch.settings", priority="project")
    settings.update(overrides, priority="cmdline")
    process = AsyncCrawlerProcess(settings)
    # What the imports made lasts as long as the process, so the collector need not look at it.
    gc.freeze()
    return process


def run_here(work: Work, mode: Mode, secrets: Secrets, overrides: Mapping[str, Any]) -> None:
    assignment = Assignment(
        jobs=work.jobs,
        store=work.store,
        secrets=secrets,
        clock=work.clock,
        browser=work.config.browser,
        on_check=work.observer.checked,
        finish=work.finish,
        holds=sites.holds(work.store, work.clock()),
    )
    run_spider(mode, assignment, work.observer, overrides)


def run_spider(
    spider: str | type[Spider],
    assignment: Assignment,
    observer: Observer,
    overrides: Mapping[str, Any],
) -> None:
    process = crawler_process(overrides)
    task = process.crawl(spider, assignment=assignment)
    with stopping_on_signals(observer):
        process.start(install_signal_handlers=False)
    if error := assignment.error or task.exception():
        raise error
    if not assignment.is_complete:
        raise SitewatchError(
            "Scrapy stopped before the run was over. Run again with -v to see why."
        )
