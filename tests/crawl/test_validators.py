"""Validators only decide what is fetched, and are not trusted for ever."""

from itertools import count

from tests.server import Reply
from tests.sites import html, news, path_of, publish

MONDAY = "Mon, 02 Mar 2026 06:00:00 GMT"


def rule(path, word):
    return html(path, f"<h2>Rules</h2><p>The {word} rule holds at {path}.</p>")


def test_an_audit_finds_what_stuck_validators_hid_and_they_are_not_trusted_again(user, server):
    liars = ["/date", "/etag"]

    def deploy(word):
        server["/date"] = Reply(rule("/date", word), etag=False, modified=MONDAY)
        server["/etag"] = Reply(rule("/etag", word), etag='"stuck"')

    publish(server, *liars)
    deploy("first")
    user.configure(server.url())
    user.check()
    deploy("second")
    user.wait(days=13)
    assert news(user.check("quick")) == {}

    user.wait(days=1)
    report = user.check("quick")
    assert {path_of(e["source_url"]): e["previous_observed_at"] for e in report["events"]} == (
        dict.fromkeys(liars, "2026-03-02T07:00:00.000Z")
    )
    deploy("third")
    assert news(user.check("quick"))["changed"] == liars


def test_validators_that_always_move_raise_no_event(user, server):
    seconds = count()
    server["/"] = lambda request: Reply(
        html("Home"), etag=f'"{next(seconds)}"', modified=f"{MONDAY[:-6]}{next(seconds):02} GMT"
    )
    user.configure(server.url())
    user.check()
    assert news(user.check("quick")) == {} and user.events("--muted") == []


def test_audit_every_zero_sends_no_validators(user, server):
    server["/"] = Reply(rule("/", "first"), etag='"stuck"')
    user.configure(server.url(), audit_every="0s")
    user.check()
    server["/"] = Reply(rule("/", "second"), etag='"stuck"')
    assert news(user.check("quick"))["changed"] == ["/"]
    assert not any("if-none-match" in request.headers for request in server.log)


def test_the_validators_of_an_error_page_are_not_kept(user, server):
    publish(server, "/a")
    user.configure(server.url())
    user.check()
    server["/a"] = Reply("", etag='"2"')
    assert news(user.check()) == {"failed": ["/a"]}
    server["/a"] = Reply(rule("/a", "new"), etag='"2"')
    assert news(user.check("quick"))["changed"] == ["/a"]


def test_a_server_that_mishandles_head_is_asked_with_get(user, server):
    refusals = {"/405": Reply(status=405), "/404": Reply(status=404), "/drop": Reply(raw=b"")}
    publish(server, *refusals)
    user.configure(server.url())
    user.check()
    server.replies |= dict.fromkeys(
        refusals, lambda r: refusals[r.path] if r.method == "HEAD" else html(r.path)
    )
    assert news(user.check("quick")) == {}


def test_a_fresh_token_is_no_news_and_its_capture_is_the_next_edits_evidence(user, server):
    def deploy(token, word):
        server["/"] = Reply(html("Home", f"<!-- {token} --><p>The {word} rule.</p>"), etag=False)

    deploy("a1", "first")
    user.configure(server.url())
    user.check()
    deploy("b2", "first")
    assert news(user.check()) == {} and user.events("--muted") == []
    assert user.query("SELECT count(*) FROM versions") == [(1,)]
    deploy("c3", "second")
    [event] = user.check()["events"]
    assert "<!-- b2 -->" in user.run("evidence", event["previous_evidence_ref"]).out
