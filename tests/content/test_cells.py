"""Edits to tables, rows of logos and downloads."""

from urllib.parse import urljoin

import pytest

from tests.content.pages import compared, edited, values
from tests.content.test_diffs import table


def test_each_cell_and_each_row_has_its_own_event():
    before = table("Part,Size,Stock", "Oar,2,Yes", "Cleat,4,No")
    after = table("Part,Size,Stock", "Oar,3,No", "Winch,7,Yes", "Rope,1,Yes", "Cleat,4,Yes")
    assert [(c.region, c.current_value) for c in compared(before, after).changes] == [
        ("Harbour › Oar › Size", "3"),
        ("Harbour › Oar › Stock", "No"),
        ("Harbour › Winch", "Winch | 7 | Yes"),
        ("Harbour › Rope", "Rope | 1 | Yes"),
        ("Harbour › Cleat › Stock", "Yes"),
    ]


def test_a_value_that_moves_to_the_next_column_is_a_change():
    result = compared(table("Part,Solo,Crew", "Oar,x,"), table("Part,Solo,Crew", "Oar,,x"))
    assert [(change.kind, change.region) for change in result.changes] == [
        ("removed", "Harbour › Oar › Solo"),
        ("added", "Harbour › Oar › Crew"),
    ]


def test_a_row_that_moves_because_of_its_edit_is_one_changed_cell():
    before = table("Part,Fee", "Oar,$1", "Cleat,$2", "Rope,$3", "Sail,$4")
    after = table("Part,Fee", "Cleat,$2", "Rope,$3", "Sail,$4", "Oar,$5")
    assert values(compared(before, after).changes) == [("$1", "$5")]


def test_a_new_column_is_one_event():
    before = table("Part,Solo,Fleet", "Oar,1,3", "Cleat,4,6")
    after = table("Part,Solo,Crew,Fleet", "Oar,1,2,3", "Cleat,4,5,6")
    assert values(compared(before, after).changes) == [(None, "Crew\n2\n5")]


def test_a_new_column_in_a_wide_table_is_one_event():
    def wide(numbers):
        heads, fees = (",".join(map(form.format, numbers)) for form in ("Boat {}", "${}"))
        return table(f"Part,{heads}", f"Oar,{fees}")

    before, after = wide([n for n in range(120) if n != 70]), wide(range(120))
    assert values(compared(before, after).changes) == [(None, "Boat 70\n$70")]


def test_row_numbers_do_not_multiply_an_insertion():
    before = table("No,Name,Port", "1,Ajax,Oslo", "2,Cove,Oslo", "3,Dune,Oslo")
    after = table("No,Name,Port", "1,Ajax,Oslo", "2,Bolt,Oslo", "3,Cove,Oslo", "4,Dune,Oslo")
    assert values(compared(before, after).changes) == [(None, "2 | Bolt | Oslo")]


@pytest.mark.parametrize(
    ("yes", "no", "expected"),
    [
        ('<svg class="icon-check"></svg>', '<svg class="icon-x"></svg>', ("✓", "✗")),
        ('<img src="a.png" alt="Included">', "", ("Included", None)),
        ('<svg><path d="M1 2L3 4"/></svg>', "", ("[icon 342f]", None)),
    ],
)
def test_an_icon_in_a_cell_is_its_value(yes, no, expected):
    markup = "<table><tr><th>Feature<th>Solo<tr><td>Backups<td>@@</table>"
    assert values(edited(markup, yes, no).changes) == [expected]


@pytest.mark.parametrize("item", ['<img alt="{}" src="l.png">', '<a href="/m">{}</a> '])
def test_each_logo_or_link_in_a_row_is_an_item(item):
    old, new = ("".join(map(item.format, names.split())) for names in ("Ax Bo Cy", "Ax Zed Bo Cy"))
    assert values(edited("<div>@@</div>", old, new).changes) == [(None, "Zed")]


@pytest.mark.parametrize(
    ("old", "new", "is_reported"),
    [
        ("/fees-2025.pdf", "/fees-2026.pdf", True),
        ("/get?file=a.zip", "/get?file=b.zip", True),
        ("/fees.pdf?v=1&Signature=aa", "/fees.pdf?v=2&Signature=bb", False),
        ("/fees.pdf", "https://example.org/fees.pdf#page=2", False),
        ("//cdn1.example.org/fees.pdf", "//cdn2.example.org/fees.pdf", False),
        ("//a.co.uk/fees.pdf", "//b.co.uk/fees.pdf", False),
    ],
)
def test_a_link_counts_when_it_leads_to_another_file(old, new, is_reported):
    changes = edited('<p>Read on. See <a href="@@">our fees</a>.</p>', old, new).changes
    site = "https://example.org/"
    expected = [tuple(f"See our fees. ({urljoin(site, href)})" for href in (old, new))]
    assert values(changes) == (expected if is_reported else [])


def test_a_download_in_a_cell_is_named_by_its_row():
    markup = '<table><tr><th>System<th>File<tr><td>Linux<td><a href="/app-@@.deb">Get</a></table>'
    (change,) = edited(markup, "1.0", "1.1").changes
    assert change.region == "Harbour › Linux › File" and "app-1.1.deb" in change.current_value
