"""1,000 one-page sites, each on a loopback address of its own, with the default pace.

python -m benchmarks.many_sites
"""

import asyncio
import resource
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from aiohttp import web

from benchmarks.measuring import configure, measure
from tests.sites import html

SITES = 1000
HOSTS = [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(SITES)]


async def main(scratch):
    hanging = set()

    async def answer(request):
        if request.url.host in hanging:
            await asyncio.Event().wait()
        if request.path != "/":
            return web.Response(status=404)
        return web.Response(text=html(request.url.host), content_type="text/html")

    runner = web.ServerRunner(web.Server(answer, handler_cancellation=True))
    await runner.setup()
    for host in HOSTS:
        await web.TCPSite(runner, host, 0).start()
    sites = [{"url": f"http://{host}:{port}/"} for host, port in runner.addresses]
    folder = configure(scratch, *sites, delay=0.1)

    async def show(label, *arguments):
        cost = await asyncio.to_thread(measure, folder, "sitewatch", *arguments, statuses=(0, 1))
        print(f"{label}: {cost}", flush=True)
        return cost

    assert len((await show("Baseline", "check", "--json")).json["baselined"]) == SITES
    for command in ("status", "events", "check --due"):
        await show(command, *command.split())
    hanging.add(HOSTS[0])
    start = datetime.now(UTC)
    run_id = (await show("With the first host hanging", "check", "--json")).json["run_id"]
    with closing(sqlite3.connect(folder / "data/sitewatch.db")) as store:
        sql = "SELECT count(*), max(finished_at) FROM site_runs WHERE run_id = ? AND ok"
        count, last = store.execute(sql, [run_id]).fetchone()
    seconds = (datetime.fromisoformat(last) - start).total_seconds()
    print(f"The other {count} had committed after {seconds:.1f} s.")
    await runner.cleanup()


if __name__ == "__main__":
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
