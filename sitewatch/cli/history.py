"""`history`, `diff`, `evidence` and `replay`: the past of pages."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitewatch.cli.app import App, json_option, since_option, site_option, with_app
from sitewatch.cli.output import print_bytes, print_json, say, say_lines
from sitewatch.errors import UsageError
from sitewatch.whole_files import is_url

if TYPE_CHECKING:
    from sitewatch.history.diff import Difference


@click.command()
@click.argument("url")
@site_option
@json_option
@with_app
def history(app: App, url: str, site: str | None, as_json: bool) -> None:
    """List a page's versions, with what changed in each.

    A doc_id serves in place of the URL. `diff` takes the numbers shown, and `evidence` the
    references.
    """
    from sitewatch.history.versions import history_lines, history_of, one_page

    with app.store() as store:
        found = history_of(store, one_page(app.config, store, url, site))
    if as_json:
        print_json(found)
    else:
        say_lines(history_lines(found))


@click.command()
@click.argument("what", nargs=-1, required=True, metavar="URL [OLD [NEW]] | EVENT_ID | FILE FILE")
@site_option
@click.option("--muted", is_flag=True, help="Also show the muted differences, with their reasons.")
@json_option
@with_app
def diff(app: App, what: tuple[str, ...], site: str | None, muted: bool, as_json: bool) -> None:
    """Compare two versions of a page, or two files, word by word.

    \b
    diff URL           the page's last two versions, under today's rules
    diff URL OLD       that version and the latest
    diff URL OLD NEW   each a number or reference from `history`, or a date
    diff EVENT_ID      an event's two values, as they were recorded
    diff FILE FILE     Pages or documents of any format; needs no configuration

    Words are marked [-removed-] and {+added+}. The exit status is 0 whether or not the two differ,
    and 1 if one cannot be read as content.
    """
    from sitewatch.history.diff import difference_rows

    found = _difference(app, what, site)
    if as_json:
        print_json(found)
    else:
        for row in difference_rows(found, with_muted=muted or not found.changes):
            for piece in row:
                say(piece.text, piece.tone, nl=False)
            say("")
    sys.exit(int(found.verdict == "fault"))


def _difference(app: App, what: tuple[str, ...], site: str | None) -> "Difference":
    from sitewatch.history.diff import VERSION_NAME, between_files, between_versions, of_event
    from sitewatch.history.versions import one_page
    from sitewatch.store import lookup

    if len(what) == 2 and (_is_file(what[0]) or not VERSION_NAME.fullmatch(what[1].strip())):
        if any(is_url(text) and not _is_file(text) for text in what):
            raise UsageError(
                "diff takes two files on this machine, not a URL. After a page's URL, it takes"
                " a number or reference from `sitewatch history`, or a date."
            )
        return between_files(Path(what[0]), Path(what[1]))
    if len(what) > 3 or _is_file(what[0]):
        raise UsageError("diff takes a URL with up to two versions, an event's id, or two files.")
    with app.store() as store:
        is_id = not lookup.looks_like_url(what[0])
        if len(what) == 1 and is_id and not lookup.pages_named(app.config, store, what[0]):
            return of_event(store, what[0])
        page = one_page(app.config, store, what[0], site)
        return between_versions(store, app.config.site(page.site), page, *what[1:])


def _is_file(text: str) -> bool:
    """A pipe counts, as in `diff <(one) <(other)`. A URL may be too long for a file's name."""
    try:
        return Path(text).exists() and not Path(text).is_dir()
    except OSError:
        return False


@click.command()
@click.argument("ref")
@with_app
def evidence(app: App, ref: str) -> None:
    """Write a capture or an attachment to standard output.

    REF is an event's `evidence_ref`, `previous_evidence_ref` or `id`, or a reference that `history`
    shows; `history --json` lists each version's attachments. On a terminal, control characters are
    replaced: redirect to a file for the exact bytes.
    """
    from sitewatch.history.versions import find_capture

    with app.store() as store:
        body = find_capture(store, ref).body
    print_bytes(body, end=b"\n" if sys.stdout.isatty() else b"")


@click.command()
@click.argument("targets", nargs=-1, metavar="[SITE or URL]...")
@site_option
@since_option()
@json_option
@with_app
def replay(
    app: App, targets: tuple[str, ...], site: str | None, since: str | None, as_json: bool
) -> None:
    """Try today's rules on the stored history.

    Edit a rule, then replay every site, or the sites and pages named, to see which edits would no
    longer be reported and which newly would. It sends no request and changes nothing.
    """
    from sitewatch.history.replay import replay_lines, replay_named

    start = app.stamp_since(since)
    with app.store() as store:
        found = replay_named(app.config, store, targets, site, start)
    if as_json:
        print_json(found)
    else:
        say_lines(line for each in found for line in replay_lines(each))
