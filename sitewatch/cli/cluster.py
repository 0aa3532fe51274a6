"""`sitewatch worker`, and the `--broker` of other commands."""

import logging
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from sitewatch.cli.app import App, number_option, verbose_option, with_app
from sitewatch.errors import UsageError

if TYPE_CHECKING:
    from sitewatch.cluster.broker import Broker
    from sitewatch.cluster.overview import Overview
    from sitewatch.runs.check import Workers

broker_option = click.option(
    "--broker",
    metavar="URL",
    help="The workers' Redis, such as redis://host:6379/0 or '${NAME}'. Default: the `broker` key.",
)


def broker_for(app: App, given: str | None) -> "Broker | None":
    url = given or (app.config.broker if app.config_path.exists() else None)
    if not url:
        return None
    if not (find_spec("celery") and find_spec("redis")):
        raise UsageError(
            "A broker needs the cluster extra. In sitewatch's source folder, run:"
            " pip install '.[cluster]'"
        )
    from sitewatch.cluster.broker import Broker
    from sitewatch.config.network import use_network_settings
    from sitewatch.config.secrets import Secrets

    use_network_settings(app.config_path.parent)
    return Broker(Secrets(app.config_path.parent).resolve(url))


def workers_for(app: App, given: str | None) -> "Workers | None":
    if not (broker := broker_for(app, given)):
        return None
    from sitewatch.cluster.coordinator import run_on_workers

    return partial(run_on_workers, broker)


def overview_for(app: App, given: str | None) -> "Overview | None":
    if not (broker := broker_for(app, given)):
        return None
    from sitewatch.cluster.overview import overview_of

    return overview_of(broker)


@click.command()
@broker_option
@number_option("--sites", 1, 500, default=50, help="Sites to run at once.")
@verbose_option
@with_app
def worker(app: App, broker: str | None, sites: int) -> None:
    """Check the sites that `check --broker` hands out, until stopped.

    It needs no configuration and keeps no state but sessions. It reads each ${NAME} of a site from
    its own environment or .env file.
    """
    found = broker_for(app, broker)
    if found is None:
        raise UsageError("A worker needs a broker. Give one with --broker redis://HOST:6379/0")
    from sitewatch.cluster.worker import SiteWorker

    site_worker = SiteWorker(found, app.config_path.parent, sites)
    for name, level in (("celery", logging.WARNING), ("sitewatch.cluster", logging.INFO)):
        logger = logging.getLogger(name)
        logger.setLevel(level)
        logger.handlers, logger.propagate = [logging.StreamHandler()], False
    site_worker.serve()
