"""How long each view of the review page takes over 100,000 events and 100,000 pages.

    python -m benchmarks.web_views

`web_store.py` says how the store is made. A rule's preview takes several requests: the slowest of
them counts here, and the time until the preview is whole is printed too.
"""

import html
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from multiprocessing import Event, Process, Semaphore
from pathlib import Path
from urllib.parse import quote, urljoin
from urllib.request import urlopen

from benchmarks.measuring import PROGRAMS
from benchmarks.web_store import (
    BATCH,
    SIZE,
    cost_to_a_crawl,
    crawl_edits,
    fill,
    keep_crawling,
    keep_writing,
    write_report,
)
from sitewatch.store import events, pages
from sitewatch.store.database import Store

REPEATS, LIMIT_MS = 7, 200


def views(model, event, old):
    page, site = f"pages/{model.doc_id}", "site?name=big"
    capture = f"captures/{event.evidence_ref}"
    return [
        *("", "?show=unread", "?show=muted", "?kind=fault", "?site=big&layer=product"),
        *("?until=2000-01-01", "?q=account", "?q=absent", "?q=%22account+order%22"),
        *(f"?q={quote(text)}" for text in ("料金", "料金の変更", "金料", "€", ".")),
        *(f"?q={quote(text)}" for text in ("lodz", "$2,990", "2990 account")),
        *("?show=held", f"?show=muted&follows={event.id}", f"?at={old}", f"?after={old}"),
        *(f"?at={old}&q=account", "reports/filled", "reports/filled?site=big&list=unchanged"),
        *("feed.atom", f"events/{event.id}", f"events/{event.id}?q=account"),
        *(f"events/{event.id}/mute", f"events/{event.id}/mute?scope=site"),
        *("sites", site, f"{site}&under={model.key}p/", f"{site}&under={model.key}docs/"),
        *(
            f"{site}&mark=new",
            f"{site}&mark=held",
            f"{site}&q=absent",
            page,
            f"{page}/compare?before=1",
        ),
        *(f"{site}&mark=moved", "site/new", "site/settings?name=big"),
        *("routes", "route", "import", "changes"),
        *("rules?name=big", "rules/region?name=big&region=Price"),
        *(f"{page}/watch", f"{page}/watch?css=%23said&name=Said"),
        *(capture, f"{capture}/frame", f"{capture}/proposal?element=500"),
    ]


@contextmanager
def serving(folder):
    command = [PROGRAMS / "sitewatch", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def requests_for(url):
    """The milliseconds that each request takes, until the view is whole."""
    while url:
        started = time.perf_counter()
        with urlopen(url) as response:
            body = response.read().decode()
        yield 1000 * (time.perf_counter() - started)
        turn = re.search('data-next-turn="(.+?)"', body)
        url = turn and urljoin(url, html.unescape(turn[1]))


def timings(url):
    """The median and the longest of a view's slowest request, and the median until it is whole."""
    visits = [list(requests_for(url)) for _ in range(REPEATS)]
    slowest = [max(visit) for visit in visits]
    return statistics.median(slowest), max(slowest), statistics.median(map(sum, visits))


@contextmanager
def writing(data, model):
    writer = Process(target=keep_writing, args=(data, model), daemon=True)
    writer.start()
    yield
    writer.terminate()


@contextmanager
def crawling(folder):
    runs, stop = Semaphore(0), Event()
    crawler = Process(target=keep_crawling, args=(folder, runs, stop), daemon=True)
    crawler.start()
    if not runs.acquire(timeout=300):
        sys.exit("The manual's baseline was not taken.")
    yield
    stop.set()
    crawler.join()
    if crawler.exitcode:
        sys.exit("A crawl of the manual failed.")


def main(folder):
    crawl_edits(folder)
    data = folder / "data"
    with Store(data) as store:
        [model] = pages.watched(store, "big")
        *_, event = (each for each in events.search(store) if each.region != "Price")
    print("Storing a changed page: {:.0f} µs, {:.0f} without".format(*cost_to_a_crawl(data, model)))
    fill(data, model, range(BATCH, SIZE + BATCH, BATCH))
    with Store(data) as store:
        write_report(store, model)
        old = store.value("SELECT id FROM event_log WHERE seq > ? AND muted IS NULL", [SIZE // 2])
    table = {view: [] for view in views(model, event, old)}
    with serving(folder) as origin:
        for beside in (nullcontext(), crawling(folder), writing(data, model)):
            with beside:
                for view, row in table.items():
                    row.append(timings(origin + view))
    with Store(data) as store:
        print(f"The crawls recorded {sum(1 for _ in events.search(store, site='manual'))} events.")
    heads = "".join(f"{head:>18}" for head in ("idle", "beside a crawl", "beside commits"))
    print(f"{'ms: median, longest, whole':<52}{heads}")
    for view, row in table.items():
        name = re.sub("[0-9a-f]{16,}", "ID", view)
        print(f"/{name:<51}" + "".join(f"{ms:6.0f}" for cell in row for ms in cell))
    return any(median > LIMIT_MS for row in table.values() for median, _, _ in row)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
