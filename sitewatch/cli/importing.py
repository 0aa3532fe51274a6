"""`import`."""

from pathlib import Path

import click

from sitewatch.cli.app import App, with_app
from sitewatch.cli.destinations import Destination
from sitewatch.cli.output import say
from sitewatch.errors import UsageError


@click.command("import")
@click.argument(
    "file",
    type=Destination("Download the list first. To watch a site: sitewatch add URL", path_type=Path),
)
@click.option("--crawl", is_flag=True, help="Crawl from each URL, instead of watching it alone.")
@click.option("--dry-run", is_flag=True, help="Show what would be added, and write nothing.")
@click.option(
    "--encoding", metavar="NAME", help="That of a file not in UTF-8 or UTF-16, such as cp1252."
)
@with_app
def import_command(app: App, file: Path, crawl: bool, dry_run: bool, encoding: str | None) -> None:
    """Add the sites in a list, or the jobs of another monitor.

    FILE is a list of URLs, a CSV or OPML file, urlwatch's urls.yaml, webchanges' jobs.yaml, or a
    changedetection.io backup. Importing it again adds only what is new.
    """
    from sitewatch.importers.merge import import_file
    from sitewatch.importers.summary import summary

    imported = import_file(app.config_path, file, crawl=crawl, dry_run=dry_run, encoding=encoding)
    for line in summary(imported, app.config_path, dry_run=dry_run):
        say(line)
    if all(outcome.result == "left_out" for outcome in imported.outcomes):
        raise UsageError(f"Nothing in {file} can be imported. The reasons are above.")
