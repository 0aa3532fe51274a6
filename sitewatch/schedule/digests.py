"""When the digest is due, for schedulers that do not make up for a missed time themselves."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sitewatch.clock import stamp
from sitewatch.notify import queries
from sitewatch.schedule.timing import DigestTime
from sitewatch.store.database import FILE_NAME, Store, explained

_RECORD = "last-scheduled-digest"


def next_digest(data: Path, when: DigestTime, now: datetime) -> datetime:
    """The first time for it after the last digest, which is in the past if one was missed."""
    with suppress(OSError, ValueError):
        # A time in the future is from a clock that was wrong.
        if (last := datetime.fromisoformat((data / _RECORD).read_text())) <= now:
            return when.next_after(last)
    last = min(_last_sent(data) or now, now)
    mark_made(data, last)
    return when.next_after(last)


def mark_made(data: Path, at: datetime) -> None:
    with explained(data):
        data.mkdir(exist_ok=True)
        (data / _RECORD).write_text(stamp(at))


def _last_sent(data: Path) -> datetime | None:
    if not (data / FILE_NAME).exists():
        return None
    with Store(data) as store:
        at = queries.latest_digest(store)
    return datetime.fromisoformat(at) if at else None
