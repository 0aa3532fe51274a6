"""Where a reason to mute meets a reason to report."""

from sitewatch.config.model import Region
from tests.content.pages import Watch, compared, edited, page, values, version_of


def test_a_price_is_not_muted_with_the_counter_that_it_touches():
    assert edited("<p>$@@ sold</p>", "41", "47").changes


def test_a_new_file_is_reported_although_its_label_only_aged():
    link = '<p><a href="/fees-@@.pdf">Fees, posted @@ hours ago</a></p>'
    (change,) = edited(link, "2", "3").changes
    assert "fees-3.pdf" in change.current_value


def test_a_new_file_gives_a_new_digest():
    one, other = (version_of(page(f'<a href="/{name}.pdf">Fees</a>')) for name in "ab")
    assert one.digest != other.digest


def test_text_that_is_content_on_one_side_is_reported():
    before = page("<p>Returns are free for all our members.</p>")
    after = page("<noscript>Returns are dear for all our members.</noscript>")
    assert "free" in compared(before, after).changes[0].previous_value


def test_an_unstable_page_still_reports_its_regions():
    rules = {"unstable": True, "regions": (Region(name="Fee", css="#fee"),)}
    result = edited('<p id="fee">$@@</p><h2>Tide</h2><p>@@ metres</p>', "5", "6", **rules)
    assert values(result.changes) == [("$5", "$6")]
    assert values(result.muted) == [("5 metres", "6 metres")]


def test_a_page_that_says_not_found_is_no_edit():
    assert compared(page(""), "<h1>Page not found</h1>").verdict == "fault"


def test_a_part_that_select_names_is_watched_whatever_it_looks_like():
    footer = '<footer>© Harbour <a href="/terms">Terms</a> <a href="/about">@@</a></footer>'
    sides = (page("", below=footer.replace("@@", word)) for word in ("Jobs", "Press"))
    (change,) = compared(*sides, select=("main", "footer")).changes
    assert "Press" in change.current_value


def test_an_item_that_stays_in_a_rotating_list_reports_its_new_price():
    def shelf(price, *others):
        items = [("Anchor", price), *((name, "$3") for name in others)]
        return "<ul>" + "".join(f"<li><h3>{n}</h3><p>{p}</p></li>" for n, p in items) + "</ul>"

    watch = Watch(shelf("$40", "Oar", "Cleat"))
    changes = watch.check(shelf("$45", "Paint", "Rope"), shelf("$45", "Sail", "Buoy"))
    assert values(changes) == [("$40", "$45")]
