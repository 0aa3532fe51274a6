import pytest

from sitewatch.config.model import PageRules, Region
from sitewatch.content import Unreadable, fingerprint
from tests.content.pages import Watch, compared, edited, page, values, version_of


def test_select_watches_nothing_else():
    markup = '<p>Tide: @@</p><p class="wind">Wind: @@</p>'
    result = edited(markup, "low", "high", select=(".wind",))
    assert (values(result.changes), result.muted) == ([("Wind: low", "Wind: high")], ())


@pytest.mark.parametrize("selector", ["footer", "footer p", "nav, footer"])
def test_what_select_names_is_not_muted_for_its_place(selector):
    menu = "<nav><a href=/>Home</a></nav>"
    before, after = (page("", menu, f"<footer><p>Ask {n}</p></footer>") for n in ("Ann", "Bo"))
    assert values(compared(before, after, select=(selector,)).changes) == [("Ask Ann", "Ask Bo")]


def test_nested_matches_of_select_count_once():
    version = version_of(page("<div><div>Wind</div></div>"), select=("div", "main div"))
    assert version.text == "Wind"


def test_a_select_without_text_is_a_fault():
    with pytest.raises(Unreadable, match="`select`") as refusal:
        version_of(page('<p class="wind"> </p>'), select=(".wind",))
    assert refusal.value.cause == "region_empty"


def test_select_keeps_the_links_of_the_whole_page():
    version = version_of(page('<p id="a">A</p><a href="/b">B</a>'), select=("#a",))
    assert version.links == ("/b",)


def test_ignore_mutes_even_a_price():
    result = edited('<p class="rate">@@</p>', "$5", "$6", ignore=(".rate",))
    assert [change.muted for change in result.muted] == ["matches an `ignore` rule"]
    assert result.verdict == "unchanged"


def test_the_sentence_around_an_ignored_element_is_still_watched():
    before, after = (
        page(f"<p>Skipper <i>{name}</i> sails on {day}.</p>")
        for name, day in (("Ann", "Monday"), ("Bo", "Friday"))
    )
    result = compared(before, after, ignore=("i",))
    assert values(result.changes) == [("Skipper sails on Monday.", "Skipper sails on Friday.")]
    assert values(result.muted) == [("Ann", "Bo")]


def test_an_ignored_column_leaves_the_others_watched():
    def parts(*rows):
        return page("<table>" + "".join(f"<tr><td>{a}<td>{b}<td class=n>{c}" for a, b, c in rows))

    before, after = parts(("Oar", 2, 10), ("Sail", 4, 11)), parts(("Oar", 2, 12), ("Sail", 5, 13))
    assert values(compared(before, after, ignore=(".n",)).changes) == [("4", "5")]


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("Batch A1 is dry.", "Batch B2 is dry.", "unchanged"),
        ("Batch A1 is dry.", "Batch B2 is wet.", "changed"),
        ("It is dry.", "It is dry.</p><p>Batch B2", "unchanged"),
        ("Tip: Coil it. Stow it. End", "Tip: Rinse. Dry it. Fold. End", "unchanged"),
    ],
)
def test_ignore_text_mutes_what_it_matches_and_no_more(old, new, verdict):
    result = edited("<p>@@</p>", old, new, ignore_text=(r"Batch \w+", r"Tip: .* End"))
    assert result.verdict == verdict and (result.changes or result.muted)


def test_a_return_is_muted_only_under_ignore_flapping():
    up, down, slow = (f"<p>The lock is {state}.</p>" for state in ("open", "shut", "slow"))
    for is_set, expected in ((False, [1, 1, 1, 1]), (True, [1, 0, 0, 1])):
        watch = Watch(up, ignore_flapping=is_set)
        assert [len(watch.check(body)) for body in (down, up, down, slow)] == expected


def test_an_unstable_page_records_its_edits_as_muted():
    result = edited("<p>@@</p>", "$5", "$6", unstable=True)
    assert (result.verdict, values(result.muted)) == ("unchanged", [("$5", "$6")])


@pytest.mark.parametrize("css", ["table", "td:last-child", "main"])
def test_a_region_s_edit_is_not_reported_twice(css):
    markup = "<table><tr><td>Oar<td>2</tr>@@</table>"
    result = edited(markup, "", "<tr><td>Sail<td>4", regions=(Region(name="Parts", css=css),))
    assert [change.region for change in result.changes if change.named] == ["Parts"]
    assert len(result.changes) == (2 if css == "td:last-child" else 1)


def test_the_fingerprint_follows_the_rules_that_shape_a_version():
    usual = fingerprint(PageRules())
    assert fingerprint(PageRules(ignore=(".a",))) != usual
    assert fingerprint(PageRules(select=(".a",))) != fingerprint(PageRules(ignore=(".a",)))
    assert fingerprint(PageRules(ignore_flapping=True, unstable=True)) == usual
