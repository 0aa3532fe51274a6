"""The `sitewatch` command. Each imports what it needs when it runs: cron pays for imports."""

from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules

from sitewatch.cli.app import main

for module in (m for m in iter_modules(__path__) if m.name != "progress"):
    with suppress(ImportError):
        for command in getattr(import_module(f"{__name__}.{module.name}"), "COMMANDS", ()):
            main.add_command(command)

__all__ = ["main"]
