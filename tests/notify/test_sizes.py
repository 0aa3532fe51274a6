"""Targets with a limit on a message's size."""

import html
import json
import re
import signal
import threading

import pytest
from msgspec.structs import asdict

from sitewatch.digest.contents import DigestEvent
from sitewatch.notify.message import alert
from sitewatch.notify.service import Service
from tests.desks import apprise_url, bodies, change, record, values
from tests.server import Reply, certificate


def up_to(size):
    return lambda request: Reply(status=413 if len(request.body) > size else 200)


def changes(number):
    return [change(after=f"New {n}", region=f"Receipt {n}") for n in range(number)]


def arrived(desk):
    return [value for call in values(desk, "/in") for value in call]


@pytest.fixture
def hook(route, desk):
    route({"name": "shop", "webhook": desk.url("/in")})
    return desk


def test_a_run_that_is_too_large_arrives_in_parts_and_in_order(user, hook):
    hook["/in"] = up_to(10_000)
    record(user, *changes(100))
    record(user, change(after="Later"))
    user.run("outbox", "--resend")
    assert arrived(hook) == [*(f"New {n}" for n in range(100)), "Later"]
    assert len(hook.log) < 15 and not user.query("SELECT * FROM outbox")


@pytest.mark.parametrize("trouble", ["refusal", "crash"])
def test_the_next_run_goes_on_after_the_last_part_that_arrived(user, hook, trouble):
    stuck = threading.Event()

    def two_parts(request):
        if len(values(hook, "/in")) < 2:
            return up_to(10_000)(request)
        stuck.set()
        return Reply(status=429, hang=trouble == "crash")

    hook["/in"] = two_parts
    record(user, *changes(100))
    running = user.start("outbox", "--resend")
    assert stuck.wait(60)
    if trouble == "crash":
        running.signal(signal.SIGKILL)
    assert running.wait().status != 0
    hook["/in"] = up_to(10_000)
    user.run("outbox", "--resend")
    assert arrived(hook) == [f"New {n}" for n in range(100)]


def test_an_event_that_is_too_large_alone_is_shortened_and_said_to_be(user, hook):
    hook["/in"] = up_to(10_000)
    record(user, change(after="A"), change(after="字" * 9000, region="Terms"), *changes(1))
    assert "Shortened 1 event" in user.run("outbox", "--resend", status=1).err
    assert arrived(hook) == ["A", "字" * 200 + "…", "New 0"]
    assert [body.get("shortened") for body in bodies(hook, "/in")] == [None, True, None]
    assert not user.query("SELECT * FROM outbox")


def test_an_event_that_never_fits_is_parked_and_holds_up_nothing(user, hook):
    hook["/in"] = up_to(1000)
    record(user, change(after="Far", source_url=f"https://acme.example/{'a' * 1500}"), *changes(1))
    record(user, change(after="Later"))
    assert "Parked 1 event" in user.run("outbox", "--resend", status=1).err
    (backlog,) = user.json("outbox")
    assert (backlog["owed"], backlog["parked"], backlog["events"]) == (0, 1, 1)
    hook["/in"] = "ok"
    user.run("outbox", "--resend")
    assert arrived(hook) == ["New 0", "Later", "Far"]


def test_each_part_of_a_digest_is_a_digest_of_its_events(user, route, desk):
    route({"name": "shop", "when": "digest", "webhook": desk.url("/in")})
    desk["/in"] = up_to(20_000)
    record(user, *changes(60))
    user.run("digest", "--send")
    assert arrived(desk) == [f"New {n}" for n in range(60)]
    for body in bodies(desk, "/in"):
        assert all(event["id"] in json.dumps(body["digest"]) for event in body["events"])


def test_a_chat_with_a_lower_limit_than_its_service_gets_one_shorter_message(user, route, desk):
    route({"name": "chat", "to": [apprise_url(desk, "/in")]})
    desk["/in"] = up_to(2000)
    record(user, *changes(60))
    user.run("outbox", "--resend")
    (body,) = bodies(desk, "/in")
    assert "more events" in body["message"]


def request_to(desk, url, word, **endpoints):
    service = Service(url)
    vars(service._plugin).update(dict.fromkeys(endpoints, desk.url("/")))
    entries = [DigestEvent(**asdict(change(word * 300, f"{word}!" * 150)))] * 100
    service.send(lambda channel: alert(entries, channel, {}))
    (call,) = desk.log
    return call.body


@pytest.mark.parametrize("word", ["a", "я", "字", "😀", '"', "&<"])
class TestAMessageFillsItsServicesLimit:
    def test_teams(self, new_server, word, tmp_path, monkeypatch):
        (tmp_path / "ca.pem").write_bytes(certificate()[1])
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        teams = new_server(tls=True)
        teams.fallback = Reply(status=202)
        url = f"workflows://localhost:{teams.port}/flow/signature?overflow=split"
        assert 18_000 < len(request_to(teams, url, word)) <= 28_000

    def test_ntfy(self, desk, word):
        body = request_to(desk, desk.url("/topic?mode=private").replace("http", "ntfy"), word)
        message = json.loads(body)["message"]
        assert len(body) < 8192 and len(message.encode()) < 4096 and "•" in message

    def test_discord(self, desk, word):
        body = request_to(desk, f"discord://{'1' * 24}/{'t' * 64}", word, notify_url=True)
        assert 1000 < len(json.loads(body)["content"].encode("utf-16-le")) // 2 <= 2000

    def test_slack(self, desk, word):
        body = request_to(desk, "slack://T1/B2/C3", word, webhook_url=True)
        assert 700 < len(json.loads(body)["attachments"][0]["text"]) <= 3000

    def test_telegram(self, desk, word):
        desk.fallback = '{"ok": true}'
        body = request_to(desk, "tgram://123456789:abc_def/1234", word, notify_url=True)
        shown = html.unescape(re.sub("</?b>", "", json.loads(body)["text"]))
        assert 2000 < len(shown.encode("utf-16-le")) // 2 <= 4096
