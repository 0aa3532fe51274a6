"""What is read from a capture, what a comparison returns, and what is remembered of a page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.vocabulary import Area, Aspect, Availability, Cause, Confidence, EditKind, Layer

Slot = tuple[int, str | int]  # the id of an object or list, and a key or index in it
WallKind = Literal["bot", "login", "consent", "error", "not_found", "shell", "blank"]

if TYPE_CHECKING:
    from sitewatch.content.html.outline import Outline

ROTATING = "differs between two fetches"  # the one reason that needs a second fetch
REPEATS = "repeats the page"  # of metadata
SAME_AMOUNT = "same amount"  # a price that is only written in another way
LONGEST_SUMMARY = 200  # characters, of a file that is not HTML
ORDER = " (order)"  # ends the region of a change in the order of a file's lines or items


class Metadata(Struct, frozen=True):
    """What a page tells search engines."""

    title: str = ""
    description: str = ""
    canonical: str = ""
    robots: str = ""
    hreflang: str = ""  # a line for each language, sorted
    lang: str = ""
    h1: str = ""  # the text of the first
    open_graph: tuple[tuple[str, str], ...] = ()  # the properties that are compared, with values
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


class Capture(Struct, frozen=True):
    """A raw body, with what is needed to read it."""

    url: str
    body: bytes
    content_type: str
    robots_header: str = ""  # X-Robots-Tag
    asked_url: str = ""  # the page's own address, before redirects


class Unreadable(Exception):
    """A capture that must not become a baseline. `message` ends with the next step."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotADocument(Unreadable):
    """An image, script, style, archive or other binary."""


class Wall(Unreadable):
    """A page that stands in for the real one. Its text can be read, so it can be accepted."""

    SHOWS = " It shows: "  # in its message, before its text

    def __init__(self, advice: str, text: str, may_be_loading: bool) -> None:
        super().__init__("blocked", f"{advice}{self.SHOWS}“{text}”")
        self.may_be_loading = may_be_loading  # its scripts may yet bring the content


class Sighting(Struct, frozen=True):
    """A capture, and the last time that it was confirmed."""

    evidence_ref: str
    observed_at: str


class Link(Struct, frozen=True, array_like=True):
    """Where an item of a listing may lead."""

    name: str  # the item's title, or else the link's label
    url: str
    card: str = ""  # the text of an item without a heading, any line of which may be its title


class Teaser(Struct, frozen=True, omit_defaults=True):
    """One item of a listing, or a passage with the links around it."""

    text: str
    links: tuple[Link, ...] = ()  # the likeliest first
    is_card: bool = False  # a whole item of several passages
    is_heading: bool = False

    @property
    def bare_link(self) -> Link | None:
        """Its link, if it is nothing but that link's label."""
        text = "".join(self.text.split())
        return next((link for link in self.links if "".join(link.name.split()) == text), None)


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One difference between two versions, with its place and both values."""

    kind: EditKind
    region: str
    previous_value: str | None
    current_value: str | None
    layer: Layer
    confidence: Confidence
    place: str  # `region` without what is particular to this page, such as its h1
    aspect: Aspect = "text"
    availability: Availability | None = None  # for a change of stock: the state after it
    product: str = ""  # whose stock it is, on a listing
    decision: str | None = None
    previous_amount: str | None = None
    current_amount: str | None = None
    currency: str | None = None
    muted: str | None = None  # the reason
    muted_evidence: str | None = None  # what the page's past adds to it
    since: Sighting | None = None  # set when the previous value is older than the earlier version
    selector: str | None = None  # of the passage's container, for an `ignore` rule
    named: bool = False  # from a region in the configuration
    peripheral: bool = False  # outside the main content: a template, if many pages show it
    # The two values, cut into items. There are none where nothing near has a link.
    previous_teasers: tuple[Teaser, ...] = ()
    current_teasers: tuple[Teaser, ...] = ()
    # Where the two values are on the page's screenshots, if it has any.
    previous_areas: tuple[Area, ...] = ()
    areas: tuple[Area, ...] = ()

    @property
    def texts(self) -> tuple[str, str]:
        """Its previous and its current value, with "" for one that is absent."""
        return self.previous_value or "", self.current_value or ""


class PlaceMemory(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A place whose value has differed between two fetches, or from the one last told."""

    keys: tuple[str, ...] = ()  # where it is: marks of its markup, or a field's or region's name
    about: Change | None = None  # a change in it, without its values
    told: tuple[str, ...] = ()  # its lines as they were last told, without those that stand
    since: Sighting | None = None  # when it last showed them
    shown: tuple[str, ...] = ()  # what the latest version has in their place
    seen: tuple[str, ...] = ()  # marks of the lines and words that have rotated, the latest first
    rounds: int = 0  # checks whose two fetches disagreed
    is_rotating: bool = False  # those of the last check did
    is_list: bool = False  # its lines are drawn from a pool
    waiting: str = ""  # the mark of a known value that both fetches showed
    stayed: int = 0  # for so many checks in a row

    @classmethod
    def of(cls, parts: list[PlaceMemory], keys: Iterable[str], about: Change | None) -> PlaceMemory:
        """One place of all these parts, if any, with further keys and a later change in it."""
        whole = max(parts, key=lambda part: part.rounds, default=cls())
        sightings = [part.since for part in parts if part.since]
        return replace(
            whole,
            keys=tuple(sorted({*keys, *(key for part in parts for key in part.keys)})),
            about=replace(about, previous_value=None, current_value=None) if about else whole.about,
            told=tuple(line for part in parts for line in part.told),
            since=min(sightings, key=lambda each: each.observed_at, default=None),
            shown=tuple(line for part in parts for line in part.shown),
            seen=tuple(value for part in parts for value in part.seen),
        )

    @property
    def region(self) -> str | None:
        return self.about.region if self.about else None

    @property
    def is_unsettled(self) -> bool:
        return self.is_rotating or bool(self.waiting)


class Figure(Struct, frozen=True, array_like=True):
    """A text with a figure or a date in it that has come or moved."""

    mark: str
    check: int  # the one that first saw it as it is
    moves: int = 0  # that its shape made look like noise
    pause: int = 0  # the most checks that it stood still between two of those


class Memory(Struct, frozen=True, omit_defaults=True):
    """What two versions of a page cannot tell. It is stored as JSON."""

    passages: tuple[PlaceMemory, ...] = ()
    fields: tuple[PlaceMemory, ...] = ()  # of a data file, or of metadata
    regions: tuple[PlaceMemory, ...] = ()
    recent: tuple[str, ...] = ()  # digests of past values, for `ignore_flapping`
    fingerprint: str = ""  # of the rules under which `fields` were kept
    checks: int = 0  # the number of the last one, counted from the first under today's rules
    figures: tuple[Figure, ...] = ()
    still_since: int = 0  # the check since which all other figures have stood still

    @property
    def unsettled(self) -> bool:
        """Whether something still rotates, so that even an unchanged page must be judged."""
        return any(each.is_unsettled for each in (*self.passages, *self.fields, *self.regions))

    def confirmed(self) -> Memory:
        """After one more check."""
        return replace(self, checks=self.checks + 1)

    def without_figures(self) -> Memory:
        """For new rules, which may watch figures that moved unseen."""
        return replace(self, checks=0, figures=(), still_since=0)


class Judgement(Struct, frozen=True):
    """What `judge` returns. With `wants_second_look`, fetch the page and judge it again."""

    changes: tuple[Change, ...]
    memory: Memory
    wants_second_look: bool


class Comparison(Struct, frozen=True):
    """What `compare` returns."""

    verdict: Literal["unchanged", "changed", "fault"]
    changes: tuple[Change, ...] = ()
    muted: tuple[Change, ...] = ()
    cause: Cause | None = None


class Section(Struct, frozen=True):
    """A part of a document's content. A pipeline may leave it out, or replace its `text`."""

    id: str  # the heading path and an ordinal
    hash: str  # of `text`, and empty before `hash_sections`
    text: str  # a line for each paragraph, item or cell
    path: str = ""


class MutedPassage(Struct, frozen=True):
    text: str
    reason: str
    selector: str


class Document(Struct, frozen=True, kw_only=True):
    """A parsed capture. HTML has an `outline`, and every other format has `data`."""

    base_url: str
    outline: Outline | None = None
    data: Data | None = None
    metadata: Metadata = Metadata()
    readings: tuple[Reading, ...] = ()
    links: tuple[str, ...] = ()  # as written, so relative to `base_url`
    action_links: tuple[str, ...] = ()  # absolute: those of `links` that are marked as actions
    feeds: tuple[str, ...] = ()
    style_sheets: tuple[str, ...] = ()  # absolute
    not_found: bool = False
    whole: Outline | None = None  # the outline that it has without `select` and `ignore`
    wall: WallKind | None = None  # what it looks like by itself; `walls.screen` has the last word


class Version(Document, frozen=True, kw_only=True):
    """A document with its hashed sections: what is compared."""

    title: str
    summary: str  # the first paragraph of its own
    sections: tuple[Section, ...]
    digest: str  # of everything that a comparison could report or mute
    text_digest: str
    text: str  # the content, without noise

    @property
    def empty_regions(self) -> tuple[str, ...]:
        return tuple(reading.name for reading in self.readings if reading.is_empty)
