"""40 sites of 200 pages with no broker, one worker and two: a baseline, then 1% changed.

python -m benchmarks.cluster [--delay SECONDS]

With no delay, the default here, the CPU sets the pace, which is the hard case for workers.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measuring import configure, measure
from tests.cluster.conftest import Cluster
from tests.server import Server
from tests.sites import html, numbered, publish, sentences

SITES, PAGES = 40, 200


def cpu_of(processes):
    fields = (Path(f"/proc/{process.pid}/stat").read_text().split() for process in processes)
    return sum(int(stat[13]) + int(stat[14]) for stat in fields) / os.sysconf("SC_CLK_TCK")


def run(servers, count, delay):
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        sites = ({"url": server.url()} for server in servers)
        folder = configure(Path(scratch), *sites, delay=delay)
        cluster = Cluster(folder, running)
        workers = [cluster.worker() for _ in range(count)]
        arguments = ["check", "--json", *(["--broker", cluster.url] if workers else [])]
        for server in servers:
            for path in publish(server, *numbered(PAGES - 1)):
                server[path] = html(path, f"<p>{sentences(server.url(path), 20)}</p>")
        for scene, listed, expected in (("baseline", "baselined", PAGES), ("1%", "changed", 2)):
            before = cpu_of(workers)
            cost = measure(folder, "sitewatch", *arguments)
            assert len(cost.json[listed]) == SITES * expected
            used = cpu_of(workers) - before
            share = f"; workers {used:.2f} s CPU, share {cost.cpu / used:.2f}" if workers else ""
            print(f"{count} workers, {scene}: {cost}{share}", flush=True)
            for server in servers:
                for path in numbered(2):
                    server[path] = server[path].replace(
                        "</main>", f"<p>{server.url(path)}</p></main>"
                    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=0)
    delay = parser.parse_args().delay
    with ExitStack() as serving:
        servers = [serving.enter_context(Server()) for _ in range(SITES)]
        for count in (0, 1, 2):
            run(servers, count, delay)
