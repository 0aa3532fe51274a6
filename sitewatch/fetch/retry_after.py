"""How long a server asks to be left alone."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from sitewatch.sitewide.cadence import LONGEST_HOLD


def seconds_asked(retry_after: str, server_date: str, now: datetime) -> float:
    """0 if the header is absent or makes no sense.

    A date is measured against the server's own, since the two clocks may differ.
    """
    if number := re.fullmatch(r"\s*([0-9]+(?:\.[0-9]+)?)\s*(,.*)?", retry_after):
        seconds = float(number[1])
    elif moment := _moment(retry_after):
        seconds = (moment - (_moment(server_date) or now)).total_seconds()
    else:
        return 0
    return min(max(seconds, 0), LONGEST_HOLD.total_seconds())


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
