"""Collapses that a pair of HTML files cannot show. The others are in pairs/."""

import json

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, extract, screen
from tests.content.pages import INTRO, page

MENU = '<nav><a href="/">Home</a> <a href="/shop">Shop</a> <a href="/yard">Yard</a></nav>'
TRANSLATED = '<nav><a href="/">Koti</a> <a href="/shop">Puoti</a> <a href="/yard">Telakka</a></nav>'
PAGE = page("<p>Open daily.</p>", above=MENU)
NOTICE = "<title>Hetkinen</title><p>Palaamme pian.</p>"
SHEET = '<link rel="stylesheet" href="/a.css">'
STOCK = json.dumps({"ropes": list(range(500))})


def read(body, **rules):
    declared = {"<": "text/html; charset=utf-8", "{": "application/json"}.get(body[0], "text/plain")
    capture = Capture("https://example.org/a", body.encode(), declared)
    return extract(capture, PageRules(**rules))


@pytest.mark.parametrize(
    ("before", "after", "is_wall"),
    [
        (PAGE, "Palaamme pian.", True),
        (PAGE, '{"viesti": "Palaamme pian"}', True),
        (STOCK, NOTICE, True),
        (STOCK, '{"ropes": []}', False),
        ("Open\n" * 500, "Shut", False),
        ("Open", "Too Many Requests\n", True),
        (f"<title>Harbour</title>{INTRO * 12}", NOTICE, True),
        (f"<title>Hetkinen</title>{INTRO * 12}", NOTICE, False),
        (page(INTRO * 9, above=MENU), f"{TRANSLATED}<main>Suljettu.</main>", False),
        (SHEET + page(INTRO * 12, below="<footer>© Harbour</footer>"), SHEET + NOTICE, True),
        (SHEET + page(INTRO * 2, below="<footer>© Harbour</footer>"), SHEET + NOTICE, False),
        (NOTICE, PAGE, False),  # a launch is news
        ("<h1>Bad Gateway</h1><p>Node 1</p>", "<h1>Bad Gateway</h1><p>Node 2</p>", False),
        ("<h1>Down for maintenance</h1>", "<h1>Bad Gateway</h1>", True),
    ],
    ids=range(14),
)
def test_a_page_against_its_baseline(before, after, is_wall):
    assert bool(screen(read(after), read(before))) is is_wall


@pytest.mark.parametrize("rules", [{"select": ("p",)}, {"ignore": ("nav",)}])
def test_the_whole_page_counts_whatever_part_is_watched(rules):
    assert screen(read(NOTICE, **rules), read(PAGE, **rules))
    assert not screen(read(f"{MENU}<main><p>Shut.</p></main>", **rules), read(PAGE, **rules))


def test_a_wall_shows_the_start_of_its_text_on_one_line():
    wall = screen(read(NOTICE + "<pre>a\nb</pre>" * 200), read(PAGE))
    assert "“Palaamme pian. a b a b" in wall.message and wall.message.endswith("…”")
    assert len(wall.message) < 450
