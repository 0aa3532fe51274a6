"""The briefing, printed and sent, and a person's notes in it."""

import json
import re
import threading
from typing import get_args
from urllib.request import urlopen

import pytest
from selectolax.lexbor import LexborHTMLParser

from sitewatch.vocabulary import DigestFormat
from tests.desks import PRICE, apprise_url, bodies, change, pricing, record, values
from tests.server import Reply
from tests.sites import html, publish


def weekly(desk, **keys):
    return {"name": "monday", "when": "digest", "webhook": desk.url("/in"), **keys}


def test_the_digest_tells_a_week_in_each_format(user, server):
    user.configure(server.url(), region=[PRICE | {"page": "/pricing"}], pages=["/terms"])
    publish(server, "/pricing", "/old", "/terms", "/a", "/b")
    for price in ("$249", "$259", "$279"):
        server["/pricing"] = pricing(price)
        user.check()
        user.wait(days=1)
    publish(server, "/pricing", "/launch", "/terms", "/a", "/b")
    server["/pricing"] = pricing("$299", "Honest reports for everyone.")
    server["/old"], server["/terms"] = Reply(status=410), Reply(status=500)
    (last,) = (event for event in user.check()["events"] if event["layer"] == "product")
    user.run("note", last["id"][:8], "We match this on Monday.")
    user.run("note", "Message", "A", "new", "tone.")

    markdown = user.run("digest").out
    page = LexborHTMLParser(user.run("digest", "--format", "html").out)
    in_order = "acme.*1 page edited, 1 new page.*A new tone.*Important.*We match.*299.*Honest"
    in_order += ".*New and missing pages.*/launch.*could not be checked.*/terms"
    for text in (markdown, page.body.text()):
        assert re.search(in_order, text, re.DOTALL)
        assert "third rise in 30 days" in text.lower() and "$249 → $259 → $279 → $299" in text
        assert "our own Team price" in text
        assert "between Wed 2026-03-04 07:02 and Thu 2026-03-05 07:03 UTC" in text
        assert re.search(r"Earlier.*259 → \$279.*Earlier.*249 → \$259", text, re.DOTALL)
    assert len(page.css("svg")) == 1

    digest = json.loads(user.run("digest", "--format", "json").out)
    assert [layer["layer"] for layer in digest["layers"]] == ["product", "message", "site"]
    assert digest["pages"] == [
        {"site": "acme", "new": [server.url("/launch")], "missing": [server.url("/old")]}
    ]
    assert [gap["cause"] for gap in digest["unchecked"]] == ["http_error"]

    link = digest["captures"][last["evidence_ref"]]
    with urlopen(link) as capture:
        assert "file:" not in markdown and capture.read().decode() == server["/pricing"]
    assert page.css_first(f"a[href='#capture-{last['evidence_ref']}']")
    with urlopen(page.css_first(f"#capture-{last['evidence_ref']} a").attributes["href"]) as copy:
        assert "$299" in copy.read().decode()


def test_page_text_and_notes_stay_text(user, route):
    route()
    text = "<script>alert(1)</script> [x](https://a.example) ![i](x) &amp; `c`\n# Heading"
    record(user, change(text, "*" + text, region=text, source_url='https://a.example/x)"><b>'))
    user.run("note", "message", text)
    page = LexborHTMLParser(user.run("digest", "--format", "html").out)
    assert not page.css("script, img") and "<script>alert(1)</script>" in page.body.text()
    markdown = user.run("digest").out
    assert not re.search(r"<script|<b>|\[x\]\(|!\[|^# Heading|`c`", markdown, re.MULTILINE)


def test_a_fault_that_has_ended_is_told_apart_from_what_is_unchecked(user, server, route):
    route(fail_after=1)
    for reply, status in ((html("Home"), 0), (Reply(status=500), 1), (html("Home"), 0)):
        server["/"] = reply
        user.check(status=status)
    told = "Faults in this period.*answered 500.*read again.*could not be checked.*Nothing"
    assert re.search(told, user.run("digest").out, re.DOTALL)


def test_a_suggested_rule_mutes_its_passage_wherever_the_page_redirects_to(user, server, route):
    route()
    server["/"] = Reply(status=302, headers={"Location": "/en"})
    tips = iter(["Take a nap", "Walk far", "Read more", "Sing aloud", "Drink tea", "Call home"])

    def check():
        server["/en"] = html(
            "Home", f'<h2>Tip</h2><p id="tip">{next(tips)} before lunch today.</p>'
        )
        return user.check()

    for _ in range(5):
        check()
    (suggestion,) = json.loads(user.run("digest", "--format", "json").out)["suggestions"]
    assert "changed in 4 of 5 checks" in user.run("digest").out
    user.config.write_text(user.config.read_text() + "\n" + suggestion["rule"])
    assert check()["events"] == []


def test_silence_is_not_passed_off_as_no_change(user, server, route, desk):
    route(weekly(desk))
    server["/"] = html("Home")
    assert "never been checked" in user.run("digest").out
    user.check()
    assert "Nothing: every watched page was read" in user.run("digest").out
    user.run("digest", "--send")
    assert not desk.log
    user.wait(days=8)
    for _ in range(2):
        user.run("digest", "--send")
    (body,) = bodies(desk, "/in")
    assert "No run has checked" in body["digest"]["unchecked"][0]["message"]


def test_each_event_is_in_one_digest_however_late_it_is_sent(user, route, desk):
    route()
    record(user, change(after="before the route"))
    route(weekly(desk))
    record(user, change(after="first"))
    user.run("digest", "--send")
    user.run("digest", "--send")
    record(user, change(after="second"))
    user.wait(days=30)
    route(weekly(desk, name="renamed"))
    desk["/in"] = Reply(status=500)
    user.run("digest", "--send", status=1)
    del desk["/in"]
    record(user, change(after="third"))
    user.run("digest", "--send")
    assert values(desk, "/in") == [["before the route", "first"], ["second"], ["third"]]


@pytest.mark.parametrize("name", get_args(DigestFormat))
def test_each_format_is_offered_and_links_to_the_review_page(user, route, name):
    route(tables={"review_url": "https://watch.example"})
    record(user, change(evidence_ref="a" * 64))
    assert f"https://watch.example/captures/{'a' * 64}" in user.run("digest", "--format", name).out


def test_only_a_first_digest_reaches_back(user, route, desk):
    route(weekly(desk))
    record(user, change(after="first"))
    user.run("digest", "--send")
    route(weekly(desk, when="now"))
    record(user, change(after="at once"))
    route(weekly(desk))
    user.run("digest", "--send")
    assert values(desk, "/in") == [["first"], ["at once"]]


def test_a_digest_tells_nothing_of_a_site_outside_its_route(user, server, desk):
    sites = [{"name": name, "url": server.url(f"/{name}")} for name in ("acme", "other-client")]
    user.write_config({"site": sites, "route": [weekly(desk, sites=["acme"])]})
    record(user, change(), change(site="other-client"))
    user.run("digest", "--send")
    (call,) = desk.log
    assert b"acme" in call.body and b"other-client" not in call.body


def test_digests_sent_during_a_run_wait_for_it_and_repeat_nothing(user, server, route, desk):
    route(weekly(desk))
    server["/"] = html("Home", "<p>Fast reports.</p>")
    user.check()
    fetching, go_on = threading.Event(), threading.Event()
    edited = html("Home", "<p>Honest reports.</p>")
    server["/"] = lambda request: fetching.set() or (go_on.wait(60) and edited)
    commands = [user.start("check")]
    assert fetching.wait(60)
    commands += [user.start("digest", "--send") for _ in range(2)]
    go_on.set()
    assert [command.wait().status for command in commands] == [0, 0, 0]
    assert [body["events"] for body in bodies(desk, "/in")] == [user.events()]


def test_what_gathered_is_sent_when_its_route_stops_taking_digests(user, server, route, desk):
    server["/"] = html("Home")
    route(weekly(desk))
    record(user, change())
    user.check()
    assert not desk.log and user.json("outbox")[0]["for_next_digest"] == 1
    route(weekly(desk, when="now"))
    user.check()
    assert values(desk, "/in") == [["New"]]
    assert 'has when = "digest"' in user.run("digest", "--send", status=2).err


def test_a_mailed_digest_is_html_with_its_captures_attached(user, server, route, desk, mail):
    targets = [mail.url, apprise_url(desk, "/chat")]
    route({"name": "monday", "when": "digest", "to": targets}, region=[PRICE])
    for price in ("$249", "$299"):
        server["/"] = pricing(price)
        user.check()
    user.run("note", "product", "Expected.")
    assert user.run("digest", "--send").out == ""
    (letter,) = mail.mails
    assert letter["Subject"] == "Digest: acme: Team plan price $249 → $299"
    body = letter.get_body(["html"]).get_content()
    after, before = letter.iter_attachments()
    assert "$299" in after.get_content() and after.get_filename() in body
    assert "$249" in before.get_content()
    assert "$299" in letter.get_body(["plain"]).get_content()
    assert "Note on product: Expected." in bodies(desk, "/chat")[0]["message"]


def test_a_huge_digest_stays_a_readable_mail_that_links_to_the_review_page(user, route, mail):
    tables = {"review_url": "https://watch.example/"}
    route({"name": "monday", "when": "digest", "to": [mail.url]}, tables=tables)
    record(user, *(change(after=f"Text {n}", evidence_ref="c0ffee") for n in range(5000)))
    user.run("digest", "--send")
    (letter,) = mail.mails
    body = letter.get_body(["html"]).get_content()
    shown = body.count('id="event-')
    assert len(body) < 102_000 and f"and {5000 - shown:,} more events" in body
    assert 'href="https://watch.example/captures/c0ffee"' in body
    assert [file.get_filename() for file in letter.iter_attachments()] == ["digest.md"]


def test_a_note_on_a_muted_or_earlier_event_reaches_the_next_digest_once(user, route, desk):
    chat = {"name": "chat", "when": "digest", "to": [apprise_url(desk, "/chat")]}
    route(weekly(desk, layers=["message"]), chat)
    muted = change(id="a1a1", region="Banner", layer="site", muted="a banner")
    record(user, change(id="b2b2"), muted)
    user.run("digest", "--send")
    user.wait(days=9)
    user.run("note", "a1a1", "A sale.")
    user.run("note", "b2b2", "It stuck.")
    for form in ("md", "html"):
        text = user.run("digest", "--format", form).out
        assert re.search("Headline: Old → New.*It stuck.*Banner.*A sale", text, re.S)
    for _ in range(2):
        user.run("digest", "--send")
    _, second = bodies(desk, "/in")
    assert [note["text"] for e in second["digest"]["noted"] for note in e["notes"]] == ["It stuck."]
    assert "(Banner: Old → New): A sale." in bodies(desk, "/chat")[1]["message"]


def test_notes_are_listed_removed_and_refused(user, route):
    route()
    assert "Note 1 on the site layer" in user.run("note", "site", "One").out
    user.run("note", "site", "Two")
    user.run("note", "--remove", "1")
    assert [note["text"] for note in user.json("note")] == ["Two"]
    user.wait(days=8)
    assert "Two" not in user.run("digest").out
    assert "neither a layer" in user.run("note", "pricing", "Text", status=2).err
    assert "empty" in user.run("note", "site", " ", status=2).err
    assert "no note 9" in user.run("note", "--remove", "9", status=2).err
