"""A progress bar, for a terminal."""

import sys

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from sitewatch.cli.output import say_waiting
from sitewatch.runs.run import Observer
from sitewatch.wording.terminal import harmless, unguarded


class ProgressBar(Observer):
    def __init__(self) -> None:
        self._progress = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.completed:,} checked"),
            TimeElapsedColumn(),
            console=Console(file=unguarded(sys.stderr)),
            transient=True,
            # Rich would pass on the escape codes in what others write.
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("Checking", total=None)
        self._checked = self._known = 0

    def waiting(self) -> None:
        say_waiting()

    def starting(self, known_pages: int) -> None:
        self._known = known_pages
        self._progress.start()

    def checked(self, site: str) -> None:
        self._checked += 1
        # A crawl can find more pages than it knew of, so the bar stays just short of its end.
        total = max(self._known, self._checked + 1) if self._known else None
        self._progress.update(
            self._task, completed=self._checked, total=total, description=harmless(site, sys.stderr)
        )

    def finished(self) -> None:
        self._progress.stop()
