"""`sitewatch check`, which is also what `scrapy crawl` runs."""

import logging
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_args

import click

from sitewatch.cli.app import App, json_option, verbose_option, with_app
from sitewatch.cli.cluster import broker_option, workers_for
from sitewatch.cli.output import print_json, say, say_lines
from sitewatch.errors import UsageError
from sitewatch.vocabulary import Mode

if TYPE_CHECKING:
    from sitewatch.operations.check import RunRequest
    from sitewatch.operations.observer import Observer
    from sitewatch.operations.work import Workers


@click.command()
@click.argument("targets", nargs=-1, metavar="[SITE or URL]...")
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode), case_sensitive=False),
    help="full: crawl (the default). quick: known pages only. discover: sitemaps and feeds.",
)
@click.option("--due", is_flag=True, help="Run whatever each site's cadence calls for.")
@click.option("--hold", is_flag=True, help="Keep what is found in every report until `accept`.")
@broker_option
@json_option
@click.option("--report", "report_file", metavar="FILE", help="Also write the report to FILE.")
@verbose_option
@with_app
def check(
    app: App,
    targets: tuple[str, ...],
    mode: Mode | None,
    due: bool,
    hold: bool,
    broker: str | None,
    as_json: bool,
    report_file: str | None,
) -> None:
    """Check every site, or those named.

    A URL that no site watches is added to the configuration. A site's first run is a full one, and
    takes its baseline. Without a terminal, a run with no news prints nothing.
    """
    from msgspec.structs import replace

    from sitewatch.operations import watchlist

    if due and mode:
        raise UsageError("--due chooses each site's mode by itself. Leave out --mode or --due.")
    request, added = watchlist.targets_of(app.config_path, targets)
    for site in added:
        say(f"Added {site.name} ({site.url}) to {app.config_path}", err=True)
    request = replace(request, mode=mode or "full", due=due, hold=hold, report_file=report_file)
    sys.exit(run_and_tell(app, request, as_json=as_json, workers=workers_for(app, broker)))


def run_and_tell(
    app: App,
    request: "RunRequest",
    *,
    as_json: bool = False,
    err: bool = False,
    settings: Mapping[str, Any] | None = None,
    workers: "Workers | None" = None,
) -> int:
    """Returns the exit status. With `err`, the summary goes to standard error."""
    from sitewatch.operations.check import run_check
    from sitewatch.report.summary import summary

    result = run_check(
        app.config,
        request,
        clock=app.clock,
        observer=_observer(),
        settings=settings,
        workers=workers,
    )
    has_terminal = sys.stdout.isatty()
    if as_json:
        print_json(result.report)
    elif has_terminal and not result.report.scrape_sessions:
        say("Nothing is due.")
    else:
        say_lines(summary(result.report, only_news=not has_terminal), err=err)
    for problem in result.problems:
        say(f"sitewatch: {problem}", "bad", err=True)
    return result.exit_status


def _observer() -> "Observer | None":
    is_logging = logging.getLogger("sitewatch").level == logging.INFO
    if is_logging or not sys.stderr.isatty():
        return None
    from sitewatch.cli.progress import ProgressBar

    return ProgressBar()


COMMANDS = [check]
