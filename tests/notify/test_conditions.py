"""A route's conditions on values, and `test-route --since`."""

import pytest

from sitewatch.config.load import parse_config
from sitewatch.errors import ConfigError
from tests.desks import bodies, change, passing, record, values
from tests.sites import html, path_of, sentences


def passes(keys, event, tmp_path):
    site = '[[site]]\nname = "acme"\nurl = "https://acme.example/"\n'
    text = f'{site}[[route]]\nname = "r"\nwebhook = "${{URL}}"\n{keys}'
    return bool(passing(parse_config(text, tmp_path), [event]))


def price(before, after, old="$", new="$"):
    amounts = {"previous_amount": before, "current_amount": after, "currency": new}
    return change(before and f"{old}{before}", after and f"{new}{after}", **amounts)


@pytest.mark.parametrize(
    ("keys", "event", "expected"),
    [
        ('matches = "SSO"', change("Fast.", "Fast, with SSO."), True),
        ('matches = "SSO"', change("Fast, with SSO.", "Quick, with SSO."), False),
        ('matches = "SSO"', change("Fast, with SSO.", None, kind="removed"), True),
        ('matches = "(?i)^sso"', change(None, "News\nSSO is here", kind="page_new"), True),
        ('matches = "x*"', change(None, "Text", kind="added"), True),
        ('matches = ["SSO", "AI"]', change("SSO", "SSO and AI"), True),
        ('matches = "cafe\u0301"', change("tea", "caf\xe9"), True),
        ('matches = "SSO"\nlayers = ["product"]', change("Fast.", "SSO"), False),
        ("below = 19.99", price("25", "19.99"), False),
        ("below = 19.99", price("25", "19.989999999999999999"), True),
        ("below = 0", price("25", "1"), False),
        ("below = 200", price("249", None), False),
        ("below = 200", price(None, "0"), True),
        ("below = 200", change(), False),
        ('above = "100"\nbelow = 200', price("90", "150"), True),
        ('above = "100"\nbelow = 200', price("90", "100.00"), False),
        ('below = 200\ncurrency = "usd"', price("210", "150"), True),
        ('below = 200\ncurrency = "USD"', price("210", "150", "$", "¥"), False),
        ('below = 200\ncurrency = "USD"', price("210", "150", "CAD", "CAD"), False),
        ('below = 200\ncurrency = "CNY"', price("210", "150", "RMB", "RMB"), True),
        ('below = 200\ncurrency = "HUF"', price("210", "150", "Ft", "Ft"), True),
        ('below = 200\ncurrency = "USD"', price("210", "150", "", ""), True),
        ('currency = "USD"', change(), False),
        ('direction = "down"', price("100", "99"), True),
        ('direction = "up"', price("100", "99"), False),
        ('direction = "up"', price(None, "99"), False),
        ('direction = "down"', price("100", "99", "$", "€"), False),
        ('direction = "down"', price("100", "99", "$", "USD"), True),
        ('availability = "in_stock"', change(availability="in_stock"), True),
        ('availability = "in_stock"', change(availability="preorder"), False),
        ('availability = "in_stock"', change(), False),
        ('below = 5\nmatches = "SSO"', change(kind="fault"), True),
        ("below = 5", change(kind="page_missing", priority="high"), True),
        ("below = 5", change(kind="page_missing"), False),
        ('below = 5\nkinds = "changed"', change(kind="fault"), False),
    ],
)
def test_what_a_condition_passes(keys, event, expected, tmp_path):
    assert passes(keys, event, tmp_path) == expected


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ('below = "$1,200"', "no currency or comma"),
        ('currency = "$"', "three letters"),
        ("below = nan", "not a number"),
        ("below = 5\nabove = 5", "two routes"),
        ('matches = "("', "not a regular expression"),
    ],
)
def test_a_wrong_condition_is_named(keys, error, tmp_path):
    with pytest.raises(ConfigError, match=error):
        passes(keys, change(), tmp_path)


def test_matches_reads_all_of_a_page_that_comes_or_goes_but_not_the_template(user, server, desk):
    def post(title, ending="Nothing else."):
        page = html(title, f"<p>{sentences(1)}</p><p>{ending}</p>", footer="We have SSO")
        return page.replace("</main>", "</main><div><p>Ask our staff about SSO today.</p></div>")

    def publish(**posts):
        server["/"] = html("Home", links=[f"/{name}" for name in posts])
        for name, ending in posts.items():
            server[f"/{name}"] = post(name, ending)

    route = {"name": "r", "matches": "(about|have|with) SSO", "webhook": desk.url("/in")}
    user.configure(server.url(), tables={"route": [route]})
    kept = dict.fromkeys("abcd", "Nothing else.")
    publish(**kept, old="It came with SSO.")
    user.check()
    publish(**kept, deep="It comes with <b>SSO</b>.", other='See <a href="/a#with SSO">this</a>.')
    del server["/old"]
    user.check()
    (body,) = bodies(desk, "/in")
    sent = {path_of(event["source_url"]): event["kind"] for event in body["events"]}
    assert sent == {"/deep": "page_new", "/old": "page_missing"}
    assert "would have got 2 of 3 events" in user.run("test-route", "--since", "1d").out


def test_a_catastrophic_expression_hides_nothing(user, route, desk, monkeypatch):
    monkeypatch.setattr("sitewatch.notify.conditions.MAX_SECONDS", 0.05)
    route({"name": "r", "matches": "(a|aa)+$", "webhook": desk.url("/in")})
    record(user, change("b", "a" * 80 + "!"), change("b", "aa"))
    assert "Simplify it" in user.run("outbox", "--resend", status=1).err
    assert values(desk, "/in") == [["a" * 80 + "!", "aa"]]


def test_since_shows_what_a_new_route_would_have_got(user, route, desk):
    route({"name": "other", "kinds": ["fault"], "webhook": desk.url("/in")})
    record(user, price("249", "149"))
    user.wait(days=40)
    record(user, price("149", "299"), price("299", "199"))
    wording = {
        "subject": "Now {{ event.current_value }}",
        "template": "Was {{ event.previous_value }}",
    }
    route({"name": "deals", "below": 200, "to": ["${UNSET}"], **wording})
    out = user.run("test-route", "--since", "30d").out
    assert "'deals' would have got 1 of 2 events" in out and "$149" not in out
    assert "$299 → $199" in out and "Now $199\n\n    Was $299" in out
    assert not desk.log and user.json("outbox") == []

    route({"name": "deals", "to": ["${UNSET}"], "template": "{{ 1 / unchecked | length }}"})
    failed = user.run("test-route", "--since", "30d", status=1)
    assert "division by zero" in failed.err and "own wording" not in failed.out
