"""`schedule run`."""

import signal
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from sitewatch.schedule.loop import LoopState, run_for_ever
from sitewatch.schedule.plan import Plan
from sitewatch.schedule.timing import digest_time
from tests.server import Reply


@pytest.fixture
def berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_it_keeps_to_the_schedule_though_every_job_fails(user, berlin):
    user.configure("https://acme.example/", discover_every="30m")
    plan = Plan(
        program=("false",), config=str(user.config), step=60, digest=digest_time("mon 8:45")
    )
    ran = []

    def sleep(seconds):
        user.wait(seconds=seconds)
        if user.now.hour == 8:
            user.config.write_text("A mistake")
        if user.now.hour == 9:
            raise KeyboardInterrupt

    def tell(text):
        ran.append(f"{user.now:%H:%M} {text.split()[0].strip('`')}")

    with pytest.raises(KeyboardInterrupt):
        run_for_ever(plan, lambda: user.now, tell, sleep)
    assert ran == ["07:00 check", "07:30 check", "07:45 digest", "08:00 check", "08:30 check"]


def test_a_digest_whose_time_passed_while_it_was_stopped_is_made_once(user, berlin):
    user.configure("https://acme.example/")
    plan = Plan(
        program=("false",), config=str(user.config), step=60, digest=digest_time("tue 8:00")
    )

    def stop(seconds):
        raise KeyboardInterrupt

    digests = []
    for _ in range(3):
        told = []
        with pytest.raises(KeyboardInterrupt):
            run_for_ever(plan, lambda: user.now, told.append, stop)
        digests.append(sum("digest" in text for text in told))
        user.wait(days=2)
    assert digests == [0, 1, 0]


def test_it_waits_in_an_empty_folder_and_follows_each_edit(user):
    program = ("sh", "-c", "echo 'sitewatch: The cause.' >&2; exit 2")
    plan = Plan(program=program, config=str(user.config), step=60, digest=None)
    ran, state, edits = [], LoopState(), {5: "1h", 10: "15m"}

    def sleep(seconds):
        user.wait(seconds=seconds)
        if user.now.minute in edits:
            user.configure("https://acme.example/", quick_every=edits[user.now.minute])
        if user.now.minute == 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_for_ever(plan, lambda: user.now, lambda _: ran.append(user.now.minute), sleep, state)
    assert (ran, state.failure) == ([5, 10, 25], "The cause.")


def test_the_digest_keeps_its_local_hour_when_the_clocks_change(berlin):
    before = datetime(2026, 3, 23, 7, tzinfo=UTC)
    assert digest_time("mon 08:00").next_after(before) == before + timedelta(days=7, hours=-1)


def test_a_signal_stops_it_together_with_the_check_at_work(user, server):
    asked = threading.Event()
    server["/"] = lambda request: asked.set() or Reply(hang=True)
    user.configure(server.url())
    running = user.start("schedule", "run")
    assert asked.wait(60)
    running.signal(signal.SIGTERM)
    done = running.wait()
    assert done.status == 1 and "every 60 min" in done.err and "Traceback" not in done.err
    server["/"] = "<h1>Home</h1><p>Its lock is free again.</p>"
    user.run("check", "--due")
