"""`prune`, `backup`, `schema` and `completion`: for the store, and for editors and shells."""

import sys

import click

from sitewatch.cli.app import App, Destination, main, with_app
from sitewatch.cli.output import print_json, say, say_waiting
from sitewatch.errors import UsageError


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would be removed, and remove nothing.")
@with_app
def prune(app: App, dry_run: bool) -> None:
    """Remove old events, versions and checks from the store.

    `keep_muted`, `keep_checks` and `keep_history` say how old. Every full run does this too. A
    capture stays for as long as anything points at it.
    """
    from sitewatch.store import pruning
    from sitewatch.wording.text import count

    pruned = pruning.prune(app.config, app.clock(), dry_run=dry_run, on_wait=say_waiting)
    counts = {
        "muted event": pruned.muted_events,
        "event": pruned.events,
        "version": pruned.versions,
        "check": pruned.checks,
        "capture": pruned.captures,
        "report file": pruned.reports,
    }
    if listed := ", ".join(count(number, noun) for noun, number in counts.items() if number):
        say(f"{'Would remove' if dry_run else 'Removed'} {listed}: {pruned.bytes / 1e6:,.1f} MB.")
    else:
        say("Nothing to remove.")


@click.command()
@click.argument("destination", type=Destination("Write the backup here, then upload it."))
@with_app
def backup(app: App, destination: str) -> None:
    """Copy the store to one file, even during a run.

    DESTINATION is a file, or a folder in which the copy is named after the time.
    """
    from sitewatch.export.backup import back_up
    from sitewatch.store.database import has_store

    if not has_store(app.config.data):
        raise UsageError(f"{app.config.data} has no store yet. Run `sitewatch check` first.")
    with app.store() as store:
        file = back_up(app.config, store, destination, app.clock())
    if sys.stdout.isatty():
        say(f"Backed up to {file}: {file.stat().st_size / 1e6:,.1f} MB.")


@click.command()
@click.argument("name", type=click.Choice(["report", "event", "config"], case_sensitive=False))
def schema(name: str) -> None:
    """Print the JSON Schema of a report, event or configuration."""
    from sitewatch.export.schemas import schema_of

    print_json(schema_of(name))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print a script that makes a shell complete commands.

    \b
    In ~/.bashrc:    eval "$(sitewatch completion bash)"
    In ~/.zshrc:     eval "$(sitewatch completion zsh)"
    In config.fish:  sitewatch completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(main, {}, "sitewatch", "_SITEWATCH_COMPLETE").source())
