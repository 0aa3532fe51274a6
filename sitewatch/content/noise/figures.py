"""A shape only nominates: a figure or date that stood still, and then moves, is news."""

from datetime import datetime

from msgspec.structs import replace

from sitewatch.content.moments import names_another_day
from sitewatch.content.noise.memory import mark
from sitewatch.content.values import Figure, Memory

_TIMES = ("clock", "timestamp")
NOMINATIONS = ("counter", "stock counter", *_TIMES)
STILL = 3  # checks that showed one value; a busy counter seldom rests so long
_HABIT = 3  # moves that make a counter, which may then rest twice as long as it ever has
_MOST_FIGURES = 200  # of a page's; with more, all count as having moved with the first left out


class Figures:
    """When a page's figures last moved. `times` are those of the last check and of this one."""

    def __init__(self, memory: Memory, times: tuple[str, str]) -> None:
        self._times, self._check = times, memory.checks + 1
        self._known = {each.mark: each for each in memory.figures}
        self._unmoved, self._still_since = Figure("", memory.still_since), memory.still_since
        self._left: set[str] = set()
        self._moved: dict[str, Figure] = {}
        self.evidence: dict[str, str] = {}  # what the past says for muting each new value

    def judge(self, old: str, new: str, value: str, reason: str | None) -> str | None:
        """Notes that the place `old` is now `new` and shows `value`. Returns why that is muted."""
        was = self._known.get(mark(old), self._unmoved)
        stood, is_move = self._check - was.check, bool(old) and reason in NOMINATIONS
        pause = max(was.pause, stood) if is_move and was.moves else was.pause
        self._left.add(was.mark)
        self._moved[mark(new)] = Figure(mark(new), self._check, was.moves + is_move, pause)
        keeps_moving = was.moves >= _HABIT and stood <= 2 * was.pause
        if is_move and was.moves and (stood < STILL or keeps_moving):
            self.evidence[value] = f"it keeps moving: {was.moves + 1} times so far"
        elif is_move and stood >= STILL:
            if reason not in _TIMES or self._is_another_day(value):
                return None
            self.evidence[value] = "the passing of time explains it"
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

    def _is_another_day(self, value: str) -> bool:
        return not all(self._times) or names_another_day(
            value, *map(datetime.fromisoformat, self._times)
        )
