"""Writes docs/commands.md from the commands' own help. A test fails when it is out of date."""

from pathlib import Path

import click

from sitewatch.cli import main

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """# Commands

`sitewatch COMMAND --help` (or `-h`) explains a command and its options, and `sitewatch --version`
prints the version. `--config PATH` names the [configuration](configuration.md) for any command
that reads it. With `--json`, standard output holds only JSON. `--since` takes a time ago (`12h`,
`7d`) or a date (`2026-03-01`). See also the [exit statuses](report.md#exit-statuses).
"""
TABLE_HEAD = "| Command | Purpose | Options |\n|---|---|---|\n"
IN_INTRODUCTION = {"--config"}


def rows(command, name):
    """A table row for the command, or one for each command of a group."""
    if isinstance(command, click.Group):
        for inner_name, inner in sorted(command.commands.items()):
            yield from rows(inner, f"{name} {inner_name}")
        return
    context = click.Context(command)
    arguments = [p for p in command.collect_usage_pieces(context) if p != command.options_metavar]
    options = [
        f"`{option.get_help_record(context)[0]}`"
        for option in command.params
        if isinstance(option, click.Option)
        and not option.hidden
        and IN_INTRODUCTION.isdisjoint(option.opts)
    ]
    usage = " ".join([name, *arguments])
    cells = (f"`{usage}`", command.get_short_help_str(limit=100), ", ".join(options))
    yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def reference():
    parts = [INTRODUCTION]
    for purpose, commands in main.sections.items():
        parts.append(f"\n## {purpose}\n\n{TABLE_HEAD}")
        parts += [row for command in commands for row in rows(command, command.name)]
    return "".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
