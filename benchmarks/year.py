"""A year of daily full runs on 1,000 pages of the PostgreSQL manual, with an injected clock.

python -m benchmarks.year [--days N] [--every N]

Each day, every page gets a new token, clock and view counter, and 1% get a real edit.
The whole takes hours on a slow machine. `--every 5` takes each fifth page.
"""

import argparse
import random
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from statistics import median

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


def days_of(pages, count):
    """Each day's time, pages, and the paths that were really edited."""
    dice, views = random.Random(1), dict.fromkeys(pages, 1000)
    with_prose = [path for path, text in pages.items() if "<p>" in text]
    start = datetime.now(UTC) - timedelta(days=count - 1)
    for day in range(count):
        now, shown = start + timedelta(days=day), {}
        edited = dice.sample(with_prose, len(pages) // 100) if day else []
        for path in edited:
            pages[path] = pages[path].replace("<p>", f"<p>Note {day} is for {path}. ", 1)
        for path, page in pages.items():
            views[path] += dice.randrange(1, 200)
            noise = NOISE.format(dice.getrandbits(128), now, views[path])
            shown[path] = page.replace("</body>", noise + "</body>")
        yield now, shown, edited


def run(folder, server, now, shown):
    server.replies = shown
    server.log.clear()
    return measure(folder, "python", "-c", AT_A_TIME, str(now), "check", "--json")


def run_again(saved, server, now, shown):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(saved, folder, dirs_exist_ok=True)
        return run(folder, server, now, shown).cpu


def main(days, every):
    pages, wrong, saved = dict(islice(pages_of(POSTGRES).items(), 0, PAGES, every)), 0, []
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        first, *others = map(server.url, pages)
        folder = configure(Path(scratch, "year"), {"url": first, "crawl": False, "pages": others})
        for day, (now, shown, edited) in enumerate(days_of(pages, days)):
            if day in (1, days - 1):
                saved.append((shutil.copytree(folder, Path(scratch, str(day))), server, now, shown))
            cost = run(folder, server, now, shown)
            changed = {page["url"] for page in cost.json["changed"]}
            wrong += len(changed ^ set(map(server.url, edited)))
            if day % 30 == 1:
                print(f"Run {day + 1}: {cost}; {megabytes(folder):.1f} MB stored", flush=True)
        measure(folder, "sitewatch", "prune")
        print(f"After prune: {megabytes(folder):.1f} MB, reports included.")
        # A machine's speed drifts within an hour, so the two runs are repeated in turns.
        turns = [[run_again(*each) for each in saved] for _ in range(3)]
    second, last = map(median, zip(*turns, strict=True))
    print(f"CPU of the second run: {second:.1f} s. Last: {last:.1f} s, {last / second:.2f} times.")
    print(f"Pages wrongly listed or left out of `changed`: {wrong}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--every", type=int, default=1, choices=(1, 2, 5, 10))
    main(**vars(parser.parse_args()))
