import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules
from sitewatch.content.amounts import with_amounts
from sitewatch.content.diff.lines import value_change
from sitewatch.content.html.outline import Outline
from sitewatch.content.metadata import metadata_changes, read_metadata
from sitewatch.content.values import Capture


def read(head, header=""):
    capture = Capture("https://acme.example/a/b", head.encode(), "text/html", header)
    return read_metadata(LexborHTMLParser(head), capture, Outline([], [], []))


def edits(before, after, visible=()):
    changes = metadata_changes(read(before), read(after), PageRules(), visible)
    return [(c.region, c.previous_value, c.current_value, c.layer) for c in changes if not c.muted]


def product(price=249, **more):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "USD"}
    thing = {"@type": "Product", "name": "Kettle", "offers": offer, **more}
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def test_what_is_read():
    metadata = read(
        '<title> A\n b </title><META NAME="Description" content="D"><link rel="Canonical" href="c">'
        '<meta name="robots" content="NOINDEX,follow"><meta name="googlebot" content="nosnippet">'
        "<body><svg><title>Icon</title></svg>",
        header="noarchive",
    )
    assert (metadata.title, metadata.description) == ("A b", "D")
    assert metadata.canonical == "https://acme.example/a/c"
    assert metadata.robots == "follow, googlebot: nosnippet, noarchive, noindex"
    assert read("<svg><title>Icon</title></svg>").title == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '<link rel=canonical href="/p?sid=9f3a61c07be4">',
            '<link rel=canonical href="//acme.example/p">',
        ),
        ('<meta name=robots content="a, b">', '<meta name=robots content="B,A">'),
        ("<title>(2) Inbox</title>", "<title>(3) Inbox</title>"),
        (product(249), product("249.00")),
        (product(dateModified="2026-01-01"), product(dateModified="2026-01-02")),
        (product(aggregateRating={"reviewCount": 3}), product(aggregateRating={"reviewCount": 4})),
        (
            product(image="https://a.example/k.png?v=1"),
            product(image="https://a.example/k.png?v=2"),
        ),
        (product(sameAs=["a", "b"]), product(sameAs=["b", "a"])),
        (product(priceValidUntil="2027-01-01"), product(priceValidUntil="2027-01-02")),
    ],
)
def test_noise(before, after):
    assert edits(before, after) == []


def test_only_the_language_that_moved_is_shown():
    links = (
        '<link rel=alternate hreflang=en href="/en"><link rel=alternate hreflang={0} href="/{0}">'
    )
    assert edits(links.format("de"), links.format("fr")) == [
        ("hreflang", "de https://acme.example/de", "fr https://acme.example/fr", "site")
    ]


def test_a_json_ld_price_is_reported_unless_the_page_shows_the_same_move():
    (change,) = metadata_changes(read(product(249)), read(product(299)), PageRules(), ())
    assert (change.region, change.layer) == ("JSON-LD Product.offers.price", "product")
    assert (change.previous_amount, change.current_amount, change.currency) == ("249", "299", "USD")
    shown = with_amounts(value_change("Kettle", "$249.00", "$299.00"))
    assert edits(product(249), product(299), [shown]) == []
    assert edits(product(249), product(279), [shown])


def test_json_ld_that_breaks_is_reported():
    assert edits(product(), product().replace("}}", "}"))


def test_many_json_ld_values_make_one_change_beside_the_price():
    before, after = (product(n, a=n, b=n, c=n, d=n) for n in (5, 6))
    regions = [region for region, *_ in edits(before, after)]
    assert regions == ["JSON-LD Product.offers.price", "JSON-LD"]


@pytest.mark.parametrize(("old", "new"), [("sid=7", "sid=8"), ("policy=privacy", "policy=terms")])
def test_a_canonical_keeps_a_parameter_that_names_a_page(old, new):
    link, address = '<link rel=canonical href="/p?{}&utm_source=x">', "https://acme.example/p?"
    assert edits(link.format(old), link.format(new)) == [
        ("canonical", address + old, address + new, "site")
    ]
