"""Durations and sizes as people write them."""

import re
from datetime import UTC, datetime, timedelta

from sitewatch.errors import UsageError

_DAY = 86_400
_SECONDS = {
    spelling: seconds
    for spellings, seconds in {
        "ms": 0.001,
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": _DAY,
        "w week weeks": 7 * _DAY,
        "mo month months": 30 * _DAY,
        "y year years": 365 * _DAY,
    }.items()
    for spelling in spellings.split()
}
_BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_AMOUNT = r"([0-9]{1,15}(?:\.[0-9]+)?) *([A-Za-z]+) *"
DURATION_PATTERN = f"^ *(?:{_AMOUNT})+$"
SIZE_PATTERN = f"^ *{_AMOUNT}$"
MAX_YEARS = 1000


def parse_duration(text: str) -> timedelta:
    """Read "90s", "15m", "1h30m", "7d", "2 weeks" or "1y"."""
    parts = re.findall(_AMOUNT, text) if re.match(DURATION_PATTERN, text) else []
    if not parts or any(unit.lower() not in _SECONDS for _, unit in parts):
        raise UsageError(
            f"{text!r} is not a duration. Write a number and a unit, "
            'such as "90s", "15m", "1h", "7d", "2w" or "1y".'
        )
    if any(unit == "M" for _, unit in parts):
        raise UsageError(f'{text!r} could mean minutes or months. Write "m" or "mo".')
    seconds = sum(float(amount) * _SECONDS[unit.lower()] for amount, unit in parts)
    if seconds > MAX_YEARS * _SECONDS["y"]:
        raise UsageError(f'{text!r} is too long. The most is "{MAX_YEARS}y".')
    return timedelta(seconds=seconds)


def parse_since(text: str, now: datetime, option: str) -> datetime:
    """Read a time ago, or a date, which is taken as UTC. `option` is named in the error."""
    try:
        if text[4:5] != "-":
            return now - parse_duration(text)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, UsageError):
        raise UsageError(
            f"{option} takes a time ago, such as 12h or 7d, or a date, such as 2026-03-01,"
            f" not {text!r}."
        ) from None


def format_duration(duration: timedelta) -> str:
    """In the largest unit that is exact, as `parse_duration` reads it."""
    seconds = round(duration.total_seconds())
    unit = next(unit for unit in "dhms" if seconds % _SECONDS[unit] == 0) if seconds else "s"
    return f"{seconds // _SECONDS[unit]:.0f}{unit}"


def parse_size(text: str) -> int:
    """Read "500KB", "20MB" or "1GiB" as a number of bytes."""
    size = re.match(SIZE_PATTERN, text)
    if not size or size[2].lower() not in _BYTES:
        raise UsageError(
            f'{text!r} is not a size. Write a number and a unit, such as "500KB" or "20MB".'
        )
    return round(float(size[1]) * _BYTES[size[2].lower()])
