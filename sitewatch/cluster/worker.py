"""A Celery worker. It keeps nothing: each site gets a scratch store for the length of its run."""

import logging
import os
import shutil
import signal
import socket
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from threading import Thread

import msgspec
from redis import RedisError

from sitewatch.cluster.attempt import Engine, SiteAttempt
from sitewatch.cluster.broker import TASK, Broker
from sitewatch.cluster.channels import (
    RENEW_SECONDS,
    Channels,
    Failed,
    Order,
    Worker,
    queue_name,
    version,
)
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError, SitewatchError
from sitewatch.fetch.render.executable import find_browser, named_browser
from sitewatch.store.database import Store

logger = logging.getLogger(__name__)


class SiteWorker:
    """Takes orders from the broker. `folder` has its `.env` and its Scrapy project, if any."""

    def __init__(self, broker: Broker, folder: Path, capacity: int) -> None:
        self._broker, self._channels, self._folder = broker, Channels(broker.redis), folder
        self._name = f"{socket.gethostname()}-{os.getpid()}-{token_hex(2)}"
        self._capacity, self._has_browser = capacity, _has_browser()
        self._sites: dict[str, str] = {}  # by attempt
        with broker.explaining():
            self._channels.now()
        self._engine = Engine(folder)
        self._scratch = Path(tempfile.mkdtemp(prefix="sitewatch-worker-"))
        Store(self._scratch / "blank").close()

    def serve(self) -> None:
        """Until a signal ends the process."""
        app = self._broker.celery()

        def run_site(order: str) -> None:
            # The coordinator notices an order that is dropped here, and sends another.
            with suppress(RedisError):
                self._take(msgspec.json.decode(order, type=Order))

        app.task(name=TASK)(run_site)
        consumer = app.WorkController(
            hostname=self._name,
            pool_cls="threads",
            concurrency=self._capacity,
            queues=list({queue_name(browser=False), queue_name(browser=self._has_browser)}),
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            ready_callback=lambda _: Thread(target=self._stay_present, daemon=True).start(),
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._leave)
        consumer.start()
        raise SitewatchError("The worker stopped. The lines above say why.")

    def _stay_present(self) -> None:
        browser = "with" if self._has_browser else "without"
        self._show()
        logger.info("Worker %s is ready, %s a browser.", self._name, browser)
        while True:
            time.sleep(RENEW_SECONDS)
            self._show()

    def _show(self) -> None:
        worker = Worker(
            name=self._name,
            version=version(),
            browser=self._has_browser,
            capacity=self._capacity,
            sites=tuple(self._sites.copy().values()),
        )
        # Celery tells of a lost broker, and connects again.
        with suppress(RedisError):
            self._channels.show_worker(worker)

    def _leave(self, number: int, frame: object) -> None:
        """At once: its sites are run again by another."""
        with suppress(RedisError):
            self._channels.hide_worker(self._name)
        shutil.rmtree(self._scratch, ignore_errors=True)
        os._exit(0)

    def _take(self, order: Order) -> None:
        channels, attempt, site = self._channels, order.attempt, order.job.site.name
        if not channels.is_wanted(order.run, attempt):
            channels.withdraw(attempt)
        elif channels.claim(attempt, self._name):
            self._sites[attempt], secrets = site, Secrets(self._folder)
            try:
                self._show()
                self._work(order, secrets)
                logger.info("%r is done.", site)
            except Exception as error:
                is_known = isinstance(error, SitewatchError | RedisError)
                reason = secrets.redact(str(error)) if is_known else f"{type(error).__name__}."
                details = reason if is_known else secrets.redact(traceback.format_exc())
                logger.warning("%r failed: %s", site, details)
                failed = Failed(f"On worker {self._name}: {reason}", isinstance(error, ConfigError))
                self._report(order, failed)
            finally:
                del self._sites[attempt]

    def _work(self, order: Order, secrets: Secrets) -> None:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            shutil.copytree(self._scratch / "blank", folder, dirs_exist_ok=True)
            with Store(Path(folder), is_scratch=True) as scratch:
                attempt = SiteAttempt(order, self._channels, scratch)
                attempt.work(self._engine, secrets, has_browser=self._has_browser)

    def _report(self, order: Order, failed: Failed) -> None:
        """It keeps trying, so that the coordinator learns the reason."""
        while True:
            with suppress(RedisError):
                if self._channels.is_wanted(order.run, order.attempt):
                    self._channels.put(order.attempt, "results", failed)
                else:
                    self._channels.withdraw(order.attempt)
                return
            time.sleep(RENEW_SECONDS)


def _has_browser() -> bool:
    if find_browser(None):
        return True
    if named_browser(None):
        return False  # no other takes the place of one that is named
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path).exists()
