"""A route's conditions on values, and `test-route --since`."""

import pytest

from sitewatch.config.load import parse_config
from sitewatch.errors import ConfigError
from sitewatch.notify.targets import wanted
from tests.desks import change, record, values


def passes(keys, event, tmp_path):
    site = '[[site]]\nname = "acme"\nurl = "https://acme.example/"\n'
    text = f'{site}[[route]]\nname = "r"\nwebhook = "${{URL}}"\n{keys}'
    config = parse_config(text, tmp_path)
    return bool(wanted(config.routes[0], config.sites[0], [event]))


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
        ("below = nan", "not a number"),
        ("below = 5\nabove = 5", "two routes"),
        ('matches = "("', "not a regular expression"),
    ],
)
def test_a_wrong_condition_is_named(keys, error, tmp_path):
    with pytest.raises(ConfigError, match=error):
        passes(keys, change(), tmp_path)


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
