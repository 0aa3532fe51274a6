"""A run that is cut short loses nothing and repeats nothing."""

import resource
import signal
import threading

import pytest

from tests.sites import html, news, numbered, publish, told

PAGES = numbered(6)


class Gate:
    """A reply that waits until the test opens it."""

    def __init__(self, reply):
        self.reply, self.reached, self.opened = reply, threading.Event(), threading.Event()

    def __call__(self, request):
        self.reached.set()
        self.opened.wait(60)
        return self.reply


def stalled_after_an_edit(user, server):
    """A run that has read an edit to the first page, and waits for the last."""
    publish(server, *PAGES)
    user.configure(server.url(), concurrency=1)
    user.check()
    server[PAGES[0]] = html(PAGES[0], "<p>Rewritten.</p>")
    server[PAGES[-1]] = gate = Gate(html(PAGES[-1]))
    run = user.start("check")
    assert gate.reached.wait(60)
    return run, gate


def assert_the_edit_is_told_once(user):
    assert news(user.check())["changed"] == PAGES[:1]
    assert len(told({"events": user.events()})) == 1
    assert user.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_signal_ends_the_run_at_once_and_the_next_does_its_work(user, server, number, status):
    run, gate = stalled_after_an_edit(user, server)
    run.signal(number)
    done = run.wait()
    assert done.status == status and "Traceback" not in done.err
    gate.opened.set()
    assert_the_edit_is_told_once(user)


def test_a_full_disk_is_named_and_costs_nothing(user, server):
    run, gate = stalled_after_an_edit(user, server)
    # No file may grow past this, which still leaves room for the message.
    resource.prlimit(run.process.pid, resource.RLIMIT_FSIZE, (2000, 2000))
    gate.opened.set()
    done = run.wait()
    assert done.status == 1 and "free space" in done.err and "Traceback" not in done.err
    assert_the_edit_is_told_once(user)


def test_a_first_run_that_is_killed_leaves_no_half_baseline(user, server):
    publish(server, *PAGES)
    server[PAGES[-1]] = gate = Gate(html(PAGES[-1]))
    user.configure(server.url())
    run = user.start("check")
    assert gate.reached.wait(60)
    run.signal(signal.SIGKILL)
    run.wait()
    gate.opened.set()
    report = user.check("quick")
    assert news(report) == {} and len(report["baselined"]) == len(PAGES) + 1
