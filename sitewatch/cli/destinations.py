"""The type of an argument that names a file or folder to write."""

import re
from typing import Any

import click

# A bare `example.com` passes, since people name folders after their sites.
_URL = re.compile(r"[a-z][a-z\d+.-]+://|\w[\w.-]+:\d+(?:/|$)", re.IGNORECASE)


class Destination(click.Path):
    """Refuses a URL, which would otherwise become folders named `https:` and so on."""

    def __init__(self, instead: str, **details: Any) -> None:
        super().__init__(**details)
        self._instead = instead

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if _URL.match(str(value).strip()):
            # Not echoed, since it may hold a password.
            self.fail(f"It takes a path on this machine, not a URL. {self._instead}", param, ctx)
        return super().convert(value, param, ctx)
