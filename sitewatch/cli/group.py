"""The list of commands in `--help`, and how a command ends when something is wrong."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from sitewatch.cli.output import say
from sitewatch.errors import SitewatchError
from sitewatch.wording.terminal import guard_standard_streams

# What other programs call the same thing.
_GUESSES = {
    "crawl": "check",
    "run": "check",
    "scan": "check",
    "watch": "add URL",
    "list": "status",
    "ls": "status",
    "sites": "status",
    "log": "events",
    "delete": "remove SITE",
    "rm": "remove SITE",
    "help": "--help",
    "version": "--version",
}
# An error may quote what was typed, which may be a URL, or a path made of one.
_PASSWORD_IN_URL = re.compile(r"(:/{1,2}[^\s/:@]*:)[^\s/]+(?=@)")


class Commands(click.Group):
    """The `sitewatch` group: help by purpose, guesses at wrong names, and plain errors."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.sections: dict[str, list[click.Command]] = {}

    def add_section(self, heading: str, commands: list[click.Command]) -> None:
        """Add the commands, which `--help` lists in this order under the heading."""
        self.sections[heading] = commands
        for command in commands:
            self.add_command(command)

    def main(self, *args: Any, **options: Any) -> Any:
        guard_standard_streams()
        return super().main(*args, **options)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, commands in self.sections.items():
            rows = [(f"{each.name:<{width}}", each.get_short_help_str(100)) for each in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def resolve_command(
        self, context: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        typed = args[0]
        is_url = "." in typed or "://" in typed
        meant = "check URL" if is_url else _GUESSES.get(typed)
        if meant and not typed.startswith("-") and not context.resilient_parsing:
            context.fail(f"There is no such command. Did you mean `sitewatch {meant}`?")
        return super().resolve_command(context, args)

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        with exiting_on_error():
            return super().parse_args(context, args)

    def invoke(self, context: click.Context) -> Any:
        with exiting_on_error():
            return super().invoke(context)


@contextmanager
def exiting_on_error() -> Iterator[None]:
    """Ends the program with one plain message and the error's exit status."""
    try:
        yield
    except SitewatchError as error:
        _end(error.exit_status, str(error))
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        _end(error.exit_code, error.format_message(), *_usage(error))
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise  # as after `| head`: click ends without a word
        _drop_unwritten_output()
        _end(1, _explain(error))


def _end(status: int, problem: str, *advice: str) -> NoReturn:
    for line in (f"sitewatch: {problem}", *advice):
        say(_PASSWORD_IN_URL.sub(r"\1***", line), err=True)
    sys.exit(status)


def _usage(error: click.UsageError) -> Iterator[str]:
    if not (context := error.ctx):
        return
    takes_site = any("--site" in option.opts for option in context.command.params)
    if takes_site and "extra argument" in error.message:
        yield "To name a site, write --site NAME."
    yield context.get_usage()
    yield f"See `{context.command_path} --help`."


def _explain(error: OSError) -> str:
    subject = f"Cannot use {error.filename}" if error.filename else "Cannot read or write"
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    advice = "Free some disk space" if is_full else "Check the path and its permissions"
    return f"{subject}: {error.strerror or error}. {advice}, and try again."


def _drop_unwritten_output() -> None:
    """Discard what cannot be written, which Python would try again on exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
