"""A real Redis on loopback, and real workers."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

PASSWORD = "open-sesame"


class Cluster:
    def __init__(self, folder, running):
        self._folder, self._running = folder, running
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
        options = ["--port", str(port), "--bind", "127.0.0.1", "--requirepass", PASSWORD]
        self.redis = self._start(["redis-server", *options, "--save", ""], "Ready to accept")

    def worker(self, *arguments, launcher=("-m", "sitewatch"), **environment):
        command = [sys.executable, *launcher, "worker", "--broker", self.url, *arguments]
        return self._start(command, "is ready", TMPDIR=str(self._folder), **environment)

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
def cluster(tmp_path):
    with ExitStack() as running:
        yield Cluster(tmp_path, running)
