"""A site's tree and reports, a page's past, and captures of every format."""

import random

from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.web.sites import PER_LEVEL, page_tree
from tests.server import Reply
from tests.sites import html, publish

SITE = "/site?name=acme"


def test_the_tree_marks_what_came_went_and_moved(user, server, visitor):
    user.configure(server.url())
    paths = publish(server, "/docs/stays", "/docs/goes", "/docs/moves", "/about", "/team")
    user.check()
    server["/"] = html("Home", links=[*paths, "/docs/comes", "/never"])
    server["/docs/comes"], server["/docs/moved"] = html("Newcomer"), server["/docs/moves"]
    server.redirect("/docs/moves", "/docs/moved")
    del server["/docs/goes"]
    run_id = user.check()["run_id"]
    assert visitor.texts(SITE, "summary") == ["docs/ 4 pages 1 new 1 missing 1 moved"]
    marked = {
        mark: visitor.texts(f"{SITE}&mark={mark}", ".tree a")
        for mark in ("new", "missing", "moved")
    }
    assert marked == {"new": ["docs/comes"], "missing": ["docs/goes"], "moved": ["docs/moves"]}
    assert visitor.texts(f"{SITE}&q=NEWCOMER", ".tree a") == ["docs/comes"]
    assert visitor.texts(f"{SITE}&q=%25", ".tree a") == []
    assert "404 /never on /" in visitor.texts(SITE, ".lines li")
    report = visitor.link(SITE, "a[href^='/reports/']")
    assert visitor.client.get(visitor.link(report, "a[href$='.json']")).json["run_id"] == run_id
    assert "/docs/stays" in visitor.texts(report, "#unchanged a", list="unchanged")
    assert visitor.texts(report, "li", site="other") == []
    next((user.folder / "data" / "reports").glob(f"*{run_id}.json")).write_text("{}")
    assert "sitewatch report --since" in visitor.open(report, 503).text()
    visitor.open("/reports/*", 404)
    for link in visitor.open(SITE).css(".tree a"):
        visitor.open(link.attrs["href"])
    user.wait(days=8)
    assert visitor.texts(f"{SITE}&mark=new", ".tree a") == []


def test_opening_every_folder_reaches_every_page_once(tmp_path):
    dice = random.Random(6)
    names = ["a", "a-b", "a.html", "b", "", "x?to=/a/b", "%C3%A9"]
    keys = {f"one.test/flat/{number}" for number in range(2 * PER_LEVEL + 5)}
    keys |= {
        "/".join(
            [dice.choice(["one.test", "two.test"]), *dice.choices(names, k=dice.randint(1, 9))]
        )
        for _ in range(600)
    }

    def reached(branches):
        for branch in branches:
            if branch.node.doc_id:
                yield branch.node.key
            else:
                inside = list(
                    reached(branch.branches) if branch.branches else walk(branch.node.key)
                )
                assert len(inside) == branch.node.pages
                yield from inside

    def walk(folder, start=""):
        level = page_tree(store, "acme", "", folder=folder, start=start)
        yield from reached(level.branches)
        if level.next_start:
            yield from walk(folder, level.next_start)

    with Store(tmp_path) as store, store.transaction():
        for key in keys:
            pages.save(store, Page(doc_id=key, site="acme", key=key, url=f"http://{key}"))
        assert list(walk(None)) == sorted(keys)


def test_a_page_shows_its_series_and_any_two_versions(user, server, visitor):
    region = {"name": "Team price", "css": ".price", "kind": "price"}
    user.configure(server.url(), region=[region])
    for price, days in ((10, 30), (12, 30), (15, 14)):
        terms = f"<h2>Refunds</h2><p>Ask us first. We refund within {days} days. Mind the gap.</p>"
        server["/"] = html("Home", f'<p class="price">${price}</p>{terms}')
        user.check()
    page = visitor.link(SITE, ".tree a")
    assert visitor.open(page).css_first("svg.chart").attrs["aria-label"] == "Team price: 10, 12, 15"
    assert len(visitor.texts(page, "[aria-label='List of checks'] tbody tr")) == 3
    assert visitor.texts(f"{page}/compare", "del, ins", before=1, after=2) == ["10", "12"]
    assert sorted(visitor.texts(f"{page}/compare", "ins", before=1, after=3)) == ["14", "15"]
    assert "from 1 to 3" in visitor.open(f"{page}/compare", 400, before=7).text()

    event = visitor.link("/", ".entry h3 a", q="refund")
    [inline] = visitor.texts(event, ".diff")
    assert "Ask us first. We refund within 3014 days. Mind the gap." in inline
    assert visitor.texts(event, ".split > div:first-child :is(del, ins)", diff="split") == ["30"]

    user.write_config({})
    for view in (event, page, f"{page}/compare"):
        assert "acme" in visitor.open(view).text()


def test_the_context_is_of_the_place_that_changed(user, server, visitor):
    user.configure(server.url())
    for late in ("Closed", "Open"):
        days = [("Monday", "Open"), *((f"Day {n}", "Shut") for n in range(5)), ("Sunday", late)]
        server["/"] = html("Hours", "".join(f"<h2>{day}</h2><p>{is_}</p>" for day, is_ in days))
        user.check()
    [context] = visitor.texts(visitor.link("/", ".entry h3 a"), ".diff")
    assert "Sunday" in context
    assert "Monday" not in context


def test_an_edit_that_pages_share_is_listed_with_each(user, server, visitor):
    user.configure(server.url())
    paths = publish(server, "/a", "/b", "/c")
    for version in ("2.1", "2.2"):
        for path in paths:
            server[path] = html(path, f"<h2>Needs</h2><p>It needs version {version} or later.</p>")
        user.check()
    page = visitor.link(f"{SITE}&q=/c", ".tree a")
    [entry] = visitor.texts(page, ".entry")
    assert "and 2 other pages" in entry


def test_captures_of_other_formats_and_encodings_are_legible(user, server, visitor):
    user.configure(server.url(), crawl=False, pages=["/data"])
    server["/"] = Reply(html("Цены").encode("cp1251"), type="text/html; charset=windows-1251")
    server["/data"] = Reply('{"plan": "<b>Team</b>"}', type="application/json")
    user.check()
    (home, as_html), (data, as_json) = user.query(
        "SELECT doc_id, capture FROM versions ORDER BY source_url"
    )
    assert visitor.texts(f"/captures/{as_html}/frame", "h1", mark="[[") == ["Цены"]
    assert visitor.texts(f"/captures/{as_json}/frame", "pre") == ['{"plan": "<b>Team</b>"}']
    assert visitor.client.get(f"/captures/{as_html}/download").data == server["/"].body
    assert "json or xpath" in visitor.open(f"/pages/{data}/watch", 400).text()
    visitor.open(f"/pages/{home}/watch")
    for gone in ("/captures/abcdef0", "/pages/none", "/events/none", "/site?name=none"):
        visitor.open(gone, 404)


def test_an_unusable_url_is_explained_and_kept_in_the_form(user, visitor):
    shown = visitor.send("/sites", 400, url="ftp://acme.test/")
    assert "http" in shown.css_first("[role=alert]").text()
    assert shown.css_first("input[name=url]").attrs["value"] == "ftp://acme.test/"
    assert not user.config.exists()


def test_a_site_that_max_pages_cuts_says_so_until_it_has_room(user, server, visitor):
    def views_that_tell():
        paths = ("/", "/sites", "/site?name=acme")
        return ["max_pages" in " ".join(visitor.texts(path, "main")) for path in paths]

    publish(server, "/a", "/b")
    user.configure(server.url(), max_pages=2)
    user.check()
    user.check("quick")
    assert views_that_tell() == [True] * 3
    user.configure(server.url())
    user.check()
    assert views_that_tell() == [False] * 3
