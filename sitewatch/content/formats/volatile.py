"""Values in data that change without anything having changed."""

import re
from datetime import date
from typing import Any

_TOKEN_KEY = re.compile(
    r".*(token|nonce|csrf|xsrf|etag|cursor|signature)"
    r"|.*(request|req|trace|correlation|session|span|build|deploy(ment)?|ray)(uu)?id"
    r"|(build|asset|cache)(hash|key|buster)|sid|traceparent"
)
_CLOCK_KEY = re.compile(
    r"(last|date|time|cache)?"
    r"(generated|generation|updated?|modified|mod|fetched|retrieved|refreshed|rendered|cached"
    r"|checked|synced|sync|build|built)(at|on|time|date|timestamp)?(utc|gmt|ms|iso|unix)?"
    r"|(server|request|response|current|query|creation|create)(time|date|timestamp)(utc|ms)?"
    r"|requestedat|timestamp|ts|now|asof"
)
_TOP_CLOCK_KEY = re.compile(r"time|date|datetime|created(at)?|pubdate")
_TIMING_KEY = re.compile(
    r"(took|elapsed(time)?|qtime|(query|response|execution|processing|generation)time)(ms|millis)?"
)
_COUNTER_KEY = re.compile(
    r"(total|num|page)?(views?|visits?|visitors?|hits|likes?|shares?)(count|online|today)?"
    r"|(userinteraction|review|rating|comment|upvote|downvote|follower)s?count"
)
_STOCK_KEY = re.compile(r"stock(count|level|quantity)?|inventory(count|level|quantity)?")
_TIME_OF_DAY = re.compile(
    r"\d\d?[:-]\d\d[:-]\d\d(?!\d)(?<!\d{4}-\d\d-\d\d)|\d\d:\d\d|^1\d{9,18}(\.\d+)?$"
)
_PASSING = re.compile(
    r"(?<=[?&;])(utm_\w+|[gfm]\w?clid|fbclid|msclkid|srsltid|_ga|_gl|_?sid|\w*sess(ion)?_?id|\w*token"
    r"|nonce|sig|signature|expires|x-(amz|goog)-[\w-]+|key-pair-id|policy|cb|_|ts|timestamp)=[^&#\s]*&?",
    re.IGNORECASE,
)
_CACHE_BUSTER = re.compile(r"(\.(?:jpe?g|png|webp|avif|gif|svg|css|js))\?\S*", re.IGNORECASE)
_ROLLING_DAYS = 8


def without_tracking(url: str) -> str:
    if "=" not in url:
        return url
    return re.sub(r"[?&;]+(?=#|$)", "", _PASSING.sub("", url))


def noise_reason(key: str, old: Any, new: Any, is_top: bool = False) -> str | None:
    """Why a field's move from one value to another is noise. The name alone is never enough."""
    name = re.sub(r"[\W_]", "", key.rpartition(":")[2]).lower()
    was, now = str(old), str(new)
    if _TOKEN_KEY.fullmatch(name) and _is_token(old) and _is_token(new):
        return "token"
    is_clock = _CLOCK_KEY.fullmatch(name) or (is_top and _TOP_CLOCK_KEY.fullmatch(name))
    if is_clock and all(len(each) < 40 and _TIME_OF_DAY.search(each) for each in (was, now)):
        return "timestamp"
    if _TIMING_KEY.fullmatch(name) and is_top:
        return "timing"
    if was.isdecimal() and now.isdecimal():
        is_stock = _STOCK_KEY.fullmatch(name) and was.strip("0") and now.strip("0")
        return "counter" if is_stock or _COUNTER_KEY.fullmatch(name) else None
    if was.startswith(("http", "/")) and _address(was) == _address(now):
        return "tracking in a URL"
    return "rolling date" if name == "pricevaliduntil" and _has_rolled(was, now) else None


def _is_token(value: Any) -> bool:
    """Neither a word nor an amount."""
    is_one_piece = isinstance(value, str) and len(value.split()) == 1
    return is_one_piece and not re.fullmatch(r"[^\W\d]{1,15}|\W?\d{1,7}([.,]\d+)*\W?", value)


def _address(url: str) -> str:
    return without_tracking(_CACHE_BUSTER.sub(r"\1", url))


def _has_rolled(was: str, now: str) -> bool:
    """Shops compute this date from today's."""
    try:
        days = (date.fromisoformat(now[:10]) - date.fromisoformat(was[:10])).days
    except ValueError:
        return False
    return 0 <= days <= _ROLLING_DAYS
