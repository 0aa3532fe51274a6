"""Values in data that change without anything having changed.

In a data file every field may be the news, so a name is never enough: the values and the field's
place must agree with it. What differs on every request is left to the second fetch.
"""

import re
from datetime import date
from typing import Any, NamedTuple

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|\d\d?[ -]{_MONTH}(?:[ -]\d{{4}})?|{_MONTH} \d\d?(?:,? \d{{4}})?)"
)
_ZONE = (
    r"(?: ?[ap]m\b)?(?:z\b| ?\(?(?:utc|(?-i:[A-Z]{1,3}T))\b\)?)?"
    r"(?: ?[+-]\d\d:?(?:00|30|45))?"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\d\d-\d\d-\d\d"
# A date with a time of day. `date` and `ctime` put the year last.
MOMENT = rf"{_DATE}(?:[T_-]|,? (?:at )?)(?:{_TIME}){_ZONE}(?: 20\d\d\b)?"
_TIMESTAMP = re.compile(
    rf"{MOMENT}|\d\d:\d\d:\d\d(?:\.\d+)?{_ZONE}|1\d{{9,18}}(?:\.\d+)?", re.IGNORECASE
)
# People plan in whole minutes, and end a day at 23:59:59.
_ODD_SECONDS = re.compile(r"\d:\d\d:(?!00|59)\d\d")

# When the data was written, wherever the field stands.
_STAMP_KEY = re.compile(
    r"(last|date|time|cache)?"
    r"(generated|generation|updated?|modified|mod|fetched|retrieved|refreshed|rendered|cached"
    r"|checked|synced|sync|build|built)(at|on|time|date|timestamp)?(utc|gmt|ms|iso|unix)?"
    r"|(server|current)(time|date|timestamp)(utc|ms)?"
)
# The same in an envelope. In a record, these say when something happened.
_ENVELOPE_STAMP_KEY = re.compile(
    r"(request|query|creation|create)(time|date|timestamp)(utc|ms)?"
    r"|response(time|timestamp)|requestedat|timestamp|ts|now|asof"
)
# As often the time of a concert or a deadline, even in an envelope.
_ANY_TIME_KEY = re.compile(r"time|date|datetime|created(at)?|pubdate|responsedate")
_ENVELOPE_KEY = re.compile(r"(response)?(meta(data)?|head(er)?)?|info|status|debug|server")
_NAME_KEYS = ("name", "@name", "title", "headline", "plan", "event")

_TIMING_KEY = re.compile(
    r"(took|elapsed(time)?|qtime|(query|execution|generation)time)(ms|millis)?"
    r"|(response|processing)time(ms|millis)"
)
_DURATION = re.compile(r"\d+(\.\d+)?(e-\d+)? ?(ms|s)?")

_NONCE_KEY = re.compile(r".*(nonce|csrf|xsrf)(token)?|.*etag|traceparent|cachebuster")
_REQUEST_KEY = re.compile(r"(x|amzn?|cf)*(request|req|trace|correlation|span|ray)(uu)?id")
_TOKEN_KEY = re.compile(
    r".*(token|cursor)|(session|build|deploy(ment)?)(uu)?id|(build|asset|cache)(hash|key)|sid"
)
_ONE_PIECE = re.compile(r"[\w+/=.:~\"-]+", re.ASCII)
_READABLE = re.compile(
    r"[a-z_-]{1,15}|\d{1,7}(\.\d+)*(e-?\d+|[a-z]{1,3})?|\d{4}-\d\d-\d\d|0x[0-9a-f]+", re.IGNORECASE
)
_SHORTEST_TOKEN = 7  # an abbreviated commit

_COUNT_KEY = re.compile(
    r"(total|page)?(view|visit|visitor|hit|like|userinteraction|review|rating|comment|upvote"
    r"|downvote|follower)s?count|(visitors|users)online"
)
# Also what a plan allows.
_TALLY_KEY = re.compile(r"(total|num)?(page)?(views|visitors|likes)(today)?")
_OFFER_KEY = re.compile(r"price|pricing|cost|plan|tier|limit|quota|allowance|include", re.I)
_ROUND = re.compile(r"\d{0,3}0+|\d{0,2}5")

_PASSING = re.compile(
    r"(?<=[?&;])(utm_\w+|[gfm]\w?clid|fbclid|msclkid|srsltid|_ga|_gl|_?sid|\w*sess(ion)?_?id|\w*token"
    r"|nonce|sig|signature|expires|x-(amz|goog)-[\w-]+|key-pair-id|policy|cb|_|ts|timestamp)=[^&#\s]*&?",
    re.IGNORECASE,
)
# With a number, a word or a date for a value, these name a thing: ?sid=7, ?policy=privacy.
_NAMING = re.compile(
    r"(?:_?sid|\w*session_?id|policy|expires|ts|timestamp)"
    r"=(?:\d{1,7}|[a-z_-]{1,15}|\d{4}-\d\d-\d\d)&?",
    re.IGNORECASE,
)
_CACHE_BUSTER = re.compile(
    r"(\.(?:jpe?g|png|webp|avif|gif|svg|css|js))\?(?:(?:v|ver|version|rev|t|h|hash)=)?[\w.-]*(?=&|$)",
    re.IGNORECASE,
)
_ROLLING_DAYS = 8


class Field(NamedTuple):
    """Where a value stands."""

    keys: tuple[str, ...]  # from the top down to its own, without an XML document's root
    beside: tuple[str, ...] = ()  # the keys of the object that holds it
    in_list: bool = False

    @property
    def name(self) -> str:
        return _bare(self.keys[-1]) if self.keys else ""

    @property
    def in_envelope(self) -> bool:
        """Whether it describes the response, and not one of the things in it."""
        is_named = any(key in self.beside for key in _NAME_KEYS)
        is_outer = all(_ENVELOPE_KEY.fullmatch(_bare(key)) for key in self.keys[:-1])
        return is_outer and not (self.in_list or is_named)

    @property
    def in_offer(self) -> bool:
        return any(map(_OFFER_KEY.search, (*self.keys, *self.beside)))


def without_tracking(url: str) -> str:
    if "=" not in url:
        return url
    kept = _PASSING.sub(lambda found: found[0] if _NAMING.fullmatch(found[0]) else "", url)
    return re.sub(r"[?&;]+(?=#|$)", "", kept)


def noise_reason(field: Field, old: Any, new: Any) -> str | None:
    """Why a field's move from one value to another is noise, or None if it may be news."""
    was, now = str(old), str(new)
    if isinstance(old, str) and isinstance(new, str) and _are_tokens(field, was, now):
        return "token"
    if _are_stamps(field, was, now):
        return "timestamp"
    is_timing = _TIMING_KEY.fullmatch(field.name) and field.in_envelope
    if is_timing and _DURATION.fullmatch(was) and _DURATION.fullmatch(now):
        return "timing"
    if _are_counts(field, was, now):
        return "counter"
    if was.startswith(("http", "/")) and _address(was) == _address(now):
        return "tracking in a URL"
    return "rolling date" if field.name == "pricevaliduntil" and _has_rolled(was, now) else None


def _bare(key: str) -> str:
    return re.sub(r"[\W_]", "", key.rpartition(":")[2]).lower()


def _are_tokens(field: Field, *values: str) -> bool:
    if not all(_ONE_PIECE.fullmatch(each) and not _READABLE.fullmatch(each) for each in values):
        return False
    if _NONCE_KEY.fullmatch(field.name):
        return True
    # In a list, an id names a record: a session of a conference, a request to a council.
    if field.in_list and field.name.endswith("id"):
        return False
    if _REQUEST_KEY.fullmatch(field.name):
        return True
    return bool(_TOKEN_KEY.fullmatch(field.name)) and min(map(len, values)) >= _SHORTEST_TOKEN


def _are_stamps(field: Field, *values: str) -> bool:
    if not all(map(_TIMESTAMP.fullmatch, values)):
        return False
    if _STAMP_KEY.fullmatch(field.name) or field.keys == ("channel", "pubDate"):
        return True
    if _ANY_TIME_KEY.fullmatch(field.name):
        return field.in_envelope and all(map(_ODD_SECONDS.search, values))
    return field.in_envelope and bool(_ENVELOPE_STAMP_KEY.fullmatch(field.name))


def _are_counts(field: Field, was: str, now: str) -> bool:
    if not (was.isdecimal() and now.isdecimal()):
        return False
    if field.name == "inventorylevel":  # schema.org's, beside the `availability` that matters
        return bool(was.strip("0") and now.strip("0"))
    if _ROUND.fullmatch(was) and _ROUND.fullmatch(now):  # somebody chose these
        return False
    has_risen = (len(was), was) < (len(now), now)
    is_tally = _TALLY_KEY.fullmatch(field.name) and has_risen and not field.in_offer
    return bool(is_tally or _COUNT_KEY.fullmatch(field.name))


def _address(url: str) -> str:
    return without_tracking(_CACHE_BUSTER.sub(r"\1?", url)).removesuffix("?")


def _has_rolled(was: str, now: str) -> bool:
    """Shops compute this date from today's."""
    try:
        days = (date.fromisoformat(now[:10]) - date.fromisoformat(was[:10])).days
    except ValueError:
        return False
    return 0 <= days <= _ROLLING_DAYS
