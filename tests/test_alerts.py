"""Events are read as alerts: a block for each page, and the most important first."""

import pytest

from sitewatch.wording.alerts import alert_lines, alerts_of, trimmed
from tests.desks import change

HOME = "https://acme.example"


def moved(old, new):
    return change(
        HOME + old, new if "://" in new else HOME + new, kind="page_moved", source_url=HOME + old
    )


def test_a_page_has_its_address_times_and_proof_once():
    seen = {"evidence_ref": "c0ffee", "previous_observed_at": "2026-03-01T07:00:00.000Z"}
    price = change("$249", "$299", region="Team", priority="high", **seen)
    shared = change(pages=(f"{HOME}/pricing", HOME, f"{HOME}/a"))
    first, second = alerts_of([shared, change(**seen), price])
    assert [line.text for line in alert_lines(first)] == [
        f"{HOME}/pricing, between Sun 2026-03-01 07:00 and Mon 2026-03-02 07:00 UTC",
        "! Team: $249 → $299",
        "  Headline: Old → New",
        "  Proof: sitewatch evidence c0ffee",
    ]
    assert (second.events, second.other_pages) == ([shared], " and 2 other pages")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("/docs/v1/{}", "/docs/v2/{}", "Moved 3 pages: /docs/v1/… → /docs/v2/…"),
        ("/{0}/{0}/", "/en/{0}/{0}/", "Moved 3 pages: /… → /en/…"),
        ("/blog/{0}/{0}.html", "/posts/{}/", "Moved 3 pages: /blog/… → /posts/…"),
        ("/{}", "https://b.example/{}", f"Moved 3 pages: {HOME}/… → https://b.example/…"),
    ],
)
def test_many_moves_under_one_prefix_are_one_line(old, new, line):
    moves = [moved(old.format(name), new.format(name)) for name in "abc"]
    alerts = alerts_of([*moves, moved("/team", "/people")])
    assert [(alert.moves, len(alert.events)) for alert in alerts] == [(line, 3), (None, 1)]


def test_moves_that_share_no_prefix_stay_apart():
    assert len(alerts_of([moved(f"/{name}", f"/new-{name}") for name in "abc"])) == 3


def test_a_busy_page_leaves_room_for_the_others():
    events = [change(after=str(n)) for n in range(100)] + [change(source_url=HOME)]
    assert [len(alert.events) for alert in trimmed(alerts_of(events), 10)] == [9, 1]
