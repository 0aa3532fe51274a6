"""Plants 15 changes in the PostgreSQL manual, and compares the next report with them.

python -m benchmarks.planted_changes [SEED]
"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.manuals import POSTGRES, pages_of
from benchmarks.measuring import configure, measure
from tests.server import Server

NEW_PAGE = "<html><head><title>{0}</title></head><body><h1>{0}</h1><p>{1}</p></body></html>"
NEW_TEXTS = (
    "Logical slots now survive a failover, so subscribers go on without a new copy.",
    "Incremental backups store only the blocks that changed since the last one.",
    "The planner can skip leading columns of an index when they hold few values.",
)


def plant(pages, server, dice):
    """Returns what the report should list."""
    with_prose = [path for path, text in pages.items() if text.count("<p>") > 3]
    chosen = dice.sample(with_prose, 12)
    edited, deleted, moved = chosen[:5], chosen[5:8], chosen[8:]
    added = [f"/added-{number}.html" for number in range(3)]
    for path, text in zip(added, NEW_TEXTS, strict=True):
        pages[path] = NEW_PAGE.format(path, text)
    links = " ".join(f'<a href="{path[1:]}">note {path}</a>' for path in added)
    for path in edited:
        sentence = f"See {links}." if path == edited[0] else f"This rule changed in {path[1:]}."
        pages[path] = pages[path].replace("<p>", f"<p>{sentence} ", 1)
    for path in deleted:
        del pages[path]
    moves = {path: f"/moved-{path[1:]}" for path in moved}
    for old, new in moves.items():
        pages[new] = pages.pop(old)
    for old in moved[2:]:
        link = re.compile(rf'(?<=href="){re.escape(old[1:])}')
        pages.update({path: link.sub(moves[old][1:], text) for path, text in pages.items()})
    server.replies = dict(pages)
    for old in moved[:2]:
        server.redirect(old, moves[old])
    return (
        {("changed", path) for path in edited}
        | {("new_pages", path) for path in added}
        | {("404", path) for path in deleted}
        | {("moved", old, new) for old, new in moves.items()}
    )


def listed(report):
    """Without the pages that only echo another's change, such as those that link to a moved one."""

    def path(url):
        return urlsplit(url).path

    lists = ("changed", "new_pages", "failed")
    own = ((name, page) for name in lists for page in report[name] if not page.get("derived"))
    return {(name, path(page["url"])) for name, page in own} | {
        (page["reason"], *map(path, filter(None, (page["url"], page["moved_to"]))))
        for page in report["missing_pages"]
    }


def crawl(folder, server, label):
    server.log.clear()
    cost = measure(folder, "scrapy", "crawl", "full", "-a", "report=report.json")
    report = json.loads((folder / "report.json").read_text())
    bodies = sum(request.status == 200 for request in server.log)
    print(
        f"{label}: {len(report['baselined'])} baselined, {len(listed(report))} listed,"
        f" {len(report['events'])} events; {len(server.log)} requests, {bodies} bodies; {cost}"
    )
    return listed(report), bodies


def main(seed):
    pages = pages_of(POSTGRES)
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        server.replies = dict(pages)
        folder = configure(Path(scratch), {"url": server.url("/index.html"), "max_pages": 2000})
        measure(folder, "sitewatch", "init")
        crawl(folder, server, "Baseline")
        planted = plant(pages, server, random.Random(seed))
        found, _ = crawl(folder, server, "With 15 changes")
        after, bodies = crawl(folder, server, "Unchanged")
    print(f"Found {len(found & planted)} of {len(planted)}. Missed: {sorted(planted - found)}.")
    print(f"Not planted: {sorted(found - planted | after)}.")
    return found == planted and not after and not bodies


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1))
