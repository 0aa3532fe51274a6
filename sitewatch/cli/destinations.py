"""The type of an argument that names a file or folder."""

from typing import Any

import click

from sitewatch.whole_files import is_url


class Destination(click.Path):
    """Refuses a URL, and says what to do `instead`."""

    def __init__(self, instead: str, **details: Any) -> None:
        super().__init__(**details)
        self._instead = instead

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if is_url(str(value)):
            # Not echoed, since it may hold a password.
            self.fail(f"It takes a path on this machine, not a URL. {self._instead}", param, ctx)
        return super().convert(value, param, ctx)
