"""`sitewatch check`, which is also what `scrapy crawl` runs."""

import logging
import sys
from shlex import quote
from typing import TYPE_CHECKING, get_args

import click

from sitewatch.cli.app import App, json_option, verbose_option, with_app
from sitewatch.cli.cluster import broker_option, workers_for
from sitewatch.cli.output import print_bytes, say, say_lines, say_problems
from sitewatch.errors import UsageError
from sitewatch.vocabulary import Mode

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from sitewatch.config.model import Site
    from sitewatch.runs.check import Workers
    from sitewatch.runs.run import Observer, RunRequest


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

    from sitewatch import watchlist

    if due and mode:
        raise UsageError("--due chooses each site's mode by itself. Leave out --mode or --due.")
    _refuse_mistyped_names(app, targets)
    request, added = watchlist.targets_of(app.config_path, targets)
    for site in added:
        say(f"Added {site.name} ({site.url}) to {app.config_path}", err=True)
    request = replace(request, mode=mode or "full", due=due, hold=hold, report_file=report_file)
    status = run_and_tell(app, request, as_json=as_json, workers=workers_for(app, broker))
    if added and not as_json:
        _say_next_step(app, added)
    sys.exit(status)


def _refuse_mistyped_names(app: App, targets: tuple[str, ...]) -> None:
    """Most names look like a host, so a slip in one would add a site and send it requests."""
    from difflib import get_close_matches

    from sitewatch.config.load import load_config
    from sitewatch.store import lookup
    from sitewatch.urls import complete_url

    bare = [text for text in targets if "/" not in text and ":" not in text]
    if not bare or not app.config_path.exists():
        return
    config = load_config(app.config_path)  # not `app.config`, which is to hold the added sites
    names = [site.name for site in config.sites]
    for text in (text for text in bare if text not in names):
        if not lookup.looks_like_url(text):
            config.site(text)  # raises, with the names that there are
        near = get_close_matches(text.lower(), names, n=1, cutoff=0.9)
        if near and not lookup.site_starting_at(config, complete_url(text)):
            raise UsageError(
                f"{config.path} has no site named {text!r}. Did you mean {near[0]!r}? To add a"
                f" new site, give its whole URL: {complete_url(text)}"
            )


def _say_next_step(app: App, added: "list[Site]") -> None:
    from sitewatch.store.sites import state_of

    with app.store() as store:
        unread = [site for site in added if not state_of(store, site.name).baselined_at]
    for site in unread:
        say(
            f"If {site.url} is a mistake, take it out: sitewatch remove {quote(site.name)}",
            err=True,
        )
    if not unread and sys.stdout.isatty():
        say("Next, see what has changed since: sitewatch check")
        say("To have that run regularly: sitewatch schedule")


def run_and_tell(
    app: App,
    request: "RunRequest",
    *,
    as_json: bool = False,
    err: bool = False,
    settings: "Settings | None" = None,
    workers: "Workers | None" = None,
) -> int:
    """Returns the exit status. With `err`, the summary goes to standard error."""
    from sitewatch.runs.check import run_check
    from sitewatch.runs.summary import summary
    from sitewatch.wording.terminal import as_json_pieces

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
        for piece in as_json_pieces(result.report):
            print_bytes(piece, end=b"")
    elif has_terminal and not result.report.scrape_sessions:
        say("Nothing is due. Leave out --due to check now.")
    else:
        say_lines(summary(result.report, only_news=not has_terminal), err=err)
    say_problems(result.problems + result.warnings)
    return result.exit_status


def _observer() -> "Observer | None":
    is_logging = logging.getLogger("sitewatch").level == logging.INFO
    if is_logging or not sys.stderr.isatty():
        return None
    from sitewatch.cli.progress import ProgressBar

    return ProgressBar()
