import pytest

from tests.content.pages import compared, edited, page, version_of

PLANS = [("Dinghy", "$7", "$70"), ("Sloop", "$@@", "$240"), ("Clipper", "$95", "$950")]
PERKS = "<ul><li>Daily forecasts</li><li>Tide tables</li></ul>"


def each(template, badge=""):
    return "".join(
        template.format(
            name=name, price=price, amount=price[1:], yearly=yearly, badge=badge * (name == "Sloop")
        )
        for name, price, yearly in PLANS
    )


LAYOUTS = {
    "utility classes": each(
        '<div class="p-6 rounded-xl">{badge}<p class="text-lg font-semibold">{name}</p>'
        f'<p class="text-sm">For weekends afloat.</p>'
        f"<p><span>{{price}}</span><span>/mo</span></p>{PERKS}</div>",
        '<span class="absolute rounded-full">Skippers love it</span>',
    ),
    "site builder": each(
        "<div class=c1><div class=c2>{badge}<div><div>{name}</div></div></div>"
        "<div class=c3><div><div>{price}</div></div><div>per boat</div></div></div>",
        "<div><div>Most popular</div></div>",
    ),
    "a badge in another language": each(
        "<div>{badge}<div>{name}</div><div>{price}</div></div>", "<div>Legnépszerűbb</div>"
    ),
    "a badge in the heading": each(
        "<div><h3>{name} {badge}</h3><p>{price}</p></div>", "<span>Best value</span>"
    ),
    "a badge as a heading": each(
        "<div>{badge}<h3>{name}</h3><p>{price}</p></div>", "<h2>Our pick</h2>"
    ),
    "price in a heading": each(f"<div><h4>{{name}}</h4><h1>{{price}}</h1>{PERKS}</div>"),
    "price above the name": each(f"<div><h2>{{price}}</h2><h5>{{name}}</h5>{PERKS}</div>"),
    "price above a plain name": each(f"<div><div>{{price}}</div><div>{{name}}</div>{PERKS}</div>"),
    "name and price in one heading": each(f"<h3>{{name}} – {{price}}</h3>{PERKS}"),
    "features before the price": each(f"<div><b>{{name}}</b>{PERKS}<div>{{price}}</div></div>"),
    "monthly and yearly": each(
        "<div><div>{name}</div><div><div><p>Monthly</p><p>{price}</p></div>"
        "<div hidden><p>Yearly</p><p>{yearly}</p></div></div></div>"
    ),
    "both prices on a line": each(
        "<div><h3>{name}</h3><p><span>{price}</span><span hidden>{yearly}</span></p></div>"
    ),
    "a panel for each period": f"<div>{each('<div><p>{name}</p><p>{price}</p></div>')}</div>"
    f"<div hidden>{each('<div><p>{name}</p><p>{yearly}</p></div>')}</div>",
    "split over blocks": each(
        "<div><p>{name}</p><div><div>$</div><div>{amount}</div><div>/mo</div></div></div>"
    ),
    "raised cents": each("<div><h3>{name}</h3><sup>$</sup><b>{amount}</b><sup>00</sup></div>"),
    "struck price": each("<div><h3>{name}</h3><p><del>{yearly}</del> <b>{price}</b></p></div>"),
    "shown twice": each("<div><h3>{name}</h3><p>{price} a month</p><p>{price}/mo</p></div>"),
    "links": each('<a href="/buy"><div>{name}</div><div>{price}</div></a>'),
    "spans": each("<div><span>{name}</span><span>{price}</span><a href=/buy>Choose</a></div>"),
    "logos": each(f'<div><img alt="{{name}}" src="p.svg"><p>{{price}}</p>{PERKS}</div>'),
    "no wrappers": each(f"<p><strong>{{name}}</strong></p><p>{{price}}</p>{PERKS}"),
    "definitions": f"<dl>{each('<dt>{name}</dt><dd>{price}</dd>')}</dl>",
    "list": f"<ul>{each('<li>{name}: {price} a month</li>')}</ul>",
    "plans in rows": f"<table>{each('<tr><td>{name}<td>{price}<td>{yearly}')}</table>",
    "plans in columns": f"<table><tr><td>{each('<td>{name}')}"
    f"<tr><td>Fee{each('<td>{price}')}</table>",
    "price in the head": f"<table><tr><th>{each('<th><p>{name}<p>{price}')}"
    "<tr><td>Berths<td>1<td>4<td>9</table>",
    "rowspan": "<table><tr><th>Plan<th>Term<th>Fee"
    + each("<tr><td rowspan=2>{name}<td>Year<td>{yearly}<tr><td>Month<td>{price}")
    + "</table>",
    "colspan": f"<table><tr><th rowspan=2>Port{each('<th colspan=2>{name}')}"
    f"<tr>{each('<th>Year<th>Month')}<tr><td>Oslo{each('<td>{yearly}<td>{price}')}</table>",
    "cards in cells": f"<table><tr>{each('<td><h3>{name}</h3><p>{price}</p>' + PERKS)}</table>",
    "roles": f"<div role=table><div role=row>{each('<span role=columnheader>{name}</span>')}</div>"
    f"<div role=row>{each('<span role=cell>{price}</span>')}</div></div>",
    "rows of divs": f"<div><div><div>Plan</div>{each('<div>{name}</div>')}</div>"
    f"<div><div>Fee</div>{each('<div>{price}</div>')}</div></div>",
    "a separate head": f"<div><div><div></div>{each('<div>{name}</div>')}</div></div>"
    f"<div><div><div>Fee</div>{each('<div>{price}</div>')}</div>"
    f"<div><div>Year</div>{each('<div>{yearly}</div>')}</div></div>",
    "one grid of divs": f"<div><div></div>{each('<div>{name}</div>')}<div>Month</div>"
    f"{each('<div>{price}</div>')}<div>Year</div>{each('<div>{yearly}</div>')}</div>",
    "a grid with plans in rows": "<div><div>Plan</div><div>Month</div><div>Year</div>"
    f"{each('<div>{name}</div><div>{price}</div><div>{yearly}</div>')}</div>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_new_price_is_one_event_that_names_its_plan(layout):
    (change,) = edited(f"<div>{LAYOUTS[layout]}</div>", "24", "29").changes
    names = change.region.split(" › ")
    assert "Sloop" in names and "Dinghy" not in change.region and "Clipper" not in change.region
    assert (float(change.previous_amount), float(change.current_amount)) == (24, 29)
    assert (change.layer, change.currency, change.confidence) == ("product", "$", "anchored")


def test_monthly_and_yearly_prices_each_keep_their_event():
    markup = "<div><h3>Sloop</h3><p><span>$@@</span><span hidden>$@@0</span></p></div>"
    assert [change.current_value for change in edited(markup, "24", "29").changes] == [
        "$29",
        "$290",
    ]


@pytest.mark.parametrize(
    ("markup", "region", "layer"),
    [
        ("<h2>Care</h2><h3>Hull</h3><p>Wash @@ times.</p>", "Care › Hull", "message"),
        (
            "<h2>Care</h2><section><h3>Hull</h3><p>Wash.</p></section><p>@@ tips</p>",
            "Care",
            "message",
        ),
        (
            "<h2>Specifications</h2><dl><dt>Draught<dd>@@ m</dl>",
            "Specifications › Draught",
            "product",
        ),
        ("<table><tr><th>Beam<td>3 m<tr><th>Draught<td>@@ m</table>", "Draught", "product"),
        ("<table><caption>Masts</caption><tr><td>Main<td>@@</table>", "Masts › Main", "product"),
        ("<details><summary>How long?</summary><p>@@ days.</p></details>", "How long?", "message"),
        (
            "<h2>料金</h2><table><tr><th>種類<th>月額<tr><td>標準<td>@@円</table>",
            "料金 › 標準 › 月額",
            "product",
        ),
        (
            LAYOUTS["site builder"].replace("@@", "24").replace("per boat", "@@ berths", 1),
            "Dinghy",
            "product",
        ),
    ],
)
def test_a_place_is_named_as_a_person_would(markup, region, layer):
    (change,) = edited(markup, "2", "3").changes
    assert (change.region, change.place, change.layer) == (f"Harbour › {region}", region, layer)


def test_a_passage_with_nothing_to_name_it_by_is_positional():
    (change,) = edited("<p>The ferry leaves at @@.</p>", "noon", "dusk", frame=str).changes
    assert (change.region, change.confidence) == ("page", "positional")


def test_an_edit_outside_the_main_content_is_peripheral():
    before, after = (page("", below=f"<div><p>Call {name}.</p></div>") for name in ("Ann", "Bo"))
    assert [change.peripheral for change in compared(before, after).changes] == [True]
    assert [change.peripheral for change in edited("<p>@@</p>", "Ann", "Bo").changes] == [False]


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ('<p id="tip">@@</p>', "#tip"),
        ('<div class="tip css-1x9z mt-4"><p>@@</p></div>', "div.tip > p"),
        ('<p id="r-8841">@@</p>', "main > p:nth-child(3)"),
    ],
)
def test_an_event_s_selector_is_stable_and_mutes_it(markup, selector):
    (change,) = edited(markup, "Ann", "Bo").changes
    assert change.selector == selector
    assert edited(markup, "Ann", "Bo", ignore=(selector,)).verdict == "unchanged"


def test_sections_keep_their_ids_and_hashes_when_one_is_inserted():
    def cut(*names):
        body = "".join(f"<h2>{name}</h2><p>On {name}.</p>" for name in names)
        return {section.id: section.hash for section in version_of(page(body)).sections}

    before, after = cut("Hull", "Deck", "Deck"), cut("Mast", "Hull", "Deck", "Deck")
    assert list(before) == ["Harbour#1", "Harbour › Hull#1", "Harbour › Deck#1", "Harbour › Deck#2"]
    assert before.items() < after.items()
