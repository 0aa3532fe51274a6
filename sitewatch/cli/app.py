"""What all commands share: the configuration, the clock, and how errors end."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sitewatch import __version__
from sitewatch.clock import Clock, utc_now
from sitewatch.errors import SitewatchError, UsageError

if TYPE_CHECKING:
    from sitewatch.config.model import Config
    from sitewatch.store.database import Store

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass
class App:
    clock: Clock = utc_now
    given_config: Path | None = None

    @cached_property
    def config_path(self) -> Path:
        from sitewatch.config.load import find_config

        return find_config(self.given_config)

    @cached_property
    def config(self) -> "Config":
        from sitewatch.config.load import load_config

        return load_config(self.config_path)

    def store(self) -> "Store":
        from sitewatch.store.database import Store

        return Store(self.config.data)

    def since(self, text: str) -> datetime:
        """The moment that a `--since` names: a time ago, or a date, which is taken as UTC."""
        from sitewatch.config.units import parse_duration

        try:
            moment = datetime.fromisoformat(text) if text[4:5] == "-" else None
            if moment:
                return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
            return self.clock() - parse_duration(text)
        except (ValueError, OverflowError, SitewatchError):
            raise UsageError(
                f"--since takes a time ago, such as 12h or 7d, or a date, such as 2026-03-01,"
                f" not {text!r}."
            ) from None


def _set_config(context: click.Context, option: click.Parameter, path: Path | None) -> None:
    if path:
        context.ensure_object(App).given_config = path


def _set_verbose(context: click.Context, option: click.Parameter, verbose: bool) -> None:
    if verbose:
        log_requests()


def log_requests() -> None:
    logger = logging.getLogger("sitewatch")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]


config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="PATH",
    expose_value=False,
    callback=_set_config,
    help="sitewatch.toml or its folder. Default: $SITEWATCH_CONFIG, else the current folder.",
)
verbose_option = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_set_verbose,
    help="Log each request.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
site_option = click.option("--site", metavar="NAME", help="Only this site.")


def with_app(function: Function) -> Any:
    """Gives a command `--config`, and the `App` as its first argument."""
    return config_option(click.make_pass_decorator(App, ensure=True)(function))


@contextmanager
def exiting_on_error() -> Iterator[None]:
    try:
        yield
    except SitewatchError as error:
        from sitewatch.report.wording import printable

        click.echo(f"sitewatch: {printable(str(error))}", err=True)
        sys.exit(error.exit_status)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        with exiting_on_error():
            return super().invoke(context)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sitewatch")
@config_option
@verbose_option
def main() -> None:
    """Find a site's new, missing, moved and changed pages, and say what changed.

    Start with `sitewatch check URL`, or see it work with `sitewatch demo`.
    """
