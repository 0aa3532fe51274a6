"""The `sitewatch` command. Each imports what it needs when it runs: cron pays for imports."""

from sitewatch.cli import (
    check,
    cluster,
    delivery,
    demo,
    digest,
    doctor,
    exporting,
    history,
    importing,
    reading,
    scheduling,
    serve,
    setup,
    status,
    tooling,
    upkeep,
    watchlist,
)
from sitewatch.cli.app import main

for command in (
    check.check,
    cluster.worker,
    delivery.test_route,
    delivery.outbox,
    demo.demo,
    digest.digest,
    digest.note,
    doctor.doctor,
    exporting.export,
    history.history,
    history.diff,
    history.evidence,
    history.replay,
    importing.import_command,
    reading.events,
    reading.report,
    scheduling.schedule,
    serve.serve,
    setup.init,
    setup.add,
    setup.remove,
    setup.rename,
    status.status,
    tooling.schema,
    tooling.completion,
    upkeep.prune,
    upkeep.backup,
    watchlist.accept,
    watchlist.forget,
    watchlist.pause,
    watchlist.resume,
):
    main.add_command(command)

__all__ = ["main"]
