"""`digest` and `note`: the briefing, and a person's lines in it."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, get_args

import click

from sitewatch.cli.app import App, json_option, number_option, since_option, site_option, with_app
from sitewatch.cli.notify import finish
from sitewatch.cli.output import print_bytes, print_json, say, say_problems, say_waiting
from sitewatch.errors import UsageError
from sitewatch.vocabulary import DigestFormat

if TYPE_CHECKING:
    from sitewatch.events import Event


@click.command()
@since_option("7d", "With --send, for a route's first digest.")
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(DigestFormat), case_sensitive=False),
    default="md",
    show_default=True,
    help="What to print. The HTML is one file that needs nothing else.",
)
@site_option
@click.option(
    "--send",
    is_flag=True,
    help='Send it instead: each route with when = "digest" gets what it has not had yet.',
)
@with_app
def digest(app: App, since: str, form: str, site: str | None, send: bool) -> None:
    """Print or send the briefing on a period.

    It says what changed, the most important first, and what could not be checked.
    """
    if send:
        from sitewatch.notify.operations import send_digests

        if site:
            raise UsageError("With --send, each route's `sites` decides. Leave out --site.")
        summarize = partial(_summarize, app)
        result = send_digests(app.config, app.since(since), app.clock, say_waiting, summarize)
        finish(result, quiet=not sys.stdout.isatty())
    from sitewatch.digest.contents import period_digest
    from sitewatch.digest.formats import digest_document

    with app.store() as store:
        found = period_digest(store, app.config, app.since(since), app.clock(), site)
        if app.config.model:
            _summarize(app, [found.entries])
        text = digest_document(store, app.config, found, form)
    print_bytes(text.encode())


def _summarize(app: App, digests: Sequence[Sequence["Event"]]) -> None:
    from sitewatch.language_model.summaries import summarize

    say_problems(summarize(app.config, app.clock, digests))


@click.command()
@click.argument("subject", required=False, metavar="[EVENT or LAYER]")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@number_option("--remove", 1, 2**62, help="Remove the note with this number.")
@json_option
@with_app
def note(
    app: App, subject: str | None, words: tuple[str, ...], remove: int | None, as_json: bool
) -> None:
    """Add a line of your own to the digest, or list those lines.

    EVENT is an id from `sitewatch events`, or its start. LAYER is product, message or site. A note
    on a layer appears in the digests that cover the time when it was written.

    \b
    sitewatch note 3fa8c1d2 "We match this from Monday."
    sitewatch note product "All three rivals have now raised prices."
    """
    from sitewatch.digest.notes import write_note
    from sitewatch.digest.queries import all_notes, delete_note
    from sitewatch.wording.text import moment

    if remove and subject:
        raise UsageError("Either write a note or remove one, not both.")
    with app.store() as store:
        if remove and not delete_note(store, remove):
            raise UsageError(f"There is no note {remove}. `sitewatch note` lists them.")
        text = " ".join(words)
        found = [write_note(store, subject, text, app.clock())] if subject else all_notes(store)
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
