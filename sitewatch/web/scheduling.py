"""What the page says of the schedule: its own, another program's, or none."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from sitewatch.clock import stamp
from sitewatch.store.locks import start_mark
from sitewatch.web.context import app_state, config, now

_STOPPED_AFTER = timedelta(hours=2)  # each of our schedules asks at least hourly


class ScheduleState(Struct, frozen=True, kw_only=True):
    is_ours: bool = False
    running: bool = False
    next_check: str | None = None
    next_digest: str | None = None
    failure: str = ""
    last_asked: str | None = None  # by another program, lately

    @property
    def needs_attention(self) -> bool:
        return bool(self.failure) or not (self.is_ours or self.last_asked)


def state() -> ScheduleState:
    if loop := app_state().schedule:
        return ScheduleState(
            is_ours=True,
            running=loop.is_running,
            next_check=stamp(loop.next_check or now()),
            next_digest=stamp(loop.next_digest) if loop.next_digest else None,
            failure=loop.failure,
        )
    with suppress(OSError):
        asked = datetime.fromtimestamp(start_mark(config().data, "due").stat().st_mtime, UTC)
        if now() - asked < _STOPPED_AFTER:
            return ScheduleState(last_asked=stamp(min(asked, now())))
    return ScheduleState()
