"""Events as alerts, the most important first. The terminal, messages, digest and inbox show these.

An alert is what one reading of a page found, or one event with `pages`, or many moves under one
prefix.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Generic, TypeVar, get_args

from msgspec import structs

from sitewatch.events import KINDS, Event
from sitewatch.vocabulary import LAYERS, Priority
from sitewatch.wording.events import ORIGIN, both_values, headline, path, when
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import and_other_pages, count, one_line, printable
from sitewatch.wording.verdicts import raised

E = TypeVar("E", bound=Event)
PRIORITIES: tuple[Priority, ...] = get_args(Priority)

_MANY_MOVES = 3
_FIRST_LINES = 5  # of each alert, which get room before the later lines of any other


@dataclass(frozen=True)
class Alert(Generic[E]):
    events: list[E]  # the most important first
    moves: str | None = None  # the one line that stands for all its events, if they are moves

    @property
    def lead(self) -> E:
        return self.events[0]

    @property
    def lines(self) -> list[E]:
        """The events that get a line of their own."""
        return self.events[:1] if self.moves else self.events

    @property
    def other_pages(self) -> str:
        """What follows the lead's address, such as " and 3 other pages"."""
        return and_other_pages(len(self.events if self.moves else self.lead.pages or ()))

    @property
    def when(self) -> str:
        """The span of time in which all of it happened."""
        since = min(filter(None, (e.previous_observed_at for e in self.events)), default=None)
        until = max(event.observed_at for event in self.events)
        return when(structs.replace(self.lead, previous_observed_at=since, observed_at=until))

    @property
    def capture(self) -> str | None:
        """The one capture that shows it best."""
        return self.lead.evidence_ref or self.lead.previous_evidence_ref

    def headline(self, event: Event, limit: int = 120) -> str:
        """The line of one of its `lines`."""
        return self.moves or headline(event, limit)

    def gist(self, limit: int) -> str:
        """Its news in a few words, such as "Team plan price $249 → $299"."""
        lead = self.lead
        if said := self.moves or lead.conclusion:
            return one_line(said, 3 * limit)
        if lead.kind == "changed" and lead.aspect != "appearance":
            before, after = both_values(lead, limit * 3 // 4)
            colon = ":" if " " in before or not lead.current_amount else ""
            return f"{one_line(lead.region, limit)}{colon} {before} → {after}"
        return headline(lead, limit)


def weight(event: Event) -> tuple[int, ...]:
    """A key that sorts the most important event first."""
    leaves_search = event.conclusion is not None and event.layer == "site"
    return (
        PRIORITIES.index(event.priority),
        event.model_reason is not None,  # so that no page can talk its way past a price
        event.cause != "degraded",
        -len(event.pages or [event.source_url]) if leaves_search else 0,
        not event.decision,
        LAYERS.index(event.layer),
        event.current_amount is None,
        KINDS[event.kind].tone != "bad",
        event.aspect == "metadata",
    )


def alerts_of(events: Iterable[E], key: Callable[[E], tuple[int, ...]] = weight) -> list[Alert[E]]:
    """Each event in one alert. The alerts, and the events of each, are sorted by `key`."""
    ranked = sorted(events, key=key)
    moves = _lines_of_moves([e for e in ranked if e.kind == "page_moved" and not e.pages])
    alerts: dict[Hashable, Alert[E]] = {}
    for number, event in enumerate(ranked):
        line = moves.get(id(event))
        reading = (event.site, line) if line else (event.site, event.source_url, event.observed_at)
        alerts.setdefault(number if event.pages else reading, Alert([], line)).events.append(event)
    return list(alerts.values())


def trimmed(alerts: Sequence[Alert[E]], limit: int) -> list[Alert[E]]:
    """The alerts with `limit` lines in all. One busy page does not push the others out."""
    places = sorted(
        (event.priority != "high", place >= _FIRST_LINES, number)
        for number, alert in enumerate(alerts)
        for place, event in enumerate(alert.lines)
    )
    room = Counter(number for *_, number in places[:limit])
    return [
        alert if alert.moves else replace(alert, events=alert.events[: room[number]])
        for number, alert in enumerate(alerts)
        if room[number]
    ]


def count_events(alerts: Iterable[Alert[E]]) -> int:
    """How many events the alerts show."""
    return sum(len(alert.events) for alert in alerts)


def alert_lines(alert: Alert[E], indent: str = "") -> Iterator[Line]:
    """The alert for a terminal: where and when, a line for each event, and the proof."""
    url = printable(alert.lead.source_url)
    yield Line(f"{indent}{url}{alert.other_pages}, {alert.when}", "detail")
    for event in alert.lines:
        tone, mark = KINDS[event.kind].tone, "! " if event.priority == "high" else "  "
        if event.conclusion:
            yield Line(indent + mark + printable(event.conclusion), "warning")
            mark = "    "
        yield Line(indent + mark + alert.headline(event), "plain" if tone == "info" else tone)
        if event.decision:
            yield Line(f"{indent}    Touches: {printable(event.decision)}", "detail")
        if reason := raised(event):
            yield Line(f"{indent}    {reason}", "detail")
    if alert.capture:
        yield Line(f"{indent}  Proof: sitewatch evidence {alert.capture[:12]}", "detail")


def _lines_of_moves(moves: Sequence[Event]) -> dict[int, str]:
    """The line that a move shares with many others, by the `id()` of its event."""
    lines: dict[int, str] = {}
    for prefixes in (_replaced_prefixes, _top_folders):
        groups: dict[Hashable, list[Event]] = defaultdict(list)
        for move in moves:
            if id(move) not in lines:
                groups[move.site, prefixes(move.source_url, move.current_value or "")].append(move)
        for group in groups.values():
            old = _common_folder([move.source_url for move in group])
            new = _common_folder([move.current_value or "" for move in group])
            if len(group) >= _MANY_MOVES and old != new:
                if ORIGIN.findall(old)[:1] == ORIGIN.findall(new)[:1]:
                    old, new = path(old), path(new)
                line = f"Moved {count(len(group), 'page')}: {old}… → {new}…"
                lines.update(dict.fromkeys(map(id, group), one_line(line, 300)))
    return lines


def _replaced_prefixes(old: str, new: str) -> Hashable:
    """What is left of two addresses without the segments that both end in."""
    was, now = old.split("/"), new.split("/")
    while was and now and was[-1] == now[-1]:
        del was[-1], now[-1]
    return tuple(was), tuple(now)


def _top_folders(old: str, new: str) -> Hashable:
    """For pages that were also renamed: the origin and the first folder of both addresses."""
    return tuple(tuple(url.rstrip("/").split("/")[:-1][:4]) for url in (old, new))


def _common_folder(urls: list[str]) -> str:
    columns = zip(*(url.split("/")[:-1] for url in urls), strict=False)
    return "".join(f"{same[0]}/" for same in takewhile(lambda each: len(set(each)) == 1, columns))
