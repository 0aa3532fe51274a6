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

for command in (
    check.check,
    cluster.worker,
    digest.digest,
    digest.note,
    events.events,
    events.report,
    events.serve,
    export.export,
    history.diff,
    history.evidence,
    history.history,
    history.replay,
    login.login,
    notify.outbox,
    notify.test_route,
    schedule.schedule,
    setup.add,
    setup.demo,
    setup.import_command,
    setup.init,
    setup.remove,
    setup.rename,
    status.doctor,
    status.status,
    tools.backup,
    tools.completion,
    tools.prune,
    tools.schema,
    watchlist.accept,
    watchlist.forget,
    watchlist.pause,
    watchlist.resume,
):
    main.add_command(command)

__all__ = ["main"]
