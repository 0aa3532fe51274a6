"""Every event is delivered at least once, whatever fails or is edited in between."""

import signal
import threading

import pytest

from sitewatch.config.load import load_config
from sitewatch.config.secrets import Secrets
from sitewatch.notify.delivery import send_owed
from sitewatch.notify.transport import NotDelivered, with_deadline
from sitewatch.store.database import Store
from tests.desks import apprise_url, bodies, change, record, values
from tests.server import Reply, in_turn
from tests.sites import html


def hook(desk, name, path=None, **keys):
    return {"name": name, "webhook": desk.url(path or f"/{name}"), **keys}


def test_a_run_killed_between_storing_and_sending_delivers_on_the_next(user, server, route, desk):
    route(hook(desk, "in"))
    server["/"] = html("Home", "<p>Fast reports.</p>")
    user.check()
    server["/"] = html("Home", "<p>Honest reports.</p>")

    def kill(request):
        running.signal(signal.SIGKILL)
        return Reply(hang=True)

    desk["/in"] = in_turn(kill, "ok")
    running = user.start("check")
    assert running.wait().status == -signal.SIGKILL
    assert user.check()["events"] == []
    assert bodies(desk, "/in") == [{"events": user.events()}]


def test_a_dead_target_is_retried_alone_and_in_order(user, route, desk):
    route(hook(desk, "down"), hook(desk, "up"))
    desk["/down"] = Reply(status=503)
    for value in ("first", "second"):
        record(user, change(after=value))
        assert "HTTP 503" in user.run("outbox", "--resend", status=1).err
    assert all(b"first" in call.body for call in desk.requests("/down"))
    (backlog,) = user.json("outbox")
    assert (backlog["route"], backlog["owed"], backlog["events"]) == ("down", 2, 2)
    assert backlog["last_error"] == "it answered HTTP 503"
    del desk["/down"]
    user.run("outbox", "--resend")
    assert values(desk, "/down") == values(desk, "/up") == [["first"], ["second"]]
    assert "empty" in user.run("outbox").out


def test_a_message_that_cannot_be_written_stops_no_other_target(user, route, desk, monkeypatch):
    route(hook(desk, "in"), {"name": "chat", "to": [apprise_url(desk, "/chat")]})
    record(user, change())
    monkeypatch.setattr("sitewatch.notify.dispatch.alert", lambda *_, **__: {}["s3cret"])
    config = load_config(user.config)
    with Store(config.data) as store:
        (said,) = send_owed(store, config, Secrets(user.folder), lambda: user.now)
    assert "failed to write the message (KeyError)" in said and "s3cret" not in said
    assert values(desk, "/in") == [["New"]] and not desk.requests("/chat")
    user.run("outbox", "--resend")
    assert len(desk.requests("/chat")) == 1


def test_a_hanging_target_delays_no_other(user, route, desk):
    other_is_served = threading.Event()
    desk["/slow"] = lambda request: Reply(status=200 if other_is_served.wait(8) else 500)
    desk["/fast"] = lambda request: other_is_served.set() or "ok"
    route(hook(desk, "slow"), hook(desk, "fast"))
    record(user, change())
    user.run("outbox", "--resend")
    assert values(desk, "/slow") == values(desk, "/fast") == [["New"]]


def test_an_answer_that_never_ends_meets_a_deadline():
    end = threading.Event()
    with pytest.raises(NotDelivered, match="did not answer in time"):
        with_deadline(end.wait, seconds=0.01)
    end.set()


def test_a_redirect_is_no_delivery(user, route, desk):
    desk.redirect("/in", "/login", status=302)
    route(hook(desk, "in"))
    record(user, change())
    assert "redirect" in user.run("outbox", "--resend", status=1).err
    assert desk.paths() == ["/in"]


def test_a_message_is_parked_after_seven_days_and_can_be_sent_again(user, server, route, desk):
    server["/"], desk["/in"] = html("Home"), Reply(status=500)
    route(hook(desk, "in"))
    record(user, change(after="old"))
    user.wait(days=6)
    record(user, change(after="young"))
    user.wait(days=1)
    assert "Parked 1 message" in user.run("check", status=1).err
    assert "1 message owed and 1 message parked" in user.run("outbox").out
    del desk["/in"]
    user.check()
    assert values(desk, "/in") == [["young"]]
    user.run("outbox", "--resend", "--route", "in")
    assert values(desk, "/in") == [["young"], ["old"]]


def test_one_routes_parked_messages_are_dropped_and_anothers_get_seven_more_days(user, route, desk):
    desk.fallback = Reply(status=500)
    route(hook(desk, "dropped"), hook(desk, "kept"))
    record(user, change())
    user.wait(days=7)
    assert "Parked 1 message" in user.run("outbox", "--resend", status=1).err
    user.run("outbox", "--discard", "--route", "dropped")
    user.run("outbox", "--resend", status=1)
    assert [(b["route"], b["owed"], b["parked"]) for b in user.json("outbox")] == [("kept", 1, 0)]


@pytest.mark.parametrize(("name", "path"), [("renamed", "/old"), ("desk", "/mended")])
def test_what_is_owed_follows_a_renamed_route_or_an_edited_address(user, route, desk, name, path):
    route(hook(desk, "desk", "/old"))
    record(user, change())
    route(hook(desk, name, path))
    user.run("outbox", "--resend")
    assert desk.paths() == [path]


def test_what_is_owed_goes_to_a_rotated_secret(user, route, desk):
    route({"name": "desk", "webhook": "${HOOK}"})
    record(user, change())
    (user.folder / ".env").write_text(f"HOOK={desk.url('/new')}\n")
    user.run("outbox", "--resend")
    assert values(desk, "/new") == [["New"]]


def test_a_removed_target_has_its_messages_parked_not_given_to_another(user, route, desk):
    kept, removed = apprise_url(desk, "/kept"), apprise_url(desk, "/removed")
    route({"name": "desk", "to": [removed, kept]})
    record(user, change())
    route({"name": "desk", "to": [kept]})
    assert "no longer has this target" in user.run("outbox", "--resend", status=1).err
    assert desk.paths() == ["/kept"]
    assert "Dropped 1 parked message" in user.run("outbox", "--discard").out
    assert user.json("outbox") == [] and len(user.events()) == 1


def test_no_secret_is_printed_or_stored(user, server, route, desk, mail, new_server):
    closed = new_server()
    closed.close()
    server["/"] = html("Home")
    desk.fallback = Reply("Bad token hunter2", status=403)
    mail.refusal = "550 No such user hunter2"
    user.env["CHAT"] = apprise_url(desk, "/hunter2")
    targets = ["${CHAT}", apprise_url(closed, "/hunter2"), mail.url]
    route({"name": "desk", "to": targets, "webhook": closed.url("/hunter2"), "secret": "hunter2"})
    record(user, change())
    user.run("init")
    run = user.program("scrapy", "crawl", "full", "-L", "DEBUG")
    assert run.returncode == 1
    for reason in ("HTTP 403", "refused the connection", "mail server refused"):
        assert reason in run.stderr
    shown = run.stdout + run.stderr + user.run("outbox").out
    stored = b"".join(f.read_bytes() for f in (user.folder / "data").rglob("*") if f.is_file())
    assert "hunter2" not in shown and b"hunter2" not in stored
