"""iCalendar feeds, compared entry by entry. Recurrences are put in words, and never expanded."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from math import inf
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.amounts import find_prices, with_amounts
from sitewatch.content.diff.lines import value_change
from sitewatch.content.diff.matching import unique_pairs
from sitewatch.content.formats.opaque import Opaque
from sitewatch.content.html.outline import SEPARATOR
from sitewatch.content.html.text import one_line, plain
from sitewatch.content.sniffing import Body
from sitewatch.content.values import Change, Data

MAX_LINES = 100_000
MAX_DEPTH = 10

PAST = "a past entry left the calendar"

_MOST_SINGLE_ENTRIES = 20  # more that came, went or were edited make one change
_LONGEST_TITLE = 80
_HALF_A_YEAR = timedelta(days=182)
_TWO_DAYS = 2 * 86_400  # seconds; more than a day's length and any time zone's offset
_ENTRIES = ("VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY")
_TEXTS = {
    "Place": "LOCATION",
    "Description": "DESCRIPTION",
    "Comment": "COMMENT",
    "Contact": "CONTACT",
    "Link": "URL",
}
_PERIODS = {
    **{"SECONDLY": "second", "MINUTELY": "minute", "HOURLY": "hour", "DAILY": "day"},
    **{"WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"},
}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAYS = {name[:2].upper(): name for name in _WEEKDAYS}
_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}
_RULE_PARTS = {
    "BYMONTHDAY": "on day",
    "BYYEARDAY": "on day of the year",
    "BYWEEKNO": "in week",
    "BYMONTH": "in month",
    "BYHOUR": "at hour",
    "BYMINUTE": "at minute",
    "BYSECOND": "at second",
    "BYSETPOS": "taking match",
}


class Value(NamedTuple):
    shown: str
    compared: Hashable  # the same for one moment in any time zone


class Entry(Struct, frozen=True):
    uid: tuple[str, Hashable]  # with the date of the occurrence that it stands in for
    fields: dict[str, Value]
    over_at: float  # a timestamp, or infinity if no end is known

    def compared(self, *names: str) -> Hashable:
        return tuple(self.fields[n].compared if n in self.fields else None for n in names)

    def shown(self, name: str) -> str | None:
        return self.fields[name].shown if name in self.fields else None

    @property
    def name(self) -> str:
        title, start = (self.shown("Title") or "Entry")[:_LONGEST_TITLE], self.shown("Start")
        return f"{title}, {start}" if start else title

    @property
    def span(self) -> str | None:
        return " to ".join(filter(None, map(self.shown, ("Start", "End")))) or None

    @property
    def lines(self) -> list[str]:
        return [f"{name}: {value.shown}" for name, value in self.fields.items()]


class Calendar(Struct, frozen=True):
    entries: list[Entry]
    written_at: float  # the latest of its entries' timestamps, or minus infinity


def read(body: Body, rules: PageRules) -> Data:
    try:
        with warnings.catch_warnings(action="ignore"):
            calendars = _parsed(body)
            parts = [part for each in calendars for part in each.walk() if part.name in _ENTRIES]
            entries = sorted(map(_entry, parts), key=lambda e: (e.shown("Start") or "", e.lines))
            written_at = max((stamp for part in parts for stamp in _stamps(part)), default=-inf)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError) as error:
        raise body.broken("iCalendar", plain(str(error))[:100].rstrip(".")) from None
    title = _text(calendars[0], "X-WR-CALNAME") or _text(calendars[0], "NAME")
    text = "\n\n".join("\n".join(entry.lines) for entry in entries)
    return Data(
        format="calendar",
        title=title or body.name,
        summary=entries[0].name if entries else "No entries",
        text=text or "No entries",
        name=body.name,
        content=Calendar(entries, written_at),
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    pairs, gone, come = _matched(before.content, after.content)
    # Many feeds hold only what is still to come. Once an entry is over, its going is no news.
    past = [entry for entry in gone if entry.over_at < after.content.written_at]
    gone = [entry for entry in gone if entry.over_at >= after.content.written_at]
    groups = (
        [change for pair in pairs for change in _edits(*pair)],
        [_change(entry.name, None, "\n".join(entry.lines)) for entry in come],
        [_change(entry.name, "\n".join(entry.lines), None) for entry in gone],
    )
    found = [change for group in groups for change in _folded(group, after.title)]
    if past:
        names = "\n".join(entry.name for entry in past)
        found.append(replace(value_change(after.title, names, None), muted=PAST))
    return found


# Comparing


def _matched(
    before: Calendar, after: Calendar
) -> tuple[list[tuple[Entry, Entry]], list[Entry], list[Entry]]:
    """The pairs of entries that differ, those that went, and those that came."""
    old, new = _unlike(before.entries, after.entries), _unlike(after.entries, before.entries)
    # Some feeds make up new UIDs for every request, or number their entries afresh.
    keys: tuple[Callable[[Entry], Hashable], ...] = (
        lambda entry: entry.compared("Title", "Start"),
        lambda entry: entry.uid if entry.uid[0] else None,
        lambda entry: entry.compared("Start", "End", "Place"),
        lambda entry: entry.compared("Title") if entry.over_at >= after.written_at else None,
    )
    pairs = []
    for key in keys:
        found = dict(unique_pairs([*map(key, old)], [*map(key, new)]))
        pairs += [(old[i], new[j]) for i, j in found.items()]
        taken = set(found.values())
        old = [entry for at, entry in enumerate(old) if at not in found]
        new = [entry for at, entry in enumerate(new) if at not in taken]
    return pairs, old, new


def _unlike(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    """The entries that have no equal among the others."""
    left = Counter((*each.fields, each.compared(*each.fields)) for each in others)
    rest = []
    for entry in entries:
        key = (*entry.fields, entry.compared(*entry.fields))
        left[key] -= 1
        if left[key] < 0:
            rest.append(entry)
    return rest


def _edits(old: Entry, new: Entry) -> Iterator[Change]:
    """A change for each field. An entry that moved has one for its start and end together."""
    # A start is compared in another way once its entry repeats, though it reads the same.
    edited = [
        name
        for name in dict.fromkeys([*new.fields, *old.fields])
        if old.compared(name) != new.compared(name) and old.shown(name) != new.shown(name)
    ]
    for name in edited:
        if name == "Start":
            yield _change(f"{new.name}{SEPARATOR}Time", old.span, new.span)
        elif not (name == "End" and "Start" in edited):
            yield _change(f"{new.name}{SEPARATOR}{name}", old.shown(name), new.shown(name))


def _change(region: str, previous: str | None, current: str | None) -> Change:
    change = value_change(region, previous, current)
    # Without a price, the only figures are those of dates and room numbers.
    return with_amounts(change) if previous and current and find_prices(current) else change


def _folded(group: list[Change], title: str) -> list[Change]:
    if len(group) <= _MOST_SINGLE_ENTRIES:
        return group

    def listed(value_of: Callable[[Change], str | None]) -> str | None:
        lines = (
            f"{each.region}: {value}" if SEPARATOR in each.region else each.region
            for each in group
            if (value := value_of(each))
        )
        return "\n".join(lines) or None

    previous, current = listed(lambda c: c.previous_value), listed(lambda c: c.current_value)
    return [value_change(title, previous, current)]


# Reading


def _parsed(body: Body) -> list[Any]:
    from icalendar import Component
    from icalendar.timezone import tzp

    # A line may be folded in the middle of a character, so it is unfolded before it is decoded.
    unfolded = re.sub(rb"(?:\r\n?|\n)[ \t]", b"", body.raw)
    lines = re.split(r"\r\n?|\n", Body(replace(body.capture, body=unfolded)).text.strip())
    text = "\n".join(line.rstrip() for line in lines)
    if len(lines) > MAX_LINES:
        raise Opaque("too_large", f"The calendar has more than {MAX_LINES:,} lines.")
    depth = end = 0
    for mark in re.finditer(r"(?im)^(?:(BEGIN)|END):.*", text):
        depth, end = depth + (1 if mark[1] else -1), mark.end()
        if depth > MAX_DEPTH:
            raise body.too_deep("calendar", MAX_DEPTH)
    if depth or not end:
        raise ValueError("it has no end")
    tzp.use_default()  # forgets the time zones that other feeds have defined
    # What follows the end is a cache's comment, or the like.
    calendars = Component.from_ical(text[:end].encode(), multiple=True)
    for zone in (zone for calendar in calendars for zone in calendar.walk("VTIMEZONE")):
        if not all(map(_is_yearly, (r for part in zone.walk() for r in _all(part, "RRULE")))):
            raise ValueError("a time zone changes its offset too often")
    return calendars


def _is_yearly(rule: Any) -> bool:
    """To place a time in a zone, each of the zone's changes since its first is worked out."""
    several_a_day = any(len(rule.get(part, ())) > 1 for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    return rule.get("FREQ") == ["YEARLY"] and not several_a_day


def _entry(part: Any) -> Entry:
    start = next(iter(_moments(part, "DTSTART")), None)
    end = _end(part, start)
    rules = _all(part, "RRULE")
    status = _text(part, "STATUS").lower().replace("-", " ")
    categories = {str(name) for each in _all(part, "CATEGORIES") for name in each.cats}
    fields = {
        "Title": _said(_text(part, "SUMMARY")),
        "Start": _listed([start] if start else [], is_repeated=bool(rules)),
        "End": _listed([end] if end else []),
        "Status": _said(status or "confirmed"),
        "Repeats": _said("; ".join(sorted(_in_words(rule, start) for rule in rules))),
        "Also on": _listed(_moments(part, "RDATE")),
        "Except on": _listed(_moments(part, "EXDATE")),
        "In place of": _listed(_moments(part, "RECURRENCE-ID")),
        "Busy": _listed(_moments(part, "FREEBUSY")),
        **{name: _said(_text(part, key)) for name, key in _TEXTS.items()},
        "Categories": _said(", ".join(sorted(categories))),
    }
    # A date that is not valid stays as written, so that an edit to it is seen.
    for name, key in (("Start", "DTSTART"), ("End", "DTEND"), ("Except on", "EXDATE")):
        if isinstance(part.get(key), str):
            fields[name] = _said(_text(part, key))
    is_open = rules or "RDATE" in part or part.name == "VTODO"
    last = end or start
    return Entry(
        (_text(part, "UID"), fields["In place of"].compared),
        {name: value for name, value in fields.items() if value.shown},
        inf if is_open or not last else _timestamp(last),
    )


def _all(part: Any, key: str) -> list[Any]:
    found = part.get(key, [])
    return found if isinstance(found, list) else [found]


def _text(part: Any, key: str) -> str:
    return one_line(" ".join(map(str, _all(part, key))))


def _said(text: str) -> Value:
    return Value(text, text)


def _moments(part: Any, key: str) -> list[date]:
    """The dates and times in a property, with both ends of a period. Broken ones are left out."""
    moments: list[date] = []
    for value in _all(part, key):
        for each in () if isinstance(value, str) else getattr(value, "dts", [value]):
            first, *rest = each.dt if isinstance(each.dt, tuple) else [each.dt]
            moments += [first, *(first + x if isinstance(x, timedelta) else x for x in rest)]
    return [moment for moment in moments if isinstance(moment, date)]


def _end(part: Any, start: date | None) -> date | None:
    """Its last moment or its last day, unless that is its start."""
    end = next(iter(_moments(part, "DTEND")), None)
    if start and not end and not isinstance(part.get("DURATION", ""), str):
        end = start + _all(part, "DURATION")[0].dt
    if end and not isinstance(end, datetime) and end != start:
        end -= timedelta(days=1)  # iCalendar names the day after
    end = end or next(iter(_moments(part, "DUE")), None)
    return None if end == start else end


def _timestamp(moment: date) -> float:
    """Of a day's end, and in UTC where there is no time zone."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.max)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _stamps(part: Any) -> Iterator[float]:
    """When the entry was written. Some feeds give its start instead, which may be far ahead."""
    for stamp in map(_timestamp, _moments(part, "DTSTAMP")):
        if all(stamp < _timestamp(start) - _TWO_DAYS for start in _moments(part, "DTSTART")):
            yield stamp


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _listed(moments: list[date], is_repeated: bool = False) -> Value:
    values = [_when(moment, is_repeated) for moment in moments]
    shown = ", ".join(sorted({value.shown for value in values}))
    return Value(shown, frozenset(value.compared for value in values))


def _when(moment: date, is_repeated: bool) -> Value:
    if not isinstance(moment, datetime):
        return _said(moment.isoformat())
    clock = moment.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(":00")
    if moment.tzinfo is None:
        return _said(clock)
    zone = getattr(moment.tzinfo, "key", None) or f"UTC{moment:%z}".removesuffix("+0000")
    # A series in UTC and one in a zone with summer time part within half a year.
    later = (moment + _HALF_A_YEAR).utcoffset() if is_repeated else moment.utcoffset()
    drift = (later or timedelta()) - (moment.utcoffset() or timedelta())
    return Value(f"{clock} {zone}", (moment.timestamp(), drift))


def _in_words(rule: Any, start: date | None) -> str:
    """A recurrence rule, such as "every 2 weeks on Monday, until 2027-06-30"."""
    if isinstance(rule, str):  # it is not valid, and stays as written
        return str(rule)
    period = _PERIODS.get(rule.get("FREQ", [""])[0])
    if not period:
        return str(rule.to_ical().decode())
    interval = rule.get("INTERVAL", [1])[0]
    words = f"every {period}" if interval == 1 else f"every {interval} {period}s"
    days = rule.get("BYDAY") or ([[*_DAYS][start.weekday()]] if start and period == "week" else [])
    if days:
        in_order = sorted(map(str.upper, days), key=lambda day: ([*_DAYS].index(day[-2:]), day))
        words += f" on {', '.join(map(_weekday, in_order))}"
    for key, label in _RULE_PARTS.items():
        if key in rule:
            words += f" {label} {', '.join(map(str, sorted(rule[key])))}"
    if "COUNT" in rule:
        words += f", {rule['COUNT'][0]} times"
    if "UNTIL" in rule:
        words += f", until {_last_day(rule['UNTIL'][0], start)}"
    return words


def _weekday(day: str) -> str:
    if not day[:-2]:
        return _DAYS[day]
    number = int(day[:-2])
    return f"the {_ORDINALS.get(number, f'no. {number}')} {_DAYS[day[-2:]]}"


def _last_day(until: date, start: date | None) -> date:
    """The last day on which a series can start an occurrence, in its own time zone."""
    if not (isinstance(until, datetime) and isinstance(start, datetime)):
        return _day(until)
    if until.tzinfo and start.tzinfo and until.year < date.max.year:
        until = until.astimezone(start.tzinfo)
    return until.date() - timedelta(days=until.time() < start.time())
