import pytest

from tests.content.pages import compared, edited, page, values


def sections(*names):
    return page("".join(f"<h2>{n}</h2><p>All about {n.lower()}.</p><p>Ask us.</p>" for n in names))


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row.split(",")) for row in rows)
    return page("<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>")


def cards(*plans):
    card = (
        "<div class=card><h3>{}</h3><p>{}</p><ul><li>Reports<li>{}</ul><a href=/buy>Buy</a></div>"
    )
    return page("".join(card.format(*f"{plan},Exports".split(",")) for plan in plans))


@pytest.mark.parametrize(
    ("text", "old", "new", "sentence"),
    [
        ("We pack. We ship in @@ days. We insure.", "two", "six", "We ship in @@ days."),
        (
            "We pack. Ask Dr. Lee, e.g. On @@. Thanks.",
            "Monday",
            "Friday",
            "Ask Dr. Lee, e.g. On @@.",
        ),
        ("Neu. Gültig ab dem 1. @@ 2026. Danke.", "Mai", "Juni", "Gültig ab dem 1. @@ 2026."),
        ("当店へようこそ。返品は@@日以内です。送料は別です。", "30", "14", "返品は@@日以内です。"),
        ("欢迎光临！退款需要@@天。谢谢。", "三", "五", "退款需要@@天。"),
        ("مرحبا بكم. هل الشحن @@؟ شكرا لكم.", "مجاني", "سريع", "هل الشحن @@؟"),
        ("שלום. המשלוח @@. תודה.", "חינם", "מהיר", "המשלוח @@."),
        ("स्वागत है। वापसी @@ दिन में। धन्यवाद।", "दस", "सात", "वापसी @@ दिन में।"),
    ],
)
def test_the_values_are_whole_sentences(text, old, new, sentence):
    expected = (sentence.replace("@@", old), sentence.replace("@@", new))
    assert values(edited(f"<p>{text}</p>", old, new).changes) == [expected]


def test_neighbouring_sentences_make_one_event_and_distant_ones_two():
    near = edited("<p>It is @@. It stays @@.</p><p>Paint it @@.</p>", "red", "blue")
    assert values(near.changes) == [
        ("It is red. It stays red.\nPaint it red.", "It is blue. It stays blue.\nPaint it blue.")
    ]
    assert len(edited("<p>It is @@. We agree. It stays @@.</p>", "red", "blue").changes) == 2


def test_edits_in_two_sections_are_two_events():
    result = edited("<h2>Hull</h2><p>It is @@.</p><h2>Deck</h2><p>Paint it @@.</p>", "red", "blue")
    assert [change.region for change in result.changes] == ["Harbour › Hull", "Harbour › Deck"]


def test_a_line_of_code_is_a_unit():
    result = edited("<pre>a = 1\nb = <span>@@</span>\nc = 3</pre>", "2", "5")
    assert values(result.changes) == [("b = 2", "b = 5")]


def test_a_section_comes_and_goes_whole():
    short, long = sections("Hull", "Deck"), sections("Hull", "Mast", "Deck")
    (added,), (removed,) = compared(short, long).changes, compared(long, short).changes
    assert (added.kind, removed.kind) == ("added", "removed")
    assert added.region == removed.region == "Harbour › Mast"
    assert added.current_value == removed.previous_value == "Mast\nAll about mast.\nAsk us."


def test_a_new_section_takes_its_subsections_and_tables_along():
    new = "<h2>Mast</h2><p>Tall.</p><h3>Sizes</h3><table><tr><td>S<td>4<tr><td>L<td>9</table>"
    (change,) = edited("@@<h2>Deck</h2><p>Flat.</p>", "", new).changes
    assert change.current_value == "Mast\nTall.\nSizes\nS | 4\nL | 9"


def test_renumbering_and_the_table_of_contents_do_not_repeat_an_insertion():
    def terms(*names):
        titles = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        contents = "".join(f'<li><a href="#s">{title}</a>' for title in titles)
        body = "".join(f"<h2>{title}</h2><p>On {title[3:]}.</p>" for title in titles)
        return page(f"<ul>{contents}</ul>{body}")

    result = compared(terms("Scope", "Fees", "Law"), terms("Scope", "Data", "Fees", "Law"))
    assert values(result.changes) == [(None, "2. Data\nOn Data.")]


def test_a_moved_section_is_one_event_that_ignore_order_mutes():
    before, after = sections("Hull", "Deck", "Mast"), sections("Mast", "Hull", "Deck")
    assert values(compared(before, after).changes) == [("Hull\nDeck\nMast", "Mast\nHull\nDeck")]
    quiet = compared(before, after, ignore_order=True)
    assert (quiet.verdict, len(quiet.muted)) == ("unchanged", 1)


@pytest.mark.parametrize(
    "items", [("Oar", "Cleat", "Rope"), ("10.0.0.1", "10.0.0.2", "10.0.0.3"), ("A", "B", "C")]
)
def test_ignore_order_mutes_a_shuffled_list(items):
    old, new = ("".join(f"<li>{item}" for item in each) for each in (items, items[::-1]))
    assert len(edited("<ul>@@</ul>", old, new).changes) == 1
    assert edited("<ul>@@</ul>", old, new, ignore_order=True).verdict == "unchanged"


def test_an_edit_in_a_moved_card_is_found():
    before, after = (
        cards("Solo,$5", "Crew,$9", "Fleet,$20"),
        cards("Fleet,$25", "Solo,$5", "Crew,$9"),
    )
    (change,) = compared(before, after, ignore_order=True).changes
    assert (change.region, *values([change])) == ("Harbour › Fleet", ("$20", "$25"))


@pytest.mark.parametrize("prices", [("$9", "$5"), ("$9", "$20")])
def test_a_price_that_another_plan_had_is_still_a_new_price(prices):
    after = cards(f"Solo,{prices[0]}", f"Crew,{prices[1]}")
    result = compared(cards("Solo,$5", "Crew,$9"), after, ignore_order=True)
    assert values(result.changes) == [("$5", prices[0]), ("$9", prices[1])]


def test_a_feature_that_moves_to_another_plan_is_no_mere_reordering():
    before = cards("Solo,$5,Backups", "Crew,$9,Support")
    after = cards("Solo,$5,Support", "Crew,$9,Backups")
    result = compared(before, after, ignore_order=True)
    told = {(change.region, change.current_value) for change in result.changes}
    assert {("Harbour › Solo", "Support"), ("Harbour › Crew", "Backups")} <= told


def test_a_limit_that_the_next_plan_had_is_one_change_for_each():
    before = cards("Solo,$5,Up to 5 boats", "Crew,$9,Up to 10 boats")
    after = cards("Solo,$5,Up to 10 boats", "Crew,$9,Up to 20 boats")
    assert values(compared(before, after).changes) == [
        ("Up to 5 boats", "Up to 10 boats"),
        ("Up to 10 boats", "Up to 20 boats"),
    ]


def test_a_renamed_plan_is_one_change():
    result = compared(cards("Solo,$5", "Crew,$9"), cards("Solo,$5", "Business,$9"))
    assert values(result.changes) == [("Crew", "Business")]


def test_a_card_that_goes_does_not_lend_its_price_to_its_neighbour():
    result = compared(cards("Solo,$5", "Crew,$9", "Fleet,$20"), cards("Solo,$6", "Fleet,$20"))
    assert values(result.changes) == [("$5", "$6"), ("Crew\n$9\nReports\nExports\nBuy", None)]


@pytest.mark.parametrize("title", ["<h3>{}</h3>", "<div><a href=/p>{}</a></div>"])
def test_another_item_in_the_same_place_is_not_a_new_price(title):
    def shop(*items):
        tile = f"<div class=tile>{title}<p>{{}}</p><p>In stock</p></div>"
        return page("".join(tile.format(*item.split(",")) for item in items))

    result = compared(shop("Oar,$5", "Cleat,$9", "Rope,$2"), shop("Oar,$5", "Winch,$80", "Rope,$2"))
    assert 1 <= len(result.changes) <= 2
    assert not any(change.previous_amount and change.current_amount for change in result.changes)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p>One. Two.</p>", "<div>One.</div><div>Two.</div>"),
        ("<p>Harbour Road<br>Oslo</p>", "<p>Harbour Road Oslo</p>"),
        ("<p>Caf\u00e9 open</p>", "<p>Cafe\u0301&nbsp;o&shy;pen\u200b</p>"),
        ("<h2>Care</h2>", '<p><b>Care</b><a href="#care">¶</a></p>'),
        ("<h2>Care</h2>", "<h2>Care<span class=mw-editsection>[<a href=?e>edit</a>]</span></h2>"),
        ("<table><tr><td>Oar<td>$5</table>", "<div><div>Oar</div><div>$5</div></div>"),
        ("<p>$49.99</p>", "<p><span>$</span><span>49</span><sup>99</sup></p>"),
        ("<p>Text</p><script>a()</script>", "<p>Text</p><!-- b --><style>p{}</style>"),
    ],
)
def test_markup_alone_is_no_event(old, new):
    result = edited("@@", old, new)
    assert (result.changes, result.muted) == ((), ())


def test_a_value_that_changes_column_is_found_far_from_the_other_edits():
    filler = "".join(f"<p>Line {number}.</p>" for number in range(500))
    before, after = (
        page(f"<table><tr><td>Oar{cells}</table>{filler}<p>{word}</p>{filler}")
        for cells, word in (("<td>x<td>", "Low"), ("<td><td>x", "High"))
    )
    assert values(compared(before, after).changes) == [("x", None), (None, "x"), ("Low", "High")]


def test_a_section_with_a_new_heading_and_edited_text_is_one_event():
    result = edited("<h2>@@</h2><p>All that we know of the @@ is here.</p>", "Hull", "Mainsail")
    assert [(change.kind, change.region) for change in result.changes] == [
        ("changed", "Harbour › Mainsail")
    ]
