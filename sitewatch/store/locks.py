"""One run at a time on a store."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from sitewatch.errors import AlreadyRunning
from sitewatch.store.database import explained

# Within it, others can have the turn. At its end, the turn is waited for again.
StepAside = Callable[[], AbstractContextManager[None]]


def start_mark(data: Path, mode: str) -> Path:
    """A file whose time is that of the last run of this mode, even one that had nothing to do."""
    return data / "locks" / f"{mode}.started"


@contextmanager
def turn(
    data: Path, mode: str | None, on_wait: Callable[[], None] = lambda: None
) -> Iterator[StepAside]:
    """Wait until no other run is at work. A second run of one `mode` is refused instead.

    The operating system holds the locks, so a killed run leaves none behind.
    """
    from filelock import FileLock, Timeout

    work = FileLock(data / "locks" / "work.lock")

    def take() -> None:
        try:
            work.acquire(blocking=False)
        except Timeout:
            on_wait()
            work.acquire()

    @contextmanager
    def step_aside() -> Iterator[None]:
        work.release()
        yield
        with explained(data):
            take()

    with ExitStack() as held:
        with explained(data):
            (data / "locks").mkdir(parents=True, exist_ok=True)
            try:
                if mode:
                    held.enter_context(FileLock(data / "locks" / f"{mode}.lock", blocking=False))
                    start_mark(data, mode).touch()
            except Timeout:
                raise AlreadyRunning(
                    f"Another {mode} run is at work on {data}, or waiting for its turn. It does the"
                    " same job, so this one stops."
                ) from None
            take()
            held.callback(work.release)
        yield step_aside
