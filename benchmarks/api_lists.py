"""How long the API's lists take over 100,000 events and 100,000 pages, from end to end.

    python -m benchmarks.api_lists

`web_store.py` says how the store is made. Requests go to the application without a socket, and the
times are CPU time.
"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.web_store import BATCH, SIZE, crawl_edits, fill
from sitewatch.clock import utc_now
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.web.app import create_app
from sitewatch.web.safety import Access

LISTS = [
    *("events", "events?muted=true", "events?site=big&layer=product", "events?since=1h"),
    *("pages", "pages?site=big", "pages?state=missing", "pages?since=7d", "held", "sites"),
]


def walk(client, path):
    """The number of items, and the milliseconds that each part of 100 took."""
    items, times, part = 0, [], {"has_more": True, "cursor": ""}
    while part["has_more"]:
        url = f"/api/v1/{path}{'&' if '?' in path else '?'}cursor={part['cursor']}"
        started = time.process_time()
        part = client.get(url, headers={"Authorization": "Bearer token"}).json
        times.append((time.process_time() - started) * 1000)
        items += len(part["items"])
    return items, times


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        crawl_edits(folder)
        with Store(folder / "data") as store:
            model = pages.by_id(store, store.value("SELECT doc_id FROM pages"))
        fill(folder / "data", model, range(0, SIZE, BATCH))
        (folder / ".env").write_text("SITEWATCH_TOKEN=token\n")
        client = create_app(folder / "sitewatch.toml", Access(), utc_now).test_client()
        for path in LISTS:
            items, times = walk(client, path)
            middle, most = statistics.median(times), max(times)
            print(f"{path:32} {items:7,} items: median {middle:.0f} ms, slowest {most:.0f} ms")


if __name__ == "__main__":
    main()
