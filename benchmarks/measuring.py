"""Runs a command, and says what it cost together with its children."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomlkit

PROGRAMS = Path(sys.executable).parent
# A child starts with its parent's peak memory on its account, so a small parent goes between.
_METER = """
import os, resource, subprocess, sys, time
start = time.monotonic()
status = subprocess.run(sys.argv[2:]).returncode
wall, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
open(sys.argv[1], "w").write(f"{wall} {used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")
sys.exit(status)
"""


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.wall:.2f} s, {self.cpu:.2f} s CPU, {self.megabytes:.0f} MB"

    @property
    def json(self):
        return json.loads(self.output)


def measure(folder, program, *arguments, statuses=(0,), **environment):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.NamedTemporaryFile("r") as figures:
        command = [sys.executable, "-c", _METER, figures.name, PROGRAMS / program, *arguments]
        done = subprocess.run(
            command, cwd=folder, env=env | environment, capture_output=True, text=True
        )
        if done.returncode not in statuses:
            sys.exit(f"{program} ended with {done.returncode}:\n{done.stdout[-999:]}{done.stderr}")
        return Cost(*map(float, figures.read().split()), done.stdout)


def configure(folder, *sites, **defaults):
    """With no delay between requests, since the server is the benchmark's own."""
    folder.mkdir(parents=True, exist_ok=True)
    document = {"defaults": {"delay": 0, **defaults}, "site": list(sites)}
    (folder / "sitewatch.toml").write_text(tomlkit.dumps(document))
    return folder
