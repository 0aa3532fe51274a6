"""`export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from sitewatch.cli.app import (
    App,
    Destination,
    Function,
    config_option,
    since_option,
    site_option,
    with_app,
)
from sitewatch.cli.output import say

if TYPE_CHECKING:
    from sitewatch.export.queries import Filter, Table
    from sitewatch.store.database import Store


def _table_options(function: Function) -> Any:
    output = click.option(
        "-o",
        "--output",
        type=Destination("Write the export here, then upload it.", path_type=Path),
        metavar="FILE",
        default="-",
        help="Write to this file. Default: standard output.",
    )
    form = click.option(
        "--format",
        "form",
        type=click.Choice(["jsonl", "csv"], case_sensitive=False),
        help="Default: csv for a FILE that ends in .csv, else jsonl.",
    )
    return form(output(site_option(since_option()(function))))


@click.group()
@config_option
def export() -> None:
    """Get data out, as JSON Lines, CSV, Markdown or WARC."""


@export.command()
@_table_options
@click.option("--muted", is_flag=True, help="Write the muted events instead, with their reasons.")
@with_app
def events(
    app: App, form: str | None, output: Path, site: str | None, since: str | None, muted: bool
) -> None:
    """Write a row for each event, oldest first."""
    from sitewatch.export.output import table_of
    from sitewatch.store.events import search

    with _reading(app, site, since) as (store, only):
        found = search(store, site=only.site, since=only.since, muted=muted)
        _write(app, store, table_of(found), form, output)


@export.command()
@_table_options
@with_app
def pages(app: App, form: str | None, output: Path, site: str | None, since: str | None) -> None:
    """Write a row for each page, as it is now.

    With --since, only those that arrived, changed, went missing or came back since then.
    """
    from sitewatch.export import queries

    with _reading(app, site, since) as (store, only):
        _write(app, store, queries.pages(store, only), form, output)


@export.command()
@_table_options
@with_app
def checks(app: App, form: str | None, output: Path, site: str | None, since: str | None) -> None:
    """Write a row for each check of a page, oldest first."""
    from sitewatch.export import queries

    with _reading(app, site, since) as (store, only):
        _write(app, store, queries.checks(store, only), form, output)


@export.command()
@_table_options
@with_app
def notes(app: App, form: str | None, output: Path, site: str | None, since: str | None) -> None:
    """Write a row for each note, oldest first."""
    from sitewatch.export import queries

    with _reading(app, site, since) as (store, only):
        _write(app, store, queries.notes(store, only), form, output)


@export.command()
@click.argument(
    "folder", type=Destination("Choose a site with --site.", path_type=Path, file_okay=False)
)
@site_option
@since_option()
@with_app
def markdown(app: App, folder: Path, site: str | None, since: str | None) -> None:
    """Write each page's latest text to a Markdown file in FOLDER.

    Pages that are gone are listed in removed.jsonl, and their files deleted. With --since, only
    what changed since then is written and listed.
    """
    from sitewatch.export.markdown import REMOVED, write_markdown
    from sitewatch.wording.text import count

    with _reading(app, site, since) as (store, only):
        done = write_markdown(app.config, store, only, folder)
    for problem in done.problems:
        say(problem, "warning", err=True)
    if sys.stdout.isatty():
        say(f"Wrote {count(done.pages, 'page')} to {folder}; {REMOVED} lists {done.removed:,}.")


@export.command()
@click.argument(
    "file", type=Destination("The archive's name comes before the URLs.", path_type=Path)
)
@click.argument("urls", nargs=-1, metavar="[URL]...")
@site_option
@since_option()
@with_app
def warc(app: App, file: Path, urls: tuple[str, ...], site: str | None, since: str | None) -> None:
    """Write the stored captures to a web archive.

    With URLs, only those of these pages. A FILE that ends in .gz is compressed; - is standard
    output.
    """
    from sitewatch.export import queries
    from sitewatch.export.warc import refuse_to_lose_captures, write_warc
    from sitewatch.store.lookup import known_pages
    from sitewatch.wording.text import count

    with _reading(app, site, since) as (store, only):
        named = [p.doc_id for url in urls for p in known_pages(app.config, store, url, site)]
        refuse_to_lose_captures(store, file)
        with _stream(app, store, file) as stream:
            captures = queries.captures(store, only, named)
            written = write_warc(store, captures, stream, gzip=file.suffix.lower() == ".gz")
    if sys.stdout.isatty():
        say(f"Wrote {count(written, 'capture')} to {file}.")


@contextmanager
def _reading(app: App, site: str | None, since: str | None) -> Iterator[tuple["Store", "Filter"]]:
    from sitewatch.export.queries import Filter

    only = Filter(site, app.stamp_since(since))
    with app.store() as store, store.snapshot():
        app.refuse_unknown_site(store, site)
        app.say_if_never_checked(store)
        yield store, only


@contextmanager
def _stream(app: App, store: "Store", file: Path) -> Iterator[BinaryIO]:
    from sitewatch.export.output import opened, refuse_to_blank, writing_to
    from sitewatch.store.backups import refuse_as_output

    if str(file) == "-":
        with writing_to("standard output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    else:
        refuse_as_output(app.config, file)
        refuse_to_blank(store, file)
        with opened(file) as stream:
            yield stream


def _write(app: App, store: "Store", table: "Table", form: str | None, file: Path) -> None:
    from sitewatch.export.output import write_csv, write_lines

    with _stream(app, store, file) as stream:
        if (form or file.suffix.lower().lstrip(".")) == "csv":
            write_csv(table, stream, with_bom=str(file) != "-")
        else:
            write_lines(table, stream)
