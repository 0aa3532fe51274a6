"""Checks five real pages with `screenshots = true`: unchanged many times, and then changed.

    python -m benchmarks.screenshots --software FOLDER --mkdocs PROGRAM [--runs 20] [--keep DIR]

FOLDER holds WordPress, as for benchmarks.acts. PROGRAM is the `mkdocs` of an environment with
mkdocs-material. It also needs the two manuals of benchmarks/manuals.py.

Each page is served with its own styles and scripts, and with a hero picture, a clock, a carousel,
an animation and a ticker put below its headline.
"""

import argparse
import mimetypes
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.acts import wordpress
from benchmarks.acts.relay import Relay, Response
from benchmarks.acts.steps import POSTS
from benchmarks.manuals import POSTGRES, PYTHON
from benchmarks.measuring import configure, measure

PAINTINGS = "usr/share/wordpress/wp-content/themes/twentytwentyone/assets/images"
HEROES = ("the-garden-at-bougival-1884.jpg", "villa-with-orange-trees-nice.jpg")
HERO_SIZE = (560, 200)
TIMED_RUNS = 3
NEW_COLOUR = "#b3124f"
SHOWCASE = """<div style="max-width:610px;margin:1em auto"><!-- news -->
<img src="/hero.jpg" alt="The garden" style="width:560px;height:200px;object-fit:cover">
<p>It is now <span id="clock">{now}</span>. Page made at {now}.</p>
<div id="slides"><p>Spring offers</p><p hidden>Summer hours</p><p hidden>Autumn fair</p></div>
<div style="width:28px;height:28px;border:4px solid #ddd;border-top-color:#333;border-radius:50%;
  animation:turn 0.9s linear infinite"></div>
<div style="overflow:hidden"><div id="ticker">Open on Sundays</div></div>
<style>@keyframes turn {{ to {{ transform: rotate(1turn) }} }}</style>
<script>
  setInterval(() => clock.textContent = new Date().toTimeString().slice(0, 8), 1000);
  let turn = 0;
  setInterval(() => {{
    turn++;
    [...slides.children].forEach((slide, at) => slide.hidden = at != turn % 3);
  }}, 400);
  (function move(now = 0) {{
    ticker.style.transform = `translateX(${{now / 9 % 300}}px)`;
    requestAnimationFrame(move);
  }})();
</script></div>"""
NEWS = "<p>The shed is closed while its roof is mended. Borrow tools from the greenhouse.</p>"


class Files:
    """A site that is a folder."""

    def __init__(self, folder):
        self.folder = folder

    def get(self, path):
        file = self.folder / re.sub(r"/$", "/index.html", path.partition("?")[0]).lstrip("/")
        if not file.is_file():
            return Response(404, "text/plain", "", "Not found")
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return Response(200, kind, "", file.read_bytes().decode("latin-1"))


class Showcase(Relay):
    """Serves its `site` with the showcase on each page, and with the `changes` made so far."""

    def __init__(self, paintings, colour):
        super().__init__()
        self.paintings, self.colour, self.changes = paintings, colour, set()

    def response(self, path):
        if path == "/hero.jpg":
            return Files(self.paintings).get(HEROES["hero picture" in self.changes])
        answer = super().response(path)
        body = answer.body
        if "html" in answer.content_type:
            showcase = SHOWCASE.format(now=time.strftime("%H:%M:%S"))
            showcase = showcase.replace("<!-- news -->", NEWS * ("pushed down" in self.changes))
            body = re.sub(r"</h1>|</h2>", lambda end: end[0] + showcase, body, count=1)
        if "brand colour" in self.changes and answer.content_type.startswith("text/"):
            body = re.sub(self.colour, NEW_COLOUR, body, flags=re.IGNORECASE)
        if "broken layout" in self.changes and "css" in answer.content_type:
            body = re.sub(
                r"\b(display: ?flex|float:|max-width:|margin-left:|padding)", r"x\1", body
            )
        return answer._replace(body=body)


def material(program, folder):
    (folder / "docs").mkdir(parents=True)
    for post in POSTS[:8]:
        name = "index" if post is POSTS[0] else post.slug
        parts = (f"## Part {n}\n\n{text}" for n, text in enumerate(post.paragraphs, 1))
        (folder / f"docs/{name}.md").write_text("\n\n".join([f"# {post.title}", *parts]))
    (folder / "mkdocs.yml").write_text("site_name: Fernhill\ntheme: {name: material, font: false}")
    subprocess.run([program, "build", "--quiet"], cwd=folder, check=True)
    return Files(folder / "site")


def serve(stack, options, scratch):
    """The server and the URL of each page, by its name."""

    def server(colour):
        return stack.enter_context(Showcase(options.software / PAINTINGS, colour).serving())

    blog, docs, python, postgres = map(server, ("#d1e4dd", "#4051b5", "#0072aa", "#EC5800"))
    blog.site = stack.enter_context(
        wordpress.running(options.software, scratch, blog.origin, POSTS)
    )
    blog.site.build()
    docs.site = material(options.mkdocs, scratch / "material")
    python.site, postgres.site = Files(PYTHON), Files(POSTGRES)
    post = POSTS[0]
    pages = {
        "wordpress-home": (blog, "/"),
        "wordpress-post": (blog, f"/{post.date:%Y/%m}/{post.slug}/"),
        "material": (docs, "/"),
        "python": (python, "/tutorial/introduction.html"),
        "postgres": (postgres, "/tutorial-select.html"),
    }
    return {name: (relay, relay.origin + path) for name, (relay, path) in pages.items()}


def check(folder, *arguments):
    return measure(folder, "sitewatch", "check", "--mode", "quick", "--json", *arguments)


def median_of(costs):
    return sorted(costs, key=lambda cost: cost.wall)[len(costs) // 2]


def looks(report):
    return [event for event in report["events"] if event["aspect"] == "appearance"]


def is_marked(change, event):
    """A hero's one area has its size, to within the grid that areas lie on."""
    if change != "hero picture":
        return bool(event["areas"])
    sizes = [area[2:] for area in event["areas"]]
    return len(sizes) == 1 and all(0 <= a - b <= 16 for a, b in zip(*sizes, HERO_SIZE, strict=True))


def print_costs(folder, scratch, sites):
    """Of an unchanged page that is checked alone, so with the browser's start."""
    from sitewatch.content.appearance.screenshot import size_of
    from sitewatch.store import captures, pages
    from sitewatch.store.database import Store

    plain = configure(scratch / "plain", *sites, crawl=False, render="never")
    check(plain)
    for site in sites:
        without, cost = (
            median_of([check(each, site["name"]) for _ in range(TIMED_RUNS)])
            for each in (plain, folder)
        )
        with Store(folder / "data") as store:
            [page] = pages.watched(store, site["name"])
            file = captures.body_of(store, page.baseline.screenshot)
        print(
            f"{site['name']:16}{size_of(file)[1]:6} px high, {len(file) / 1000:4.0f} KB;"
            f" {cost.wall:.1f} s, against {without.wall:.1f} s without"
        )


def run(options, stack):
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    served = serve(stack, options, scratch)
    sites = [{"name": name, "url": url} for name, (_, url) in served.items()]
    folder = options.keep or scratch / "watch"
    configure(folder, *sites, crawl=False, render="never", screenshots=True)
    check(folder)
    costs = [check(folder) for _ in range(options.runs)]
    alarms = [event for cost in costs for event in looks(cost.json)]
    skipped = sum("No screenshot" in cost.output for cost in costs)
    print(f"unchanged: {len(alarms)} appearance events in {options.runs} runs of 5 pages,", end=" ")
    print(f"{skipped} runs without a screenshot. The median run: {median_of(costs)}")
    print_costs(folder, scratch, sites)
    failures = len(alarms) + skipped
    for change in ("pushed down", "brand colour", "hero picture", "broken layout"):
        for relay, _ in served.values():
            relay.changes.add(change)
        cost = check(folder)
        found = looks(cost.json)
        failures += "No screenshot" in cost.output
        for name in served:
            own = [event for event in found if event["site"] == name]
            is_right = not own if change == "pushed down" else len(own) == 1
            is_right = is_right and all(is_marked(change, event) for event in own)
            failures += not is_right
            told = "; ".join(event["current_value"] for event in own) or "no appearance event"
            print(f"{change:15}{name:16}{'ok' if is_right else 'FAIL':5}{told}", flush=True)
    return failures


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--software", type=Path, metavar="FOLDER", required=True)
    parser.add_argument("--mkdocs", metavar="PROGRAM", required=True)
    parser.add_argument("--runs", type=int, default=20, help="of the unchanged pages")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the store in this folder")
    with ExitStack() as stack:
        sys.exit(1 if run(parser.parse_args(), stack) else 0)


if __name__ == "__main__":
    main()
