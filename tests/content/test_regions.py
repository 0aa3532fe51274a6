import json
import random

import msgspec
import pytest
from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules, Region
from sitewatch.content.regions.judging import judge_regions
from sitewatch.content.regions.markup import read_regions
from sitewatch.content.values import PlaceMemory, Sighting


class Watch:
    """One region over a series of pages, with its memory stored as JSON in between."""

    def __init__(self, html, ignore=(), ignore_text=(), **keys):
        keys = keys if {"css", "xpath", "json"} & set(keys) else {"css": "#r", **keys}
        region = Region(name="R", **keys)
        self.rules = PageRules(regions=(region,), ignore=ignore, ignore_text=ignore_text)
        self.html, self.memory, self.checks = html, (), 0

    def read(self, html=None):
        return read_regions(LexborHTMLParser(html or self.html), self.rules)[0]

    def all_changes(self, html, again=None):
        changes, memory = judge_regions(
            self.read(),
            self.read(html),
            self.rules,
            seen=Sighting(f"capture {self.checks}", f"day {self.checks}"),
            memory=self.memory,
            again=again and self.read(again),
            texts=tuple(LexborHTMLParser(each).text() for each in (self.html, html)),
        )
        self.memory = msgspec.json.decode(msgspec.json.encode(memory), type=tuple[PlaceMemory, ...])
        self.html, self.checks = html, self.checks + 1
        return changes

    def see(self, html, again=None):
        changes = self.all_changes(html, again)
        return [(c.previous_value, c.current_value) for c in changes if not c.muted]


def r(inner):
    return f'<h1>Plans</h1><div id="r">{inner}</div><p>Ask us.</p>'


def test_a_price_event_is_whole():
    watch = Watch(r("$249"), kind="price", decision="our price")
    (change,) = watch.all_changes(r("$299"))
    assert (change.region, change.previous_value, change.current_value) == ("R", "$249", "$299")
    assert (change.previous_amount, change.current_amount, change.currency) == ("249", "299", "$")
    assert (change.layer, change.confidence, change.decision) == (
        "product",
        "anchored",
        "our price",
    )


@pytest.mark.parametrize(
    ("markup", "amount"),
    [
        ("<sup>$</sup><b>49</b><sup>99</sup>", "49.99"),
        ("<span>$</span>\n <span>49</span>\n <span>.99</span><span>/mo</span>", "49.99"),
        ("<div>$</div><div>49</div><div>/month</div>", "49"),
        ("<b>1.299</b><sup>95</sup> €", "1299.95"),
        ("<b>49<i>,</i></b><b>99</b><b>€</b>", "49.99"),
        ("49<sup>€99</sup>", "49.99"),
        ("<b>49</b><sup>€</sup><sup>99</sup>", "49.99"),
        ("<b>$49</b><span>10 seats</span>", "49"),
        ("<del>$299</del> <ins>$249</ins>", "249"),
        ('<span class="text-sm line-through">$299</span> $249', "249"),
        ('<span style="text-decoration:line-through">$299</span> $249', "249"),
        ('<span class="old-price">$299</span><span>$249</span>', "249"),
        ('<b class="bold-price">$249</b> then $299', "249"),
        ("Was $299, now $249", "249"),
        ("<span hidden>$2490</span>$249", "249"),
        ("<s>$299</s>", "299"),
        ("Free", "0"),
        ("249", "249"),
    ],
)
def test_prices_in_markup(markup, amount):
    (change,) = Watch(r("$1"), kind="price").all_changes(r(markup))
    assert change.current_amount == amount


def test_a_price_is_compared_by_amount_currency_and_terms():
    watch = Watch(r("$1,249/mo"), kind="price")
    assert watch.see(r("$1249.00 /mo")) == []
    assert watch.see(r("<s>$1300</s> $1249.00 /mo")) == []
    assert watch.see(r("€1249/mo")) == [("$1249.00 /mo", "€1249/mo")]
    assert watch.see(r("€1249/yr")) == [("€1249/mo", "€1249/yr")]
    assert watch.see(r("Call us")) == [("€1249/yr", "Call us")]


@pytest.mark.parametrize("least", ["5%", "5"])
def test_min_change_counts_from_the_last_value_reported(least):
    watch = Watch(r("$100"), kind="price", min_change=least)
    assert [bool(change.muted) for change in watch.all_changes(r("$102"))] == [True]
    assert watch.all_changes(r("$102")) == watch.see(r("$104")) == []
    (change,) = watch.all_changes(r("$105"))
    assert (change.previous_value, change.since) == ("$100", Sighting("capture 0", "day 0"))
    assert watch.see(r("$101")) == []


def test_no_move_is_lost_under_min_change():
    rng, reported = random.Random(3), 500
    watch, value = Watch(r("500 seats"), kind="number", min_change="10"), 500
    for _ in range(200):
        value += rng.randint(-6, 6)
        is_due = abs(value - reported) >= 10
        expected = [(f"{reported} seats", f"{value} seats")] if is_due else []
        assert watch.see(r(f"{value} seats")) == expected
        reported = value if is_due else reported


def test_an_edit_made_while_a_region_was_empty_is_reported():
    watch = Watch(r("$249"), kind="price")
    assert watch.see(r(" ")) == watch.see("<p>Gone</p>") == []
    assert watch.read()[0].is_empty
    assert watch.see(r("$299")) == [("$249", "$299")]
    assert watch.memory == ()


def test_two_prices_for_one_item_are_one_event():
    watch = Watch(r("$249"), kind="price")
    assert watch.see(r("$299"), again=r("$249")) == [("$249", "$299 or $249")]
    assert watch.see(r("$249"), again=r("$299")) == watch.see(r("$249"), again=r("$249")) == []
    assert watch.see(r("$299"), again=r("$249")) == []
    assert watch.see(r("$299"), again=r("$299")) == [("$249", "$299")]
    assert [watch.see(r("$299")) for _ in range(5)] == [[]] * 5
    assert not any(place.is_unsettled for place in watch.memory)


def test_nothing_is_muted_automatically():
    assert Watch(r("2 hours ago")).see(r("3 hours ago"), again=r("4 hours ago"))


@pytest.mark.parametrize(
    ("css", "wrapper", "item"),
    [
        ("#r li", "<ul>{}</ul>", "<li>{}</li>"),
        ("#r", "<h3>Clients</h3><ul>{}</ul>", "<li><b>{}</b></li>"),
        ("#r img", "{}", '<img src="x.png" alt="{}">'),
        ("#r", "<div>{}</div>", '<a href="/"><img src="x.png" alt="{}"></a>'),
        ("#r", "<h3>Clients</h3><div>{}</div>", '<img src="x.png" alt="{}">'),
        ("#r", "{}<br>", "{}<br>"),
        ("#r", "{}", '<svg aria-label="{}"></svg>'),
    ],
)
def test_a_list_gives_what_came_and_went(css, wrapper, item):
    def listing(*names):
        return r(wrapper.format("".join(map(item.format, names))))

    watch = Watch(listing("Ajax", "Bolt", "Cove"), css=css, kind="list")
    assert watch.see(listing("Cove", "Ajax", "Bolt", "Ajax")) == []
    assert watch.see(listing("Dune", "Ajax", "Cove")) == [("Bolt", "Dune")]
    assert watch.see(listing("Dune")) == [("Ajax\nCove", None)]


def test_a_long_text_gives_the_sentences_that_differ():
    text = "<p>We ship daily. Refunds take {} days. Ask us.</p><p>Thank you.</p>"
    watch = Watch(r(text.format(30)))
    assert watch.see(r(text.format(60))) == [("Refunds take 30 days.", "Refunds take 60 days.")]


def test_text_that_only_enters_a_region_is_no_edit():
    page = '<p class="n">We ship daily.</p><p class="{}">Returns are free.</p>'
    watch = Watch(page.format(""), css=".n")
    assert watch.see(page.format("n")) == watch.see(page.format("")) == []


def test_an_item_that_leaves_a_list_is_news_though_it_stays_on_the_page():
    page = '<ul><li class="in">Jug<li class="in">Cup<li class="{}">Bowl</ul>'
    watch = Watch(page.format("in"), css="li.in", kind="list")
    assert watch.see(page.format("out")) == [("Bowl", None)]
    assert watch.see(page.format("in")) == [(None, "Bowl")]


def test_ignore_rules_win():
    watch = Watch(r("Up <i>1</i> ref 7"), ignore=("i",), ignore_text=(r"ref \d+",))
    (change,) = watch.all_changes(r("Up <i>2</i> ref 8"))
    assert change.muted
    assert watch.see(r("Down <i>3</i> ref 9")) == [("Up", "Down")]
    for locator in ({"css": "#r"}, {"xpath": "//div/text()"}):
        inside = Watch(r("$1"), ignore=("#r",), **locator)
        assert inside.see(r("$2")) == [] and not inside.read()[0].is_empty


TABLE = '<table><tr><td>Team</td><td class="p x" data-n="7">$5 <b>now</b></td></tr></table>'


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ({"xpath": "//td[.='Team']/following-sibling::td"}, "$5 now"),
        ({"xpath": "/html/body/table/tbody/tr/td[2]/text()"}, "$5"),
        ({"xpath": "//table/tr/td[has-class('p')]"}, "$5 now"),
        ({"xpath": "//td/@data-n"}, "7"),
        ({"xpath": "count(//td)"}, "2"),
        ({"xpath": "//td[2]", "attr": "data-n"}, "7"),
        ({"css": "td", "attr": "data-n"}, "7"),
        ({"css": ".p, .p b"}, "$5 now"),
        ({"json": "offers.price"}, "5.5"),
        ({"xpath": "//h6"}, ""),
    ],
)
def test_locators(keys, value):
    data = json.dumps({"offers": {"price": 5.5}})
    page = f'<script type="application/ld+json">{data}</script><o:p @x="\x01">\x02</o:p>{TABLE}'
    assert Watch(page, **keys).read()[0].value == value


@pytest.mark.parametrize("keys", [{"css": "td.p"}, {"xpath": "//td[2]"}])
def test_a_region_claims_its_elements(keys):
    tree = LexborHTMLParser(TABLE)
    assert read_regions(tree, Watch(TABLE, **keys).rules)[1] == {
        tree.css_first(".p").mem_id: ("R",)
    }
