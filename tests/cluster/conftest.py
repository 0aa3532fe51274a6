"""A real Redis on loopback, and real workers."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from redis import Redis

from tests.server import certificate, reserve

PASSWORD = "open-sesame"


class Cluster:
    def __init__(self, folder, running, *, tls=False):
        self._folder, self._running = folder, running
        port = running.enter_context(reserve()).getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
        options = ["--bind", "127.0.0.1", "--requirepass", PASSWORD]
        if tls:
            self.url = f"rediss://:{PASSWORD}@localhost:{port}/0"
            self.certificate = folder / "redis.pem"
            self.certificate.write_bytes(b"".join(certificate()))
            options += ["--port", "0", "--tls-port", str(port), "--tls-auth-clients", "no"]
            options += ["--tls-cert-file", "redis.pem", "--tls-key-file", "redis.pem"]
        else:
            options += ["--port", str(port)]
        self.redis = self._start(["redis-server", *options, "--save", ""], "Ready to accept")

    def worker(self, *arguments, launcher=("-m", "sitewatch"), **environment):
        command = [sys.executable, *launcher, "worker", "--broker", self.url, *arguments]
        return self._start(command, "is ready", TMPDIR=str(self._folder), **environment)

    def end_leases(self, *kinds):
        """As if their time had passed. Whoever is alive renews its own."""
        with Redis.from_url(self.url) as redis:
            for kind in kinds:
                for key in redis.keys(f"sitewatch:{kind}:*"):
                    redis.delete(key)

    def restart_redis(self):
        self.redis.kill()
        self.redis.wait()
        self.redis = self._start(self.redis.args, "Ready to accept")

    def _start(self, command, ready, **environment):
        process = subprocess.Popen(
            command,
            cwd=self._folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._running.enter_context(process)
        self._running.callback(process.kill)
        said = ""
        for line in process.stdout:
            said += line
            if ready in line:
                return process
        raise AssertionError(said)


@pytest.fixture
def cluster(request):
    # Not `tmp_path`, which is too long for the socket that Chromium makes under a worker's TMPDIR.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ExitStack() as running:
        yield Cluster(Path(folder), running, **getattr(request, "param", {}))
