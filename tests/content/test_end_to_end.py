import pytest

import sitewatch
from sitewatch.config.model import PageRules, Region
from tests.server import Reply, in_turn
from tests.sites import html

PRICE = {"name": "Team price", "css": "#r", "kind": "price"}


def reported(template, before, after, **keys):
    bodies = (html("Plans", template.replace("@", value)).encode() for value in (before, after))
    result = sitewatch.compare(*bodies, rules=PageRules(regions=(Region(name="R", **keys),)))
    return ["R" if change.named else change.region for change in result.changes]


@pytest.mark.parametrize(
    ("template", "keys"),
    [
        ("<p>Team costs <b id=r>$@</b> a month. Ask us.</p>", {"css": "#r", "kind": "price"}),
        ("<p>Only <span id=r>$<b>@</b><sup>99</sup></span> today</p>", {"css": "#r"}),
        ("<p id=r>$@<small>/mo</small></p>", {"xpath": "//p[@id='r']/text()"}),
        ("<p><a id=r href=/fees-@.pdf>Fees</a></p>", {"css": "#r", "attr": "href"}),
        ("<div><img alt=Ajax><img alt=Bolt><img alt=Cove@></div>", {"css": "img", "kind": "list"}),
        ("<p>For <a class=i>A1</a>, <a class=i>A@</a></p>", {"css": ".i", "kind": "list"}),
        ('<script type="application/ld+json">{"p":"@.00"}</script><p>$@</p>', {"json": "p"}),
    ],
)
def test_a_regions_edit_is_reported_once(template, keys):
    assert reported(template, "5", "6", **keys) == ["R"]


def test_a_new_row_in_a_region_is_reported_once():
    table = "<table id=r><tr><th>Plan<th>Price<tr><td>Solo<td>$1</tr>@</table>"
    assert reported(table, "", "<tr><td>Team<td>$5", css="#r") == ["R"]


@pytest.mark.parametrize("team", ["<p id=r>$@</p>", "<p>Now <b id=r>$@</b></p>"])
def test_the_same_edit_elsewhere_is_still_reported(team):
    assert reported(f"<h2>Solo</h2><p>$@</p><h2>Team</h2>{team}", "5", "6", css="#r") == [
        "R",
        "Plans › Solo",
    ]


def told(report):
    return [(e["region"], e["previous_value"], e["current_value"]) for e in report["events"]]


@pytest.mark.parametrize("lead", ["Team:", "For each of the people in it, a team pays"])
def test_small_moves_add_up_and_two_variants_are_one_event(server, user, lead):
    def priced(price):
        return Reply(html("Plans", f"<p>{lead} <b id=r>${price}</b></p>"), etag=False)

    def check(reply):
        server["/"] = reply
        return told(user.check())

    user.configure(server.url(), crawl=False, region=[{**PRICE, "min_change": "5%"}])
    assert check(priced(100)) == check(priced(103)) == []
    assert check(priced(106)) == [("Team price", "$100", "$106")]
    assert check(in_turn(priced(150), priced(106))) == [("Team price", "$106", "$150 or $106")]
    assert check(in_turn(priced(106), priced(150))) == []
    assert check(priced(150)) == [("Team price", "$106", "$150")]


def test_json_with_a_field_that_never_holds_still(server, user):
    def answer(seats, tip):
        return Reply(f'{{"seats": {seats}, "tip": "{tip}"}}', type="application/json", etag=False)

    user.configure(server.url(), crawl=False)
    server["/"] = answer(5, "a")
    user.check()
    server["/"] = in_turn(answer(6, "b"), answer(6, "c"))
    assert told(user.check()) == [("seats", "5", "6")]


def test_a_detour_to_the_login_page_is_a_wall(server, user):
    server["/"] = html("Home", links=["/plans", "/login"])
    server["/plans"] = html("Plans")
    server["/login"] = "<title>Sign in</title><h1>Sign in</h1><input><input type=password>"
    user.configure(server.url())
    assert user.check()["failed"] == []
    server.redirect("/plans", "/login", 302)
    report = user.check()
    assert ([entry["cause"] for entry in report["failed"]], told(report)) == (["blocked"], [])
