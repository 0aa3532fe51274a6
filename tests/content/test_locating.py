"""Each side of an edit is outlined where that capture shows its value."""

import random
from copy import deepcopy

import pytest

from sitewatch import compare
from sitewatch.config.model import PageRules, Region
from sitewatch.content import Capture, extract
from sitewatch.content.diff.locating import locate
from sitewatch.content.html.outline import lineage
from sitewatch.events import Event
from tests.sites import html, sentences

URL = "https://example.org/"
PRICES = (249, 299, 799)  # few, so that a page has each several times
LAYOUTS = {
    "cards": (
        '<div class="cards">{}</div>',
        '<div class="card" data-item="{0}"><h3>{0}</h3><p>{2}</p><p class="price">${1}</p></div>',
    ),
    "rows": (
        "<table><tr><th>Name</th><th>Price</th><th>Notes</th></tr>{}</table>",
        '<tr data-item="{0}"><td>{0}</td><td>${1}</td><td>{2}</td></tr>',
    ),
    "list": ("<ul>{}</ul>", '<li data-item="{0}"><b>{0}</b> costs ${1}. {2}</li>'),
    "sections": ("{}", '<section data-item="{0}"><h2>{0}</h2><p>{2} It is ${1}.</p></section>'),
}
NAMES = [
    "Alder",
    "Birch",
    "Cedar",
    "Douglas",
    "Elm",
    "Fir",
    "Ginkgo",
    "Hazel",
    "Juniper",
    "Larch",
    "Maple",
    "Oak",
]


def located(before, after, rules=None):
    """Each change as an event, with its two spots."""
    bodies = [html("Shop", body).encode() for body in (before, after)]
    documents = [extract(Capture(URL, body, "text/html"), PageRules()) for body in bodies]
    kept = ("kind", "region", "previous_value", "current_value", "selector", "aspect")
    for change in compare(*bodies, rules=rules).changes:
        fields = {name: getattr(change, name) for name in kept}
        event = Event(site="", source_url=URL, observed_at="", **fields)
        yield event, locate(event, *documents, rules.regions[0].css if change.named else None)


def page_of(items, layout):
    whole, item = LAYOUTS[layout]
    return whole.format("".join(item.format(*each) for each in items))


def item_of(element):
    return next(filter(None, (node.attrs.get("data-item") for node in lineage(element))), None)


def edited(items, spare, dice):
    items = deepcopy(items)
    for act in dice.sample(["front", "insert", "remove", "price", "sentence", "move"], 3):
        at = dice.randrange(len(items))
        if act in ("front", "insert"):
            items.insert(0 if act == "front" else at, spare.pop())
        elif act == "remove":
            del items[at]
        elif act == "price":
            items[at][1] = dice.choice([price for price in PRICES if price != items[at][1]])
        elif act == "sentence":
            items[at][2] += " " + sentences(dice.random(), 1)
        else:
            items.insert(dice.randrange(len(items)), items.pop(at))
    return items


def letters(text):
    return "".join(text.replace("|", "").split())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_outline_holds_that_sides_value(layout):
    seen = 0
    for seed in range(30):
        dice = random.Random(seed)
        pool = [[n, dice.choice(PRICES), sentences(f"{n}{seed}", 1)] for n in dice.sample(NAMES, 8)]
        old, new = pool[:6], edited(pool[:6], pool[6:], dice)
        for event, spots in located(page_of(old, layout), page_of(new, layout)):
            seen += 1
            for value, spot in zip((event.previous_value, event.current_value), spots, strict=True):
                assert spot.elements and (spot.edge is None) == bool(value), (seed, event)
                shown = letters("".join(element.text() for element in spot.elements))
                lines = (value or "").split("\n")
                assert all(letters(line) in shown for line in lines), (seed, event)
                # Of the many places that show a price, it is the one that the event names.
                named = {name for name in NAMES if name in event.region}
                if value and named:
                    assert named <= set(map(item_of, spot.elements)), (seed, event)
    assert seen > 50


def items(*names):
    return [[name, 249, sentences(name, 1)] for name in names]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("at", range(4))
def test_the_absent_side_shows_where_an_item_came_or_went(layout, at):
    few = ["Alder", "Birch", "Cedar"]
    pages = page_of(items(*few), layout), page_of(items(*few[:at], "Oak", *few[at:]), layout)
    [(_, (came, _))], [(_, (_, went))] = located(*pages), located(*pages[::-1])
    for spot in (came, went):
        name = spot.elements[0].attrs.get("data-item")
        assert (few.index(name) + (spot.edge == "after") if name else 0) == at


def test_a_sentence_that_came_is_within_its_paragraph():
    before = "<p>We ship daily.</p><p id='it'>Returns are free.</p>"
    [(_, (gap, added))] = located(before, before.replace("free.", "free. Keep the receipt."))
    assert (gap.edge, gap.elements[0].id, added.elements[0].id) == ("within", "it", "it")


def test_a_link_and_a_named_region_are_found_behind_a_new_card():
    card = '<div><h3>{0}</h3><p class="{0}">${1}</p><a href="/{2}">Order {0}</a></div>'.format
    rules = PageRules(regions=(Region(name="Price", css=".Oak", kind="price"),))
    before = card("Elm", 249, "b") + card("Oak", 249, "a")
    after = card("Fir", 299, "c") + card("Elm", 249, "b") + card("Oak", 299, "b")
    found = {
        event.aspect: [element.html for spot in spots for element in spot.elements]
        for event, spots in located(before, after, rules)
        if event.kind == "changed"
    }
    assert found["text"] == ['<p class="Oak">$249</p>', '<p class="Oak">$299</p>']
    assert found["link"] == ['<a href="/a">Order Oak</a>', '<a href="/b">Order Oak</a>']
