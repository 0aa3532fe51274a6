"""How long each view of the review page takes over 100,000 events and 100,000 pages.

    python -m benchmarks.web_views

A page of the PostgreSQL manual is really crawled through ten edits. The other pages and events are
written straight to the store, all under one site, with times spread over a year.
"""

import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from multiprocessing import Process
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from msgspec.structs import replace

from benchmarks.manuals import POSTGRES
from benchmarks.measuring import PROGRAMS, configure, measure
from sitewatch.clock import stamp, utc_now
from sitewatch.store import events, journal, pages
from sitewatch.store.database import Store
from sitewatch.structure.events import Event
from sitewatch.structure.state import News
from sitewatch.structure.urls import document_id
from tests.server import Server
from tests.sites import sentences

SIZE, BATCH, REPEATS, LIMIT_MS = 100_000, 2_000, 7, 200
MANUAL_PAGE = POSTGRES / "sql-createindex.html"


def crawl_edits(folder):
    with Server() as server:
        region = {"name": "Price", "css": "#price", "kind": "price"}
        configure(folder, {"name": "big", "url": server.url(), "crawl": False, "region": [region]})
        for edit in range(11):
            added = f'<p id="price">${100 + edit}</p><p id="said">{sentences(edit, 1)}</p></body>'
            server["/"] = MANUAL_PAGE.read_text().replace("</body>", added)
            measure(folder, "sitewatch", "check")


def write_batch(store, model, first):
    """What a run commits for BATCH changed pages. Every tenth event is muted."""
    dice, now, found = random.Random(first), utc_now(), []
    with store.transaction():
        for number in range(first, first + BATCH):
            path = f"p/{number}" if number % 2 else f"docs/{number % 80}/{number}.html"
            url, at = model.url + path, stamp(now - timedelta(minutes=dice.randrange(1, 500_000)))
            page = replace(model, doc_id=document_id("big", path), key=model.key + path, url=url)
            pages.save(store, replace(page, title=sentences(number, 1)))
            news = News(site="big", doc_id=page.doc_id, kind="changed", run_id="filled", at=at)
            journal.add_news(store, news)
            text = sentences(number, 2)
            event = Event(
                site="big", kind="changed", source_url=url, region=text[:30], observed_at=at
            )
            values = {"previous_value": f"{text} {number}", "current_value": f"{text} Now."}
            muted = None if number % 10 else "a counter"
            found.append(replace(event, **values, muted=muted, doc_id=page.doc_id))
        events.record(store, f"filled{first}", found)


def fill(data, model, batches):
    started = time.process_time()
    with Store(data) as store:
        for first in batches:
            write_batch(store, model, first)
    return time.process_time() - started


def cost_to_a_crawl(data, model):
    """Microseconds of CPU per changed page, with the review page's indexes and without."""
    script = Path("sitewatch/store/format1/review.sql").read_text()
    costs = []
    for dropped in ([], re.findall(r"CREATE (INDEX|TRIGGER) (\w+)", script)):
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(data, copy, dirs_exist_ok=True)
            with Store(Path(copy)) as store:
                for kind, name in dropped:
                    store.execute(f"DROP {kind} {name}")
            costs.append(fill(Path(copy), model, range(0, 10 * BATCH, BATCH)) / (10 * BATCH) * 1e6)
    return costs


def views(model, event):
    page, site = f"pages/{model.doc_id}", "site?name=big"
    capture = f"captures/{event.evidence_ref}"
    return [
        *("", "?show=unread", "?show=muted", "?kind=fault", "?site=big&layer=product"),
        *("?until=2000-01-01", "?q=account", "?q=absent", "?q=%22account+order%22"),
        *(f"?q={quote('料金')}", "feed.atom", f"events/{event.id}", f"events/{event.id}?q=account"),
        *(f"events/{event.id}/mute", f"events/{event.id}/mute?scope=site"),
        *("sites", site, f"{site}&under={model.key}p/", f"{site}&under={model.key}docs/"),
        *(f"{site}&mark=new", f"{site}&q=absent", page, f"{page}/compare?before=1"),
        *(f"{page}/watch", f"{page}/watch?css=%23said&name=Said"),
        *(capture, f"{capture}/frame", f"{capture}/proposal?element=500"),
    ]


@contextmanager
def serving(folder):
    command = [PROGRAMS / "sitewatch", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0], server.pid
        finally:
            server.terminate()


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(file.read_text().split()[0]) for file in threads) / 1e9


def timings(url, pid):
    """Median and longest wall time, and the server's median CPU time, in milliseconds."""
    walls, cpus = [], []
    for _ in range(REPEATS):
        started, used = time.perf_counter(), cpu_seconds(pid)
        with urlopen(url) as response:
            response.read()
        walls.append(1000 * (time.perf_counter() - started))
        cpus.append(1000 * (cpu_seconds(pid) - used))
    return statistics.median(walls), max(walls), statistics.median(cpus)


def keep_writing(data, model):
    """Commits batch after batch, and takes its events out again so that the size stays."""
    with Store(data) as store:
        while True:
            write_batch(store, model, 0)
            store.execute("DELETE FROM event_log WHERE run_id = 'filled0'")
            store.execute("DELETE FROM news WHERE id > (SELECT max(id) FROM news) - ?", [BATCH])


def main(folder):
    crawl_edits(folder)
    data = folder / "data"
    with Store(data) as store:
        [model] = pages.watched(store, "big")
        *_, event = (each for each in events.search(store) if each.region != "Price")
    print("Storing a changed page: {:.0f} µs, {:.0f} without".format(*cost_to_a_crawl(data, model)))
    fill(data, model, range(BATCH, SIZE + BATCH, BATCH))
    with serving(folder) as (origin, pid):
        idle = {view: timings(origin + view, pid) for view in views(model, event)}
        writer = Process(target=keep_writing, args=(data, model), daemon=True)
        writer.start()
        busy = {view: timings(origin + view, pid) for view in idle}
        writer.terminate()
    print(f"{'ms: median, longest, CPU':<52}{'idle':>18}{'beside a writer':>18}")
    for view in idle:
        name = re.sub("[0-9a-f]{16,}", "ID", view)
        print(f"/{name:<51}" + "".join(f"{ms:6.0f}" for ms in (*idle[view], *busy[view])))
    return any(wall > LIMIT_MS for wall, _, _ in (*idle.values(), *busy.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
