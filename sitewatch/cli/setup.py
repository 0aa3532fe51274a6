"""`demo`, `init`, `add`, `import`, `remove` and `rename`: the folder and its list of sites."""

import shlex
import sys
from pathlib import Path

import click

from sitewatch.cli.app import App, Destination, number_option, with_app
from sitewatch.cli.output import say, say_lines, say_problems
from sitewatch.errors import UsageError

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
    type=Destination("To watch a site: sitewatch add URL", file_okay=False, path_type=Path),
)
@with_app
def init(app: App, folder: Path | None) -> None:
    """Set up a folder to watch sites from.

    It writes sitewatch.toml, scrapy.cfg and .gitignore, and overwrites nothing.
    """
    from sitewatch.config.edit import init_folder

    path = folder.absolute() / "sitewatch.toml" if folder else app.config_path
    written = init_folder(path)
    for file in written:
        say(f"Wrote {file}")
    say("Next, add a site: sitewatch add URL" if written else f"{path.parent} is already set up.")


@click.command()
@click.argument("url")
@click.option("--name", metavar="NAME", help="What to call it. Default: made from the URL.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="A label for routes. Repeatable.")
@click.option("--no-crawl", is_flag=True, help="Watch this page alone.")
@number_option("--max-depth", 0, help="Follow at most this many links in a row from URL.")
@number_option("--max-pages", 1, help="Watch at most this many pages.")
@with_app
def add(
    app: App,
    url: str,
    name: str | None,
    tags: tuple[str, ...],
    no_crawl: bool,
    max_depth: int | None,
    max_pages: int | None,
) -> None:
    """Add a site to the configuration, without fetching it.

    Its crawl starts at URL and stays under it: from /docs/, it watches /docs/ and below.
    """
    from sitewatch.watchlist import add_site

    site = add_site(
        app.config_path,
        url,
        name,
        tags=list(tags) or None,
        crawl=False if no_crawl else None,
        max_depth=max_depth,
        max_pages=max_pages,
    )
    say(f"Added {site.name} ({site.url}) to {app.config_path}")
    say("Next, take its baseline: sitewatch check")


@click.command()
@click.argument("site", metavar="SITE")
@with_app
def remove(app: App, site: str) -> None:
    """Remove a site, by name or URL, from the configuration.

    Its history stays in the store.
    """
    from sitewatch.config.edit import remove_site
    from sitewatch.login.files import SessionFiles
    from sitewatch.store.lookup import site_named

    found = site_named(app.config, site)
    name = found.name
    remove_site(app.config_path, name)
    SessionFiles(app.config.folder, found).delete()
    say(f"Removed {name} from {app.config_path}. Its history stays in the store.")


@click.command()
@click.argument("old")
@click.argument("new")
@with_app
def rename(app: App, old: str, new: str) -> None:
    """Give a site another name, and keep its history.

    If the configuration already has NEW, that site takes over the history stored under OLD.
    """
    from sitewatch.login.files import follow_rename
    from sitewatch.store import renaming

    before = app.config
    set_aside = renaming.rename(app.config_path, old, new)
    follow_rename(before, old, new)
    say(f"Renamed {old} to {new}, with its history.")
    if set_aside:
        say(f"What was stored under {new} until now is kept as {set_aside}.")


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
def import_(app: App, file: Path, crawl: bool, dry_run: bool, encoding: str | None) -> None:
    """Add the sites in a list, or the jobs of another monitor.

    FILE is a list of URLs, a CSV or OPML file, urlwatch's urls.yaml, webchanges' jobs.yaml, or a
    changedetection.io backup. Importing it again adds only what is new.
    """
    from sitewatch.importers.merge import import_file, summary

    imported = import_file(app.config_path, file, crawl=crawl, dry_run=dry_run, encoding=encoding)
    for line in summary(imported, app.config_path, dry_run=dry_run):
        say(line)
    if all(outcome.result == "left_out" for outcome in imported.outcomes):
        raise UsageError(f"Nothing in {file} can be imported. The reasons are above.")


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
        say_problems(day.result.problems)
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
