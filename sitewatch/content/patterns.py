"""The user's `ignore_text` expressions, held to a time limit."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from time import process_time
from typing import Any, TypeVar

from msgspec.structs import replace

from sitewatch.content.html.text import composed, sentences
from sitewatch.content.match_limits import limit_of
from sitewatch.content.values import Change, Unreadable

IGNORED_TEXT = "matches an `ignore_text` rule"
MAX_SECONDS = 2  # for all of a page's text

Result = TypeVar("Result")


class Patterns:
    """Make one for each page: its calls share the page's time."""

    def __init__(self, expressions: tuple[str, ...]) -> None:
        self._seconds_left: float = MAX_SECONDS
        self._compiled = []
        if expressions:
            import regex

            self._compiled = [
                regex.compile(composed(each), regex.MULTILINE) for each in expressions
            ]

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def strip(self, text: str) -> str:
        """The text without what the expressions match."""
        rest = text
        for pattern in self._compiled:
            rest = self._timed(pattern.pattern, partial(pattern.sub, "", rest))
        return text if rest == text else " ".join(rest.split())

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each match that is not empty starts and ends."""
        found = []
        for pattern in self._compiled:
            found += self._timed(pattern.pattern, partial(_spans, pattern, text))
        return found

    def matches(self, line: str) -> list[tuple[str, tuple[int, int]]]:
        """Each match with the text that it is in: the line, or else one of its sentences."""
        found = [(line, span) for span in self.spans(line)]
        if not found and len(parts := sentences(line)) > 1:
            found = [(part, span) for part in parts for span in self.spans(part)]
        return found

    def _timed(self, expression: str, search: Callable[..., Result]) -> Result:
        started = process_time()
        try:
            if self._seconds_left <= 0:
                raise TimeoutError
            return search(timeout=self._seconds_left)
        except (TimeoutError, MemoryError):
            raise _too_slow(expression) from None
        finally:
            self._seconds_left -= process_time() - started

    def muting(self, change: Change) -> Change:
        """Muted if its values differ only in what is ignored, alone or as `region: value`."""
        if not self or change.muted:
            return change
        with suppress(Unreadable):  # out of time, the change is reported
            for label in ("", f"{change.region}: "):
                was, now = (
                    [
                        rest
                        for line in (value or "").splitlines()
                        if (rest := self.strip(label + line))
                    ]
                    for value in (change.previous_value, change.current_value)
                )
                if was == now:
                    return replace(change, muted=IGNORED_TEXT)
        return change


def count_matches(expression: str, lines: Sequence[str]) -> int:
    patterns = Patterns((expression,))
    return sum(len(patterns.matches(line)) for line in lines)


def in_force(expressions: tuple[str, ...], *pages: Sequence[str]) -> tuple[str, ...]:
    """The expressions, less each that has more matches than its limit in the lines of a page."""
    return tuple(
        each
        for each in expressions
        if (limit := limit_of(each)) is None
        or all(count_matches(each, lines) <= limit for lines in pages)
    )


def _spans(pattern: Any, text: str, timeout: float) -> list[tuple[int, int]]:
    return [match.span() for match in pattern.finditer(text, timeout=timeout) if match[0]]


def _too_slow(expression: str) -> Unreadable:
    return Unreadable(
        "unreadable",
        f"The `ignore_text` expression {expression!r} took over {MAX_SECONDS} seconds on this page."
        " Simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause.",
    )
