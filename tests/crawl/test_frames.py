"""A frame is part of its page."""

from tests.reports import causes, only, values
from tests.server import Reply
from tests.sites import html, paths


def fees(amount, more=""):
    return f"<p>A permit costs ${amount}.</p>{more}"


def framing(title, address, text="", links=()):
    return html(title, f'{text}<iframe src="{address}"></iframe>', links)


def test_an_edit_in_a_frame_is_seen_behind_a_304_and_a_lost_frame_is_a_fault(
    user, server, new_server
):
    other = new_server()
    server["/permits"], other["/fees"] = framing("Permits", other.url("/fees")), fees(40)
    user.configure(server.url("/permits"), crawl=False, headers={"X-Key": "ours"}, fail_after=1)
    user.check()
    other["/fees"] = fees(55)
    event = only(user.check("quick"), "changed")
    assert values(event) == ("A permit costs $40.", "A permit costs $55.")
    evidence = user.run("evidence", event["evidence_ref"]).out
    assert evidence.startswith(server["/permits"]) and "$55" in evidence
    assert not any("x-key" in request.headers for request in other.log)

    server.log.clear()
    other.log.clear()
    assert user.check("quick")["events"] == []
    asked = server.requests("/permits") + other.requests("/fees")
    assert [request.status for request in asked] == [304, 304]

    other["/fees"] = Reply(status=500)
    server["/permits"] = framing("Permits", other.url("/fees?t=2"), "<p>Closed on Friday.</p>")
    report = user.check()
    assert causes(report) == {"/permits": "http_error"}
    assert [(e["kind"], e["region"]) for e in report["events"] if e["kind"] != "added"] == [
        ("fault", "frame")
    ]
    assert only(report, "added")["current_value"] == "Closed on Friday."
    other["/fees"] = fees(55)
    assert [event["kind"] for event in user.check()["events"]] == ["recovered"]


def test_a_frame_that_is_newly_reached_is_baselined_with_its_links(user, server):
    server["/robots.txt"] = Reply("User-agent: *\nDisallow: /fees", type="text/plain")
    server["/"], server["/terms"] = framing("Home", "/fees"), html("Terms")
    server["/fees"] = fees(40, "<a href=terms>Terms</a>")
    user.configure(server.url())
    report = user.check()
    (note,) = report["scrape_sessions"][0]["notes"]
    assert "forbids /fees" in note and not server.requests("/fees") and not report["failed"]
    del server["/robots.txt"]
    report = user.check()
    assert [event["region"] for event in report["events"]] == ["robots.txt"]
    assert (paths(report["baselined"]), report["scrape_sessions"][0]["notes"]) == (
        ["/", "/terms"],
        [],
    )
    assert len(server.requests("/fees")) == 1


def test_a_frame_that_is_also_a_page_has_one_event(user, server):
    server["/"], server["/fees"] = framing("Home", "/fees", links=["/fees"]), fees(40)
    user.configure(server.url())
    user.check()
    server["/fees"] = fees(55)
    assert only(user.check(), "changed")["source_url"] == server.url("/fees")
    [replayed] = user.json("replay", "--json")
    assert (len(replayed["kept"]), replayed["new"]) == (1, [])


def test_a_page_whose_frames_were_not_read_before_has_not_recovered(user, server):
    server["/"], server["/a"] = html("Home", links=["/a"]), "<body></body>"
    user.configure(server.url(), fail_after=1)
    assert only(user.check(), "fault")["cause"] == "empty"
    user.query("UPDATE faults SET frames_unread = 1")  # as the migration does
    server["/a"], server["/fees"] = '<body><iframe src="/fees"></iframe></body>', fees(40)
    report = user.check()
    assert (paths(report["baselined"]), report["events"], report["failed"]) == (["/a"], [], [])
