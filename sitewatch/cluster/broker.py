"""Connections to Redis: Celery's for the orders, and a plain one for all the rest."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from sitewatch.errors import SitewatchError, UsageError

if TYPE_CHECKING:
    from celery import Celery

TASK = "sitewatch.run_site"
_TIMEOUTS = {"socket_connect_timeout": 5, "socket_timeout": 30}


class Broker:
    """Its URL can hold a password, so messages give only `address`."""

    def __init__(self, url: str) -> None:
        self._url = url = url.strip()
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("redis", "rediss") or not parts.hostname:
                raise ValueError
            self.address = f"{parts.hostname}:{parts.port or 6379}"
            self.redis = Redis.from_url(
                url,
                **_TIMEOUTS,
                # A command that is sent twice would push a piece twice.
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:
            raise UsageError(
                "The broker is not a Redis URL. Write redis://HOST:PORT/0, or rediss:// for TLS,"
                " with any password percent-encoded."
            ) from None

    def celery(self) -> "Celery":
        from celery import Celery

        app = Celery("sitewatch", set_as_current=False)
        app.conf.update(
            broker_read_url=self._url,
            broker_write_url=self._url,
            # Celery would not verify the certificate.
            broker_use_ssl=self._url.startswith("rediss") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            broker_connection_max_retries=None,
            # Without these, an order sent to a Redis that has frozen would wait for ever.
            broker_transport_options=_TIMEOUTS,
            accept_content=["json"],
            task_ignore_result=True,
            # With these two, a worker takes no more orders than it can start.
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
        )
        return app

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (RedisError, OperationalError) as error:
            raise SitewatchError(
                f"Cannot use the broker at {self.address}: {str(error).rstrip('.')}. Check that"
                " Redis is running there, and the URL's password. Nothing that was stored is lost."
            ) from None
