"""A run in a process of its own, for callers that make more than one: a reactor starts once."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from sitewatch import errors
from sitewatch.clock import utc_now
from sitewatch.config.load import load_config
from sitewatch.runs.check import run_check
from sitewatch.runs.run import Observer, RunRequest, RunResult


class _Start(Struct):
    request: RunRequest
    at: datetime | None


class _Progress(Struct, tag=True):
    method: str
    arguments: tuple[int | str, ...] = ()


class _Done(Struct, tag=True):
    result: RunResult


class _Refused(Struct, tag=True):
    error: str
    message: str


_MESSAGES = msgspec.json.Decoder(_Progress | _Done | _Refused)


def run_in_child(
    config: Path,
    request: RunRequest,
    observer: Observer | None = None,
    *,
    at: datetime | None = None,
    on_start: Callable[["subprocess.Popen[bytes]"], None] = lambda child: None,
) -> RunResult:
    """As `run_check`, with the same errors. `at` sets the clock that the run starts with."""
    observer = observer or Observer()
    command = [sys.executable, "-P", "-m", __name__, str(config)]
    last = None
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        ) as child,
    ):
        assert child.stdin and child.stdout
        try:
            on_start(child)
            child.stdin.write(msgspec.json.encode(_Start(request, at)))
            child.stdin.close()
            for last in map(_MESSAGES.decode, child.stdout):
                if isinstance(last, _Progress):
                    getattr(observer, last.method)(*last.arguments)
        except BaseException:
            child.terminate()
            raise
        if isinstance(last, _Done):
            return last.result
        if isinstance(last, _Refused):
            raise getattr(errors, last.error, errors.SitewatchError)(last.message)
        status = child.wait()
        log.seek(0)
        raise errors.SitewatchError(
            f"The run ended with status {status} and no report. Nothing that was stored is lost."
            f" It said:\n{log.read()[-4000:].decode(errors='replace')}"
        )


class _Parent(Observer):
    """Takes standard output for its messages. What a user's Scrapy code prints goes to the log."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(self, message: Struct) -> None:
        self._pipe.write(msgspec.json.encode(message) + b"\n")
        self._pipe.flush()

    def waiting(self) -> None:
        self.send(_Progress("waiting"))

    def starting(self, known_pages: int) -> None:
        self.send(_Progress("starting", (known_pages,)))

    def checked(self, site: str) -> None:
        self.send(_Progress("checked", (site,)))

    def finished(self) -> None:
        self.send(_Progress("finished"))


def _main() -> None:
    parent = _Parent()
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=_Start)
    shift = order.at - utc_now() if order.at else timedelta()
    try:
        config = load_config(Path(sys.argv[1]))
        result = run_check(config, order.request, clock=lambda: utc_now() + shift, observer=parent)
        parent.send(_Done(result))
    except errors.SitewatchError as error:
        parent.send(_Refused(type(error).__name__, str(error)))


if __name__ == "__main__":
    _main()
