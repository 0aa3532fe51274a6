"""A store of format 1, written while things rotated: the upgrade raises no event and loses none.

To write it anew, copy this file into a checkout of that release, and there run:
python -m tests.store.test_rotating_upgrade tests/store/rotating1.db.gz
"""

import gzip
import json
import sys
import tempfile
from itertools import count
from pathlib import Path

from tests.server import Reply, Server
from tests.sites import html, sentences
from tests.user import User

# The test's server stands in as a proxy, so that the site has the same address in every run.
SITE = "http://127.0.0.1:8123"
GOODS = ["Oar", "Cleat", "Winch", "Shackle", "Fender", "Anchor", "Rope", "Sail", "Buoy", "Mast"]


def publish(server, turns, *, seats=100, day="Monday"):
    """Each fetch of a page shows the next of its `turns`. The day is new in every other one."""

    def serve(path, body, kind="text/html"):
        own = turns()
        server[SITE + path] = lambda _: Reply(body(next(own)), type=kind, etag=False)

    def home(turn):
        picks = (GOODS[(3 * turn + at) % len(GOODS)] for at in range(3))
        items = "".join(f"<li><h3>{name}</h3><p>${len(name)}</p></li>" for name in picks)
        tip = sentences(turn, 1 + turn % 3)
        return html("Home", f"<h2>Tip</h2><p>{tip}</p><h2>Picks</h2><ul>{items}</ul>")

    def pricing(turn):
        price = 10 + 2 * (turn % 2) if turn < 1000 else 15
        plans = f"<div><h3>Solo</h3><p>${price} a month</p></div>"
        plans += f"<div><h3>Team</h3><p id=team>${price}0</p></div>"
        return html("Plans", f"{plans}<p id=seats>{seats} seats</p>")

    def terms(turn):
        return html("Terms", f"<p>We ship on {day if turn % 2 or turn > 4 else 'Monday'}.</p>")

    def data(turn):
        return json.dumps({"tip": sentences(turn, 1), "price": 10 + turn % 2})

    serve("/", home)
    serve("/pricing", pricing)
    serve("/terms", terms)
    serve("/data.json", data, "application/json")


def watch(user, server):
    user.env = {name: value for name, value in user.env.items() if "proxy" not in name.lower()}
    user.env["HTTP_PROXY"] = server.origin
    regions = [
        {"name": "Team", "page": "/pricing", "css": "#team", "kind": "price"},
        {"name": "Seats", "page": "/pricing", "css": "#seats", "kind": "number", "min_change": "5"},
    ]
    user.configure(
        SITE + "/", crawl=False, pages=["/pricing", "/terms", "/data.json"], region=regions
    )


def told(report):
    return {(e["region"], e["previous_value"], e["current_value"]) for e in report["events"]}


def test_what_rotated_goes_on_in_silence_and_is_told_from_its_first_value(user, server):
    file = user.folder / "data" / "sitewatch.db"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress(Path(__file__).with_name("rotating1.db.gz").read_bytes()))
    watch(user, server)
    user.wait(days=4)

    publish(server, lambda: count(6), seats=103, day="Friday")
    assert told(user.check()) == {("Terms", "We ship on Monday.", "We ship on Friday.")}

    user.run("prune")
    publish(server, lambda: count(1000, 0), seats=106, day="Friday")
    report = user.check()
    assert told(report) >= {
        ("Home › Tip", sentences(0, 1), sentences(1000, 2)),
        ("Plans › Solo", "$10 a month", "$15 a month"),
        ("Team", "$100", "$150"),
        ("Seats", "100 seats", "106 seats"),
        ("tip", sentences(0, 1), sentences(1000, 1)),
    }
    assert len(report["events"]) == 5
    [tip] = [event for event in report["events"] if event["region"] == "Home › Tip"]
    assert sentences(0, 1) in user.run("evidence", tip["previous_evidence_ref"]).out


def write_store(to):
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        user = User(Path(folder))
        watch(user, server)
        for start, keys in ((0, {}), (1, {"seats": 102}), (3, {"seats": 103, "day": "Friday"})):
            publish(server, lambda start=start: count(start), **keys)
            user.check()
            user.wait(days=1)
        to.write_bytes(gzip.compress(Path(folder, "data", "sitewatch.db").read_bytes()))


if __name__ == "__main__":
    write_store(Path(sys.argv[1]))
