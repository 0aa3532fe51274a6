"""The optional model, against a stand-in that answers, stalls, refuses and talks nonsense."""

import json
import re
import sqlite3
import threading
from contextlib import closing

import pytest
from filelock import FileLock
from selectolax.lexbor import LexborHTMLParser

from sitewatch.clock import stamp
from sitewatch.config.load import load_config
from sitewatch.digest.contents import period_digest
from sitewatch.digest.formats import digest_document
from sitewatch.digest.notes import write_note
from sitewatch.language_model.summaries import summarize
from sitewatch.language_model.verdicts import judge
from sitewatch.notify import delivery, queries
from sitewatch.status.summary import status_of
from sitewatch.status.wording import status_lines
from sitewatch.store import events, model_records, pruning, renaming
from sitewatch.store.database import Store
from sitewatch.web.app import create_app
from sitewatch.web.safety import Access
from tests.desks import apprise_url, bodies, change, values
from tests.server import Reply, in_turn
from tests.sites import html
from tests.user import START

PATH = "/v1/chat/completions"
KEY = "sk-0123456789abcdef"
FOCUS = "anything about AI features"
REASON = "It announces an AI assistant."


def completion(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return Reply(json.dumps({"choices": [{"message": {"content": text}}]}), type="application/json")


def matching(reason=REASON, id=1):
    return completion({"verdicts": [{"id": id, "reason": reason, "fits": True}]})


def asked(request):
    return json.loads(json.loads(request.body)["messages"][1]["content"])


def sensible(request):
    """Raises what names AI, and sums up the first change."""
    changes = asked(request)["changes"]
    if b"sentences" in request.body:
        return completion({"sentences": [{"ids": [1], "text": f"Now: {changes[0]['after']}"}]})
    verdicts = [{"id": c["id"], "reason": REASON, "fits": "AI" in c["after"]} for c in changes]
    return completion({"verdicts": verdicts})


@pytest.fixture
def model(new_server):
    server = new_server()
    server[PATH] = sensible
    return server


def table(model, **keys):
    return {"url": model.url("/v1"), "name": "tiny", "key": KEY, **keys}


class Bench:
    """A store with events, and the model's two jobs, without a crawl."""

    def __init__(self, user, model):
        self.user, self.model = user, model
        self.configure()

    def configure(self, site=None, tables=None, **keys):
        tables = {"model": table(self.model, **keys), **(tables or {})}
        site = {"focus": FOCUS} if site is None else site
        self.user.configure("https://acme.example/", tables=tables, **site)
        self.config = load_config(self.user.config)

    def store(self):
        return Store(self.config.data)

    def record(self, *changes):
        site = self.config.sites[0]
        with self.store() as store, store.transaction():
            told = events.record(store, "run", changes or [change(after="An AI assistant")])
            delivery.enqueue(store, self.config, "run", site, told, START)
            model_records.mark_new(store, site, told, has_model=True)
        return told

    def events(self):
        with self.store() as store:
            return list(events.search(store))

    def judge(self):
        with self.store() as store:
            return " ".join(judge(store, self.config, lambda: self.user.now))

    def summarize(self):
        return " ".join(summarize(self.config, lambda: self.user.now, [self.events()]))

    def digest(self, form="md"):
        with self.store() as store:
            digest = period_digest(store, self.config, START, self.user.now)
            return digest_document(store, self.config, digest, form)

    def status(self):
        return "\n".join(line.text for line in status_lines(status_of(self.config, self.user.now)))


@pytest.fixture
def bench(user, model):
    return Bench(user, model)


def test_a_raised_event_must_still_meet_a_routes_conditions(bench, model):
    deals = {"name": "deals", "below": 200, "webhook": "http://127.0.0.1/in"}
    bench.configure(tables={"route": [deals]})
    model[PATH] = matching()
    bench.record(change("AI assistant", None, kind="page_missing"))
    bench.judge()
    assert [event.priority for event in bench.events()] == ["high"]
    assert bench.user.json("outbox") == []


def page(support="By mail.", features="Fast reports."):
    return html("Acme", f"<h2>Support</h2><p>{support}</p><h2>Features</h2><p>{features}</p>")


@pytest.fixture
def edited(user, server, desk, model, route):
    """A site with a focus, and two edits that no run has seen."""
    route(
        {"name": "pager", "priorities": ["high"], "webhook": desk.url("/high")},
        {"name": "all", "webhook": desk.url("/all"), "to": [apprise_url(desk, "/chat")]},
        {"name": "week", "when": "digest", "to": [apprise_url(desk, "/week")]},
        tables={"model": table(model, key="${MODEL_KEY}")},
        focus=FOCUS,
    )
    user.env["MODEL_KEY"] = KEY
    server["/"] = page()
    user.check()
    server["/"] = page("By telephone.", "Fast reports by AI.")


def test_a_raise_counts_everywhere_and_nobody_waits_for_the_model(user, desk, model, edited):
    def while_nothing_is_held(request):
        data = user.folder / "data"
        with (
            FileLock(data / "locks" / "work.lock", blocking=False),
            closing(sqlite3.connect(data / "sitewatch.db", timeout=0)) as db,
        ):
            db.execute("BEGIN IMMEDIATE")
        return sensible(request)

    model[PATH] = while_nothing_is_held
    report = user.check()
    assert [(e["priority"], e["model_verdict"], e["model_reason"]) for e in report["events"]] == [
        ("normal", "not_raised", None),
        ("high", "raised", REASON),
    ]
    assert values(desk, "/high") == [["Fast reports by AI."]]
    assert values(desk, "/all") == [["By telephone.", "Fast reports by AI."]]
    marked = f"Raised by a model: {REASON}"
    assert marked in user.run("events").out
    assert [call.headers["authorization"] for call in model.log] == [f"Bearer {KEY}"]
    assert not any(KEY.encode() in f.read_bytes() for f in user.folder.rglob("*") if f.is_file())
    assert re.search(f"## Important.*by AI.*{marked}", user.run("digest").out, re.DOTALL)
    assert marked in bodies(desk, "/chat")[0]["message"]
    user.run("note", report["events"][1]["id"], "We knew.")
    user.query("DELETE FROM summaries")
    user.run("digest", "--send")
    [weekly] = bodies(desk, "/week")
    assert re.search(
        r"We knew.\s+A model on acme: Now: Fast reports by AI. \(ev", weekly["message"]
    )


def test_a_run_that_is_killed_before_its_verdict_loses_and_repeats_nothing(
    user, desk, model, edited
):
    is_asked = threading.Event()
    model[PATH] = in_turn(lambda request: is_asked.set() or Reply(hang=True), sensible)
    running = user.start("check")
    assert is_asked.wait(60)
    running.process.kill()
    running.wait()
    assert user.check()["events"] == []
    assert values(desk, "/high") == [["Fast reports by AI."]]
    assert values(desk, "/all") == [["By telephone.", "Fast reports by AI."]]


def test_the_news_goes_out_when_the_model_is_down_and_says_so(user, desk, model, edited):
    model.close()
    done = user.run("check")
    assert "no verdict on 2 events: it refused the connection" in done.err
    assert values(desk, "/all") == [["By telephone.", "Fast reports by AI."]]
    assert "gave no summary of acme. The model gave no verdict on 2" in user.run("digest").out
    assert "no verdict on 2 events" in bodies(desk, "/chat")[0]["message"]
    assert "refused the connection" in user.run("digest", "--send").err
    assert "gave no summary of acme" in bodies(desk, "/week")[0]["message"]


def test_news_that_another_run_finds_meanwhile_is_in_the_next_report(user, server, model, edited):
    def after_another_run(request):
        model[PATH] = sensible
        server["/"] = page("By post.", "Fast reports by AI.")
        user.check("quick")
        return sensible(request)

    model[PATH] = after_another_run
    assert [event["model_verdict"] for event in user.check()["events"]] == ["not_raised", "raised"]
    assert len(user.check()["changed"]) == 1


def test_without_a_model_nothing_of_it_is_loaded(user, server, route):
    route(focus=FOCUS)
    server["/"] = page()
    user.check()
    server["/"] = page("By AI.")
    done = user.program("python", "-X", "importtime", "-m", "sitewatch", "check", "--json")
    assert [event["model_verdict"] for event in json.loads(done.stdout)["events"]] == [None]
    assert "sitewatch.runs.run" in done.stderr and "sitewatch.language_model" not in done.stderr


@pytest.mark.parametrize(
    ("reply", "why", "calls"),
    [
        (Reply(hang=True), "longer than its `timeout`", 1),
        (Reply("x" * 1000, drip=0.05), "longer than its `timeout`", 1),
        (Reply(f"Wrong key {KEY}", status=401), "HTTP 401; check its `key`", 1),
        (Reply(status=429), "rate limit", 1),
        (Reply(status=307, headers={"Location": "/elsewhere"}), "not followed", 1),
        (Reply("x" * 2_000_000), "longer than 1 MB", 1),
        (Reply(status=400), "HTTP 400", 4),
        (Reply("<h1>Welcome</h1>"), "no chat completion", 3),
        (completion("Sure! Here you go."), "not the JSON", 3),
        (completion({"mute": [1]}), "not the JSON", 3),
        (matching(id=21), "not given", 3),
        (matching(id=0), "not given", 3),
        (matching(" "), "empty", 3),
        (matching("See https://acme.example/"), "link or markup", 3),
        (matching("Sign in at evil.example now"), "link or markup", 3),
        (matching("[here](/x)"), "link or markup", 3),
        (matching("<img src=x>"), "link or markup", 3),
        (matching("Tell @everyone"), "link or markup", 3),
    ],
)
def test_a_bad_answer_changes_nothing_and_a_bad_server_gets_one_call(bench, reply, why, calls):
    bench.configure(timeout=0.2 if "timeout" in why else 60)
    bench.model[PATH] = reply
    bench.record(*(change(after=f"AI {n}") for n in range(50)))
    warning, status = bench.judge(), bench.status()
    assert why in warning and "50 events" in warning and why in status
    assert KEY not in warning + status and f"{calls} of 200 calls" in status
    assert set(bench.model.paths()) <= {PATH}
    assert {(e.priority, e.model_verdict) for e in bench.events()} == {("normal", "unanswered")}


def test_a_server_that_takes_no_schema_is_asked_without_one(bench):
    verdicts = json.dumps({"verdicts": [{"id": "1", "reason": f"**{KEY}**", "fits": True}]})
    answer = f"<think>{{maybe}}</think>```json\n{verdicts}\n```"
    bench.model[PATH] = lambda request: (
        Reply(status=400) if b"response_format" in request.body else completion(answer)
    )
    bench.record()
    assert bench.judge() == ""
    assert [event.model_reason for event in bench.events()] == ["${KEY}"]


def test_a_raise_takes_an_event_from_no_route_and_gives_it_to_no_target_twice(bench):
    routes = [
        {"name": "normal", "priorities": ["normal"], "webhook": "https://a.example/"},
        {"name": "same target", "priorities": ["high"], "webhook": "https://a.example/"},
        {"name": "high", "priorities": ["high"], "webhook": "https://b.example/"},
    ]
    bench.configure(tables={"route": routes})
    bench.record(change(after="AI"), change(priority="high"), change(muted="noise"))
    bench.judge()
    bench.judge()
    raised, _ = bench.events()
    with bench.store() as store:
        owed = [p.route for p in queries.in_state(store, "owed") if raised.id in p.event_ids]
    assert owed == ["normal", "high"]
    assert [len(asked(call)["changes"]) for call in bench.model.log] == [1]


def test_the_budget_holds_across_runs_and_digests_for_24_hours(bench):
    bench.configure(budget=2)
    bench.record()
    assert bench.judge() == bench.summarize() == ""
    bench.user.wait(hours=23)
    bench.record()
    assert "`budget` of 2" in bench.judge() and "`budget` of 2" in bench.summarize()
    assert len(bench.model.log) == 2 and "Raise its `budget`" in bench.status()
    bench.user.wait(hours=1)
    assert bench.summarize() == ""


def test_a_key_without_a_value_stops_only_the_model(bench):
    bench.configure(key="${NO_SUCH_KEY}")
    bench.record()
    assert "${NO_SUCH_KEY} has no value" in bench.judge()
    assert "${NO_SUCH_KEY} has no value" in bench.status() and not bench.model.log


@pytest.mark.parametrize(
    "keys",
    [
        {"login": {}},
        {"headers": {"Cookie": "a=b"}},
        {"headers": {"Authorization": "Basic dTpw"}},
        {"headers": {"X-Door": "open"}},
        {"body": {"token": "${TOKEN}"}},
        {"steps": [{"fill": "#password", "value": "open"}], "render": "auto"},
    ],
)
def test_a_signed_in_site_is_sent_only_with_a_focus_of_its_own(bench, keys):
    everywhere = {"defaults": {"focus": FOCUS}}
    bench.configure(keys, everywhere)
    bench.record()
    assert bench.judge() == bench.summarize() == "" and "`focus`: acme" in bench.status()
    bench.configure({"headers": {"Accept-Language": "de"}}, everywhere)
    bench.summarize()
    assert not bench.model.log and "model" not in bench.digest()
    bench.record(change(after="Public"))
    bench.judge()
    bench.configure({**keys, "focus": FOCUS})
    bench.summarize()
    assert [len(asked(call)["changes"]) for call in bench.model.log] == [1, 2]


def test_secrets_are_concealed_before_a_value_is_cut(bench):
    (bench.user.folder / ".env").write_text("HOOK=hook-0123456789\n")
    bench.configure({"focus": FOCUS, "headers": {"Cookie": "sid=cookie-0123456789"}})
    text = f"{KEY} cookie%2D0123456789 {'a' * 355} hook-0123456789"
    bench.record(change(after=text, source_url="https://acme.example/?t=hook-0123456789"))
    bench.judge()
    [call] = bench.model.log
    assert b"${HOOK}" in call.body and not re.search(rb"sk-0|cookie|hook-", call.body)


def test_a_summary_is_marked_linked_escaped_and_under_the_notes(bench):
    text = "<script>alert(1)</script> *big* news"
    [event] = bench.record(change(after=text))
    with bench.store() as store:
        write_note(store, event.id, "We knew.", START)
    bench.model[PATH] = in_turn(matching(text), sensible)
    assert bench.judge() == bench.summarize() == ""
    markdown, document = bench.digest(), LexborHTMLParser(bench.digest("html"))
    in_order = "by a model.*We knew.*Now: .*the model tiny.*We knew.*Raised by a model: "
    assert all(re.search(in_order, each, re.DOTALL) for each in (markdown, document.body.text()))
    assert "<script" not in markdown and " *big*" not in markdown and not document.css("script")
    assert document.css(f"a[href='#event-{event.id}']") and document.css(f"#event-{event.id}")
    bench.configure(tables={"review_url": "https://watch.example/"})
    assert f"(https://watch.example/events/{event.id})" in bench.digest()


def test_the_inbox_shows_a_raise_under_the_note(bench):
    [event] = bench.record()
    with bench.store() as store:
        write_note(store, event.id, "We knew.", START)
    bench.judge()
    client = create_app(bench.user.config, Access(), lambda: START).test_client()
    for path in ("/?priority=high", f"/events/{event.id}"):
        assert re.search(f"We knew.*Raised by a model: {REASON}", client.get(path).text, re.DOTALL)


def test_a_raised_new_page_is_important_in_the_digest(bench):
    bench.record(change(None, "Our AI assistant", kind="page_new", region="page"))
    bench.judge()
    assert re.search(f"## Important.*Our AI assistant.*{REASON}", bench.digest(), re.DOTALL)


def test_a_summary_is_made_once_follows_a_rename_and_goes_with_its_events(bench):
    bench.record(change(observed_at=stamp(START)))
    bench.summarize()
    bench.configure({"name": "apex", "keep_history": "1d"})
    with bench.store() as store:
        renaming.rename_site(store, "acme", "apex")
    bench.summarize()
    assert len(bench.model.log) == 1 and "Now: New" in bench.digest()
    bench.user.wait(days=2)
    pruning.prune(bench.config, bench.user.now, dry_run=False, on_wait=print)
    assert bench.user.query("SELECT * FROM summaries") == []
