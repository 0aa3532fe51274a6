"""How often to ask what is due, and when the digest is due, also after a missed time."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from sitewatch.clock import stamp
from sitewatch.config.model import Config
from sitewatch.config.rules import rule_variants
from sitewatch.errors import UsageError
from sitewatch.notify import queries
from sitewatch.store.database import Store, explained, has_store

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EVEN_STEPS = (60, 30, 20, 15, 12, 10, 6, 5, 4, 3, 2, 1)  # minutes that divide an hour
_WHEN = re.compile(r"([a-z]{3,})\s+([01]?\d|2[0-3]):([0-5]\d)")
_RECORD = "last-scheduled-digest"


class DigestTime(Struct, frozen=True):
    """A weekly or daily time of day."""

    day: int | None  # Monday is 0; None is every day
    hour: int
    minute: int

    @property
    def clock(self) -> str:
        return f"{self.hour:02}:{self.minute:02}"

    @property
    def text(self) -> str:
        """As `--digest` takes it."""
        return f"{'daily' if self.day is None else DAYS[self.day][:3].lower()} {self.clock}"

    @property
    def cron(self) -> str:
        return f"{self.minute} {self.hour} * * {'*' if self.day is None else (self.day + 1) % 7}"

    def next_after(self, moment: datetime) -> datetime:
        """The first such time after `moment`, in the machine's time zone as it is by then."""
        local = moment.astimezone().replace(tzinfo=None)
        today = local.replace(hour=self.hour, minute=self.minute, second=0, microsecond=0)
        times = (today + timedelta(days=days) for days in range(8))
        found = (time.astimezone() for time in times if self.day in (None, time.weekday()))
        return next(time for time in found if time > moment)


def digest_time(text: str) -> DigestTime | None:
    """Read `--digest`: "mon 08:00", "daily 17:30", or "never", which gives None."""
    wanted = text.strip().lower()
    if wanted == "never":
        return None
    if when := _WHEN.fullmatch(wanted):
        days = [number for number, day in enumerate(DAYS) if day.lower().startswith(when[1])]
        if days or when[1] == "daily":
            return DigestTime(days[0] if days else None, int(when[2]), int(when[3]))
    raise UsageError(f'--digest takes "mon 08:00", "daily 17:30" or "never", not {text!r}.')


def minutes_between_checks(config: Config) -> int:
    """The longest step, up to an hour, that makes no cadence more than a tenth late."""
    cadences: set[timedelta | None] = set()
    for site in config.sites:
        cadences |= {site.full_every, site.discover_every if site.crawl else None}
        cadences |= {rules.quick_every for rules in rule_variants(site)}
    minutes = [max(1, every // timedelta(minutes=1)) for every in cadences if every is not None]
    return next(step for step in _EVEN_STEPS if all(_is_in_time(m, step) for m in minutes))


def _is_in_time(cadence: int, step: int) -> bool:
    """A delay of a tenth is let pass, or a cadence of 59 minutes would need a run every minute."""
    delay = -cadence % step
    return delay <= cadence / 10


def cron_times(step: int, seed: int) -> str:
    """Cron's five fields for every `step` minutes. `seed` spreads the copies over the hour."""
    minutes = {60: f"{seed % 60}", 1: "*"}.get(step, f"{seed % step}-59/{step}")
    return f"{minutes} * * * *"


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
    """Record when the scheduled digest was made."""
    with explained(data):
        data.mkdir(parents=True, exist_ok=True)
        (data / _RECORD).write_text(stamp(at))


def _last_sent(data: Path) -> datetime | None:
    if not has_store(data):
        return None
    with Store(data) as store:
        at = queries.latest_digest(store)
    return datetime.fromisoformat(at) if at else None
