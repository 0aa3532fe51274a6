"""A shape only nominates: a figure or date that stood still, and then moves, is news."""

from datetime import datetime

from msgspec.structs import replace

from sitewatch.content.moments import follows_the_calendar, is_more_recent, names_another_day
from sitewatch.content.noise.memory import mark
from sitewatch.content.values import Figure, Memory

_TIMES = ("clock", "timestamp")
NOMINATIONS = ("counter", "stock counter", *_TIMES)
_BY_TIME = "the passing of time explains it"
STILL = 3  # checks that showed one value; a busy counter seldom rests so long
_HABIT = 3  # moves that make a counter, which may then rest twice as long as it ever has
_MOST_FIGURES = 200  # of a page's; with more, all count as having moved with the first left out


class Figures:
    """When a page's figures last moved. `times` are those of the last check and of this one."""

    def __init__(self, memory: Memory, times: tuple[str, str]) -> None:
        self._span = [datetime.fromisoformat(each) for each in times] if all(times) else []
        self._check = memory.checks + 1
        self._known = {each.mark: each for each in memory.figures}
        self._unmoved, self._still_since = Figure("", memory.still_since), memory.still_since
        self._left: set[str] = set()
        self._moved: dict[str, Figure] = {}
        self.evidence: dict[str, str] = {}  # what the past says for muting each new value

    def judge(self, old: str, new: str, value: str, reason: str | None) -> str | None:
        """Notes that the place `old` is now `new` and shows `value`. Returns why that is muted."""
        was = self._known.get(mark(old), self._unmoved)
        is_today = not reason and bool(self._span) and follows_the_calendar(old, new, *self._span)
        is_reset = reason == "relative time" and is_more_recent(new, old)
        is_move = bool(old) and (reason in NOMINATIONS or is_today or is_reset)
        stood = self._check - was.check
        pause = max(was.pause, stood) if is_move and was.moves else was.pause
        self._left.add(was.mark)
        self._moved[mark(new)] = Figure(mark(new), self._check, was.moves + is_move, pause)
        keeps_moving = was.moves >= _HABIT and stood <= 2 * was.pause
        if is_today:  # once, it may be an editor's date
            reason, self.evidence[value] = "clock" if was.moves else None, _BY_TIME
        elif is_move and was.moves and (stood < STILL or keeps_moving):
            self.evidence[value] = f"it keeps moving: {was.moves + 1} times so far"
        elif is_move and stood >= STILL:
            if reason not in _TIMES or not self._span or names_another_day(value, *self._span):
                return None
            self.evidence[value] = _BY_TIME
        return reason

    def note_arrival(self) -> None:
        """Some figures have come whose places cannot be named, so any may be new."""
        self._still_since = self._check

    def remembered(self, memory: Memory) -> Memory:
        """The memory with the figures after this check. One that only came is soon forgotten."""
        rest = (each for each in self._known.values() if each.mark not in self._left)
        figures = (*self._moved.values(), *(f for f in rest if f.moves or self._is_new(f)))
        since = max([self._still_since, *(each.check for each in figures[_MOST_FIGURES:])])
        return replace(memory, figures=figures[:_MOST_FIGURES], still_since=since)

    def _is_new(self, figure: Figure) -> bool:
        return self._check - figure.check < STILL
