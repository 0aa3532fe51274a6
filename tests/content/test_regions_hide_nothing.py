"""Whatever is reported without a region is reported with it, and a region's edit only once."""

import json
import random
import re

import pytest

import sitewatch
from sitewatch.config.model import PageRules, Region
from tests.content.pages import page

JSON, XML = "application/json", "application/xml"


def compared(before, after, *regions, kind="text/html", **rules):
    frame = page if kind == "text/html" else str
    named = tuple(Region(name=f"R{at or ''}", **keys) for at, keys in enumerate(regions))
    bodies = (frame(each).encode() for each in (before, after))
    return sitewatch.compare(*bodies, content_type=kind, rules=PageRules(regions=named, **rules))


def changes(*arguments, **keys):
    return compared(*arguments, **keys).changes


def filled(template, values):
    return template.format(*values.split("|"))


def text_of(found):
    return " ".join(f"{each.previous_value} {each.current_value}" for each in found)


R, PRICE, LIST = {"css": "#r"}, {"css": "#r", "kind": "price"}, {"css": "li", "kind": "list"}
PLANS = "<h2>Solo</h2><ul><li>Mail support{}</ul><h2>Team</h2><ul>{}<li>Audit log</ul>"
TERMS, PORT = "<p id=r>Refunds take ten days.</p>", "<p>We ship from the port.</p>"
OFFER = '<script type="application/ld+json">{{"@type":"Offer","availability":"{}"}}</script>'


@pytest.mark.parametrize(
    ("template", "before", "after", "region", "news"),
    [
        ("<p id=r><a href=/{}.pdf>Fees</a></p>", "a", "b", R, "/b.pdf"),
        ("<p>See <a id=r href=/{}.pdf>Fees {}</a> here.</p>", "a|1", "b|2", R, "/b.pdf"),
        ("<ul><li>Oars{}</ul>", "", "<li><a href=/b.pdf>Fees</a>", LIST, "/b.pdf"),
        ("<p id=r><del>${}</del> $249</p>", "299", "349", PRICE, "349"),
        ("<p id=r>${} <span hidden>${} a year</span></p>", "9|90", "8|75", PRICE, "75"),
        ("<p id=r>${} a {}</p>", "100|month", "101|week", {**PRICE, "min_change": "5%"}, "week"),
        ("<p id=r>{} 5 days</p>", "&lt;", "&gt;", {**R, "kind": "number"}, ">"),
        ("<p id=r>Free{}</p>", " forever", "", PRICE, "forever"),
        ("<p><b id=r>${}</b> for {} seats.</p>", "150|5", "160|6", PRICE, "6 seats"),
        ("<p><b id=r>${} a month</b>{}</p>", "5|, a month", "6|", R, "a month, a month"),
        ("<p><b id=r>${}</b> for {} kg.</p>", "7|1.5", "8|15", PRICE, "15 kg"),
        (
            "<p id=r data-n={0}>Oars</p><p>Up to {0} seats.</p>",
            "5",
            "6",
            {**R, "attr": "data-n"},
            "6 seats",
        ),
        (PLANS, "<li>Single sign-on|", "|<li>Single sign-on", LIST, "Single sign-on"),
        (
            PLANS,
            "|<li>Single sign-on",
            "<li>Single sign-on|<li>Single sign-on",
            LIST,
            "Single sign-on",
        ),
        ("{}{}", f"{TERMS}|{PORT}", f"{PORT}|{TERMS}", R, "Refunds"),
        (
            "<table id=r><tr><th>Part<th>Solo<th>Team<tr><td>Oar<td>{}<td>{}</table>",
            "2|",
            "|2",
            R,
            "2",
        ),
        ("<p {}>Closed {}.</p>", "id=r|today", "|all week", R, "all week"),
        (
            "<div id=r><p>$5</p><p>For {} days</p></div>",
            "6",
            "11",
            {"css": "#r p", "kind": "price"},
            "11",
        ),
        ("{}", "", "<p id=r>Closed today.</p>", R, "Closed"),
        (
            OFFER + "<p id=r>{} berths</p>",
            "InStock|5",
            "SoldOut|6",
            {**R, "kind": "number"},
            "SoldOut",
        ),
    ],
)
def test_news_in_and_beside_a_region_is_reported(template, before, after, region, news):
    sides = filled(template, before), filled(template, after)
    assert news in text_of(changes(*sides))
    assert news in text_of(changes(*sides, region))


def test_prices_that_swap_plans_are_no_new_order():
    plans = "<h2>Solo</h2><p class=p>${}</p><h2>Team</h2><p class=p>${}</p>"
    sides = plans.format(5, 9), plans.format(9, 5)
    for region in ({"css": ".p", "kind": "list"}, {"css": ".p", "kind": "price"}):
        assert len(changes(*sides, region, ignore_order=True)) == 2


@pytest.mark.parametrize(
    ("kind", "template", "before", "after", "region", "news"),
    [
        (XML, '<a><p currency="{}">9</p></a>', "EUR", "USD", {"css": "p"}, "USD"),
        (XML, "<a><p><{0}>9</{0}></p></a>", "net", "gross", {"css": "p"}, "9"),
        (
            JSON,
            '[{{"id":"a","p":{}}},{{"id":"b","p":{}}}]',
            "5|9",
            "9|5",
            {"json": "[*].p", "kind": "list"},
            "9",
        ),
        (JSON, '[{{"id":"a","p":{}}},{{"id":"b","p":9}}]', "5", "9", {"json": "max([*].p)"}, "5"),
        (JSON, '{{"p":{}}}', "5", '"5"', {"json": "p"}, '"5"'),
    ],
)
def test_news_in_a_data_file_s_region_is_reported(kind, template, before, after, region, news):
    sides = filled(template, before), filled(template, after)
    assert news in text_of(changes(*sides, region, kind=kind))


@pytest.mark.parametrize(
    ("template", "before", "after", "region"),
    [
        ("<p id=r>{}</p>", "$299", "<del>$299</del> $249", PRICE),
        ("<p>Now <b id=r>{}</b> a month.</p>", "<del>$299</del> $249", "$299", PRICE),
        ("<div id=r>{}</div>", "<p>$299</p>", "<p><s>$299</s></p><p>$249</p>", PRICE),
        ("<div>$</div><div id=r>{}</div>", "49", "59", PRICE),
        ("<p id=r>$<b>{}</b><span>99</span></p>", "49", "59", R),
        ("<p id=r><b>{}</b><b>Solo</b></p>", "Team", "Crew", R),
        ("<ul><li>Oars{}</ul>", "", "<li><a href=/b.pdf>Fees</a>", LIST),
        ("<ul><li>Oars{0}<li>Oars{0}</ul>", "", "<li>Sails", LIST),
        ("<ul><li>{}<li>{}<li>{}</ul>", "Oars|Sails|Rope", "Rope|Oars|Nets", LIST),
        (
            "<div id=r><p>{}</p><p>{}</p></div>",
            "Oars first.|Then sails.",
            "Then sails.|Oars first.",
            R,
        ),
        ("<div id=r><p>Oars.</p><img alt=Map><p>Ask {}.</p></div>", "Ann", "Bo", R),
        ("<p id=r>Ask us{}</p>", ".", "!", R),
        (
            "<meta name=description content='Oars for {}'>",
            "all",
            "some",
            {"css": "meta", "attr": "content"},
        ),
        (
            OFFER,
            "https://schema.org/InStock",
            "https://schema.org/SoldOut",
            {"json": "availability"},
        ),
    ],
)
def test_what_a_region_tells_is_told_once(template, before, after, region):
    found = changes(filled(template, before), filled(template, after), region)
    assert [change.region for change in found] == ["R"]


def test_two_regions_share_a_sentence():
    sentence = "<p>Team costs <b id=r>${}</b> for <b id=n>{}</b> seats.</p>"
    found = changes(sentence.format(5, 10), sentence.format(6, 20), PRICE, {"css": "#n"})
    assert [change.region for change in found] == ["R", "R1"]


@pytest.mark.parametrize("item", ["<li class=i>{}</li>", "<b class=i>{}</b>, "])
@pytest.mark.parametrize("names", [("Ajax", "Bolt", "Cove"), ("$5", "$7", "$9")])
def test_a_list_may_be_in_any_order(item, names):
    before, after = (f"<ul>{''.join(map(item.format, each))}</ul>" for each in (names, names[::-1]))
    assert changes(before, after, {"css": ".i", "kind": "list"}) == ()


PARTS = (
    "<p class=r>We stock {word} for ${price}.</p>",
    "<p>Buy {word} at <b class=r>${price}</b> for {count} days.</p>",
    "<p class=r><del>${count}</del> ${price} <span hidden>{word}</span></p>",
    "<p class=r data-n={count}>Get <a href=/{word}.pdf>the list</a> of {count}.</p>",
    "<ul class=r><li>{word}<li>Rope of {count} feet<li><a href=/{price}.zip>Plans</a></ul>",
    "<table class=r><tr><th>Part<th>Price<tr><td>{word}<td>${price}<tr><td>Oar<td>{count}</table>",
    "<div><h3>Kit {word}</h3><p class=r data-n={price}>${price}</p><p>{count} pieces</p></div>",
    "<p>Ask for {word} within {count} days.</p>",
)
WORDS = ("anchor", "buoy", "cleat", "dinghy", "ensign", "fender")


def random_values(rng):
    return {"word": rng.choice(WORDS), "price": rng.randint(5, 12), "count": rng.randint(5, 12)}


def edited(rng, before, new_item):
    after = [dict(each) for each in before]
    for _ in range(rng.randint(1, 3)):
        at, key = rng.randrange(len(after)), rng.choice(["word", "price", "count", "come", "go"])
        if key == "come":
            after.insert(at, new_item())
        elif key == "go" and len(after) > 1:
            del after[at]
        elif key != "go":
            after[at][key] = random_values(rng)[key]
    return after


def assert_nothing_is_hidden(sides, region, kind="text/html"):
    """Each word that an edit takes away or brings is in some change with the region too."""

    def words(*values):
        return set(re.findall(r"[^\W\d]+|\d+", " ".join(filter(None, values))))

    found, case = compared(*sides, region, kind=kind), f"{region}: {sides}"
    shown = words(text_of(found.changes))
    for change in changes(*sides, kind=kind):
        assert found.verdict != "unchanged", case
        if found.cause == "region_empty" and change.kind == "removed":
            continue  # the fault says so
        assert (words(change.previous_value) ^ words(change.current_value)) & VALUES <= shown, case


VALUES = {*WORDS, *map(str, range(5, 13))}


def test_no_region_hides_an_edit_of_a_page():
    rng = random.Random(1)

    def part():
        return {"markup": rng.choice(PARTS), **random_values(rng)}

    for _ in range(300):
        before = [part() for _ in range(rng.randint(1, 4))]
        sides = [
            "".join(each["markup"].format(**each) for each in side)
            for side in (before, edited(rng, before, part))
        ]
        locator = rng.choice(
            [
                {"css": ".r"},
                {"css": "main"},
                {"css": ".r", "attr": "data-n"},
                {"xpath": "//p/text()"},
            ]
        )
        region = {**locator, "kind": rng.choice(["text", "price", "number", "list"])}
        assert_nothing_is_hidden(sides, region)


def test_no_region_hides_an_edit_of_a_data_file():
    rng = random.Random(2)
    item = '<i w="{word}"><p n="{count}">{price}</p></i>'
    for _ in range(300):
        before = [random_values(rng) for _ in range(rng.randint(1, 4))]
        lists = before, edited(rng, before, lambda: random_values(rng))
        if (kind := rng.choice([JSON, XML])) == JSON:
            sides = [json.dumps({"items": each}) for each in lists]
            paths = ["items", "items[0]", "items[*].price", "max(items[*].price)", "length(items)"]
            locator = {"json": rng.choice([*paths, "items[?count > `8`].price"])}
        else:
            sides = [f"<a>{''.join(item.format(**one) for one in each)}</a>" for each in lists]
            locator = {"xpath": rng.choice(["//p", "//i", "/a", "//p/@n", "//p/text()"])}
        region = {**locator, "kind": rng.choice(["text", "price", "number", "list"])}
        assert_nothing_is_hidden(sides, region, kind)
