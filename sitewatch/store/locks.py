"""One run at a time on a store."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sitewatch.errors import AlreadyRunning
from sitewatch.store.database import explained


@contextmanager
def turn(
    data: Path, mode: str | None, on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Wait until no other run is at work. A second run of one `mode` is refused instead.

    The operating system holds the locks, so a killed run leaves none behind.
    """
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with explained(data):
            (data / "locks").mkdir(parents=True, exist_ok=True)
            try:
                if mode:
                    held.enter_context(FileLock(data / "locks" / f"{mode}.lock", blocking=False))
            except Timeout:
                raise AlreadyRunning(
                    f"Another {mode} run is at work on {data}, or waiting for its turn. It does the"
                    " same job, so this one stops."
                ) from None
            work = FileLock(data / "locks" / "work.lock")
            try:
                held.enter_context(work.acquire(blocking=False))
            except Timeout:
                on_wait()
                held.enter_context(work)
        yield
