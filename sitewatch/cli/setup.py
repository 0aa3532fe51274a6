"""`init`, `add`, `remove` and `rename`: the folder and its list of sites."""

from pathlib import Path

import click

from sitewatch.cli.app import App, number_option, with_app
from sitewatch.cli.destinations import Destination
from sitewatch.cli.output import say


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
    from sitewatch.store.lookup import site_named

    name = site_named(app.config, site).name
    remove_site(app.config_path, name)
    say(f"Removed {name} from {app.config_path}. Its history stays in the store.")


@click.command()
@click.argument("old")
@click.argument("new")
@with_app
def rename(app: App, old: str, new: str) -> None:
    """Give a site another name, and keep its history.

    If the configuration already has NEW, that site takes over the history stored under OLD.
    """
    from sitewatch.store import site_names as renaming

    set_aside = renaming.rename(app.config_path, old, new)
    say(f"Renamed {old} to {new}, with its history.")
    if set_aside:
        say(f"What was stored under {new} until now is kept as {set_aside}.")
