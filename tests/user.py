"""A user's folder, and the `sitewatch` command run in it at a time of the test's choosing.

Each command gets its own process, as it does in real use. It is forked from one that has already
imported Scrapy, which saves a second per command.
"""

import json
import multiprocessing
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tomlkit

START = datetime(2026, 3, 2, 7, tzinfo=UTC)  # a Monday
TEST_DEFAULTS = {"delay": 0, "retries": 0, "render": "never"}

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        __name__,
        "sitewatch.cli",
        "sitewatch.runs.check",
        "sitewatch.runs.summary",
        "sitewatch.watchlist",
        "sitewatch.spiders.full",
        "sitewatch.fetch.handler",
        "sitewatch.content.extraction",
        "sitewatch.content.judging",
        "sitewatch.store.commit",
        "filelock",
        "itemadapter",
        "protego",
        "scrapy.responsetypes",
        "sqlite_utils",
    ]
)


@dataclass
class Done:
    status: int
    bytes: bytes
    err: str

    @property
    def out(self):
        return self.bytes.decode()


class Running:
    """A command that has been started."""

    def __init__(self, user, args):
        self._files = tempfile.TemporaryDirectory()
        self._out, self._err = Path(self._files.name, "out"), Path(self._files.name, "err")
        details = (list(map(str, args)), user.folder, user.env, user.now, self._out, self._err)
        self.process = _forks.Process(target=_command, args=details)
        self.process.start()

    def signal(self, number):
        os.kill(self.process.pid, number)

    def wait(self, seconds=90):
        self.process.join(seconds)
        if self.process.exitcode is None:
            self.process.kill()
            raise TimeoutError("the command did not end")
        with self._files:
            return Done(self.process.exitcode, self._out.read_bytes(), self._err.read_text())


class User:
    """`now` stands still within a command, and moves on by a minute after each."""

    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "sitewatch.toml"
        self.now = START
        self.env = {name: value for name, value in os.environ.items() if name != "SITEWATCH_CONFIG"}
        self.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), self.env["PATH"]])

    def configure(self, url, *, tables=None, **keys):
        """One site, named acme. `tables` are further top-level keys, such as `route`."""
        self.write_config({"site": [{"name": "acme", "url": url, **keys}], **(tables or {})})

    def write_config(self, document):
        self.config.write_text(tomlkit.dumps({"defaults": TEST_DEFAULTS, **document}), "utf-8")

    def wait(self, **time):
        self.now += timedelta(**time)

    def start(self, *args):
        running = Running(self, args)
        self.wait(minutes=1)
        return running

    def run(self, *args, status=0):
        done = self.start(*args).wait()
        assert "Traceback" not in done.err, done.err
        assert done.status == status, done.out + done.err
        return done

    def json(self, *args, status=0):
        return json.loads(self.run(*args, "--json", status=status).out)

    def check(self, mode="full", *args, status=0):
        return self.json("check", "--mode", mode, *args, status=status)

    def events(self, *args):
        return self.json("events", *args)

    def program(self, *command, **options):
        """Any other program, such as `scrapy`, on the real clock."""
        options = {"cwd": self.folder, "env": self.env, "timeout": 90, **options}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(self.folder / "data" / "sitewatch.db")) as db, db:
            return db.execute(sql, parameters).fetchall()


def _command(args, folder, env, now, out, err):
    from sitewatch.cli import main
    from sitewatch.cli.app import App

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, file in ((1, out), (2, err)):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    main(args, prog_name="sitewatch", obj=App(clock=lambda: now))
