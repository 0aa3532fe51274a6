"""What the git mirror adds to a run. The pages are put straight into the store, in one folder.

python -m benchmarks.mirror [PAGES]
"""

import os
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from benchmarks.measuring import configure, measure
from sitewatch.clock import utc_now
from sitewatch.config.load import load_config
from sitewatch.config.model import Mirror
from sitewatch.config.secrets import Secrets
from sitewatch.mirror import mirroring
from sitewatch.sitewide.state import News
from sitewatch.store import captures, journal, pages
from sitewatch.store.compression import compress
from sitewatch.store.database import Store
from sitewatch.urls import document_id
from tests.server import Server
from tests.sites import html, sentences


def plant(store, home, numbers, edition):
    sql = "INSERT INTO captures (digest, content_type, size, body) VALUES (?, 'text/html', ?, ?)"
    with store.transaction():
        for number in numbers:
            body = html(f"Page {number}", f"<p>{sentences(f'{number} {edition}', 20)}</p>").encode()
            digest, key = captures.digest_of(body), f"{home.key}pages/{number}"
            store.execute(sql, [digest, len(body), compress(body)])
            doc_id, baseline = document_id(home.site, key), replace(home.baseline, capture=digest)
            url = f"http://{key}"
            pages.save(store, replace(home, doc_id=doc_id, key=key, url=url, baseline=baseline))
            news = News(site=home.site, doc_id=doc_id, kind="changed", run_id="", at="")
            journal.add_news(store, news)


def run(size, folder):
    with Server() as server:
        server["/"] = html("Home")
        measure(configure(folder, {"name": "acme", "url": server.url()}), "sitewatch", "check")
    config = replace(load_config(folder / "sitewatch.toml"), mirror=Mirror(path="mirror"))
    steps = {"first commit": size, "no change": 0, "1 changed": 1, "1% changed": size // 100}
    with Store(config.data) as store:
        home = next(pages.watched(store, "acme"))
        for label, changed in steps.items():
            plant(store, home, range(changed), label)
            before = sum(os.times()[:4])
            assert not mirroring.update(store, config, Secrets(folder), utc_now)
            print(f"{size:,} pages, {label}: {sum(os.times()[:4]) - before:.2f} s CPU", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(int(sys.argv[1]) if sys.argv[1:] else 100_000, Path(scratch))
