"""Makes a run in this process. `scrapy crawl`, `sitewatch check` and the Python API all come here.

Scrapy is imported only once there is something to request: cron mostly finds nothing due.
"""

import gc
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

from sitewatch.clock import Clock, utc_now
from sitewatch.config.model import Config
from sitewatch.errors import ConfigError, SitewatchError
from sitewatch.runs.run import Observer, Run, RunRequest, RunResult, open_run
from sitewatch.store import events

if TYPE_CHECKING:
    from scrapy import Spider
    from scrapy.settings import Settings

# Checks a run's sites on other machines, and returns why any was left unfinished.
Workers = Callable[[Run], list[SitewatchError]]


def run_check(
    config: Config,
    request: RunRequest,
    *,
    clock: Clock = utc_now,
    observer: Observer | None = None,
    settings: "Settings | None" = None,
    workers: Workers | None = None,
) -> RunResult:
    """Checks the sites, sends what is owed, and returns the report. A process can do that once.

    Without `settings`, Scrapy's are those of the project in the configuration's folder.
    """
    observer, errors = observer or Observer(), []
    with open_run(config, request, clock, observer, fetches_here=workers is None) as run:
        if run.jobs:
            with _loading():
                from sitewatch.project import load_settings

                settings = settings or load_settings(config.folder)
            observer.starting(run.known_pages())
            try:
                with stopping_on_signals(observer):
                    if workers:
                        errors = _check_on_workers(run, settings, workers)
                    else:
                        arguments = request.spider_arguments
                        run_spider(request.spider or run.mode, settings, run=run, **arguments)
            finally:
                observer.finished()
        return run.finish(errors)


@contextmanager
def _loading() -> Iterator[None]:
    """What imports make lasts as long as the process, so the collector need not look at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def run_spider(spider: "str | type[Spider]", settings: "Settings", **arguments: Any) -> None:
    """Runs Scrapy until the spider closes, and raises whatever kept that from its work."""
    try:
        with _loading():
            from scrapy.crawler import AsyncCrawlerProcess

            import sitewatch.fetch.handler  # noqa: F401 (the engine would load it later)

            process = AsyncCrawlerProcess(settings)
            crawler = process.create_crawler(spider)
        task = process.crawl(crawler, **arguments)
        process.start(install_signal_handlers=False)
        task.result()
    except (SitewatchError, OSError):
        raise
    except Exception as error:
        raise ConfigError(
            f"Scrapy could not start ({type(error).__name__}: {error}). Mend the Scrapy settings,"
            " or the code that they name."
        ) from error
    if failure := getattr(crawler.spider, "error", None):
        raise failure


@contextmanager
def stopping_on_signals(observer: Observer) -> Iterator[None]:
    """Ctrl-C and SIGTERM end the process at once.

    A run can be cut anywhere, while Scrapy's graceful stop would wait for every open request.
    """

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


def _check_on_workers(run: Run, settings: "Settings", workers: Workers) -> list[SitewatchError]:
    """Events are made here, so this is where the user's pipelines and feeds get them."""
    from scrapy import Spider

    from sitewatch.project import has_readers_of_events, refuse_for_workers

    class EventsSpider(Spider):
        name = run.mode

        async def start(self) -> AsyncIterator[Any]:
            for job in run.jobs:
                for event in list(events.of_run(run.store, run.id, job.site.name)):
                    yield msgspec.to_builtins(event)

    refuse_for_workers(settings)
    errors = workers(run)
    if errors and not run.finished:
        raise errors[0]
    if has_readers_of_events(settings):
        run_spider(EventsSpider, settings)
    return errors
