"""`sitewatch status`."""

import click

from sitewatch.cli.app import App, json_option, with_app
from sitewatch.cli.output import print_json, say_lines


@click.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@json_option
@with_app
def status(app: App, sites: tuple[str, ...], as_json: bool) -> None:
    """Show each site's health, its last runs, and what needs attention.

    It reads the store and sends no request. The exit status is 0 whatever it finds.
    """
    from sitewatch.operations.status import status_of
    from sitewatch.report.status import status_lines

    found = status_of(app.config, app.clock(), [app.config.site(name) for name in sites])
    if as_json:
        print_json(found)
    else:
        say_lines(status_lines(found))


COMMANDS = [status]
