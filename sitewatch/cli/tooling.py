"""`schema` and `completion`: what editors, validators and shells need to know."""

import click

from sitewatch.cli.app import main
from sitewatch.cli.output import print_json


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
