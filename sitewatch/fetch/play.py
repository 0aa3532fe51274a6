"""What a request carries to have its page's steps played, and what it learns of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from sitewatch.config.steps import Step


class StepResult(Struct, frozen=True):
    step: str
    result: Literal["ok", "failed", "skipped"]
    message: str = ""


@dataclass(eq=False)
class Play:
    """`meta["play"]` of a request with `meta["render"]`. Each rendering plays it from the start."""

    steps: tuple[Step, ...]
    # The text to fill in, asked for at that moment. By default, the value with `${NAME}` resolved.
    value_of: Callable[[Step], str] | None = None
    wants_picture: bool = False
    # Of the last rendering.
    results: list[StepResult] = field(default_factory=list)
    picture: bytes | None = None  # a PNG of the page where a step failed
