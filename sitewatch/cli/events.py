"""`events`, `report` and `serve`: reading what changed."""

from functools import partial
from typing import get_args

import click

from sitewatch.cli.app import App, json_option, number_option, since_option, site_option, with_app
from sitewatch.cli.output import print_json, say, say_lines, say_problems
from sitewatch.cli.schedule import digest_option, say_with_time
from sitewatch.errors import ConfigError
from sitewatch.vocabulary import Layer


@click.command()
@site_option
@click.option(
    "--layer", type=click.Choice(get_args(Layer), case_sensitive=False), help="Only this layer."
)
@since_option()
@click.option("--muted", is_flag=True, help="List the muted events instead, with their reasons.")
@json_option
@with_app
def events(
    app: App, site: str | None, layer: str | None, since: str | None, muted: bool, as_json: bool
) -> None:
    """List what changed, from what to what, oldest first."""
    from sitewatch.store.events import search
    from sitewatch.wording.events import event_lines

    start = app.stamp_since(since)
    with app.store() as store:
        app.refuse_unknown_site(store, site)
        found = list(search(store, site=site, layer=layer, since=start, muted=muted))
        app.say_if_never_checked(store)
    if as_json:
        print_json(found)
        return
    for event in found:
        say(f"{event.site}  {event.layer}  {event.id}", "heading")
        say_lines(event_lines(event, "  "))
    if not found:
        say("No muted events." if muted else "No events.")


@click.command()
@since_option("7d")
@site_option
@json_option
@with_app
def report(app: App, since: str, site: str | None, as_json: bool) -> None:
    """List the changed, new and missing pages of a period.

    It reads the store, whatever runs fell in the period, and sends no request.
    """
    from sitewatch.runs.report import period_report
    from sitewatch.runs.summary import summary

    covered = app.config.only(site)
    with app.store() as store:
        found = period_report(store, covered, app.since(since), app.clock())
        app.say_if_never_checked(store)
    if as_json:
        print_json(found)
    else:
        say_lines(summary(found))


@click.command()
@number_option("--port", 0, 65535, default=8470, help="The port to listen on; 0 takes a free one.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. Any but loopback needs a password or a token.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A further name that the page is reached by, such as a proxy's. Needs one too.",
)
@click.option("--schedule", is_flag=True, help="Also run what is due, as `schedule run` does.")
@digest_option
@with_app
def serve(
    app: App, port: int, host: str, names: tuple[str, ...], schedule: bool, digest: str
) -> None:
    """Serve the review page for your browser, until stopped.

    Read events, mute or watch a passage with a click, and manage sites and routes there. The
    password, if any, is SITEWATCH_PASSWORD, from the environment or from the .env beside the
    configuration. With SITEWATCH_TOKEN there, other programs can use /api/v1.
    """
    from sitewatch.config.model import Config
    from sitewatch.schedule.plan import plan_for
    from sitewatch.schedule.timing import digest_time
    from sitewatch.web.server import ReviewServer

    when = digest_time(digest)
    plan = plan_for(Config(path=app.config_path), when) if schedule else None
    if app.config_path.exists():
        try:
            app.store().close()  # a mistake in either is told now, and not in the browser
        except ConfigError as error:
            if not schedule:
                raise
            say_problems([str(error)])  # a service stays up, and goes on once the file is mended
    else:
        say(f"There is no {app.config_path} yet. Adding a site starts one.", "warning", err=True)
    server = ReviewServer(app.config_path, host, port, names, app.clock)
    if server.access.needs_password and not server.has_password:
        say("The review page is shut, since it has no password.")
    else:
        locked = " It asks for the password." if server.has_password else ""
        say(f"The review page is at {server.url} (Ctrl-C stops it).{locked}")
    if server.has_token:
        say(f"The API is at {server.url}api/v1, and asks for the token.")
    if plan:
        say(f"It also runs the checks that are due. Digest: {digest}.")
    server.run(plan, partial(say_with_time, app))
