"""Which links are actions, and how a link's query is sent."""

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, extract
from sitewatch.crawl.links import links_of

URL = "https://example.org/shop/"


def version_of(markup, encoding="utf-8", rules=None):
    page = f"<title>Shop</title><main><h1>Shop</h1><p>We sell tea.</p></main>{markup}"
    body = page.encode(encoding, "xmlcharrefreplace")
    return extract(Capture(URL, body, f"text/html; charset={encoding}"), rules or PageRules())


@pytest.mark.parametrize(
    "mark",
    [
        'data-method="delete"',
        'DATA-METHOD="POST"',
        'data-turbo-method="patch"',
        'data-confirm="Sure?"',
        'data-method="get" data-confirm="Sure?"',
        "data-turbo-confirm",
        'hx-post="/x"',
        'data-hx-delete="/x"',
        "onclick=\"return confirm('Sure?')\"",
        'onclick="return confirmDelete(7)"',
        'onclick="event.preventDefault(); form.submit()"',
    ],
)
def test_a_marked_link_is_an_action(mark):
    version = version_of(f'<a href="7?x=1#top" {mark}>Go</a><a href="8">Other</a>')
    assert version.action_links == (f"{URL}7?x=1",)
    assert version.links == ("7?x=1", "8")


@pytest.mark.parametrize(
    "link",
    [
        '<a href="7" data-method="GET">Go</a>',
        '<a href="7" hx-get="7">Go</a>',
        '<a href="7" onclick="track(\'confirmation\')">Go</a>',
        '<a href="#" data-method="post">Go</a>',
        '<a href="http://[" data-method="post">Go</a>',
        '<a href="7">Show</a><a href="7" data-method="delete" data-confirm="Sure?">Destroy</a>',
    ],
)
def test_other_links_are_not(link):
    assert version_of(link).action_links == ()


def test_a_link_that_asks_stays_an_action_beside_a_plain_one_and_outside_select():
    links = '<a href="7">x</a><a href="7" data-confirm="Sure?">Remove</a>'
    assert version_of(links, rules=PageRules(select=("main",))).action_links == (f"{URL}7",)


@pytest.mark.parametrize(
    ("encoding", "query"),
    [
        ("windows-1251", "%F7%E0%E9"),
        ("utf-8", "%D1%87%D0%B0%D0%B9"),
        ("utf-16", "%D1%87%D0%B0%D0%B9"),
        ("windows-1252", "%26%231095%3B%26%231072%3B%26%231081%3B"),
    ],
)
def test_a_query_is_in_the_encoding_of_its_page_and_a_path_in_utf_8(encoding, query):
    version = version_of('<a href="/я?q=чай&amp;p=%41">Tea</a>', encoding)
    assert links_of(version, URL, ()).urls == (f"https://example.org/%D1%8F?q={query}&p=%41",)
