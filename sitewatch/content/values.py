"""What goes into a comparison, and what comes out."""

from typing import Literal

from msgspec import Struct

from sitewatch.vocabulary import Cause, Confidence, EditKind, Layer


class Capture(Struct, frozen=True):
    url: str
    body: bytes
    content_type: str
    robots_header: str = ""  # X-Robots-Tag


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


class Change(Struct, frozen=True, kw_only=True):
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


class Memory(Struct, frozen=True, omit_defaults=True):
    """What two versions of a page cannot tell. It is stored as JSON."""

    @property
    def unsettled(self) -> bool:
        return False


class Judgement(Struct, frozen=True):
    changes: tuple[Change, ...]
    memory: Memory
    wants_second_look: bool


class Comparison(Struct, frozen=True):
    verdict: Literal["unchanged", "changed", "fault"]
    changes: tuple[Change, ...] = ()
    muted: tuple[Change, ...] = ()
    cause: Cause | None = None


class Metadata(Struct, frozen=True):
    title: str = ""
    description: str = ""
    canonical: str = ""
    robots: str = ""
    hreflang: str = ""


class Section(Struct, frozen=True):
    id: str
    hash: str
    text: str


class Document(Struct, frozen=True):
    lines: tuple[str, ...]
    metadata: Metadata
    base_url: str
    links: tuple[str, ...]


class Version(Struct, frozen=True, kw_only=True):
    title: str
    summary: str
    sections: tuple[Section, ...]
    digest: str
    text_digest: str
    text: str
    metadata: Metadata
    base_url: str
    links: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    not_found: bool = False
    empty_regions: tuple[str, ...] = ()
