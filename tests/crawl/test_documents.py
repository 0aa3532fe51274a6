"""Linked office files and calendars are pages."""

from sitewatch.content.sniffing import document_ending
from tests.documents import calendar, odf, parts_of, xlsx, zipped
from tests.server import Reply
from tests.sites import html, news, path_of

UNDECLARED = "application/octet-stream"


def test_linked_documents_are_watched_by_their_content(user, server):
    def publish(price, days, place):
        rows = [["Plan", "Price"], ["Team", (price, '"$"0')]]
        server["/download?id=7"] = Reply(xlsx(Prices=rows), type=UNDECLARED)
        terms = odf("text", f"<text:h>Terms</text:h><text:p>Pay in {days} days.</text:p>")
        server["/terms.odt"] = Reply(terms, type="application/zip")
        entry = f"SUMMARY:Fair|DTSTART:20270501|LOCATION:{place}"
        server["/dates.ics"] = Reply(calendar(entry), type="text/calendar")

    subscribe = server.url("/dates.ics").replace("http:", "webcal:")
    server["/"] = html("Home", links=["/download?id=7", "/terms.odt", subscribe, "/backup"])
    server["/backup"] = Reply(zipped({"a.txt": "Hello"}), type=UNDECLARED)
    publish(49, 30, "Hall")
    user.configure(server.url())
    assert news(user.check()) == {}

    parts = parts_of(server["/terms.odt"].body) | {"meta.xml": "<saved-again/>"}
    server["/terms.odt"] = Reply(zipped(parts), type="application/zip")
    assert news(user.check()) == {}
    assert ["if-none-match" in each.headers for each in server.requests("/dates.ics")] == [
        False,
        True,
    ]

    publish(59, 14, "Park")
    events = user.check()["events"]
    assert sorted((path_of(e["source_url"]), e["region"], e["current_value"]) for e in events) == [
        ("/dates.ics", "Fair, 2027-05-01 › Place", "Park"),
        ("/download?id=7", "Prices › Team › Price", "$59"),
        ("/terms.odt", "Terms", "Pay in 14 days."),
    ]


def test_a_capture_is_downloaded_under_the_ending_that_opens_it():
    bodies = (xlsx(Prices=[["Jug"]]), b"%PDF-1.4", zipped({"a.txt": "Hello"}), b"<p>Hello")
    assert list(map(document_ending, bodies)) == [".xlsx", ".pdf", None, None]
