"""`sitewatch schedule`: entries for a scheduler, and a loop for where there is none."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitewatch.cli.app import App, Destination, config_option, json_option, with_app
from sitewatch.cli.output import print_json, say, say_waiting
from sitewatch.errors import UsageError

if TYPE_CHECKING:
    from sitewatch.schedule.plan import Plan
    from sitewatch.schedule.timing import DigestTime

digest_option = click.option(
    "--digest",
    default="mon 08:00",
    show_default=True,
    metavar="WHEN",
    help='When to send the digest: a weekday and a time, "daily 17:30" or "never".',
)


@click.group()
@config_option
def schedule() -> None:
    """Check regularly, with cron, systemd, GitHub Actions or others.

    Every schedule runs `check --due` each hour, or more often if a cadence calls for it, and
    the digest each week. `cron`, `systemd`, `windows` and `github` only print an entry, for you
    to install.
    """


@schedule.command()
@digest_option
@with_app
def cron(app: App, digest: str) -> None:
    """Print lines for `crontab -e`."""
    from sitewatch.schedule.entries import crontab

    click.echo(crontab(_unattended_plan(app, digest)), nl=False)


@schedule.command()
@digest_option
@click.option(
    "-o",
    "--output",
    type=Destination("Write the units here, then copy them.", path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Write the units there instead, such as to ~/.config/systemd/user.",
)
@with_app
def systemd(app: App, digest: str, output: Path | None) -> None:
    """Print systemd services and their timers."""
    from sitewatch.schedule.entries import starting_command, units

    texts = units(_unattended_plan(app, digest))
    if output is None:
        click.echo("\n".join(f"# {name}\n{text}" for name, text in texts.items()), nl=False)
        say("Save them with --output ~/.config/systemd/user.", err=True)
    else:
        _write(output.expanduser(), texts)
    say(f"Start them with: {starting_command(list(texts))}", err=True)
    say("To keep them running while you are logged out: loginctl enable-linger", err=True)


@schedule.command()
@digest_option
@with_app
def windows(app: App, digest: str) -> None:
    """Print PowerShell that sets up the Task Scheduler."""
    from sitewatch.schedule.entries import powershell

    click.echo(powershell(_unattended_plan(app, digest)), nl=False)
    if sys.platform != "win32":
        say("These are this machine's paths. Run the command on the Windows machine.", err=True)


@schedule.command()
@digest_option
@click.option(
    "--install",
    metavar="SOURCE",
    help="What the workflow gives to `pip install`. Default: where this copy came from.",
)
@with_app
def github(app: App, digest: str, install: str | None) -> None:
    """Print a GitHub Actions workflow. Its times are in UTC."""
    from sitewatch.schedule.github import workflow
    from sitewatch.schedule.timing import digest_time

    when = digest_time(digest)
    made = workflow(app.config, when, install)
    click.echo(made.text.encode(), nl=False)
    for sentence in made.advice:
        say(sentence, err=True)
    _say_if_unsent(app, when)


@schedule.command()
@digest_option
@with_app
def run(app: App, digest: str) -> None:
    """Keep to the schedule in the foreground, until stopped."""
    from sitewatch.schedule.loop import run_for_ever, stop_on_signals

    tell = partial(say_with_time, app)
    plan = _plan(app, digest)
    stop_on_signals()
    tell(f"Checking what is due every {plan.step} min. Digest: {digest}. Stop with Ctrl-C.")
    run_for_ever(plan, app.clock, tell)


@schedule.command("digest")
@digest_option
@with_app
def digest_if_due(app: App, digest: str) -> None:
    """Make the digest if its time has come since the last one.

    Each run of the GitHub workflow calls this, so a run that is dropped loses no digest.
    """
    from sitewatch.cli.digest import digest as make_digest
    from sitewatch.schedule.plan import SEND_DIGEST, digest_job
    from sitewatch.schedule.timing import digest_time, mark_made, next_digest

    when, now = digest_time(digest), app.clock()
    if when is None or next_digest(app.config.data, when, now) > now:
        return
    try:
        click.get_current_context().invoke(make_digest, send=digest_job(app.config) == SEND_DIGEST)
    except SystemExit:
        # That is how sending ends. What did not arrive is in the outbox, for any run to send.
        mark_made(app.config.data, now)
        raise
    mark_made(app.config.data, now)


@schedule.command()
@click.option("--replace", is_flag=True, help="Overwrite the store that is here.")
@json_option
@with_app
def restore(app: App, replace: bool, as_json: bool) -> None:
    """Fetch the GitHub workflow's store into this clone.

    It needs the workflow's SITEWATCH_STATE_KEY. With --json it prints true, or false if the
    repository holds no state.
    """
    from sitewatch.schedule import state

    is_found = state.restore(app.config, replace=replace, on_wait=say_waiting)
    if as_json:
        print_json(is_found)
    elif is_found:
        say(f"Restored {app.config.data} from {state.ref_of(app.config)}.")
    else:
        say(f"The repository holds no state in {state.ref_of(app.config)}.")


@schedule.command()
@with_app
def save(app: App) -> None:
    """Push this clone's store, for the GitHub workflow to go on from.

    It is encrypted with SITEWATCH_STATE_KEY, and replaces only the state that was restored here.
    """
    from sitewatch.schedule import state

    state.save(app.config, say_waiting)
    say(f"Saved {app.config.data} to {state.ref_of(app.config)}.")


def say_with_time(app: App, text: str) -> None:
    say(f"{app.clock().astimezone():%Y-%m-%d %H:%M %Z} {text}", err=True)


def _plan(app: App, digest: str) -> "Plan":
    from sitewatch.schedule.plan import plan_for
    from sitewatch.schedule.timing import digest_time

    return plan_for(app.config, digest_time(digest))


def _unattended_plan(app: App, digest: str) -> "Plan":
    from sitewatch.schedule.plan import secrets_not_in_file

    if missing := secrets_not_in_file(app.config):
        file = app.config.folder / ".env"
        advice = f"A scheduler lacks your shell's variables. Add to {file}: {', '.join(missing)}."
        say(advice, "warning", err=True)
    plan = _plan(app, digest)
    _say_if_unsent(app, plan.digest)
    return plan


def _say_if_unsent(app: App, when: "DigestTime | None") -> None:
    from sitewatch.schedule.plan import PRINT_DIGEST, digest_job

    if when and digest_job(app.config) == PRINT_DIGEST:
        say(
            'No route has when = "digest", so this entry only prints the digest. To have it sent,'
            " add such a route and run this again.",
            err=True,
        )


def _write(folder: Path, texts: dict[str, str]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, "utf-8")
            say(f"Wrote {folder / name}")
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None
