"""What Ctrl-C and SIGTERM do to a run."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sitewatch.runs.observer import Observer


@contextmanager
def stopping_on_signals(observer: Observer) -> Iterator[None]:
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
