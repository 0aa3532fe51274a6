"""`sitewatch status`."""

import click

from sitewatch.cli.app import App, json_option, with_app
from sitewatch.cli.cluster import broker_option, overview_for
from sitewatch.cli.output import print_json, say_lines


@click.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@broker_option
@json_option
@with_app
def status(app: App, sites: tuple[str, ...], broker: str | None, as_json: bool) -> None:
    """List the sites, with their health and what needs attention.

    It reads the store and sends no request. The exit status is 0 whatever it finds.
    """
    from msgspec.structs import asdict

    from sitewatch.status.summary import status_of
    from sitewatch.status.wording import status_lines

    found = status_of(app.config, app.clock(), [app.config.site(name) for name in sites])
    cluster = overview_for(app, broker)
    if as_json:
        print_json({**asdict(found), "cluster": cluster})
    else:
        say_lines(status_lines(found))
        say_lines(cluster.lines() if cluster else ())
