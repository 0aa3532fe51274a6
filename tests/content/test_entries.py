"""Listings whose entries come, go and change places, and text that only stands elsewhere."""

import pytest

from tests.content.pages import INTRO, compared, edited, page, values

LINK = '<a href="/post-{n}/">{title}</a>'
REST = "<p>{date}</p><p>{by}</p><p>{text}</p>"
DIVS = "<div>{date}</div><div>{by}</div><div>{text}</div>"
CARDS = {
    "article": ("@@", f"<article><h2>{LINK}</h2>{REST}</article>"),
    "date first": ("@@", f"<article><p>{{date}}</p><h2>{LINK}</h2><p>{{by}}<p>{{text}}</article>"),
    "li": ("<ul>@@</ul>", f"<li><div>{LINK}</div>{DIVS}</li>"),
    "line": ("<ul>@@</ul>", f"<li>{LINK} {{date}}, {{by}}: {{text}}</li>"),
    "div": ("<div>@@</div>", f'<div class="post post-{{n}}">{DIVS}<div>{LINK}</div></div>'),
    "whole link": ("<div>@@</div>", f'<a href="/post-{{n}}/"><h3>{{title}}</h3>{REST}</a>'),
    "read on": ("@@", f'<div><h3>{{title}}</h3>{REST}<a href="/post-{{n}}/">Read on</a></div>'),
    "row": ("<table>@@</table>", f"<tr><td>{{date}}<td>{LINK}<td>{{by}}<td>{{text}}"),
    "terms": ("<dl>@@</dl>", f"<dt>{LINK}<dd>{{date}}<dd>{{by}}<dd>{{text}}"),
    "dated terms": ("<dl>@@</dl>", f"<dt>{{date}}<dd>{LINK}<dd>{{by}}<dd>{{text}}"),
    "siblings": ('@@<div><a href="/2">Older</a></div>', f"<h2>{LINK}</h2>{REST}"),
    "siblings, date first": ("@@", f"<div>{{date}}</div><h2>{LINK}</h2><p>{{by}}<p>{{text}}"),
    "no link": ("@@", f"<div><h3>{{title}}</h3>{REST}</div>"),
    "siblings, no link": ("@@", f"<h3>{{title}}</h3>{REST}"),
}
LINKED = [name for name in CARDS if "no link" not in name]


def post(n):
    return {
        "title": f"Release 1.{n} is out",
        "date": f"May {n}, 2026",
        "by": f"By {('Ann', 'Bob', 'Cyd', 'Dee')[n % 4]}",
        "text": f"We are glad to announce release 1.{n}, which mends {n} faults.",
    }


def blog(markup, numbers):
    frame, card = CARDS[markup]
    return frame.replace("@@", "".join(card.format(n=n, **post(n)) for n in numbers))


def told(before, after):
    """The kind of each change, and the posts whose whole text it holds."""
    changes = compared(page(before), page(after)).changes
    texts = [f"{change.previous_value} {change.current_value}" for change in changes]
    return sorted(
        (change.kind, [n for n in range(1, 40) if all(part in text for part in post(n).values())])
        for change, text in zip(changes, texts, strict=True)
    )


@pytest.mark.parametrize("markup", CARDS)
def test_each_card_comes_and_goes_whole_as_the_others_slide(markup):
    before, after = blog(markup, (14, 13, 12, 11)), blog(markup, (16, 15, 14, 13))
    expected = [("added", [15]), ("added", [16]), ("removed", [11]), ("removed", [12])]
    assert told(before, after) == expected


@pytest.mark.parametrize("markup", LINKED)
def test_a_page_of_other_posts_pairs_none_with_another(markup):
    expected = [("added", [13]), ("added", [14]), ("removed", [11]), ("removed", [12])]
    assert told(blog(markup, (12, 11)), blog(markup, (14, 13))) == expected


@pytest.mark.parametrize("markup", CARDS)
def test_a_lone_card_gains_a_neighbour(markup):
    assert told(blog(markup, (11,)), blog(markup, (12, 11))) == [("added", [12])]


def test_cards_slide_across_the_rows_of_a_grid():
    def grid(*rows):
        return "".join(f'<div class="row">{blog("article", row)}</div>' for row in rows)

    before, after = grid((15, 14), (13, 12), (11,)), grid((16, 15), (14, 13), (12,))
    assert told(before, after) == [("added", [16]), ("removed", [11])]


@pytest.mark.parametrize("markup", CARDS)
def test_an_edit_of_a_sliding_card_is_an_edit(markup):
    after = blog(markup, (15, 14, 13, 12)).replace("13 faults", "30 faults")
    changes = compared(page(blog(markup, (14, 13, 12, 11))), page(after)).changes
    assert [change.kind for change in changes] == ["added", "changed", "removed"]
    assert "13 faults" in changes[1].previous_value and "30 faults" in changes[1].current_value


@pytest.mark.parametrize("address", ["/post-13/", "/fresh/"])
def test_a_renamed_post_is_one_edit(address):
    before = blog("article", (14, 13, 12))
    after = before.replace('/post-13/">Release 1.13 is out', f'{address}">Fresh paint')
    changes = compared(page(before), page(after)).changes
    assert values(changes) == [("Release 1.13 is out", "Fresh paint")]


def test_a_card_that_a_page_shows_twice_stays():
    before, after = (page(blog("article", ns)) for ns in ((12, 11, 12, 11), (13, 12, 11, 12, 11)))
    assert [change.kind for change in compared(before, after).changes] == ["added"]


def test_a_column_of_links_that_gains_one_is_the_same_column():
    column = '<div><a href="/a">Oars</a> <a href="/b">Ropes</a> @@</div>'
    other = '<div><a href="/c">Paint</a> <a href="/d">Sails</a></div>'
    changes = edited(f"<div>{column}{other}</div>", "", '<a href="/e">Anchor chains</a>').changes
    assert values(changes) == [(None, "Anchor chains")]


@pytest.mark.parametrize("markup", CARDS)
def test_cards_that_change_places_give_one_new_order_and_no_edit(markup):
    before, after = (page(blog(markup, ns)) for ns in ((11, 12, 13, 14, 15), (14, 11, 15, 13, 12)))
    (change,) = compared(before, after).changes
    assert sorted(change.previous_value.split("\n")) == sorted(change.current_value.split("\n"))
    assert compared(before, after, ignore_order=True).verdict == "unchanged"


@pytest.mark.parametrize("markup", ["article", "li", "line", "row", "no link"])
def test_a_card_that_goes_to_another_section_is_news(markup):
    def events(upcoming, past):
        return f"<h1>Upcoming</h1>{blog(markup, upcoming)}<h1>Past</h1>{blog(markup, past)}"

    before, after = events((15, 14, 13), (12, 11)), events((15, 14), (13, 12, 11))
    assert told(before, after) == [("added", [13]), ("removed", [13])]


@pytest.mark.parametrize(
    "markup",
    [
        "<h2>Care</h2><p>Rinse it.</p>@@<p>Keep it dry.</p><p>12 months</p><h2>End</h2><p>Bye.</p>",
        "<h2>Care</h2><ul><li>Rinse</ul>@@<ul><li>Dry<li>Oil</ul><h2>End</h2><p>Bye.</p>",
        "<h2>Care</h2>@@<p>Rinse it.</p><h2>End</h2><p>Bye.</p><h2>More</h2><p>Ask.</p>",
        "<section><h2>Care</h2><p>Rinse it.</p></section><section>@@<p>Keep it dry.</p></section>",
        "<h2>Care</h2><p>Rinse it.</p>@@<table><tr><td>Oar<td>Oil<tr><td>Rope<td>Soap</table>",
    ],
)
@pytest.mark.parametrize("heading", ["<h2>Storage</h2>", "<h3>Storage</h3>"])
def test_text_that_gains_or_loses_a_heading_stays(markup, heading):
    assert values(edited(markup, "", heading).changes) == [(None, "Storage")]
    assert values(edited(markup, heading, "").changes) == [("Storage", None)]


def test_text_that_gains_a_heading_further_down_is_not_removed_and_added():
    one, two = "<p>Keep it dry in winter.</p>", "<h2>Repairs</h2><p>Bring it in.</p><p>We mend.</p>"
    before = f"<h2>Care</h2><p>Rinse it.</p>{one}{two}"
    after = f"<h2>Care</h2><p>Rinse it.</p>{two}<h2>Storage</h2>{one}"
    assert "removed" not in [change.kind for change in compared(page(before), page(after)).changes]


@pytest.mark.parametrize("card", ["<div>{}</div>", "{}"])
def test_a_feature_that_goes_to_a_new_plan_has_left_the_old_one(card):
    solo = "<h3>Solo</h3><p>$5</p><ul><li>Reports{}</ul>"
    after = card.format(solo.format("")) + card.format("<h3>Crew</h3><p>$9</p><ul><li>Backups</ul>")
    changes = compared(page(card.format(solo.format("<li>Backups"))), page(after)).changes
    assert ("Backups", None) in values(changes)


def themes(old, new):
    by, tags = "<div>Ann Lee</div><div>3 May 2026</div>", "<div>Filed under ropes</div>"
    before = f"<main><h1>Harbour</h1>{by}{INTRO}{old}{tags}</main>"
    after = f"<div><article><h1>Harbour</h1>{tags}<div>{INTRO}{new}</div>{by}</article></div>"
    return compared(before, after)


def test_text_that_a_new_theme_puts_elsewhere_is_no_edit():
    text = "<h2>Care</h2><p>Rinse it.</p><p>Dry it.</p><h2>Repairs</h2><p>Bring it in.</p>"
    assert themes(text, text).verdict == "unchanged"


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (("Rinse<li>Wax", "Glue<li>Sand"), [("Dry", "Wax")]),
        (("Dry<li>Rinse", "Glue<li>Sand"), [("Rinse\nDry", "Dry\nRinse")]),
        (("Rinse", "Glue<li>Sand<li>Dry"), [("Dry", None), (None, "Dry")]),
    ],
)
def test_an_edit_that_comes_with_a_new_theme_is_told(items, expected):
    text = "<h2>Care</h2><ul><li>{}</ul><h2>Repairs</h2><ul><li>{}</ul><p>Ask us first.</p>"
    result = themes(text.format("Rinse<li>Dry", "Glue<li>Sand"), text.format(*items))
    assert values(result.changes) == expected


LISTS = [
    ("<ul>@@</ul>", "<li>Item {n} is {value}. Ask for number {n}.</li>"),
    ("<table><tr><th>Name<th>Colour</tr>@@</table>", "<tr><td>Item {n}<td>{value}"),
    ("<dl>@@</dl>", "<dt>Item {n}<dd>{value}"),
    ("<div>@@</div>", '<div><h3><a href="/{n}">Item {n}</a></h3><p>{value}</p></div>'),
]


def listed(markup, value_of, size=57):
    frame, item = markup
    items = "".join(item.format(n=n, value=value_of(n)) for n in range(size))
    return page(frame.replace("@@", items))


@pytest.mark.parametrize("markup", LISTS)
def test_a_much_edited_list_is_one_event_that_names_every_item(markup):
    (change,) = compared(listed(markup, "red{}".format), listed(markup, "blue{}".format)).changes
    assert change.region == "Harbour"
    for value, colour in ((change.previous_value, "red"), (change.current_value, "blue")):
        lines = zip(range(57), value.split("\n"), strict=True)
        assert all(f"Item {n}" in line and f"{colour}{n}" in line for n, line in lines)


@pytest.mark.parametrize("markup", LISTS)
def test_prices_and_stock_stay_out_of_that_event(markup):
    def version(colour, price, stock):
        return listed(markup, lambda n: f"${price + n}" if n < 12 else stock if n == 30 else colour)

    changes = compared(version("red", 10, "In stock"), version("blue", 50, "Sold out")).changes
    amounts = [change.current_amount for change in changes if change.currency]
    assert amounts == [str(50 + n) for n in range(12)]
    assert ["Sold out" in change.current_value for change in changes[12:]] == [False, True]


@pytest.mark.parametrize("markup", LISTS)
def test_a_few_edited_items_are_told_apart(markup):
    before, after = (listed(markup, each.format, size=4) for each in ("red{}", "blue{}"))
    assert len(compared(before, after).changes) == 4


def test_a_section_that_goes_takes_its_steps_with_it():
    steps = "".join(f"<li><p>Turn valve {n}</p><pre>turn {n}</pre></li>" for n in "ABC")
    section = f"<h2>Draining</h2><p>First, stop the pump.</p><ol>{steps}</ol><p>Then wait.</p>"
    (change,) = edited("@@<h2>Deck</h2><p>Flat.</p>", section, "").changes
    assert change.region == "Harbour › Draining" and "turn C" in change.previous_value


def test_a_new_excerpt_with_a_heading_in_it_is_one_edit():
    before, text = blog("article", (13, 12, 11)), post(12)["text"]
    after = before.replace(f"<p>{text}", "<h3>Why</h3><p>Boats leak.")
    assert values(compared(page(before), page(after)).changes) == [(text, "Why\nBoats leak.")]


def test_items_that_left_a_much_edited_list_are_in_its_event():
    before, after = (
        "".join(f"<li>Member {n}</li>" for n in range(90) if n % 6 != left_out)
        for left_out in (0, 3)
    )
    (change,) = compared(f"<ul>{before}</ul>", f"<ul>{after}</ul>").changes
    assert "Member 3\n" in change.previous_value and "Member 6\n" in change.current_value


def test_the_sections_of_a_document_are_no_list():
    markup = "@@", "<h3>Item {n}</h3><p>{value}</p>"
    result = compared(listed(markup, "red{}".format), listed(markup, "blue{}".format))
    assert len(result.changes) == 57
