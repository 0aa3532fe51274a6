import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Unreadable, extract
from sitewatch.content.formats import calendars
from sitewatch.content.judging import compare
from tests.documents import calendar

URL = "https://acme.example/feed"
BERLIN = "DTSTART;TZID=Europe/Berlin:20270304T190000"
BOARD = f"UID:1|SUMMARY:Board|{BERLIN}|DURATION:PT2H|LOCATION:Café"
FAIR = "UID:2|SUMMARY:Fair|DTSTART;VALUE=DATE:20270501|DTEND;VALUE=DATE:20270503"
NAME = "Board, 2027-03-04 19:00 Europe/Berlin"


def text(body, kind="text/calendar"):
    return extract(Capture(URL, body, kind), PageRules()).text


def edits(before, after):
    found = compare(before, after, URL, "text/calendar")
    assert found.verdict != "fault"
    return [(c.region, c.previous_value, c.current_value) for c in found.changes]


def zone(offset, rule="FREQ=YEARLY"):
    return (
        "BEGIN:VTIMEZONE|TZID:Custom|BEGIN:STANDARD|DTSTART:19700101T000000"
        f"|TZOFFSETFROM:{offset}|TZOFFSETTO:{offset}|RRULE:{rule}|END:STANDARD|END:VTIMEZONE"
    )


@pytest.mark.parametrize("kind", ["text/calendar", "text/html", "application/octet-stream"])
def test_entries_are_read_in_the_order_of_their_starts(kind):
    assert text(b"\xef\xbb\xbf" + calendar(FAIR, BOARD) + b"<!-- cached -->", kind) == (
        "Title: Board\nStart: 2027-03-04 19:00 Europe/Berlin\nEnd: 2027-03-04 21:00 Europe/Berlin\n"
        "Status: confirmed\nPlace: Café\n\n"
        "Title: Fair\nStart: 2027-05-01\nEnd: 2027-05-02\nStatus: confirmed"
    )
    assert text(calendar(), kind) == "No entries"


def test_writing_a_calendar_again_is_no_change():
    board = (
        "LOCATION:Café|UID:x|DTSTAMP:20270101T000000Z|SEQUENCE:4|LAST-MODIFIED:20270101T000000Z"
        "|STATUS:CONFIRMED|SUMMARY:Board|DTSTART:20270304T180000Z|DTEND:20270304T200000Z"
    )
    again = calendar(FAIR.replace("UID:2", "UID:1"), board, head="PRODID:Other")
    assert edits(calendar(BOARD, FAIR), again.replace(b"\xc3", b"\xc3\r\n ")) == []


@pytest.mark.parametrize("uid", ["UID:1", "UID:regenerated"])
@pytest.mark.parametrize(
    ("old", "new", "edit"),
    [
        ("Café", "Hall", (f"{NAME} › Place", "Café", "Hall")),
        ("Café", "Café|STATUS:CANCELLED", (f"{NAME} › Status", "confirmed", "cancelled")),
        ("Board", "AGM", (f"{NAME.replace('Board', 'AGM')} › Title", "Board", "AGM")),
        (
            "0304T19",
            "0305T19",
            (
                "Board, 2027-03-05 19:00 Europe/Berlin › Time",
                "2027-03-04 19:00 Europe/Berlin to 2027-03-04 21:00 Europe/Berlin",
                "2027-03-05 19:00 Europe/Berlin to 2027-03-05 21:00 Europe/Berlin",
            ),
        ),
        (
            "Café",
            "Café|RRULE:FREQ=MONTHLY;INTERVAL=2;BYDAY=1TH;UNTIL=20271231T225959Z",
            None,
        ),
    ],
)
def test_an_edit_names_its_entry_and_field(uid, old, new, edit):
    edit = edit or (
        f"{NAME} › Repeats",
        None,
        "every 2 months on the first Thursday, until 2027-12-31",
    )
    after = calendar(BOARD.replace(old, new).replace("UID:1", uid), FAIR)
    assert edits(calendar(BOARD, FAIR), after) == [edit]


def test_one_date_of_a_series_is_dropped_or_moved():
    series = f"{BOARD}|RRULE:FREQ=WEEKLY"
    assert edits(calendar(series), calendar(f"{series};INTERVAL=1;BYDAY=TH;WKST=MO")) == []
    dropped = f"{series}|EXDATE;TZID=Europe/Berlin:20270311T190000"
    assert edits(calendar(series), calendar(dropped)) == [
        (f"{NAME} › Except on", None, "2027-03-11 19:00 Europe/Berlin")
    ]
    moved = "UID:1|SUMMARY:Board|RECURRENCE-ID:20270311T180000Z|DTSTART:20270312T180000Z"
    ((region, _, value),) = edits(calendar(series), calendar(series, moved))
    assert region == "Board, 2027-03-12 18:00 UTC"
    assert "In place of: 2027-03-11 18:00 UTC" in value
    in_utc = series.replace(BERLIN, "DTSTART:20270304T180000Z")
    assert len(edits(calendar(series), calendar(in_utc))) == 1  # an hour later all summer


def test_each_feed_has_its_own_time_zones():
    event = "SUMMARY:Call|DTSTART;TZID=Custom:20270304T190000"
    assert edits(calendar(event, head=zone("+0100")), calendar(event, head=zone("+0200"))) == [
        (
            "Call, 2027-03-04 19:00 UTC+0200 › Time",
            "2027-03-04 19:00 UTC+0100",
            "2027-03-04 19:00 UTC+0200",
        )
    ]


@pytest.mark.parametrize(
    ("stamp", "is_news"),
    [("20270304T190000Z", True), ("20270305T000000Z", False), ("20270501T000000Z", True)],
    ids=["not over", "over", "the stamp is only the start"],
)
def test_an_entry_that_leaves_is_news_unless_it_is_over(stamp, is_news):
    found = compare(calendar(BOARD, FAIR), calendar(f"{FAIR}|DTSTAMP:{stamp}"), URL, "")
    assert [change.region for change in found.changes] == [NAME] * is_news
    assert [change.muted for change in found.muted] == [calendars.PAST] * (not is_news)


def test_many_new_entries_are_one_change():
    days = [f"SUMMARY:Bins|DTSTART;VALUE=DATE:202701{day:02}" for day in range(1, 31)]
    ((region, _, value),) = edits(calendar(), calendar(*days))
    assert (region, value.splitlines()[-1]) == ("feed", "Bins, 2027-01-30")


def test_an_invalid_value_stays_as_written():
    before, after = (
        calendar(f"SUMMARY:Call|DTSTART:{s}|RRULE:{s}|DURATION:?") for s in ("soon", "late")
    )
    assert ("Call, late › Time", "soon", "late") in edits(before, after)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (calendar(BOARD)[:-20], "it has no end"),
        (calendar(head="BEGIN:X|" * 11 + "END:X|" * 11), "nested more than 10"),
        (calendar(head="X:1|" * calendars.MAX_LINES), "100,000 lines"),
        (calendar(head=zone("+0100", "FREQ=SECONDLY")), "changes its offset too often"),
    ],
    ids=["cut off", "nested", "long", "zone"],
)
def test_a_calendar_that_cannot_be_read_is_a_fault(body, reason):
    with pytest.raises(Unreadable, match=reason):
        text(body)


@pytest.mark.parametrize("line_end", [b"\r", b"\n", b"  \r\n"])
def test_line_ends_and_spaces_before_them_are_no_change(line_end):
    assert edits(calendar(BOARD), calendar(BOARD).replace(b"\r\n", line_end)) == []
