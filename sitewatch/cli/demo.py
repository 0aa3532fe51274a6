import click


@click.command()
def demo() -> None:
    """x"""


COMMANDS = [demo]
