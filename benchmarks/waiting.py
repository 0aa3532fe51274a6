"""Wall time and requests at the default pace, with each answer 80 ms on its way.

python -m benchmarks.waiting [--wordpress FOLDER] [--docsify FOLDER]

The first is a real WordPress of 1,000 posts, and needs what `benchmarks.acts` does. The second is a
rendered site of 100 pages, and needs the unpacked npm package `docsify`.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.acts import wordpress
from benchmarks.acts.posts import write
from benchmarks.acts.relay import on_loopback
from benchmarks.measuring import measure
from sitewatch.config.model import Site
from tests.server import Reply, Server

DELAY = 0.08  # seconds
POSTS, RENDERED_PAGES = 1000, 100
DEFAULTS = Site(name="any", url="http://127.0.0.1/")
SHELL = """<!doctype html><meta charset="utf-8"><title>Notes</title>
<link rel="stylesheet" href="/pure.css"><div id="app"></div>
<script>window.$docsify = {loadSidebar: true}</script><script src="/docsify.min.js"></script>"""


def post(number):
    date = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)
    return write(number, f"Note {number} from the garden", date)


class Trial:
    """One site, whose every answer comes from `reply`."""

    def __init__(self, name, server, reply, folder):
        self.name, self.server, self.reply, self.folder = name, server, reply, folder
        self.answers_took = []
        server.fallback = self.delayed
        folder.mkdir()
        site = f'[[site]]\nname = "{name}"\nurl = "{server.url()}"\nmax_pages = 5000\n'
        (folder / "sitewatch.toml").write_text(site)

    def delayed(self, request):
        began = time.monotonic()
        time.sleep(DELAY)
        reply = self.reply(request)
        self.answers_took.append(time.monotonic() - began)
        return reply

    def run(self, label, mode):
        self.server.log.clear()
        self.answers_took.clear()
        cost = measure(self.folder, "sitewatch", "check", "--mode", mode, "--json")
        asked = Counter(path.partition("?")[0] for path in self.server.paths())
        assets = [times for path, times in asked.items() if path.endswith((".js", ".css"))]
        by_pace = (asked.total() - 1) * DEFAULTS.delay
        forced = max(by_pace, sum(self.answers_took) / DEFAULTS.concurrency)
        ratio = f", {cost.wall / forced:.2f} times what is forced" if self.name == "blog" else ""
        print(
            f"{self.name}, {label}: {asked.total():,} requests ({sum(assets)} for {len(assets)}"
            f" scripts and styles), {cost}{ratio}, {len(cost.json['events'])} events",
            flush=True,
        )

    def run_all(self, publish):
        self.run("baseline", "full")
        for mode in ("full", "quick", "discover"):
            self.run(f"unchanged {mode}", mode)
        publish()
        self.run("one new post, discover", "discover")
        self.run("one new post, full", "full")


def blog(software, scratch):
    os.environ["PHP_CLI_SERVER_WORKERS"] = str(DEFAULTS.concurrency)
    posts = map(post, range(POSTS))
    with Server() as server, wordpress.running(software, scratch, server.origin, posts) as site:
        site.build()

        def reply(request):
            status, kind, location, text = site.get(request.path)
            body = on_loopback(text, server.port).encode("latin-1")
            return Reply(body, status, kind, {"Location": location} if location else {}, etag=False)

        Trial("blog", server, reply, scratch / "blog").run_all(lambda: site.save(post(POSTS)))


def manual(docsify, scratch):
    files = {
        "/": Reply(SHELL),
        "/README.md": Reply("# Notes\n\nWhat we grow, and what we learn.", type="text/markdown"),
        "/docsify.min.js": Reply(
            (docsify / "lib/docsify.min.js").read_bytes(), type="text/javascript"
        ),
        "/pure.css": Reply((docsify / "lib/themes/pure.css").read_bytes(), type="text/css"),
    }

    def publish(count):
        posts = list(map(post, range(count)))
        pages = {f"/{p.slug}.md": "\n\n".join([f"# {p.title}", *p.paragraphs]) for p in posts}
        pages["/_sidebar.md"] = "\n".join(f"- [{p.title}]({p.slug}.md)" for p in posts)
        files.update({path: Reply(text, type="text/markdown") for path, text in pages.items()})

    def reply(request):
        return files.get(request.path, Reply("Not found", status=404))

    publish(RENDERED_PAGES - 1)
    with Server() as server:
        Trial("manual", server, reply, scratch / "manual").run_all(lambda: publish(RENDERED_PAGES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordpress", type=Path, help="Debian's packages, unpacked")
    parser.add_argument("--docsify", type=Path, help="the npm package, unpacked")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.wordpress:
            blog(options.wordpress, Path(scratch))
        if options.docsify:
            manual(options.docsify, Path(scratch))
