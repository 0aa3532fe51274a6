"""Long work that pauses after each step, so that its caller may answer someone meanwhile."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Stepwise = Generator[None, None, Result]


def to_the_end(work: Stepwise[Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Result = end.value
            return result
