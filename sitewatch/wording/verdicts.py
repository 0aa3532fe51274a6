"""A language model's verdicts in words, always marked as a model's."""

from collections.abc import Iterable

from sitewatch.events import Event
from sitewatch.wording.text import count, one_line


def raised(event: Event, limit: int = 200) -> str | None:
    """Why a model raised the event's priority, if one did."""
    return event.model_reason and f"Raised by a model: {one_line(event.model_reason, limit)}"


def unanswered(events: Iterable[Event]) -> str | None:
    """A sentence on those that a model should have held against their site's focus, and did not."""
    number = sum(event.model_verdict in ("pending", "unanswered") for event in events)
    return f"The model gave no verdict on {count(number, 'event')}." if number else None


def remark(event: Event) -> str | None:
    """What to say under one event: why it was raised, or that it had no verdict."""
    return raised(event) or (unanswered([event]) and "The model gave no verdict on this.")
