"""Runs the servers that a live site needs."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def listening(command, family, address, **options):
    """Runs `command`, and enters once it accepts connections at `address`."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options, process_group=0) as server:
        try:
            while not _accepts(family, address):
                if server.poll() is not None:
                    sys.exit(f"It ended before it listened: {' '.join(map(str, command))}")
                time.sleep(0.1)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)  # PHP does not end its own workers


def php_server(port, *arguments, **options):
    command = ["php", "-S", f"127.0.0.1:{port}", *arguments]
    return listening(command, socket.AF_INET, ("127.0.0.1", port), **options)


def _accepts(family, address):
    with socket.socket(family) as client:
        return client.connect_ex(address) == 0
