"""Workers, coordinators and brokers that die, stall or are absent."""

import signal
import threading

import pytest

from tests.sites import html, news, numbered, publish

EDITS = sorted(f"Page {path} was revised." for path in numbered(6))
OTHER_VERSION = "import sitewatch; sitewatch.__version__ = '0.0.1'; import sitewatch.__main__"


@pytest.fixture
def halfway(cluster, server, user):
    """A worker, and a run of six edits that it has half read. It reads on once `go` is set."""
    worker, arrived, go = cluster.worker(), threading.Event(), threading.Event()
    publish(server, *numbered(6))
    user.configure(server.url(), concurrency=1, tables={"broker": cluster.url})
    user.check()
    for path in numbered(6):
        server[path] = html(path, f"<p>Page {path} was revised.</p>")
    page = server["/03"]
    server["/03"] = lambda request: (arrived.set(), go.wait(60), page)[-1]
    run = user.start("check")
    assert arrived.wait(60)
    yield worker, run, go
    go.set()


def recorded(user):
    return sorted(event["current_value"] for event in user.events())


def test_the_site_of_a_killed_worker_is_run_by_another(cluster, user, halfway):
    worker, run, go = halfway
    cluster.worker()
    worker.kill()
    go.set()
    assert run.wait().status == 0
    assert recorded(user) == EDITS


def test_a_worker_that_comes_back_late_changes_nothing(cluster, user, halfway):
    worker, run, go = halfway
    cluster.worker()
    worker.send_signal(signal.SIGSTOP)
    go.set()
    assert run.wait().status == 0
    worker.send_signal(signal.SIGCONT)
    assert any("failed" in line for line in worker.stdout)
    assert news(user.check()) == {}
    assert recorded(user) == EDITS


def test_a_killed_coordinator_loses_nothing(user, halfway):
    _, run, go = halfway
    run.signal(signal.SIGKILL)
    run.wait()
    go.set()
    user.check()
    assert recorded(user) == EDITS


def test_a_broker_that_goes_away_ends_the_run_with_an_error(cluster, user, halfway):
    _, run, _ = halfway
    cluster.redis.kill()
    done = run.wait()
    assert done.status == 1
    assert "Cannot use the broker at 127.0.0.1" in done.err
    assert "open-sesame" not in done.err
    assert user.events() == []


def test_no_worker_and_a_worker_of_another_version_are_told_apart(cluster, server, user):
    user.configure(server.url(), tables={"broker": cluster.url})
    assert "Start one with: sitewatch worker" in user.run("check", status=1).err
    cluster.worker(launcher=("-c", OTHER_VERSION))
    assert "workers have version 0.0.1" in user.run("check", status=1).err
    assert server.log == []


@pytest.mark.parametrize("command", ["check", "worker"])
def test_a_wrong_url_or_password_is_named_and_not_shown(cluster, server, user, command):
    user.configure(server.url())
    assert "not a Redis URL" in user.run(command, "--broker", "amqp://127.0.0.1", status=2).err
    wrong = cluster.url.replace("open-sesame", "hunter2")
    refused = user.run(command, "--broker", wrong, status=1).err
    assert "Cannot use the broker" in refused
    assert "hunter2" not in refused
