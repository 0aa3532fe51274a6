"""Data that is compared by value."""

import copy
import json
import random

import pytest

from sitewatch.config.model import Region
from tests.content.test_formats import JSON, XML, changes, edits, read

PLANS = [{"id": 1, "name": "Solo", "price": 49}, {"id": 2, "name": "Team", "price": 249}]


def test_json_is_compared_by_value():
    assert changes('{"a": 1.0, "b": "\\u00e9"}', '\ufeff{"b":"é",\r\n"a":1}') == []
    assert edits({"a": 1}, {"a": True}) == [("a", "1", "true")]
    assert edits({"a": 1}, {"a": "1"}) == [("a", "1", '"1"')]
    assert edits({"a": 1}, {"b": None}) == [("b", None, "null"), ("a", "1", None)]
    assert edits('["\\ud800"]', '["x"]')[0][1].encode() == b"?"


def test_json_items_are_found_again_by_identity():
    after = [{"id": 3, "name": "Free", "price": 0}, PLANS[0], {**PLANS[1], "price": 299}]
    moved, added = changes({"currency": "EUR", "plans": PLANS}, {"currency": "EUR", "plans": after})
    assert (moved.region, moved.layer) == ("plans[name=Team].price", "product")
    assert (moved.previous_amount, moved.current_amount, moved.currency) == ("249", "299", "EUR")
    assert (added.region, added.kind) == ("plans[name=Free]", "added")


def test_a_new_order_is_one_change_unless_ignored():
    for items in (PLANS, ["a", "b", "c", "d"]):
        assert [region for region, *_ in edits({"l": items}, {"l": items[::-1]})] == ["l (order)"]
        assert edits({"l": items}, {"l": items[::-1]}, ignore_order=True) == []


@pytest.mark.parametrize(
    ("key", "old", "new", "is_muted"),
    [
        ("request_id", "9f3a-11", "77b0-c2", True),
        ("syncToken", "1767225600", "1767229200", True),
        ("generated_at", "2026-01-01T07:00:00Z", "2026-01-02T07:00:01Z", True),
        ("createDate", "2026-01-01-07-00-00", "2026-01-02-07-00-01", True),
        ("timestamp", 1767225600, 1767229200, True),
        ("views", 10, 11, True),
        ("url", "/f.pdf?token=a1c9e07b", "/f.pdf?token=Zk3vQ81x", True),
        ("url", "https://a.example/f.pdf?v=1", "https://a.example/f.pdf?v=2", False),
        ("max_token", 4096, 8192, False),
        ("price_per_token", "0.002", "0.003", False),
        ("checkout_time", "11:00", "10:00", False),
        ("expires_at", "2026-01-01T07:00:00Z", "2026-02-01T07:00:00Z", False),
        ("updated", "2026-01-01", "2026-02-01", False),
        ("stock", 1, 0, False),
        ("version", "1.2.3", "1.2.4", False),
    ],
)
def test_noise_in_json(key, old, new, is_muted):
    (change,) = changes({key: old}, {key: new})
    assert bool(change.muted) == is_muted


def test_ignore_text_can_name_a_json_path():
    before, after = {"quote": "Hi", "n": 1}, {"quote": "Ho", "n": 2}
    assert edits(before, after, ignore_text=("^quote: .*",)) == [("n", "1", "2")]


@pytest.mark.parametrize("path", ["[?name=='Team'].price | [0]", "[1].price", "[-1]"])
def test_a_json_region_answers_for_its_own_field_alone(path):
    before, after = ([{**plan, "price": price} for plan in PLANS] for price in (5, 6))
    regions = (Region(name="R", json=path),)
    assert edits(before, after, regions=regions) == [("[name=Solo].price", "5", "6")]


def test_a_json_list_region_answers_for_its_items():
    regions = (Region(name="R", json="nets[*].ip", kind="list"),)
    before, after = ({"nets": [{"ip": ip} for ip in ips]} for ips in ("ab", "bcd"))
    assert read(after, JSON, regions=regions).readings[0].items == ("b", "c", "d")
    assert edits(before, after, regions=regions) == []


def test_any_edit_to_json_is_found_and_key_order_is_not():
    rng = random.Random(4)

    def value(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([0, 1, True, None, "a", "b", 2.5])
        if rng.random() < 0.5:
            return [value(depth - 1) for _ in range(rng.randint(1, 4))]
        return {key: value(depth - 1) for key in rng.sample(["id", "name", "x", "y"], 3)}

    for _ in range(500):
        before = [value(3)]
        after = holder = copy.deepcopy(before)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list):
                break
            holder = holder[key]
        holder[key] = "planted"
        assert any("planted" in (now or "") for *_, now in edits(before, after))
        assert changes(before, json.dumps(before, sort_keys=True, indent=1)) == []
        other = [value(3)]
        assert bool(edits(before, other)) == (read(before, JSON).text != read(other, JSON).text)


def feed(price, extra=""):
    return (
        f'<shop xmlns="urn:s" xmlns:g="urn:g">{extra}<item id="1"><name>Mug</name><g:price>4 EUR'
        f'</g:price></item><item id="2"><name>Jug</name><g:price>{price} EUR</g:price></item>'
        "</shop>"
    )


def test_xml_is_compared_by_value():
    assert changes(feed(9), feed(9).replace("><", ">\n <!-- c --> <"), XML) == []
    assert edits(feed(9), feed(8), XML) == [("shop/item[name=Jug]/price", "9 EUR", "8 EUR")]
    (added,) = changes(feed(9), feed(9, '<item id="3"><name>Cup</name></item>'), XML)
    assert (added.region, added.kind) == ("shop/item[name=Cup]", "added")
    assert (
        edits(
            "<a><lastBuildDate>1 May 07:00</lastBuildDate></a>",
            "<a><lastBuildDate>2 May 07:01</lastBuildDate></a>",
            XML,
        )
        == []
    )


def test_an_xml_region():
    regions = (Region(name="R", xpath="//item[name='Jug']/g:price", kind="price"),)
    assert read(feed(9), XML, regions=regions).readings[0].value == "9 EUR"
    assert changes(feed(9), feed(8), XML, regions=regions) == []


def test_xml_entities_are_not_expanded(tmp_path):
    (tmp_path / "f").write_text("private")
    doctype = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "f").as_uri()}"><!ENTITY y "long">]>'
    assert read(f"{doctype}<a>&x; &y;</a>", XML).text.splitlines() == [
        "/a: &x; &y;",
        f"!ENTITY/x: {(tmp_path / 'f').as_uri()}",
        "!ENTITY/y: long",
    ]


def test_an_edit_to_what_an_entity_stands_for_is_reported():
    shop = '<!DOCTYPE shop [<!ENTITY fee "{}">]><shop><price>&fee;</price></shop>'
    assert edits(shop.format(10), shop.format(20), XML) == [("!ENTITY/fee", "10", "20")]
