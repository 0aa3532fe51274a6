"""What the commands print."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from sitewatch.report.summary import Line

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
    """One line. Whatever it holds stays text, also where the terminal lacks its characters."""
    from sitewatch.report.wording import printable

    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN_SIGNS)
    shown = printable(text).encode(encoding, "replace").decode(encoding)
    click.secho(shown, err=err, nl=nl, **_STYLES.get(tone, {}))


def say_waiting() -> None:
    if sys.stderr.isatty():
        say("Waiting for another run to finish.", err=True)


def say_lines(lines: Iterable["Line"], *, err: bool = False) -> None:
    for line in lines:
        say(line.text, line.tone, err=err)


def print_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value)))
