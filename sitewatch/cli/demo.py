"""`sitewatch demo`."""

import shlex
import sys
from pathlib import Path

import click

from sitewatch.cli.app import App
from sitewatch.cli.destinations import Destination
from sitewatch.cli.output import say, say_lines

_TO_TRY = {
    "events --muted": "what was muted, and why",
    "diff {pricing}": "the last edit, word by word",
    "digest": "the weekly briefing",
    "status": "the site's health",
    "serve": "the review page",
}


@click.command()
@click.argument(
    "folder",
    required=False,
    type=Destination("To try your own site: sitewatch check URL", file_okay=False, path_type=Path),
)
@click.make_pass_decorator(App, ensure=True)
def demo(app: App, folder: Path | None) -> None:
    """Watch a made-up site on loopback through three days of edits.

    It needs no network, and leaves FOLDER (default: sitewatch-demo) to try the other commands on.
    """
    from sitewatch.demo.story import free_folder, play
    from sitewatch.runs.summary import summary

    folder = folder or free_folder()
    for day in play(folder, app.clock()):
        say(day.caption, "warning")
        say_lines(summary(day.result.report))
        for problem in day.result.problems:
            say(f"sitewatch: {problem}", "bad", err=True)
        say("")
        if day.result.exit_status:
            sys.exit(day.result.exit_status)
    _suggest(folder, day.port)


def _suggest(folder: Path, port: int) -> None:
    say("To look around:", "heading")
    say(f"  cd {shlex.quote(str(folder))}")
    for command, purpose in _TO_TRY.items():
        filled = command.format(pricing=f"127.0.0.1:{port}/pricing.html")
        say(f"  sitewatch {filled:<35}# {purpose}")
    say("To make edits of your own in site/, serve it again and run `sitewatch check`:", "heading")
    say(f"  python3 -m http.server {port} --bind 127.0.0.1 --directory site")
