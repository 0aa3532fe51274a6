"""Values in data that change without anything having changed.

In a data file every field may be the news, so a name is never enough: the values and the field's
place must agree with it. What differs on every request is left to the second fetch.
"""

import re
from datetime import date
from typing import Any, NamedTuple

from msgspec.structs import replace

from sitewatch.content.moments import DATE, EPOCH, MOMENT, TO_THE_SECOND
from sitewatch.content.values import Change
from sitewatch.urls import TRACKING_PARAMETER

_TIMESTAMP = re.compile(rf"{MOMENT}|(?=\d\d:){TO_THE_SECOND}|{EPOCH}", re.IGNORECASE)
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
    r"|response(time|timestamp)|requestedat|now|asof"
)
# All that a response has beside its `timestamp`, when that cannot be the time of a thing.
_WRAPPER_KEY = re.compile(
    r"timestamp|ts|data|results?|items|records|payload|response|meta(data)?|links|status|success"
    r"|ok|code|errors?|(api)?version|count|total|page|took|(request|trace)id"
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

# These two match a name's words, so that `price_tag` is no ETag and `annonce` no nonce.
_NONCE_WORDS = re.compile(
    r"(.* )?((wp)?nonce|(csrf|xsrf)( ?(middleware)?token)?|etag)|(odata )?e tag"
    r"|trace ?parent|cache ?buster"
)
_TOKEN_WORDS = re.compile(
    r"(.* )?(next|prev(ious)?|page|paging|pagination|continuation|scroll|sync|access|refresh|auth"
    r"|authenticity|verification|bearer|session|id) ?token|(.* )?cursor"
    r"|(session|build|deploy(ment)?) ?(uu)?id|(build|asset|cache) ?(hash|key)|sid"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_REQUEST_KEY = re.compile(r"(x|amzn?|cf)*(request|req|trace|correlation|span|ray)(uu)?id")
_ONE_PIECE = re.compile(r"[\w+/=.:~\"-]+", re.ASCII)
_READABLE = re.compile(
    r"[a-z_-]{1,15}|\d{1,7}(\.\d+)*(e-?\d+|[a-z]{1,3})?|\d{4}-\d\d-\d\d|0x[0-9a-f]+", re.IGNORECASE
)
_SHORTEST_TOKEN = 7  # an abbreviated commit
# "EUR19.99", "v1.2.3" and "ProPlan2" go from one kind of character to another twice at most.
_SWITCH = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])")
_FEWEST_SWITCHES = 3
_LONG_FIGURE = re.compile(r"(?<![\d.])\d{10}|^[\da-f]{7,}$")  # a Unix time, or a hash

# No plan sells these.
_REACTION_KEY = re.compile(
    r"(total)?(like|userinteraction|review|rating|upvote|downvote)s?count|(visitors|users)online"
)
# A plan may allow so many of these.
_AUDIENCE_KEY = re.compile(r"(total)?(comment|follower)s?count")
_VIEWS_KEY = re.compile(r"(total|num)?(views|likes)(today)?|(total)?views?count")
# Plans are so often measured in these that they count only as the whole site's.
_TRAFFIC_KEY = re.compile(
    r"(total|num)?(pageviews|visitors)(today)?|(total|page)?(pageview|visit|visitor|hit)s?count"
)
_OFFER_KEY = re.compile(
    r"price|pricing|cost|plan|tier|limit|quota|allowance|include|currency|amount|monthly|yearly"
    r"|annual|(?<![a-z])(fees?|usd|eur|gbp|chf|cad|aud|jpy|inr)(?![a-z])",
    re.IGNORECASE,
)
# Wider than a quota in a page's text (noise/veto.py): there, small counts end in 5 by chance.
_CHOSEN = re.compile(r"\d{0,3}0+|\d{0,2}5|\d{1,2}99+")
_POWERS_OF_TWO = frozenset(str(2**exponent) for exponent in range(6, 41))

_PARAMETER = re.compile(r"(?<=[?&;])([\w-]+)=([^&;#\s]*)[&;]?")
# What signs an address or busts a cache. A page's key keeps these, since a request needs them.
_SIGNING_NAME = re.compile(r"x-(amz|goog)-[\w-]+|key-pair-id|nonce|_")
# These may name a thing too: ?token=BTC, ?policy=privacy, ?expires=2026-05-01.
_MAYBE_SIGNING_NAME = re.compile(r"\w*token|sig|signature|policy|expires|cb|ts|timestamp")
# So may these: ?sid=7, ?session_id=TALK-101.
_MAYBE_SESSION_NAME = re.compile(r"_?sid|\w*session[_-]?id")
_NAMING_VALUE = re.compile(r"([a-z]+[_-])?\d{1,7}|[a-z_-]{1,15}|\d{4}-\d\d-\d\d", re.IGNORECASE)
_VERSION_NAME = (
    r"_?(?:v|ver|version|rev|t|time|mtime|hash|itok|build|(?:no)?cache\w*|modified|updated)"
)
# A picture, style, script or font: what a build gives a new address, whether it changed or not.
_ASSET = re.compile(r"[^?#]+\.(?:jpe?g|png|webp|avif|gif|svg|ico|css|js|woff2?)(?:[?#].*)?", re.I)
_BUILD_HASH = r"(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}"
_CACHE_BUSTER = re.compile(
    rf"(?<=[?&])(?:{_VERSION_NAME}=[\w.:%-]*|h=\w{{6,}}|[\da-f.]+)(?:&|$)"
    rf"|(?<=\w)[.-]{_BUILD_HASH}(?=\.\w+(?:\?|$))"
    rf"|/(?:v|version)?{EPOCH}(?=/)"
    # A script's release may be the news. That of the folder which a logo lies in is not.
    r"|/v?\d+(?:\.\d+){2,}(?=/(?![^?]*\.(?:js|css)\b))",
    re.IGNORECASE,
)
_WEB_ADDRESS = re.compile(r"(?:https?:/)?/\S+")

MACHINE_VALUE = "memory address or temporary path"
# Python prints an object so, and a 64-bit heap or stack lies at 0x55… to 0x7f…. A register's
# address in a manual is shorter, and a wallet's longer.
_MEMORY_ADDRESS = re.compile(r"\b0x(?:[\da-f]{6,16}(?=>)|0*[5-7][\da-f]{11}\b)", re.IGNORECASE)
_TEMPORARY_PATH = re.compile(
    r"(?:(?<![\w.])/(?:private/)?(?:tmp|var/tmp|var/folders)/|\\Temp\\)[\w./\\+-]+"
)
_MADE_UP_NAME = re.compile(r"R?tmp\.?\w{6,}|(?=[^\W_]*\d)[^\W_]{6,}|(?<=pytest-)\d+")
_ROLLING_DAYS = 8  # a weekly check, a day late


class Field(NamedTuple):
    """Where a value stands."""

    keys: tuple[str, ...]  # from the top down to its own, without an XML document's root
    beside: tuple[str, ...] = ()  # the keys of the object that holds it
    in_list: bool = False

    @property
    def name(self) -> str:
        return _bare(self.keys[-1]) if self.keys else ""

    @property
    def words(self) -> str:
        """The words of its name, in lower case: `nextPageToken` is "next page token"."""
        key = self.keys[-1].rpartition(":")[2] if self.keys else ""
        return _WORD_BREAK.sub(" ", key).strip().lower()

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
    """The address without the parameters that track a visitor or sign a request."""
    if "=" not in url:
        return url
    kept = _PARAMETER.sub(
        lambda pair: "" if _is_passing(pair[1].lower(), pair[2]) else pair[0], url
    )
    return re.sub(r"[?&;]+(?=#|$)", "", kept)


def bare_address(value: str) -> str:
    """A URL without tracking and cache-busters. Any other value stays as it is."""
    if not _WEB_ADDRESS.fullmatch(value):
        return value
    url = _CACHE_BUSTER.sub("", value) if _ASSET.fullmatch(value) else value
    return without_tracking(url).rstrip("?&")


def machine_values_muted(change: Change) -> Change:
    """The change, muted if nothing differs but memory addresses and temporary files' names."""
    was, now = change.previous_value, change.current_value
    if change.muted or was is None or now is None or was == now:
        return change
    is_rerun = without_machine_values(was) == without_machine_values(now)
    return replace(change, muted=MACHINE_VALUE) if is_rerun else change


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
    if _WEB_ADDRESS.fullmatch(was) and bare_address(was) == bare_address(now):
        return "tracking in a URL"
    return "rolling date" if field.name == "pricevaliduntil" and _has_rolled(was, now) else None


def _bare(key: str) -> str:
    return re.sub(r"[\W_]", "", key.rpartition(":")[2]).lower()


def _is_passing(name: str, value: str) -> bool:
    if _MAYBE_SESSION_NAME.fullmatch(name):
        return not _NAMING_VALUE.fullmatch(value)
    if TRACKING_PARAMETER.fullmatch(name) or _SIGNING_NAME.fullmatch(name):
        return True
    if re.fullmatch(_VERSION_NAME, name) and re.fullmatch(EPOCH, value):
        return _is_read_off_a_clock(value)
    return bool(_MAYBE_SIGNING_NAME.fullmatch(name)) and _looks_random(value)


def _looks_random(value: str) -> bool:
    if len(value) < _SHORTEST_TOKEN or _READABLE.fullmatch(value) or re.match(DATE, value):
        return False
    return len(_SWITCH.findall(value)) >= _FEWEST_SWITCHES or bool(_LONG_FIGURE.search(value))


def _are_tokens(field: Field, *values: str) -> bool:
    if not all(_ONE_PIECE.fullmatch(each) and not _READABLE.fullmatch(each) for each in values):
        return False
    if _NONCE_WORDS.fullmatch(field.words):
        return True
    # In a list, an id names a record: a session of a conference, a request to a council.
    if field.in_list and field.name.endswith("id"):
        return False
    if _REQUEST_KEY.fullmatch(field.name):
        return True
    # A record's plain `token` may be a coin, or a voucher.
    is_of_the_response = field.name == "token" and field.in_envelope and not field.in_offer
    is_named_so = is_of_the_response or bool(_TOKEN_WORDS.fullmatch(field.words))
    return is_named_so and all(map(_looks_random, values))


def _are_stamps(field: Field, *values: str) -> bool:
    if not all(map(_TIMESTAMP.fullmatch, values)):
        return False
    if _STAMP_KEY.fullmatch(field.name) or field.keys == ("channel", "pubDate"):
        return True
    if not field.in_envelope:
        return False
    if field.name in ("timestamp", "ts"):
        is_wrapper = all(_WRAPPER_KEY.fullmatch(_bare(key)) for key in field.beside)
        return is_wrapper or any(map(_is_read_off_a_clock, values))
    if _ANY_TIME_KEY.fullmatch(field.name):
        return all(map(_ODD_SECONDS.search, values))
    return bool(_ENVELOPE_STAMP_KEY.fullmatch(field.name))


def _is_read_off_a_clock(moment: str) -> bool:
    if re.fullmatch(EPOCH, moment):
        return int(moment[:10]) % 60 not in (0, 59)
    return bool(_ODD_SECONDS.search(moment))


def _are_counts(field: Field, was: str, now: str) -> bool:
    if not (was.isdecimal() and now.isdecimal()):
        return False
    if field.name == "inventorylevel":  # schema.org's, beside the `availability` that matters
        return bool(was.strip("0") and now.strip("0"))
    if _is_chosen(was) and _is_chosen(now):
        return False
    if _REACTION_KEY.fullmatch(field.name):
        return True
    if field.in_offer:
        return False
    if _AUDIENCE_KEY.fullmatch(field.name):
        return True
    has_risen = (len(was), was) < (len(now), now)
    is_traffic = field.in_envelope and _TRAFFIC_KEY.fullmatch(field.name)
    return has_risen and bool(is_traffic or _VIEWS_KEY.fullmatch(field.name))


def _is_chosen(figure: str) -> bool:
    """Whether it is one that people pick, as 5000, 999 and 1024 are."""
    return bool(_CHOSEN.fullmatch(figure)) or figure in _POWERS_OF_TWO


def without_machine_values(text: str) -> str:
    """The text with one mark for every memory address, and for what is made up in a path."""
    text = _TEMPORARY_PATH.sub(lambda path: _MADE_UP_NAME.sub("*", path[0]), text)
    return _MEMORY_ADDRESS.sub("0x", text)


def _has_rolled(was: str, now: str) -> bool:
    """Shops compute this date from today's."""
    try:
        days = (date.fromisoformat(now[:10]) - date.fromisoformat(was[:10])).days
    except ValueError:
        return False
    return 0 <= days <= _ROLLING_DAYS
