"""The schedule as a foreground process, for a container."""

import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NoReturn

from sitewatch.clock import Clock
from sitewatch.config.load import load_config
from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError
from sitewatch.schedule.plan import CHECK, Plan, plan_for
from sitewatch.schedule.timing import mark_made, next_digest

_LONGEST_NAP = 60  # a sleep does not count the time that the machine was suspended


def run_for_ever(
    plan: Plan,
    clock: Clock,
    tell: Callable[[str], None],
    sleep: Callable[[float], None] = time.sleep,
) -> NoReturn:
    """Run each job at its time, in a process of its own that reads the configuration afresh."""
    next_check = clock()
    data = Config(path=Path(plan.config)).data
    digest_due = next_digest(data, plan.digest, next_check) if plan.digest else None
    while True:
        if (now := clock()) >= next_check:
            _run(plan, CHECK, tell)
            with suppress(SitewatchError):  # the check has said what is wrong with it
                plan = plan_for(load_config(Path(plan.config)), plan.digest, plan.program)
            next_check = now + timedelta(minutes=plan.step)
        if plan.digest and digest_due and clock() >= digest_due:
            _run(plan, plan.digest_job, tell)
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


def _run(plan: Plan, job: tuple[str, ...], tell: Callable[[str], None]) -> None:
    # In a session of its own, so that Ctrl-C reaches it once, through us, rather than twice.
    child = subprocess.Popen(plan.command(job), stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        status = child.wait()
    except SystemExit:
        child.terminate()
        raise SystemExit(int(child.wait() != 0)) from None
    if status:
        tell(f"`{' '.join(job)}` ended with status {status}. The schedule goes on.")
