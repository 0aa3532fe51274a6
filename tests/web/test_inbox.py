"""Finding events, and marking them."""

import random
import sqlite3
from contextlib import closing

import feedparser
import pytest
from msgspec.structs import replace

from sitewatch.events import Event
from sitewatch.store import events
from sitewatch.store.database import Store
from sitewatch.web import queries
from sitewatch.web.inbox import PER_PAGE

SUBJECTS = ".entry h3 bdi"


def record(user, region, day=1, **fields):
    fields = {"site": "acme", "kind": "changed", "previous_value": "old", **fields}
    at = f"2026-02-{day:02}T23:59:59.500Z"
    with Store(user.folder / "data") as store:
        event = Event(region=region, observed_at=at, source_url="https://acme.test/", **fields)
        events.record(store, f"run {day}", [event])
    return user.query("SELECT id FROM event_log ORDER BY seq DESC")[0][0]


@pytest.fixture
def filled(user):
    user.configure("https://acme.test/")
    record(user, "Price", 1, layer="product", current_value="€1,299 for Crème brûlée")
    record(user, "News", 2, site="rival", kind="added", current_value="東京都の新しい料金 days 14")
    record(user, "Terms", 3, layer="message", current_value="We refund within 14 days")
    record(user, "Clock", 4, current_value="12:00", muted="a clock")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({}, ["Terms", "News", "Price"]),
        ({"site": "rival"}, ["News"]),
        ({"layer": "product", "kind": "", "q": ""}, ["Price"]),
        ({"kind": "added"}, ["News"]),
        ({"since": "2026-02-02", "until": "2026-02-02"}, ["News"]),
        ({"show": "muted"}, ["Clock"]),
        ({"q": "REFUN"}, ["Terms"]),
        ({"q": "creme brulee"}, ["Price"]),
        ({"q": "14 days"}, ["Terms", "News"]),
        ({"q": '"14 days"'}, ["Terms"]),
        ({"q": "1,299"}, ["Price"]),
        ({"q": "€"}, ["Price"]),
        ({"q": "料金"}, ["News"]),
        ({"q": "NEAR( \"x* OR -- \0 ' ^a:b"}, []),
        ({"endpoint": "x", "_anchor": "y", "_method": "z"}, ["Terms", "News", "Price"]),
    ],
)
def test_filters_and_search(visitor, filled, query, found):
    assert visitor.texts("/", SUBJECTS, **query) == found


@pytest.mark.parametrize(
    ("text", "found_by", "not_found_by"),
    [
        (
            "新しいAPIの料金は100円です",
            ["料", "料金 api", "APIの料金", "100円", "acme 円"],
            ["金料"],
        ),
        ("⚠️Warning 葛\U000e0100城、大阪", ["warning 大阪", "葛城", "城、大", "⚠️"], ["城大"]),
        ("ราคาป่าไม้", ["ป่า", "ราคา"], ["ป้า"]),
        (
            "Łódź, Tromsø, Đakovo, Straße, Œuvre, Þór, İzmir, Diyarbakır, Αθήνα, ёлка, ﬁsh, йод",
            [
                "lodz",
                "ŁÓDŹ tromso",
                "dakovo",
                "strasse",
                "oeuvre thor",
                "izmir diyarbakir",
                "αθηνα",
            ],
            ["иод"],
        ),
        ("Lodz Strasse 2990 елка", ["Łódź", "straße", "2,990", "2.990", "2 990", "ёлка"], ["2,99"]),
        (
            "$2,990.50 a year",
            ["2990", "$2990", "2'990", '"2990.50 a year"'],
            ["$990", "€2990"],
        ),
        ("2\u202f990,00 € or ₹1,00,000", ["2990", "€2,990", "₹100000", "100,000"], ["₹2990"]),
        (
            "€249 $299, ￥５００, £10–20",
            ["€249", "249€", "249 299", "¥500", "£20"],
            ["$249", "€299"],
        ),
        ("192.168.100.200 for 5 100 seats", ["192.168.100", "100 seats"], ["$seats"]),
        ("C++ costs 5% → a-b>c ⚠️", ["++", "+", "% →", "⚠", "costs %"], ["->", "+++", "€", "37"]),
    ],
)
def test_signs_and_words_without_spaces_are_found(user, visitor, text, found_by, not_found_by):
    record(user, "Wanted", current_value=text)
    record(user, "Other", current_value="Nothing of the kind")
    for term in found_by + not_found_by:
        assert visitor.texts("/", SUBJECTS, q=term) == ["Wanted"] * (term in found_by), term


def test_the_other_pages_of_a_shared_edit_and_a_conclusion_are_searched(user, visitor):
    pages = ("https://acme.test/", "https://acme.test/terms", "https://acme.test/%C5%81%C3%B3d")
    record(user, "Footer", pages=pages, conclusion="Left the index")
    for words in ("terms", "acme.test/terms footer", "lod", "index"):
        assert visitor.texts("/", SUBJECTS, q=words) == ["Left the index"], words


@pytest.mark.parametrize("alphabet", ["料金の新プかが", "+-*\"'€_^("])
def test_a_search_by_characters_finds_just_the_texts_that_hold_them(tmp_path, alphabet):
    dice = random.Random(alphabet)
    texts = ["".join(dice.choices(alphabet, k=12)) for _ in range(40)]
    blank = Event(site="acme", kind="added", source_url="", region="", observed_at="")
    with Store(tmp_path) as store:
        events.record(store, "run", [replace(blank, current_value=text) for text in texts])
        for _ in range(100):
            term = "".join(dice.choices(alphabet.replace('"', ""), k=dice.randint(1, 4)))
            found = queries.newest_events(store, queries.EventFilter(text=term), len(texts))
            assert [event.current_value for event in found[::-1]] == [t for t in texts if term in t]


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ({"layer": "x"}, "site, product"),
        ({"since": "May"}, "2026-03-01"),
        ({"q": "x" * 999}, "200"),
    ],
)
def test_a_bad_filter_is_explained(visitor, query, advice):
    assert advice in visitor.open("/", 400, **query).text()


def test_a_muted_event_shows_its_reason_and_is_never_unread(visitor, filled):
    assert "Muted: a clock" in visitor.texts("/", ".entry", show="muted")[0]
    assert visitor.texts("/", "#unread") == ["3 unread"]


def test_a_fault_stands_out(user, visitor):
    record(user, "page", kind="fault", cause="http_error", current_value="HTTP 500. Try later.")
    [fault] = visitor.texts("/", ".entry.fault")
    assert "Fault: http error" in fault
    assert "HTTP 500. Try later." in fault


def test_events_of_one_moment_are_paged_without_gap_or_repeat(user, visitor):
    names = [f"Event {number}" for number in range(PER_PAGE + 3)]
    for name in names:
        record(user, name)
    older = visitor.link("/", "a[rel=next]")
    assert visitor.texts("/", SUBJECTS) + visitor.texts(older, SUBJECTS) == names[::-1]


def test_paging_up_and_down_meets_every_event_once(tmp_path):
    dice = random.Random(3)
    blank = Event(site="acme", kind="added", source_url="", region="", observed_at="")
    with Store(tmp_path) as store:
        for run in range(12):
            priorities = dice.choices(["high", "normal", "low"], k=dice.randint(1, 12))
            events.record(store, f"run {run}", [replace(blank, priority=p) for p in priorities])
        wanted = queries.EventFilter()
        listed = queries.inbox_page(store, wanted, 999, None)
        for at, event in enumerate(listed):
            assert queries.inbox_page(store, wanted, 7, event) == listed[at + 1 :][:7]
            assert queries.inbox_page(store, wanted, 7, event, upward=True) == listed[:at][::-1][:7]


def test_without_javascript_a_note_is_saved_once_and_comes_back_if_refused(user, visitor):
    notes = f"/events/{record(user, 'Price')}/notes"
    for _ in range(2):
        visitor.send(notes, text="Tell sales")
    assert visitor.texts("/", ".note") == ["Tell sales"]
    for path, status, text in ((notes, 400, "<long> " * 999), ("/events/gone/notes", 404, "Hi")):
        assert visitor.send(path, status, text=text).css_first("textarea").text() == text


def test_opening_an_event_changes_nothing_until_it_is_marked(user, visitor):
    event = record(user, "Price")
    visitor.open(f"/events/{event}")
    assert visitor.texts("/", SUBJECTS, show="unread") == ["Price"]
    visitor.send("/read", event=event)
    assert visitor.texts("/", SUBJECTS, show="unread") == []
    visitor.send("/read", event=event, read="no")
    assert visitor.texts("/", SUBJECTS, show="unread") == ["Price"]


def test_mark_all_spares_what_the_filter_hides_and_what_came_since(user, visitor, filled):
    form = visitor.open("/", site="acme").css_first("form[action^='/read-all']")
    record(user, "Later", 5)
    visitor.send(
        form.attrs["action"], **{i.attrs["name"]: i.attrs["value"] for i in form.css("input")}
    )
    assert visitor.texts("/", SUBJECTS, show="unread") == ["Later", "News"]


def test_a_pruned_event_leaves_the_count_and_the_search(user, visitor, filled):
    user.query("DELETE FROM event_log WHERE region IN ('Terms', 'News')")
    assert visitor.texts("/", "#unread") == ["1 unread"]
    assert user.query("SELECT rowid FROM event_spellings WHERE words MATCH '料'") == []
    assert user.query("SELECT rowid FROM event_search WHERE event_search MATCH 'refund'") == []


def test_notes_are_written_and_removed(user, visitor):
    event = f"/events/{record(user, 'Price')}"
    assert "empty" in visitor.send(f"{event}/notes", 400, text=" ").text()
    visitor.send(f"{event}/notes", text="Tell sales")
    assert visitor.texts("/", ".note") == ["Tell sales"]
    visitor.send(visitor.open(event).css_first("form[action$=remove]").attrs["action"])
    assert visitor.texts("/", ".note") == []


def test_the_feed_follows_the_filter_and_stays_well_formed(user, visitor, filled):
    event = record(user, "Bell", 9, layer="product", current_value="a \x07 \uffff & <b>")
    link = visitor.link("/", "link[rel=alternate]", layer="product")
    feed = feedparser.parse(visitor.client.get(link).data)
    assert (feed.bozo, feed.version, len(feed.entries)) == (False, "atom10", 2)
    assert feed.entries[0].link == f"http://localhost/events/{event}"
    assert feed.entries[1].title == "acme: Price: old → €1,299 for Crème brûlée"


def test_views_answer_while_a_run_holds_the_store(user, visitor, filled):
    with closing(sqlite3.connect(user.folder / "data" / "sitewatch.db")) as run:
        run.execute("DELETE FROM event_log")
        assert len(visitor.texts("/", SUBJECTS)) == 3
        visitor.open(visitor.link("/", ".entry h3 a"))
        visitor.open("/site", name="acme")


def test_a_mistake_in_the_configuration_is_shown_until_it_is_mended(user, visitor, filled):
    user.configure("https://acme.test/", delya=1)
    assert "Did you mean delay?" in visitor.open("/", 503).text()
    user.configure("https://acme.test/")
    visitor.open("/")


def test_a_long_run_starts_with_what_matters_and_a_page_is_one_block(user, visitor):
    record(user, "Price", priority="high")
    for number in range(PER_PAGE):
        record(user, f"Edit {number}")
    assert visitor.texts("/", SUBJECTS)[0] == "Price"
    assert len(visitor.texts("/", ".alert .meta")) == 1
    assert visitor.texts(visitor.link("/", "a[rel=next]"), SUBJECTS) == ["Edit 0"]
    assert visitor.texts("/", SUBJECTS, priority="high") == ["Price"]


def test_an_event_and_its_echoes_lead_to_each_other(user, visitor):
    cause = record(user, "Post")
    echo = record(user, "Teaser", muted="repeats the post", follows=cause)
    assert visitor.link(f"/events/{cause}", "#echoes a") == f"/events/{echo}"
    assert visitor.link(f"/events/{echo}", ".notice a") == f"/events/{cause}"
