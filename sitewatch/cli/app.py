"""What all commands share: the configuration, the clock, and the common options."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sitewatch import __version__
from sitewatch.cli.group import Commands
from sitewatch.cli.output import say
from sitewatch.clock import Clock, stamp, utc_now
from sitewatch.errors import ConfigError
from sitewatch.whole_files import is_url

if TYPE_CHECKING:
    from click.types import OptionHelpExtra

    from sitewatch.config.model import Config
    from sitewatch.store.database import Store


Function = TypeVar("Function", bound=Callable[..., Any])


class Destination(click.Path):
    """A path argument that refuses a URL, and says what to do `instead`."""

    def __init__(self, instead: str, **details: Any) -> None:
        super().__init__(**details)
        self._instead = instead

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if is_url(str(value)):
            # Not echoed, since it may hold a password.
            self.fail(f"It takes a path on this machine, not a URL. {self._instead}", param, ctx)
        return super().convert(value, param, ctx)


@dataclass
class App:
    """What a command gets from the options before it: the configuration, store and clock."""

    clock: Clock = utc_now
    given_config: Path | None = None

    @cached_property
    def config_path(self) -> Path:
        from sitewatch.config.load import find_config

        return find_config(self.given_config)

    @cached_property
    def config(self) -> "Config":
        from sitewatch.config.load import load_config

        path = self.config_path
        above = (folder / path.name for folder in path.parent.parents)
        if not path.exists() and (found := next(filter(os.path.isfile, above), None)):
            raise ConfigError(
                f"There is no {path}, but there is {found}. Go to its folder, or give --config."
            )
        return load_config(path)

    def store(self) -> "Store":
        from sitewatch.store.database import Store

        return Store(self.config.data)

    def say_if_never_checked(self, store: "Store") -> None:
        """Warn if nothing has a baseline, so that no empty answer is taken for "no change"."""
        from sitewatch.store.sites import state_of

        if not self.config.sites:
            say("No site is watched yet. Add one with: sitewatch add URL", "warning", err=True)
        elif not any(state_of(store, site.name).baselined_at for site in self.config.sites):
            say("No site has a baseline yet. Take it with: sitewatch check", "warning", err=True)

    def refuse_unknown_site(self, store: "Store", name: str | None) -> None:
        """For `--site`. A site that was removed from the configuration still has its history."""
        from sitewatch.store.sites import site_names

        if name and name not in site_names(store):
            self.config.site(name)

    def stamp_since(self, text: str | None) -> str | None:
        """As `since`, in the store's form. None if the option was not given."""
        return stamp(self.since(text)) if text else None

    def since(self, text: str) -> datetime:
        """The moment that a `--since` names: a time ago, or a date, which is taken as UTC."""
        from sitewatch.config.units import parse_since

        return parse_since(text, self.clock(), "--since")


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
    type=Destination("Download the configuration first.", path_type=Path),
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


def since_option(default: str | None = None, remark: str = "") -> Callable[[Function], Function]:
    text = f"A time ago (12h, 7d) or a date (2026-03-01). {remark}".strip()
    return click.option("--since", default=default, show_default=True, metavar="WHEN", help=text)


def number_option(
    name: str, least: int, most: int | None = None, **details: Any
) -> Callable[[Function], Function]:
    kind = click.IntRange(least, most)
    return click.option(name, cls=_Number, type=kind, metavar="N", show_default=True, **details)


class _Number(click.Option):
    def get_help_extra(self, context: click.Context) -> "OptionHelpExtra":
        """Leaves the range out of the help. A number out of range is told so."""
        extra = super().get_help_extra(context)
        extra.pop("range", None)
        return extra


def with_app(function: Function) -> Any:
    """Gives a command `--config`, and the `App` as its first argument."""
    return config_option(click.make_pass_decorator(App, ensure=True)(function))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sitewatch")
@config_option
@verbose_option
def main() -> None:
    """Find a site's new, missing, moved and changed pages, and say what changed.

    Start with `sitewatch check URL`, or see it work with `sitewatch demo`. Each command has its
    own --help.
    """
