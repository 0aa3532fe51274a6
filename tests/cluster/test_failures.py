"""Workers, coordinators and brokers that die, stall or are absent."""

import os
import re
import signal
import threading

import pytest
from redis import Redis

from sitewatch.cluster.channels import Channels, Done, digest_of_code
from sitewatch.sitewide.outcome import Findings
from tests.sites import html, news, numbered, publish
from tests.user import User

EDITS = sorted(f"Page {path} was revised." for path in numbered(6))
OTHER_VERSION = "import sitewatch; sitewatch.__version__ = '0.0.1'; import sitewatch.__main__"
# Redis records this worker's first claim, and the answer is lost on its way back.
DROPS_AN_ORDER = """
import redis
real = redis.Redis.set
def set_once(self, key, *args, **options):
    answer = real(self, key, *args, **options)
    if key.endswith(":by"):
        redis.Redis.set = real
        raise redis.ConnectionError
    return answer
redis.Redis.set = set_once
import sitewatch.__main__
"""


@pytest.fixture
def halfway(cluster, server, user):
    """A worker, and a run of six edits that it has half read. It reads on once `go` is set."""
    worker, arrived, go = cluster.worker(), threading.Event(), threading.Event()
    publish(server, *numbered(6))
    user.configure(server.url(), concurrency=1, timeout=300, tables={"broker": cluster.url})
    user.check()
    for path in numbered(6):
        server[path] = html(path, f"<p>Page {path} was revised.</p>")
    page = server["/03"]
    server["/03"] = lambda request: (arrived.set(), go.wait(300), page)[-1]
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
    worker.wait()
    cluster.end_leases("worker", "host")
    go.set()
    assert run.wait().status == 0
    assert recorded(user) == EDITS


def test_a_worker_that_comes_back_late_changes_nothing(cluster, user, halfway):
    worker, run, go = halfway
    cluster.worker()
    worker.send_signal(signal.SIGSTOP)
    os.waitpid(worker.pid, os.WUNTRACED)
    cluster.end_leases("worker", "host")
    go.set()
    assert run.wait().status == 0
    worker.send_signal(signal.SIGCONT)
    ends = (line for line in worker.stdout if "failed" in line or "is done" in line)
    assert "is done" in next(ends)  # the baseline
    assert "failed" in next(ends)
    assert news(user.check()) == {}
    assert recorded(user) == EDITS


def test_a_killed_coordinator_loses_nothing(cluster, user, halfway):
    _, run, go = halfway
    run.signal(signal.SIGKILL)
    run.wait()
    cluster.end_leases("run")
    go.set()
    user.check()
    assert recorded(user) == EDITS


def test_a_result_that_lacks_a_piece_is_not_applied(cluster, user, halfway):
    _, run, go = halfway
    with Redis.from_url(cluster.url) as redis:
        (claim,) = redis.keys("sitewatch:attempt:*:by")
        done = Done(Findings(started_at="2026-03-02T07:01:00.000Z"), pieces=1, lacked_browser=False)
        Channels(redis).put(claim.decode().split(":")[2], "results", done)
    go.set()
    assert run.wait().status == 0
    assert recorded(user) == EDITS


def test_another_coordinator_waits_for_the_host(cluster, server, halfway, tmp_path):
    _, run, go = halfway
    other = User(tmp_path / "other")
    other.folder.mkdir()
    other.configure(server.url("/other"), crawl=False, tables={"broker": cluster.url})
    server["/other"] = html("Other")
    second = other.start("check")
    with Redis.from_url(cluster.url) as redis, redis.monitor() as monitor:
        # Until the lock has been asked for twice, and so refused, or a result is sent.
        commands = (each["command"] for each in monitor.listen())
        signs = (each for each in commands if re.match(r"SET \S+:host:|RPUSH \S+:results", each))
        next(signs), next(signs)
    assert server.requests("/other") == []
    go.set()
    assert (run.wait().status, second.wait().status) == (0, 0)


def test_a_broker_that_goes_away_ends_the_run_and_its_return_finds_the_worker(
    cluster, user, halfway
):
    worker, run, go = halfway
    cluster.redis.kill()
    done = run.wait()
    assert done.status == 1
    assert "Cannot use the broker at 127.0.0.1" in done.err
    assert "open-sesame" not in done.err
    assert user.events() == []

    cluster.restart_redis()
    go.set()
    user.check()
    assert recorded(user) == EDITS
    worker.kill()
    assert "open-sesame" not in worker.stdout.read()


def test_every_wait_has_an_end(cluster, server, tmp_path):
    """Each case waits out a whole lease, so they run side by side, in databases of their own."""
    publish(server)
    runs, url = {}, cluster.url.removesuffix("0")
    for case, number in (("no worker", 0), ("other version", 1), ("dropped order", 2)):
        cluster.url, user = f"{url}{number}", User(tmp_path / case)
        if case != "no worker":
            cluster.worker(launcher=("-c", OTHER_VERSION if number == 1 else DROPS_AN_ORDER))
        user.folder.mkdir()
        user.configure(server.url(), tables={"broker": cluster.url})
        runs[case] = user.start("check")
    alone, outdated, dropped = (run.wait() for run in runs.values())
    assert (alone.status, outdated.status, dropped.status) == (1, 1, 0)
    assert "Start one with: sitewatch worker" in alone.err
    assert "workers have version 0.0.1" in outdated.err
    assert len(server.requests("/")) == 1


@pytest.mark.parametrize("cluster", [{"tls": True}], indirect=True)
def test_a_broker_s_certificate_is_verified(cluster, server, user):
    publish(server)
    user.configure(server.url(), tables={"broker": cluster.url})
    assert "certificate verify failed" in user.run("check", status=1).err
    user.env["SSL_CERT_FILE"] = str(cluster.certificate)
    cluster.worker(SSL_CERT_FILE=str(cluster.certificate))
    assert len(user.check()["baselined"]) == 1


@pytest.mark.parametrize("command", ["check", "worker"])
def test_a_wrong_url_or_password_is_named_and_not_shown(cluster, server, user, command):
    user.configure(server.url())
    assert "not a Redis URL" in user.run(command, "--broker", "amqp://127.0.0.1", status=2).err
    wrong = cluster.url.replace("open-sesame", "hunter2")
    refused = user.run(command, "--broker", wrong, status=1).err
    assert "Cannot use the broker" in refused
    assert "hunter2" not in refused


@pytest.mark.parametrize("name", ["a.py", "a/b/c/d.py", "a/walls/phrases.toml", "store/a/b.sql"])
def test_an_edit_of_any_code_makes_another_version_and_line_endings_do_not(tmp_path, name):
    file, digests = tmp_path / name, []
    file.parent.mkdir(parents=True, exist_ok=True)
    for content in (b"one\n", b"one\r\n", b"two\n"):
        file.write_bytes(content)
        digests.append(digest_of_code(tmp_path))
    assert digests[0] == digests[1] != digests[2]
