"""One generated site with a dated sitemap index: baseline, 1% changed, then `discover`.

python -m benchmarks.large_site [PAGES ...]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import configure, measure
from tests.server import Reply, Server
from tests.sites import html, sentences, urlset

PER_SITEMAP = 5000
LINKS = 10


def serve(server, size, edited):
    def page(number):
        children = range(number * LINKS + 1, min(size, (number + 1) * LINKS + 1))
        links = [path(other) for other in (0, number // LINKS, *children)]
        edit = "<p>This page was revised.</p>" if number in edited else ""
        return html(f"Page {number}", f"<p>{sentences(number, 20)}</p>{edit}", links)

    def path(number):
        return f"/pages/{number}" if number else "/"

    def sitemap(start):
        numbers = range(start, min(size, start + PER_SITEMAP))
        return urlset(server, {path(number): "2026-01-01" for number in numbers})

    starts = range(0, size, PER_SITEMAP)
    entry = "<sitemap><loc>{}</loc><lastmod>2026-01-01</lastmod></sitemap>"
    index = "".join(entry.format(server.url(f"/sitemap-{start}.xml")) for start in starts)
    server["/sitemap.xml"] = Reply(f"<sitemapindex>{index}</sitemapindex>", type="text/xml")
    server.replies |= {f"/sitemap-{start}.xml": sitemap(start) for start in starts}
    server.replies |= {path(n): lambda request, n=n: page(n) for n in range(size)}


def run(size):
    edited = set()
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        serve(server, size, edited)
        folder = configure(Path(scratch), {"url": server.url(), "max_pages": size})

        def show(label, *arguments):
            server.log.clear()
            cost = measure(folder, "sitewatch", *arguments)
            print(f"{size:,} pages, {label}: {len(server.log):,} requests, {cost}", flush=True)
            return cost

        baseline = show("baseline", "check", "--json")
        assert len(baseline.json["baselined"]) == size
        disk = sum(file.stat().st_size for file in (folder / "data").rglob("*"))
        print(f"{size:,} pages: {disk / 1e6:.0f} MB on disk")
        edited.update(range(1, size, 100))
        changed = show("1% changed", "check", "--json")
        assert len(changed.json["changed"]) == len(edited)
        show("discover", "check", "--mode", "discover")
        for command in ("status", "events", "--help", "check --due"):
            show(command, *command.split())
        return baseline.wall + changed.wall


if __name__ == "__main__":
    times = [run(int(size)) for size in sys.argv[1:] or (10_000, 100_000)]
    print(f"The last size took {times[-1] / times[0]:.1f} times as long as the first.")
