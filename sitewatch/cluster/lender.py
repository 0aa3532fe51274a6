"""The coordinator's second thread, which stays responsive while a large site commits."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from time import monotonic

from sitewatch.cluster.board import RENEW_SECONDS, Board
from sitewatch.store import captures
from sitewatch.store.database import Store


@contextmanager
def lending(
    board: Board, data: Path, run: str, unfinished: Callable[[], int]
) -> Iterator[Future[None]]:
    """Shows that the run is alive, and hands out stored captures.

    They are lent one by one, since a worker needs only those of pages that changed.
    """
    is_over = Event()

    def serve() -> None:
        shown_at = monotonic()
        with Store(data) as store:
            while not is_over.is_set():
                if ask := board.next_ask(run):
                    board.lend(*ask, captures.body_of(store, ask[1]) or b"")
                if monotonic() - shown_at >= RENEW_SECONDS:
                    board.show_run(run, unfinished())
                    shown_at = monotonic()
        board.hide_run(run)

    board.show_run(run, unfinished())
    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(serve)
        finally:
            is_over.set()
        # Only to save a second, so not after an error: the broker may have stopped answering.
        board.interrupt_asks(run)
