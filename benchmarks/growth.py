"""CPU time for work that must grow no faster than its input, at two sizes ten times apart.

python -m benchmarks.growth [sitemap] [table] [replay]
"""

import sys
import tempfile
from itertools import count
from pathlib import Path
from time import process_time

import sitewatch
from benchmarks.compare_speed import cards, page
from benchmarks.measuring import configure, measure
from tests.server import Server
from tests.sites import html, urlset

MOST_GROWTH = 13  # linear is at most 10; the rest is room for a noisy machine


def sitemap(size):
    """An unchanged full run, with the default `max_pages`."""
    paths = ["/", *(f"/pages/{number}" for number in range(1, size))]
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        server.replies |= {path: lambda request, path=path: html(path) for path in paths}
        server["/sitemap.xml"] = urlset(server, dict.fromkeys(paths, "2026-01-01"))
        folder = configure(Path(scratch), {"url": server.url()})
        assert measure(folder, "sitewatch", "check", "--json").json["baselined"]
        cost = measure(folder, "sitewatch", "check", "--json")
    assert not cost.json["changed"]
    return cost.cpu


def table(size):
    """One comparison, in which every price of a row has changed."""

    def with_prices(first):
        head = "".join(f"<th>Plan {number}" for number in range(size))
        prices = "".join(f"<td>${first + number}" for number in range(size))
        seats = "".join(f"<td>{number} seats" for number in range(size))
        return page([f"<table><tr><th>{head}<tr><th>Price{prices}<tr><th>Seats{seats}</table>"])

    before, after = with_prices(10_000), with_prices(20_000)
    sitewatch.compare(before, before + b" ")  # loads the modules
    started = process_time()
    changes = sitewatch.compare(before, after).changes
    seconds = process_time() - started
    assert len(changes) == size
    return seconds


def replay(size):
    """`sitewatch replay` of three runs on a page whose prices differ in every fetch."""
    firsts = count(10_000, 10_000)

    def shop(request):
        first = next(firsts)
        return cards(range(first, first + size)).decode()

    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        server["/"] = shop
        folder = configure(Path(scratch), {"url": server.url(), "crawl": False})
        for _ in range(3):
            measure(folder, "sitewatch", "check")
        cost = measure(folder, "sitewatch", "replay", "--json")
    (result,) = cost.json
    assert len(result["kept"]) >= size and not (result["silenced"] or result["new"])
    return cost.cpu


WORK = {
    "sitemap": (sitemap, 1200, "URLs"),
    "table": (table, 100, "columns"),
    "replay": (replay, 300, "prices"),
}


def main():
    too_steep = []
    for name in sys.argv[1:] or WORK:
        work, size, unit = WORK[name]
        small, large = work(size), work(10 * size)
        print(
            f"{name}: {size:,} and {10 * size:,} {unit}, {small:.2f} s and {large:.2f} s,"
            f" {large / small:.1f} times",
            flush=True,
        )
        if large > MOST_GROWTH * small:
            too_steep.append(name)
    if too_steep:
        sys.exit(f"This grows faster than its input: {', '.join(too_steep)}")


if __name__ == "__main__":
    main()
