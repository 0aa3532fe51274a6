from datetime import timedelta

import pytest

from sitewatch.config.units import format_duration, parse_duration, parse_size
from sitewatch.errors import UsageError


@pytest.mark.parametrize(
    ("text", "hours"),
    [("0s", 0), ("90m", 1.5), ("1h30m", 1.5), (" 1.5 Hours", 1.5), ("2w", 336), ("1y", 8760)],
)
def test_a_duration_is_read_and_written_back(text, hours):
    duration = parse_duration(text)
    assert duration == timedelta(hours=hours) == parse_duration(format_duration(duration))


@pytest.mark.parametrize("text", ["", "7", "-1d", "d", "1 fortnight", "1,5h", "6M", "99999y"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(UsageError, match=repr(text)):
        parse_duration(text)


def test_sizes_are_decimal_unless_they_say_otherwise():
    assert [parse_size(text) for text in ("20MB", "1.5 kb", "1KiB")] == [20_000_000, 1500, 1024]
