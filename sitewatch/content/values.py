"""What goes into a comparison, and what comes out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from sitewatch.content.readings import Data, Held, Metadata, Reading, Reported
from sitewatch.vocabulary import Cause, Confidence, EditKind, Layer

if TYPE_CHECKING:
    from sitewatch.content.html.outline import Outline

ROTATING = "differs between two fetches"  # the one reason that needs a second fetch


class Capture(Struct, frozen=True):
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


class Sighting(Struct, frozen=True):
    """A capture, and the last time that it was confirmed."""

    evidence_ref: str
    observed_at: str


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: EditKind
    region: str
    previous_value: str | None
    current_value: str | None
    layer: Layer
    confidence: Confidence
    place: str  # `region` without what is particular to this page, such as its h1
    decision: str | None = None
    previous_amount: str | None = None
    current_amount: str | None = None
    currency: str | None = None
    muted: str | None = None  # the reason
    since: Sighting | None = None  # set when the previous value is older than the earlier version
    selector: str | None = None  # of the passage's container, for an `ignore` rule
    named: bool = False  # from a region in the configuration
    peripheral: bool = False  # outside the main content: a template, if many pages show it


class Wavering(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A spot on a page where two fetches have disagreed."""

    spot: str
    owed: tuple[Change, ...] = ()  # from the last values believed to those of the latest version
    variants: tuple[str, ...] = ()  # digests of the values that it has shown
    rounds: int = 0  # checks whose two fetches disagreed
    calm: int = 0  # checks in a row since then that showed one value


class Memory(Struct, frozen=True, omit_defaults=True):
    """What two versions of a page cannot tell. It is stored as JSON."""

    passages: tuple[Wavering, ...] = ()
    held: tuple[Held, ...] = ()
    regions: tuple[Reported, ...] = ()
    recent: tuple[str, ...] = ()  # digests of past values, for `ignore_flapping`
    fingerprint: str = ""  # of the rules under which `passages` and `held` were kept

    @property
    def unsettled(self) -> bool:
        return (
            bool(self.held)
            or any(region.variants for region in self.regions)
            or any(passage.owed or not passage.calm for passage in self.passages)
        )


class Judgement(Struct, frozen=True):
    changes: tuple[Change, ...]
    memory: Memory
    wants_second_look: bool


class Comparison(Struct, frozen=True):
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
    not_found: bool = False


class Version(Document, frozen=True, kw_only=True):
    title: str
    summary: str  # the first paragraph
    sections: tuple[Section, ...]
    digest: str  # of everything that a comparison could report or mute
    text_digest: str
    text: str  # the content, without noise

    @property
    def empty_regions(self) -> tuple[str, ...]:
        return tuple(reading.name for reading in self.readings if reading.is_empty)
