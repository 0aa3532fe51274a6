"""What ranks high, and the conclusion that is drawn."""

import pytest

from sitewatch import compare
from sitewatch.config.model import Site
from sitewatch.content.values import Sighting
from sitewatch.sitewide.events import edit_event
from sitewatch.sitewide.priority import prioritized
from sitewatch.sitewide.robots import robots_change
from sitewatch.urls import address_of
from tests.desks import change
from tests.sites import html

HOME = "https://acme.example/"
URLS = (HOME, f"{HOME}pricing", f"{HOME}docs/a", f"{HOME}docs/b")


def ranks(events, **bodies):
    watched = list(map(address_of, URLS))
    found = prioritized(events, Site(name="acme", url=HOME), lambda: watched, bodies.get)
    return [(event.priority, event.conclusion) for event in found]


def ranks_of_edit(old, new, url=URLS[1], changes=None):
    old, new = old.encode(), new.encode()
    changes = changes or compare(old, new, url).changes
    events = [edit_event("acme", c, url, Sighting("new", ""), Sighting("old", "")) for c in changes]
    return ranks(events, old=old, new=new)


def robots(content, name="robots"):
    return f'<meta name="{name}" content="{content}">'


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


@pytest.mark.parametrize(
    ("old", "new", "conclusion"),
    [
        ("", robots("noindex, follow"), "The page /pricing is now noindex"),
        (robots("index"), robots("NONE", "googlebot"), "The page /pricing is now noindex"),
        (robots("noindex"), robots("noindex, nofollow"), None),
        (robots("noindex"), "", None),
        ("", robots("max-image-preview: none"), None),
        (
            canonical(URLS[1]),
            canonical("https://staging.acme.example/pricing"),
            "The canonical of /pricing now leads off the site, to staging.acme.example",
        ),
        ("", canonical("http://www.acme.example/plans"), None),
        (canonical("https://docs.example/1/"), canonical("https://docs.example/2/"), None),
    ],
)
def test_a_page_that_drops_out_of_search(old, new, conclusion):
    found = ranks_of_edit(html("Plans", head=old), html("Plans", head=new))
    assert found == [("high" if conclusion else "normal", conclusion)]


def test_a_shared_noindex_is_counted_against_the_site():
    event = change(None, "noindex", kind="added", region="robots", layer="site", pages=URLS[1:])
    assert ranks([event]) == [("high", "3 of 4 pages are now noindex")]


@pytest.mark.parametrize(
    ("rules", "barred"),
    [
        ("User-agent: *\nDisallow: /", 4),
        ("User-agent: Googlebot\nDisallow: /docs/", 2),
        ("User-agent: GPTBot\nDisallow: /", 0),
        ("User-agent: *\nDisallow: /cart", 0),
    ],
)
def test_robots_txt_is_judged_by_the_pages_that_it_shuts(rules, barred):
    old = "User-agent: *\nDisallow: /tmp"
    changes = [robots_change(old.encode(), rules.encode())]
    said = f"robots.txt now shuts search engines out of {barred} of 4 pages"
    assert ranks_of_edit(old, rules, changes=changes) == [
        ("high", said) if barred else ("normal", None)
    ]


@pytest.mark.parametrize(
    ("old", "new", "priority"),
    [
        ("$249", "$299", "high"),
        ("In stock", "Sold out", "high"),
        ("$249 a month", "$249 per month", "normal"),
        ("We ship fast.", "Our guide is now available in every language that we speak.", "normal"),
    ],
)
def test_prices_and_availability(old, new, priority):
    pages = (html("Plans", f"<h2>Team</h2><p>{text}</p>") for text in (old, new))
    assert {found for found, _ in ranks_of_edit(*pages)} == {priority}


def test_only_the_start_pages_headline_is_high():
    old = html("Home", "<h2>Why</h2><p>We are fast.</p>")
    new = old.replace("<h1>Home", "<h1>Reports in a day").replace("fast", "honest")
    said = "The start page's headline is now “Reports in a day”"
    assert ranks_of_edit(old, new, HOME) == [("high", said), ("normal", None)]
    assert set(ranks_of_edit(old, new)) == {("normal", None)}


@pytest.mark.parametrize(
    ("fields", "priority"),
    [
        ({"decision": "our terms"}, "high"),
        ({"decision": "our terms", "muted": "a clock"}, "low"),
        ({"kind": "fault", "region": "site"}, "high"),
        ({"kind": "recovered", "region": "site"}, "high"),
        ({"kind": "fault", "region": "page", "source_url": HOME}, "high"),
        ({"kind": "fault", "region": "page", "pages": URLS[1:]}, "high"),
        ({"kind": "fault", "region": "page"}, "normal"),
        (
            {
                "layer": "product",
                "current_value": "High-Availability\nRun it on three or so servers",
            },
            "normal",
        ),
        ({"kind": "link_broken"}, "low"),
    ],
)
def test_other_events(fields, priority):
    assert ranks([change(**fields)]) == [(priority, None)]
