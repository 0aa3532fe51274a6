"""The schedule as a foreground process: alone, for a container, or beside the review page."""

import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from sitewatch.clock import Clock
from sitewatch.config.load import load_config
from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError
from sitewatch.schedule.plan import CHECK, SEND_DIGEST, Plan, plan_for
from sitewatch.schedule.timing import mark_made, next_digest

_LONGEST_NAP = 60  # a sleep does not count the time that the machine was suspended
_LONGEST_CAUSE = 600  # characters


class LoopState(Struct):
    """What the loop is doing, for another thread to show."""

    is_running: bool = False
    next_check: datetime | None = None
    next_digest: datetime | None = None  # None unless a route takes it
    failure: str = ""  # why the last job failed


def run_for_ever(
    plan: Plan,
    clock: Clock,
    tell: Callable[[str], None],
    sleep: Callable[[float], None] = time.sleep,
    state: LoopState | None = None,
) -> NoReturn:
    """Run each job at its time, in a process of its own that reads the configuration afresh.

    An edit of the configuration may have made something due, so a check follows it.
    """
    state, path, next_check = state or LoopState(), Path(plan.config), clock()
    data, config = Config(path=path).data, None
    digest_due = next_digest(data, plan.digest, next_check) if plan.digest else None
    while True:
        with suppress(SitewatchError):  # the next check says what is wrong with it
            if (present := load_config(path)) != config:
                config, next_check = present, clock()
                plan = plan_for(present, plan.digest, plan.program)
        has_work = bool(config.sites) if config else path.exists()
        state.next_digest = digest_due if plan.digest_job == SEND_DIGEST else None
        if (now := clock()) >= next_check:
            state.next_check = next_check = now + timedelta(minutes=plan.step)
            if has_work:
                _run(plan, CHECK, tell, state)
        if plan.digest and digest_due and clock() >= digest_due:
            if has_work:
                _run(plan, plan.digest_job, tell, state)
            with suppress(SitewatchError):  # the job has said that the folder cannot be written
                mark_made(data, clock())
            digest_due = plan.digest.next_after(clock())
        wait = min(next_check, digest_due or next_check) - clock()
        sleep(min(max(wait.total_seconds(), 0), _LONGEST_NAP))


def stop_on_signals() -> None:
    """Exit on SIGTERM and SIGINT, which a container's first process would ignore."""

    def stop(number: int, frame: object) -> NoReturn:
        raise SystemExit(0)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)


def _run(plan: Plan, job: tuple[str, ...], tell: Callable[[str], None], state: LoopState) -> None:
    state.is_running = True
    try:
        status, said = _status_of(plan.command(job))
        failure = f"ended with status {status}" if status else ""
    except OSError as error:
        failure, said = f"could not be started: {error.strerror}", ""
    finally:
        state.is_running = False
    if failure:
        tell(f"`{' '.join(job)}` {failure}. The schedule goes on.")
        cause = said.strip().rpartition("\n")[2].removeprefix("sitewatch: ")[:_LONGEST_CAUSE]
        state.failure = cause or f"`{' '.join(job)}` {failure}."
    elif job == CHECK:
        state.failure = ""


def _status_of(command: tuple[str, ...]) -> tuple[int, str]:
    """The command's exit status and its errors, which are also passed on."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # In a session of its own, so that Ctrl-C reaches it once, through us, rather than twice.
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=log, start_new_session=True
        )
        try:
            child.wait()
        except SystemExit:
            child.terminate()
            raise SystemExit(int(child.wait() != 0)) from None
        finally:
            log.seek(0)
            print(said := log.read(), end="", file=sys.stderr, flush=True)
    return child.returncode, said
