"""The `sitewatch` command. Each imports what it needs when it runs: cron pays for imports."""

from sitewatch.cli import check, demo, importing, reading, setup, watchlist
from sitewatch.cli.app import main

for command in (
    check.check,
    demo.demo,
    importing.import_command,
    reading.events,
    reading.report,
    setup.add,
    setup.init,
    setup.remove,
    watchlist.accept,
    watchlist.forget,
    watchlist.pause,
    watchlist.resume,
):
    main.add_command(command)

__all__ = ["main"]
