"""`test-route` and `outbox`: whether messages get through, and those that have not."""

import sys
from typing import TYPE_CHECKING, NoReturn

import click

from sitewatch.cli.app import App, json_option, since_option, with_app
from sitewatch.cli.output import print_json, say, say_lines, say_problems, say_waiting
from sitewatch.errors import UsageError

if TYPE_CHECKING:
    from sitewatch.notify.dispatch import Dispatched
    from sitewatch.store.outbox import Backlog


@click.command("test-route")
@click.argument("names", nargs=-1, metavar="[ROUTE]...")
@since_option(remark="Show what each route would have got since then, and send nothing.")
@with_app
def test_route(app: App, names: tuple[str, ...], since: str | None) -> None:
    """Send a test message along every route, or those named.

    It shows a made-up price change. The exit status is 1 if a target did not take it.
    """
    from sitewatch.notify.operations import routes_named, try_routes
    from sitewatch.notify.preview import preview

    if since is None:
        finish(try_routes(app.config, names, app.clock()))
    routes, start = routes_named(app.config, names), app.since(since)
    with app.store() as store:
        lines, problems = preview(store, app.config, routes, start)
        app.say_if_never_checked(store)
    say_lines(lines)
    say_problems(problems)
    sys.exit(int(bool(problems)))


@click.command()
@click.option(
    "--resend", is_flag=True, help="Send the parked messages again, with all that is owed."
)
@click.option("--discard", is_flag=True, help="Drop the parked messages. Their events stay.")
@click.option("--route", metavar="NAME", help="Only this route's messages.")
@json_option
@with_app
def outbox(app: App, resend: bool, discard: bool, route: str | None, as_json: bool) -> None:
    """List the messages that have not arrived.

    Every run tries an owed message again. After seven days, it is parked.
    """
    if resend + discard + as_json > 1:
        raise UsageError("Give only one of --resend, --discard and --json.")
    if resend or discard:
        _settle_parked(app, route, resend=resend)
        return
    from sitewatch.store.outbox import backlogs

    with app.store() as store:
        found = [backlog for backlog in backlogs(store) if route in (None, backlog.route)]
    if route and not found and all(each.name != route for each in app.config.routes):
        names = ", ".join(each.name for each in app.config.routes) or "none yet"
        raise UsageError(f"{app.config_path} has no route named {route!r}. Its routes: {names}.")
    if as_json:
        print_json(found)
        return
    for backlog in found:
        _describe(backlog)
    if any(backlog.parked for backlog in found):
        say("Send the parked messages again with --resend, or drop them with --discard.")
    if not found:
        say("The outbox is empty.")


def finish(result: "Dispatched", *, quiet: bool = False) -> NoReturn:
    """Say what was sent, and exit. With `quiet`, it prints only problems."""
    if not quiet:
        for line in result.sent or ([] if result.problems else ["There was nothing to send."]):
            say(line)
    say_problems(result.problems)
    sys.exit(int(bool(result.problems)))


def _settle_parked(app: App, route: str | None, *, resend: bool) -> None:
    from sitewatch.notify import operations
    from sitewatch.wording.text import count

    if resend:
        finish(operations.resend(app.config, route, app.clock, say_waiting))
    else:
        dropped = operations.discard(app.config, route, say_waiting)
        say(f"Dropped {count(dropped, 'parked message')}.")


def _describe(backlog: "Backlog") -> None:
    from sitewatch.wording.text import count, moment

    say(f"{backlog.route} ({backlog.target})", "heading")
    if backlog.oldest_at:
        states = {"owed": backlog.owed, "parked": backlog.parked}
        messages = " and ".join(f"{count(n, 'message')} {s}" for s, n in states.items() if n)
        events = count(backlog.events, "event")
        say(f"  {messages}, with {events}; the oldest is of {moment(backlog.oldest_at)} UTC")
    if backlog.last_attempt_at:
        say(f"  Last tried {moment(backlog.last_attempt_at)} UTC: {backlog.last_error}", "bad")
    if backlog.for_next_digest:
        say(f"  {count(backlog.for_next_digest, 'event')} for the next digest")
