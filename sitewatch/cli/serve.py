"""`sitewatch serve`."""

import click

from sitewatch.cli.app import App, number_option, with_app
from sitewatch.cli.output import say


@click.command()
@number_option("--port", 0, 65535, default=8470, help="The port to listen on; 0 takes a free one.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. Any but loopback needs a password.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A further name that the page is reached by, such as a proxy's. Needs a password.",
)
@with_app
def serve(app: App, port: int, host: str, names: tuple[str, ...]) -> None:
    """Serve the review page for your browser, until stopped.

    Read events and compare versions there, and mute or watch a passage with a click. Scheduled
    runs go on beside it. The password, if any, is SITEWATCH_PASSWORD, from the environment or from
    the .env beside the configuration.
    """
    from sitewatch.web.server import ReviewServer

    if app.config_path.exists():
        app.store().close()  # a mistake in either is told now, and not in the browser
    else:
        say(f"There is no {app.config_path} yet. Adding a site starts one.", "warning", err=True)
    server = ReviewServer(app.config_path, host, port, names, app.clock)
    locked = " It asks for the password." if server.access.password else ""
    say(f"The review page is at {server.url} (Ctrl-C stops it).{locked}")
    server.run()
