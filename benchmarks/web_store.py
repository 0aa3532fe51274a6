"""The large store that `web_views` reads, and the two writers that run beside it.

A page of the PostgreSQL manual is really crawled through ten edits. The other pages and events are
written straight to the store, all under one site, with times spread over a year.
"""

import json
import random
import re
import shutil
import tempfile
import time
from datetime import timedelta
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from benchmarks.manuals import POSTGRES, pages_of
from benchmarks.measuring import configure, measure
from sitewatch.clock import stamp, utc_now
from sitewatch.events import Event
from sitewatch.sitewide.state import News
from sitewatch.store import events, held_events, journal, pages
from sitewatch.store.database import Store
from sitewatch.urls import document_id
from tests.server import Server
from tests.sites import sentences

SIZE, BATCH = 100_000, 2_000
MANUAL_PAGE = POSTGRES / "sql-createindex.html"
JAPANESE = "料金 プラン の は を に 変更 しました 新しい 契約 月額 利用 規約 お客様 返金"


def crawl_edits(folder):
    with Server() as server:
        region = {"name": "Price", "css": "#price", "kind": "price"}
        configure(folder, {"name": "big", "url": server.url(), "crawl": False, "region": [region]})
        for edit in range(11):
            added = f'<p id="price">${100 + edit}</p><p id="said">{sentences(edit, 1)}</p></body>'
            server["/"] = MANUAL_PAGE.read_text().replace("</body>", added)
            measure(folder, "sitewatch", "check")


def write_batch(store, model, first):
    """What a run commits for BATCH changed pages.

    A tenth is muted and a tenth held. A fifth is in Japanese, and a fifth has a price.
    """
    dice, now, found = random.Random(first), utc_now(), []
    run = f"filled{first}"
    with store.transaction():
        for number in range(first, first + BATCH):
            path = f"p/{number}" if number % 2 else f"docs/{number % 80}/{number}.html"
            url, at = model.url + path, stamp(now - timedelta(minutes=dice.randrange(1, 500_000)))
            page = replace(model, doc_id=document_id("big", path), key=model.key + path, url=url)
            pages.save(store, replace(page, title=sentences(number, 1)))
            news = News(site="big", doc_id=page.doc_id, kind="changed", run_id=run, at=at)
            journal.add_news(store, replace(news, pending=number % 10 == 3))
            text = sentences(number, 2)
            if number % 5 == 1:
                text = "".join(dice.choices(JAPANESE.split(), k=24))
            elif number % 5 == 2:
                text += f" From $2,{number % 1000:03} in Łódź."
            event = Event(
                site="big", kind="changed", source_url=url, region=text[:30], observed_at=at
            )
            values = {"previous_value": f"{text} {number}", "current_value": f"{text} Now."}
            muted = None if number % 10 else "a counter"
            found.append(replace(event, **values, muted=muted, doc_id=page.doc_id))
        events.record(store, run, found)
        held_events.tie_run(store.connection, "big", run)


def write_report(store, model):
    """The report of a run that found a tenth of the pages changed."""
    [file, *_] = (store.path.parent / "reports").iterdir()
    report = json.loads(file.read_text())
    page = {"doc_id": model.doc_id, "title": sentences(0, 1), "url": model.url, "site": "big"}
    more = {"last_modified": None, "scraped_date": model.checked_at, "aspects": ["text"]}
    report |= {"unchanged": [page] * (SIZE * 9 // 10), "changed": [page | more] * (SIZE // 10)}
    file.with_name("0-filled.json").write_text(json.dumps(report, indent=2))


def fill(data, model, batches):
    started = time.process_time()
    with Store(data) as store:
        for first in batches:
            write_batch(store, model, first)
    return time.process_time() - started


def cost_to_a_crawl(data, model):
    """CPU microseconds per changed page, with and without the triggers and indexes for review.

    Both figures include the index of spellings, which no trigger fills.
    """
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


def keep_writing(data, model):
    """Commits batch after batch, and takes its events out again so that the size stays."""
    with Store(data) as store:
        while True:
            write_batch(store, model, 0)
            store.execute("DELETE FROM event_log WHERE run_id = 'filled0'")
            store.execute("DELETE FROM news WHERE id > (SELECT max(id) FROM news) - ?", [BATCH])


def keep_crawling(folder, runs, stop):
    """Runs `sitewatch check` again and again on the manual, with its pages edited each time."""
    manual = pages_of(POSTGRES)
    with Server() as server:
        measure(folder, "sitewatch", "add", server.url("/index.html"), "--name", "manual")
        for run in count():
            for path, text in manual.items():
                added = sentences(f"{run}{path}", 1)
                server[path] = text.replace("</h2>", f"</h2><p>{added}</p>", 1)
            measure(folder, "sitewatch", "check", "manual")
            runs.release()
            if stop.is_set():
                return
