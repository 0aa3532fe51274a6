"""Edits four sites between runs, kills the runs, and counts what was recorded.

python -m benchmarks.soak [--kills 100] [--seed 1]

One site misbehaves, one has a login and ends its sessions, one is a blog whose listings echo each
new post, and one has screenshots.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing, suppress
from itertools import pairwise, product
from pathlib import Path

import tomlkit

from benchmarks.measuring import PROGRAMS, measure
from sitewatch.content.appearance.screenshot import Screenshot
from sitewatch.store import captures
from sitewatch.store.database import Store
from tests.blog import TAGS, Blog
from tests.intranet import LOGIN, PASSWORD, Intranet
from tests.server import Reply, Server, in_turn
from tests.sites import html, numbered, sentences, urlset

PAGES, CLAUSES, EDITS_A_RUN = numbered(40), 20, 3
WALL = (
    "<title>Just a moment...</title><h1>Checking your browser before accessing the site.</h1>"
    "<p>Enable JavaScript and cookies to continue.</p>"
)
NOTICE = "<title>A word from the team</title><p>We are moving our offices this weekend.</p>"
COLOURS = [(r, g, b) for r in (0, 255) for g in (0, 255) for b in (0, 255)]


class Agreements:
    """Each edit rewrites one clause of one page, and no clause is rewritten twice."""

    def __init__(self, server, dice, paths):
        self.server, self.dice = server, dice
        self.untouched = [(path, clause) for path in paths for clause in range(CLAUSES)]
        dice.shuffle(self.untouched)
        self.payers = {}  # by place
        # The same new word on three pages would rightly be told as one edit.
        self.names = map("".join, product(["ka", "lo", "mi", "ne", "ru", "ta"], repeat=4))
        self.planted = []

    def edit(self):
        """Returns the edited paths."""
        places = [self.untouched.pop() for _ in range(min(EDITS_A_RUN, len(self.untouched)))]
        for path, clause in places:
            before = self._clause(path, clause)
            self.payers[path, clause] = next(self.names)
            self.planted.append((self.server.url(path), before, self._clause(path, clause)))
        return [path for path, _ in places]

    def text(self, path):
        return "".join(
            f"<h2>Part {n}</h2><p>{sentences(f'{path}{n}', 1)}</p><p>{self._clause(path, n)}</p>"
            for n in range(CLAUSES)
        )

    def errors(self, events, store):
        told = Counter((e["source_url"], e["previous_value"], e["current_value"]) for e in events)
        return {
            "edits lost": sum(not told[edit] for edit in self.planted),
            "edits repeated": sum(told[edit] > 1 for edit in self.planted),
            "false changes": sum(told[edit] for edit in told.keys() - set(self.planted)),
        }

    def _clause(self, path, clause):
        payer = self.payers.get((path, clause), "buyer")
        return f"Under clause {clause} of agreement {path[1:]} the {payer} pays."


class Unruly(Agreements):
    def __init__(self, server, dice):
        super().__init__(server, dice, PAGES)
        self.keys = {}
        self.dates = dict.fromkeys(PAGES, "2026-01-01")
        self.misbehaviours = Counter()

    def edit(self):
        self.dates |= dict.fromkeys(super().edit(), f"{2026 + len(self.planted)}-01-01")

    def publish(self):
        self.server["/"] = html("Home", links=PAGES)
        self.server["/sitemap.xml"] = urlset(self.server, self.dates)
        for path in PAGES:
            self.server[path] = html(path, self.text(path))

    def misbehave(self):
        if self.dice.random() < 0.08:
            outage = self.dice.choice([NOTICE, Reply(status=500), Reply(status=404)])
            self.server.replies |= dict.fromkeys(["/", *PAGES], outage)
            self.misbehaviours["whole site down"] += 1
            return
        for path in self.dice.sample(PAGES, 8):
            page = self.server[path]
            name, reply = self.dice.choice(list(self._faults(page).items()))
            # Some strike only the fetch that is to confirm an edit.
            self.server[path] = self.dice.choice([reply, reply, in_turn(page, reply)])
            self.misbehaviours[name] += 1

    def _faults(self, page):
        cut = self.dice.randrange(1, len(page) - len("</body></html>"))
        head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
        return {
            "500": Reply(page, status=500),
            "429": Reply(status=429),
            "wall": WALL,
            "cut off": Reply(page, cut_at=cut, etag=False),
            "cut off, no length": Reply(raw=(head + page[:cut]).encode()),
        }


class SignedIn(Agreements):
    """Only members see the clauses. A visitor gets the rest of each page, with a 200."""

    def __init__(self, server, dice):
        self.intranet, self.keys = Intranet(server, pages=20), {"login": LOGIN}
        super().__init__(server, dice, self.intranet.texts)

    def publish(self):
        self.intranet.ends_sessions_at = None
        self.intranet.texts = {path: self.text(path) for path in self.intranet.texts}

    def misbehave(self):
        if self.dice.random() < 0.2:
            self.intranet.sessions.clear()
        if self.dice.random() < 0.3:
            self.intranet.ends_sessions_at = self.dice.choice(list(self.intranet.texts))

    def errors(self, events, store):
        digests = store.column("SELECT digest FROM captures")
        stored = [store.path.read_bytes(), *(captures.body_of(store, each) for each in digests)]
        secrets = [secret.encode() for secret in (PASSWORD, *self.intranet.issued)]
        return super().errors(events, store) | {
            "secrets stored": sum(any(secret in each for each in stored) for secret in secrets),
            "links that act followed": sum(
                p in ("/logout", "/admin/") for p in self.server.paths()
            ),
        }


class Echoing:
    def __init__(self, server, dice):
        self.server, self.dice, self.keys = server, dice, {}
        self.blog, self.planted = Blog(server), []

    def edit(self):
        if self.dice.random() < 0.3:
            self.blog.write(f"Letter {len(self.planted)}", self.dice.choice(TAGS))
            self.planted.append(self.server.url(self.blog.posts[0].path))

    def publish(self):
        self.blog.build()

    def misbehave(self):
        """It does not."""

    def errors(self, events, store):
        new = Counter(store.column("SELECT source_url FROM event_log WHERE kind = 'page_new'"))
        # A quick run cannot know the post that a teaser stands for.
        in_full_runs = """SELECT source_url FROM event_log JOIN site_runs USING (site, run_id)
            WHERE site = 'Echoing' AND muted IS NULL AND instr(modes, 'full')"""
        orphans = "SELECT id FROM event_log WHERE follows NOT IN (SELECT id FROM event_log)"
        return {
            "posts not recorded exactly once": sum(new[url] != 1 for url in self.planted),
            "echoes told": sum(url not in self.planted for url in store.column(in_full_runs)),
            "echoes without their cause": len(store.column(orphans)),
        }


class Pictured:
    """Each edit repaints a banner, and leaves the text alone."""

    def __init__(self, server, dice):
        self.server, self.dice = server, dice
        self.keys = {"crawl": False, "screenshots": True}
        self.colour, self.planted = COLOURS[0], []

    def edit(self):
        if self.dice.random() < 0.5:
            self.colour = self.dice.choice([each for each in COLOURS if each != self.colour])
            self.planted.append(self.colour)

    def publish(self):
        self.server["/"] = html(
            "Shop", "<div id=banner></div>", head="<link rel=stylesheet href=/s>"
        )
        box = "position: absolute; top: 400px; left: 0; width: 400px; height: 100px"
        self.server["/s"] = Reply(
            f"#banner {{{box}; background: rgb{self.colour}}}", type="text/css"
        )

    def misbehave(self):
        if self.dice.random() < 0.1:
            self.server["/s"] = Reply(status=503)

    def errors(self, events, store):
        def colour(ref):
            return Screenshot.read(captures.body_of(store, ref)).pixels.getpixel((200, 450))

        told = [(colour(e["previous_screenshot_ref"]), colour(e["screenshot_ref"])) for e in events]
        # Each event starts from the colour that the one before it ended in.
        chain = [(None, COLOURS[0]), *told, (self.colour, None)]
        return {
            "looks lost or repeated": sum(one[1] != other[0] for one, other in pairwise(chain)),
            "false looks": sum(was == now for was, now in told),
        }


def run(folder, server, mode, kill_after=None):
    """Gives the exit status, and the seconds from the first request to the end."""
    server.log.clear()
    command = [PROGRAMS / "sitewatch", "check", "--mode", mode]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **quiet) as process:
        while not server.log and process.poll() is None:
            time.sleep(0.002)
        began = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            process.wait(kill_after)
        process.kill()
        errors = process.communicate()[1]
    if "Traceback" in errors or process.returncode not in (0, 1, -9):
        sys.exit(f"A run ended with {process.returncode}:\n{errors}")
    return process.returncode, time.monotonic() - began


def ask_store(folder, sql):
    with closing(sqlite3.connect(folder / "data" / "sitewatch.db")) as store:
        return store.execute(sql).fetchone()[0]


def soak(folder, sites, dice, kills):
    runs, lengths = Counter(), {}
    while runs.total() - runs["ended"] < kills:
        for site in sites:
            site.edit()
            site.publish()
            site.misbehave()
        mode = dice.choice(["full", "full", "quick", "discover"])
        is_doomed = mode in lengths and dice.random() < 0.8
        stored = ask_store(folder, "SELECT count(*) FROM site_runs")
        # Squared, or most would come after the commit, while Python shuts down.
        kill_after = dice.random() ** 2 * lengths[mode] if is_doomed else None
        status, seconds = run(folder, sites[0].server, mode, kill_after)
        if status == -9:
            committed = ask_store(folder, "SELECT count(*) FROM site_runs") - stored
            runs[f"killed after {committed} of {len(sites)} commits"] += 1
        else:
            runs["ended"] += 1
            lengths[mode] = seconds
    return runs


def count(folder, sites, events, receiver):
    """What must be zero for the soak to pass."""
    errors, news = Counter(), [e for e in events if e["kind"] not in ("fault", "recovered")]
    with Store(folder / "data") as store:
        for site in sites:
            errors.update(site.errors([e for e in news if e["site"] == name_of(site)], store))
    stories = defaultdict(list)
    for event in events:
        if event["kind"] in ("fault", "recovered"):
            stories[event["source_url"], event["region"]].append(event["kind"])
    delivered = {e["id"] for post in receiver.log for e in _events_in(post.body)}
    return {
        **errors,
        "faults without exactly one recovery": sum(
            story != ["fault", "recovered"] * (len(story) // 2) for story in stories.values()
        ),
        "events not delivered": sum(event["id"] not in delivered for event in events),
    }


def name_of(site):
    return type(site).__name__


def _events_in(body):
    """None, if the run was killed as it sent them."""
    with suppress(ValueError):
        return json.loads(body)["events"]
    return []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # A browser that is killed leaves its profile behind.
        os.environ.update(SITE_PASSWORD=PASSWORD, TMPDIR=str(folder))
        dice, receiver = random.Random(options.seed), stack.enter_context(Server())
        kinds = (Unruly, SignedIn, Echoing, Pictured)
        sites = [kind(stack.enter_context(Server()), dice) for kind in kinds]
        receiver["/"] = "Thanks"
        document = {
            "defaults": {"delay": 0, "retries": 0},
            "site": [{"name": name_of(s), "url": s.server.url(), **s.keys} for s in sites],
            "route": [{"name": "everything", "webhook": receiver.url()}],
        }
        (folder / "sitewatch.toml").write_text(tomlkit.dumps(document))

        def check_in_peace():
            for site in sites:
                site.publish()
            measure(folder, "sitewatch", "check")

        check_in_peace()
        runs = soak(folder, sites, dice, options.kills)
        check_in_peace()
        events = measure(folder, "sitewatch", "events", "--json").json
        errors = count(folder, sites, events, receiver)
        echoes = ask_store(folder, "SELECT count(follows) FROM event_log")
        integrity = ask_store(folder, "PRAGMA integrity_check")
    print("Runs:", dict(sorted(runs.items())))
    print("Misbehaviours:", dict(sites[0].misbehaviours))
    print("Sign-ins:", len(sites[1].intranet.issued))
    print("Planted edits:", {name_of(site): len(site.planted) for site in sites})
    print("Events:", dict(Counter(event["kind"] for event in events)), "and", echoes, "echoes")
    print("Errors:", errors)
    print("Integrity check:", integrity)
    sys.exit(int(any(errors.values()) or integrity != "ok"))


if __name__ == "__main__":
    main()
