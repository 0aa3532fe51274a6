"""Checks that have been asked for, run one after another while the caller goes on."""

import subprocess
import threading
import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from secrets import token_hex
from typing import Literal

import msgspec

from sitewatch.clock import Clock
from sitewatch.errors import SitewatchError
from sitewatch.runs.child import run_in_child
from sitewatch.runs.report import Session
from sitewatch.runs.run import Observer, RunRequest

CHECKS_KEPT = 100  # of those that have ended
_OUTCOME_KEPT = timedelta(minutes=5)


class Progress(Observer):
    """One site's check, from waiting to its outcome."""

    def __init__(self, request: RunRequest) -> None:
        self.id, self.request = token_hex(8), request
        self.has_begun, self.has_ended = False, threading.Event()
        self.stage: Literal["starting", "waiting", "checking", "done"] = "starting"
        self.ended: datetime | None = None
        self.known_pages = 0
        self.pages_checked = 0
        self.session: Session | None = None
        self.run_id: str | None = None
        self.events = 0
        self.problems: Sequence[str] = ()
        self.exit_status = 1
        self.packed_report = b""  # its JSON under zlib: only a full run leaves a file

    def waiting(self) -> None:
        self.stage = "waiting"

    def starting(self, known_pages: int) -> None:
        self.stage, self.known_pages = "checking", known_pages

    def checked(self, site: str) -> None:
        self.pages_checked += 1


class CheckQueue:
    """Runs each check in a child process, one at a time."""

    def __init__(self, config: Path, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._latest: dict[str, Progress] = {}
        self._recent: list[Progress] = []
        self._starting, self._running = threading.Lock(), threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def progress(self, site: str) -> Progress | None:
        """The progress of the site's check that is under way, or that has just ended."""
        latest = self._latest.get(site)
        if latest is None or latest.ended is None:
            return latest
        return None if self._clock() - latest.ended > _OUTCOME_KEPT else latest

    def start(self, site: str) -> None:
        """Queue a check of the site, unless one is queued or under way."""
        with self._starting:
            latest = self._latest.get(site)
            if latest is None or latest.stage == "done":
                self._queue(RunRequest(sites=(site,)))

    def add(self, request: RunRequest) -> Progress:
        """Queue a check of one site, or return the same one if that has not begun.

        One that is under way will not do: it may have read the pages before they changed.
        """
        with self._starting:
            same = (each for each in self._recent if each.request == request and not each.has_begun)
            return next(same, None) or self._queue(request)

    def recent(self) -> list[Progress]:
        """The checks that have not ended, and the last CHECKS_KEPT that have."""
        return list(self._recent)

    def close(self) -> None:
        """Stop the check that is at work, and start no other."""
        self._is_closed = True
        if self._child:
            self._child.terminate()
            self._child.wait()

    def _queue(self, request: RunRequest) -> Progress:
        progress = self._latest[request.sites[0]] = Progress(request)
        dropped = [each for each in self._recent if each.stage == "done"][:-CHECKS_KEPT]
        self._recent = [*(each for each in self._recent if each not in dropped), progress]
        threading.Thread(target=self._run, args=(progress,), daemon=True).start()
        return progress

    def _adopt(self, child: "subprocess.Popen[bytes]") -> None:
        self._child = child
        if self._is_closed:
            raise SitewatchError("sitewatch is stopping.")

    def _run(self, progress: Progress) -> None:
        if self._running.locked():
            progress.waiting()
        try:
            with self._running:
                progress.has_begun, request = True, progress.request
                result = run_in_child(
                    self._config, request, progress, at=self._clock(), on_start=self._adopt
                )
            report = result.report
            progress.packed_report = zlib.compress(msgspec.json.encode(report))
            progress.exit_status = result.exit_status
            progress.session, progress.run_id = report.scrape_sessions[0], report.run_id
            progress.events, progress.problems = len(report.events), result.problems
        except (SitewatchError, OSError) as error:
            progress.problems, progress.exit_status = (
                (str(error),),
                getattr(error, "exit_status", 1),
            )
        finally:
            progress.stage, progress.ended = "done", self._clock()
            progress.has_ended.set()
