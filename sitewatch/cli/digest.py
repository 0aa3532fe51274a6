"""`digest` and `note`: the briefing, and a person's lines in it."""

import sys

import click

from sitewatch.cli.app import App, json_option, site_option, with_app
from sitewatch.cli.delivery import finish, waiting
from sitewatch.cli.output import print_json, say
from sitewatch.errors import UsageError


@click.command()
@click.option(
    "--since",
    default="7d",
    show_default=True,
    metavar="WHEN",
    help="A time ago (12h, 7d) or a date (2026-03-01). With --send, for a route's first digest.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "html", "json"], case_sensitive=False),
    default="md",
    show_default=True,
    help="What to print. The HTML is one file that needs nothing else.",
)
@site_option
@click.option(
    "--send",
    is_flag=True,
    help='Print nothing, and send each route with when = "digest" what it has not had yet.',
)
@with_app
def digest(app: App, since: str, form: str, site: str | None, send: bool) -> None:
    """Print or send the briefing: what changed, by layer, and what could not be checked."""
    if send:
        from sitewatch.operations.outbox import send_digests

        if site:
            raise UsageError("With --send, each route's `sites` decides. Leave out --site.")
        result = send_digests(app.config, app.since(since), app.clock, waiting)
        finish(result, quiet=not sys.stdout.isatty())
    from sitewatch.operations.digest_document import digest_document

    with app.store() as store:
        text = digest_document(store, app.config, app.since(since), app.clock(), site, form)
    click.echo(text.encode())  # as bytes, so that it is UTF-8 whatever the locale


@click.command()
@click.argument("subject", required=False, metavar="[EVENT or LAYER]")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--remove", type=click.IntRange(1, 2**62), metavar="NUMBER", help="Remove this note.")
@json_option
@with_app
def note(
    app: App, subject: str | None, words: tuple[str, ...], remove: int | None, as_json: bool
) -> None:
    """Write a line for the digest on an event or a layer, or list the notes.

    EVENT is an id from `sitewatch events`, or its start. LAYER is product, message or site. A note
    on a layer appears in the digests that cover the time when it was written.

    \b
    sitewatch note 3fa8c1d2 "We match this from Monday."
    sitewatch note product "All three rivals have now raised prices."
    """
    from sitewatch.operations.notes import write_note
    from sitewatch.report.wording import moment
    from sitewatch.store import notes

    if remove and subject:
        raise UsageError("Either write a note or remove one, not both.")
    with app.store() as store:
        if remove and not notes.remove(store, remove):
            raise UsageError(f"There is no note {remove}. `sitewatch note` lists them.")
        if subject:
            write_note(store, subject, " ".join(words), app.clock())
        found = notes.every(store)[-1 if subject else 0 :]
    if as_json:
        print_json(found)
    elif remove:
        say(f"Removed note {remove}.")
    else:
        for each in found:
            on = f"event {each.event_id}" if each.event_id else f"the {each.layer} layer"
            say(f"Note {each.id} on {on}, {moment(each.written_at)} UTC: {each.text}")
        if not found:
            say("No notes.")


COMMANDS = [digest, note]
