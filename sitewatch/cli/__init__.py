"""The `sitewatch` command. Each imports what it needs when it runs: cron pays for imports."""

from sitewatch.cli import (
    check,
    cluster,
    digest,
    events,
    export,
    history,
    login,
    notify,
    schedule,
    setup,
    status,
    tools,
    watchlist,
)
from sitewatch.cli.app import main

main.add_section(
    "Start",
    [setup.demo, setup.init, setup.add, login.login, setup.import_, setup.remove, setup.rename],
)
main.add_section(
    "Check",
    [
        check.check,
        schedule.schedule,
        watchlist.accept,
        watchlist.pause,
        watchlist.resume,
        watchlist.forget,
        cluster.worker,
    ],
)
main.add_section(
    "Read what changed",
    [events.events, events.report, events.serve, history.history, history.diff, history.evidence],
)
main.add_section("Tell others", [digest.digest, digest.note, notify.test_route, notify.outbox])
main.add_section("Find a problem", [status.status, status.doctor, history.replay])
main.add_section(
    "Data and tools", [export.export, tools.backup, tools.prune, tools.schema, tools.completion]
)

__all__ = ["main"]
