"""What is read from a capture besides its passages, and what is remembered of it."""

from typing import Any

from msgspec import Struct

from sitewatch.vocabulary import Layer

Slot = tuple[int, str | int]  # the id of an object or list, and a key or index in it


class Metadata(Struct, frozen=True):
    """What a page tells search engines."""

    title: str = ""
    description: str = ""
    canonical: str = ""
    robots: str = ""
    hreflang: str = ""  # a line for each language, sorted
    json_ld: tuple[str, ...] = ()  # as written: it is parsed only when it differs


class Reading(Struct, frozen=True, omit_defaults=True):
    """What a named region holds."""

    name: str
    items: tuple[str, ...] = ()  # what is compared: lines of text, list items or prices
    shown: tuple[str, ...] = ()  # the same, with ignored text and struck-through prices
    is_in_text: bool = True  # False for a title, an attribute or embedded data

    @property
    def value(self) -> str:
        return "\n".join(self.items)

    @property
    def is_empty(self) -> bool:
        return not self.shown


class Reported(Struct, frozen=True):
    """A region's last reported value, kept while the latest version shows another or none."""

    name: str
    rule: str  # a digest of how it was read: a value read another way is not comparable
    items: tuple[str, ...] | None = None  # None: that of the latest version
    evidence_ref: str = ""
    observed_at: str = ""
    variants: tuple[tuple[str, ...], ...] = ()  # reported together, when two fetches disagreed
    agreed: int = 0  # checks since they last did


class Held(Struct, frozen=True):
    """A difference on which two fetches disagreed, kept until the value settles."""

    region: str
    previous_value: str | None
    current_value: str | None
    layer: Layer
    evidence_ref: str
    observed_at: str


class Data(Struct, frozen=True, kw_only=True):
    """A document that is not HTML."""

    format: str
    title: str
    summary: str
    text: str  # readable, and different whenever the content is
    name: str  # of the file
    content: Any = None  # what the format compares
    delimiter: str = ""  # between the cells of a row, if it is a table
    readings: tuple[Reading, ...] = ()
    claimed: frozenset[Slot] = frozenset()  # the parts of `content` that regions answer for
    not_found: bool = False  # it says no more than that
