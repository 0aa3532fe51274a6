"""The workers and the backlog, for `status`."""

from collections.abc import Iterator

from msgspec import Struct

from sitewatch.cluster.broker import Broker
from sitewatch.cluster.channels import Channels, Worker, version
from sitewatch.errors import SitewatchError
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import count


class Overview(Struct, frozen=True, kw_only=True):
    workers: list[Worker] = []
    backlog: int = 0  # sites of runs under way that no worker has started
    error: str | None = None

    def lines(self) -> Iterator[Line]:
        if self.error:
            yield Line(self.error, "bad")
            return
        workers, backlog = count(len(self.workers), "worker"), count(self.backlog, "site")
        yield Line(f"{workers}, {backlog} waiting", "heading" if self.workers else "bad")
        for worker in self.workers:
            browser = ", with a browser" if worker.browser else ""
            yield Line(f"  {worker.name}: {len(worker.sites)} of {worker.capacity} sites{browser}")
            if worker.version != version():
                yield Line(
                    f"    Unused: it has version {worker.version}, not {version()}.", "warning"
                )


def overview_of(broker: Broker) -> Overview:
    channels = Channels(broker.redis)
    try:
        with broker.explaining():
            workers, unfinished = channels.workers(), channels.unfinished_sites()
    except SitewatchError as error:
        return Overview(error=str(error))
    started = sum(len(worker.sites) for worker in workers)
    return Overview(workers=workers, backlog=max(0, unfinished - started))
