"""Writes docs/commands.md from the commands' own help. A test fails when it is out of date."""

from pathlib import Path

import click

from sitewatch.cli import main

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """# Commands

This is each command's `--help`. With `--json`, standard output holds only JSON.
[Checks and the report](report.md) gives the exit statuses.
"""


def sections(command, name, parent=None):
    context = click.Context(
        command, parent, name, terminal_width=96, max_content_width=96, **command.context_settings
    )
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for inner_name, inner in sorted(getattr(command, "commands", {}).items()):
        yield from sections(inner, inner_name, context)


def reference():
    return INTRODUCTION + "".join(sections(main, "sitewatch"))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
