"""How reading a run as a whole grows: `python -m benchmarks.echoes [PAGES ...]`.

A generated blog gets a new post, a new name and a new theme, each of which changes about so many
pages. The figures are those of a whole `sitewatch check`.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import configure, measure
from tests.blog import Blog
from tests.server import Server


def main(size):
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        # With two posts to a page, each post stands for one more page of a listing.
        blog = Blog(server, size=size // 2, per_page=2)
        site = {"url": server.url(), "max_pages": 2 * size, "max_depth": size, "render": "never"}
        folder = configure(Path(scratch), site)

        def check(act):
            blog.build()
            cost = measure(folder, "sitewatch", "check", "--json")
            changed, events = len(cost.json["changed"]), len(cost.json["events"])
            print(f"{size:>7,} {act:10} {changed:>6,} changed, {events} told: {cost}", flush=True)

        check("baseline")
        blog.write("Quinces at last")
        check("new post")
        blog.name = "Millbrook Allotments"
        check("new name")
        blog.theme = "cards"
        check("new theme")


if __name__ == "__main__":
    for pages in sys.argv[1:] or (1_000, 10_000):
        main(int(pages))
