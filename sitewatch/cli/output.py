"""What the commands print."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from sitewatch.wording.terminal import as_json, harmless, unguarded

if TYPE_CHECKING:
    from sitewatch.wording.terminal import Line

# For a terminal that cannot show them. An edit must not read "$229 ? $249".
_PLAIN_SIGNS = str.maketrans({"→": "->", "›": ">", "…": "..."})
_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True},
    "detail": {"dim": True},
    "good": {"fg": "green"},
    "warning": {"fg": "yellow"},
    "bad": {"fg": "red"},
}


def say(text: str, tone: str = "plain", *, err: bool = False, nl: bool = True) -> None:
    """Print one line as text, without escape codes, in what characters the terminal has."""
    stream = unguarded(sys.stderr if err else sys.stdout)
    if stream is None:
        return  # the caller closed it, as `>&-` does
    if not (stream.encoding or "utf").lower().startswith("utf"):
        text = text.translate(_PLAIN_SIGNS)
    click.secho(harmless(text, stream), file=stream, nl=nl, **_STYLES.get(tone, {}))


def say_problems(problems: Iterable[str]) -> None:
    """Print what went wrong without ending the command, on standard error."""
    for problem in problems:
        say(f"sitewatch: {problem}", "bad", err=True)


def say_waiting() -> None:
    if sys.stderr.isatty():
        say("Waiting for another run to finish.", err=True)


def say_lines(lines: Iterable["Line"], *, err: bool = False) -> None:
    for line in lines:
        say(line.text, line.tone, err=err)


def print_json(value: object) -> None:
    print_bytes(as_json(value))


def print_bytes(document: bytes, end: bytes = b"\n") -> None:
    """Print the bytes exactly in a pipe or a file, whatever the locale."""
    # Left to find the stream itself, click would go round the filter to a Windows console.
    click.echo(document + end, file=sys.stdout, nl=False)
