"""`accept`, `forget`, `pause` and `resume`."""

from shlex import quote

import click

from sitewatch.cli.app import App, site_option, with_app
from sitewatch.cli.output import say


@click.command()
@click.argument("targets", nargs=-1, metavar="[SITE, URL or DOC_ID]...")
@site_option
@with_app
def accept(app: App, targets: tuple[str, ...], site: str | None) -> None:
    """Accept the pages that `check --hold` holds, or those named.

    Later reports no longer list them for that change. If a named page shows a wall or has
    collapsed, the next check takes that as its content.
    """
    from sitewatch import watchlist
    from sitewatch.store import held, lookup
    from sitewatch.wording.text import count

    config = app.config
    with app.store() as store:
        sites = [] if targets else list(config.only(site))
        named, walled = [], []
        for text in targets:
            if any(each.name == text for each in config.sites):
                sites.append(config.site(text))
            elif found := watchlist.accept_wall(config, store, text, site):
                walled += found
            else:
                named += lookup.known_pages(config, store, text, site)
        accepted = held.accept_sites(store, [each.name for each in sites]).pages
        accepted += held.accept_pages(store, [page.doc_id for page in named]).pages
    if walled:
        say(f"The next check takes {count(len(walled), 'page')} as content, and reports any edit.")
    if accepted or not walled:
        say(f"Accepted {count(len(accepted), 'page')}." if accepted else "Nothing was held.")


@click.command()
@click.argument("url")
@site_option
@with_app
def forget(app: App, url: str, site: str | None) -> None:
    """Stop checking a page, and keep its history.

    To watch it again, name it under `pages`.
    """
    from sitewatch import watchlist

    for name in watchlist.forget(app.config, url, site):
        say(f"{name} no longer checks {url}. Its history stays in the store.")


@click.command()
@click.argument("site")
@with_app
def pause(app: App, site: str) -> None:
    """Send a site no requests until `resume`."""
    from sitewatch import watchlist
    from sitewatch.store import lookup

    found = lookup.site_named(app.config, site)
    with app.store() as store:
        watchlist.pause(store, found)
    say(f"Paused {found.name}. To go on: sitewatch resume {quote(found.name)}")


@click.command()
@click.argument("site")
@click.option("--accept", is_flag=True, help="Take the site's new state as real, not as an outage.")
@with_app
def resume(app: App, site: str, accept: bool) -> None:
    """Check a paused or degraded site normally again.

    A login that was refused is tried at the next check.
    """
    from sitewatch import watchlist
    from sitewatch.store import lookup

    found = lookup.site_named(app.config, site)
    with app.store() as store:
        watchlist.resume(store, found, accept_state=accept)
    then = " The next quick or full run reports what it finds as news." if accept else ""
    say(f"Resumed {found.name}.{then}")
