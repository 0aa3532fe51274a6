"""Edits a misbehaving site between runs, kills the runs, and counts what was recorded.

python -m benchmarks.soak [--kills 100] [--seed 1]
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from pathlib import Path

import tomlkit

from benchmarks.measuring import PROGRAMS, measure
from tests.server import Reply, Server, in_turn
from tests.sites import html, numbered, sentences, urlset

PAGES, CLAUSES, EDITS_A_RUN = numbered(40), 20, 3
WALL = (
    "<title>Just a moment...</title><h1>Checking your browser before accessing the site.</h1>"
    "<p>Enable JavaScript and cookies to continue.</p>"
)
NOTICE = "<title>A word from the team</title><p>We are moving our offices this weekend.</p>"


class Site:
    """Each edit rewrites one clause of one page, and no clause is rewritten twice."""

    def __init__(self, server, dice):
        self.server, self.dice = server, dice
        self.untouched = [(path, clause) for path in PAGES for clause in range(CLAUSES)]
        dice.shuffle(self.untouched)
        self.edited = set()
        self.planted = []
        self.dates = dict.fromkeys(PAGES, "2026-01-01")
        self.misbehaviours = Counter()

    def edit(self):
        for _ in range(min(EDITS_A_RUN, len(self.untouched))):
            path, clause = place = self.untouched.pop()
            before = self._clause(path, clause)
            self.edited.add(place)
            self.planted.append((self.server.url(path), before, self._clause(path, clause)))
            self.dates[path] = f"{2026 + len(self.planted)}-01-01"

    def publish(self):
        self.server["/"] = html("Home", links=PAGES)
        self.server["/sitemap.xml"] = urlset(self.server, self.dates)
        for path in PAGES:
            parts = (
                f"<h2>Part {n}</h2><p>{sentences(f'{path}{n}', 1)}</p>"
                f"<p>{self._clause(path, n)}</p>"
                for n in range(CLAUSES)
            )
            self.server[path] = html(path, "".join(parts))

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

    def _clause(self, path, clause):
        payer = "seller" if (path, clause) in self.edited else "buyer"
        return f"Under clause {clause} of agreement {path[1:]} the {payer} pays."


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


def soak(folder, site, kills):
    dice, runs, lengths = site.dice, Counter(), {}
    while runs["killed before their commit"] + runs["killed after their commit"] < kills:
        site.edit()
        site.publish()
        site.misbehave()
        mode = dice.choice(["full", "full", "quick", "discover"])
        is_doomed = mode in lengths and dice.random() < 0.8
        stored = ask_store(folder, "SELECT count(*) FROM site_runs")
        # Squared, or most would come after the commit, while Python shuts down.
        kill_after = dice.random() ** 2 * lengths[mode] if is_doomed else None
        status, seconds = run(folder, site.server, mode, kill_after)
        if status == -9:
            is_stored = ask_store(folder, "SELECT count(*) FROM site_runs") > stored
            runs[f"killed {'after' if is_stored else 'before'} their commit"] += 1
        else:
            runs["ended"] += 1
            lengths[mode] = seconds
    return runs


def count(site, events, receiver):
    """What must be zero for the soak to pass."""
    others = [e for e in events if e["kind"] not in ("fault", "recovered")]
    recorded = Counter((e["source_url"], e["previous_value"], e["current_value"]) for e in others)
    stories = defaultdict(list)
    for event in events:
        if event["kind"] in ("fault", "recovered"):
            stories[event["source_url"], event["region"]].append(event["kind"])
    delivered = {e["id"] for post in receiver.log for e in _events_in(post.body)}
    return {
        "edits lost": sum(not recorded[edit] for edit in site.planted),
        "edits repeated": sum(recorded[edit] > 1 for edit in site.planted),
        "false changes": sum(recorded[edit] for edit in recorded.keys() - set(site.planted)),
        "faults without exactly one recovery": sum(
            story != ["fault", "recovered"] * (len(story) // 2) for story in stories.values()
        ),
        "events not delivered": sum(event["id"] not in delivered for event in events),
    }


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
    with Server() as server, Server() as receiver, tempfile.TemporaryDirectory() as name:
        folder, site = Path(name), Site(server, random.Random(options.seed))
        receiver["/"] = "Thanks"
        document = {
            "site": [{"url": server.url(), "delay": 0, "retries": 0}],
            "route": [{"name": "everything", "webhook": receiver.url()}],
        }
        (folder / "sitewatch.toml").write_text(tomlkit.dumps(document))
        site.publish()
        measure(folder, "sitewatch", "check")
        runs = soak(folder, site, options.kills)
        site.publish()
        measure(folder, "sitewatch", "check")
        events = measure(folder, "sitewatch", "events", "--json").json
        errors = count(site, events, receiver)
        integrity = ask_store(folder, "PRAGMA integrity_check")
    print("Runs:", dict(runs))
    print("Misbehaviours:", dict(site.misbehaviours))
    print("Planted edits:", len(site.planted))
    print("Events:", dict(Counter(event["kind"] for event in events)))
    print("Errors:", errors)
    print("Integrity check:", integrity)
    sys.exit(int(any(errors.values()) or integrity != "ok"))


if __name__ == "__main__":
    main()
