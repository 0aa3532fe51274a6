"""A store that a release wrote opens whole, and the next run goes on from it.

To add a release's store, copy this file into a checkout of that release, and there run:
python -m tests.store.test_releases tests/store/formatN.db.gz
"""

import gzip
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from sitewatch.store import held
from sitewatch.store.database import Store
from sitewatch.web.queries import EventFilter, newest_events
from tests.documents import odf
from tests.server import Reply, Server
from tests.sites import html, news
from tests.user import User

# The test's server stands in as a proxy, so that the site has the same address in every run.
SITE = "http://127.0.0.1:8123"
STORES = sorted(Path(__file__).parent.glob("format*.db.gz"))


def publish(server, price, *, later=False):
    def serve(path, reply):
        server[SITE + path] = reply

    guide = "/handbook" if later else "/guide"
    links = ["/pricing", guide, "/terms", "/down", "/broken"]
    serve("/", html("Home", links=links, footer=f"{price} visitors"))
    serve("/pricing", html("Plans", f'<p id="team">Team costs ${price}.</p>'))
    serve(guide, html("Guide"))
    serve("/terms", Reply(status=404) if later else html("Terms"))
    serve("/down", Reply(status=500) if later else html("Down"))
    serve("/robots.txt", Reply("User-agent: *\nDisallow: /private", type="text/plain"))
    serve("/sitemap.xml", Reply(f"{SITE}/\n{SITE}/pricing", type="text/plain"))
    if later:
        serve("/guide", Reply(status=301, headers={"Location": guide}))


def watch(user, server):
    user.env = {name: value for name, value in user.env.items() if "proxy" not in name.lower()}
    user.env["HTTP_PROXY"] = server.origin
    user.configure(SITE + "/", region=[{"name": "Team price", "page": "/pricing", "css": "#team"}])


def rows(db, columns):
    return {
        table: sorted(db.execute(f"SELECT {', '.join(names)} FROM {table}"), key=repr)
        for table, names in columns.items()
    }


def test_an_office_file_that_format_1_skipped_is_baselined(user, server):
    file = user.folder / "data" / "sitewatch.db"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress(STORES[0].read_bytes()))
    with closing(sqlite3.connect(file)) as db, db:
        skip = "UPDATE page_states SET state = 'skipped', result = 'no_document' WHERE url = ?"
        assert db.execute(skip, [SITE + "/broken"]).rowcount == 1
    watch(user, server)
    user.wait(days=2)
    publish(server, 59, later=True)
    server[SITE + "/broken"] = Reply(odf("text", "<text:p>Hello</text:p>"), type=None)
    report = user.check()
    assert SITE + "/broken" in [page["url"] for page in report["baselined"]]
    assert report["new_pages"] == []


def test_the_events_of_format_1_are_searched_and_accepted_like_new_ones(tmp_path):
    (tmp_path / "sitewatch.db").write_bytes(gzip.decompress(STORES[0].read_bytes()))
    with closing(sqlite3.connect(tmp_path / "sitewatch.db")) as db, db:
        db.execute("UPDATE event_log SET decision = 'Łódź: €2,990' WHERE region = 'Team price'")
        db.execute("UPDATE news SET pending = kind = 'changed'")
    with Store(tmp_path) as store:
        [event] = newest_events(store, EventFilter(text="lodz €2990", held=True), 9)
        assert held.accept_events(store, [event.id]).pages == [event.doc_id]


@pytest.mark.parametrize("stored", STORES, ids=lambda path: path.name)
def test_a_released_store_opens_whole_and_the_next_run_compares_with_it(user, server, stored):
    file = user.folder / "data" / "sitewatch.db"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress(stored.read_bytes()))
    with closing(sqlite3.connect(file)) as db:
        tables = "SELECT name FROM sqlite_master WHERE type != 'index' AND type != 'trigger'"
        rebuilt = re.compile("migrations|event_characters")
        names = [name for (name,) in db.execute(tables) if not rebuilt.search(name)]
        columns = {n: [f'"{c[1]}"' for c in db.execute(f"PRAGMA table_info({n})")] for n in names}
        before = rows(db, columns)
    watch(user, server)
    user.wait(days=2)

    kinds = {event["kind"] for event in user.events()}
    assert kinds == {"changed", "page_moved", "page_missing"}
    with closing(sqlite3.connect(file)) as db:
        assert rows(db, columns) == before
    first = user.json("history", f"{SITE}/pricing")["versions"][0]
    assert "$10" in user.run("evidence", first["evidence_ref"]).out

    publish(server, 14, later=True)
    report = user.check()
    [edit] = [event for event in report["events"] if event["kind"] == "changed"]
    assert (edit["region"], edit["previous_amount"], edit["current_amount"]) == (
        "Team price",
        "12",
        "14",
    )
    assert (report["baselined"], news(report).get("new_pages")) == ([], None)


def write_store(to):
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        user = User(Path(folder))
        watch(user, server)
        publish(server, 10)
        user.check()
        user.wait(days=1)
        publish(server, 12, later=True)
        user.check("full", "--hold")
        to.write_bytes(gzip.compress(Path(folder, "data", "sitewatch.db").read_bytes()))


if __name__ == "__main__":
    write_store(Path(sys.argv[1]))
