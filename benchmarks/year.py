"""A year of daily full runs on 1,000 pages of the PostgreSQL manual, with an injected clock.

python -m benchmarks.year [DAYS]

Each day, every page gets a new token, clock and view counter, and 1% get a real edit.
"""

import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from benchmarks.manuals import POSTGRES, pages_of
from benchmarks.measuring import configure, measure
from tests.server import Server

PAGES = 1000
NOISE = '<input type="hidden" value="{:x}"><p>Generated at {:%Y-%m-%d %H:%M:%S}</p><p>{} views</p>'
AT_A_TIME = """
import sys, datetime
from sitewatch.cli import main
from sitewatch.cli.app import App
main(sys.argv[2:], obj=App(clock=lambda: datetime.datetime.fromisoformat(sys.argv[1])))
"""


def megabytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def main(days):
    dice, pages = random.Random(1), dict(islice(pages_of(POSTGRES).items(), PAGES))
    with_prose = [path for path, text in pages.items() if "<p>" in text]
    now, costs, wrong = datetime.now(UTC) - timedelta(days=days), [], 0
    views = dict.fromkeys(pages, 1000)
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        first, *others = map(server.url, pages)
        folder = configure(Path(scratch), {"url": first, "crawl": False, "pages": others})
        for day in range(days):
            now += timedelta(days=1)
            edited = dice.sample(with_prose, PAGES // 100) if day else []
            for path in edited:
                pages[path] = pages[path].replace("<p>", f"<p>Note {day} is for {path}. ", 1)
            for path, page in pages.items():
                views[path] += dice.randrange(1, 200)
                noise = NOISE.format(dice.getrandbits(128), now, views[path])
                server[path] = page.replace("</body>", noise + "</body>")
            server.log.clear()
            costs.append(measure(folder, "python", "-c", AT_A_TIME, str(now), "check", "--json"))
            changed = {page["url"] for page in costs[-1].json["changed"]}
            wrong += len(changed ^ set(map(server.url, edited)))
            if day % 30 == 1:
                print(f"Run {day + 1}: {costs[-1]}; {megabytes(folder):.0f} MB stored", flush=True)
        measure(folder, "sitewatch", "prune")
        print(f"After prune: {megabytes(folder):.0f} MB, reports included.")
    print(f"Second run: {costs[1]}. Last: {costs[-1]}, {costs[-1].cpu / costs[1].cpu:.2f} times.")
    print(f"Pages wrongly listed or left out of `changed`: {wrong}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 365)
