"""The event, and the table of its kinds. docs/events.md describes both for users."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from sitewatch.vocabulary import (
    Area,
    Aspect,
    Availability,
    Cause,
    Confidence,
    Layer,
    MissingReason,
    ModelVerdict,
    Priority,
)


class Kind(Struct, frozen=True, kw_only=True):
    """How the events of one kind are shown.

    The texts with braces are filled in by `fill` in wording/events.py, which lists the names.
    """

    # An edit is shown as a difference of its two values. The digest has a part for each group.
    group: Literal["edit", "page", "fault"]
    label: str  # on the review page
    short_label: str = ""  # in the digest, where it is not `label`
    noun: str = ""  # by which the digest's opening counts them, if it does
    tone: Literal["info", "good", "warning", "bad"]  # its colour, everywhere
    icon: str  # one of those in web/templates/icons.html
    headline: str  # its line in a terminal, a message, the feed and the mirror's commits
    summary: str = ""  # after the digest's label, where it is not the headline from its colon on
    subject: str = "{title}"  # after the review page's label, unless it has a `cause`
    detail: str = "{text}"  # under that subject
    aside: str = ""  # under that detail, on the event's own page
    has_page: bool = True  # whether its `doc_id` leads to a page that was read
    in_mirror: bool = True  # whether the mirror's commit messages list it
    listed_as: Literal["new", "missing"] | None = None  # under `pages` in the digest's JSON


# A row raises nothing. Events are made in sitewide/: events.py, transitions.py and faults.py.
KINDS: dict[str, Kind] = {
    "changed": Kind(
        group="edit",
        label="Changed",
        tone="info",
        icon="changed",
        headline="{region}: {before} → {after}",
    ),
    "added": Kind(
        group="edit",
        label="Added",
        tone="good",
        icon="plus",
        headline="{region}: added {after}",
    ),
    "removed": Kind(
        group="edit",
        label="Removed",
        tone="warning",
        icon="minus",
        headline="{region}: removed {before}",
    ),
    "page_new": Kind(
        group="page",
        label="New page",
        short_label="New",
        noun="new page",
        tone="good",
        icon="page",
        headline="New page: {title}",
        detail="{below_title}",
        listed_as="new",
    ),
    "page_missing": Kind(
        group="page",
        label="Missing page",
        short_label="Missing",
        noun="missing page",
        tone="warning",
        icon="gone",
        headline="Missing page: {title} ({reason})",
        detail="{Reason}",
        aside="{previous_text}",
        listed_as="missing",
    ),
    "page_moved": Kind(
        group="page",
        label="Moved page",
        short_label="Moved",
        noun="moved page",
        tone="info",
        icon="arrow",
        headline="Moved page: now at {value}",
        subject="{path}",
        detail="Now at {new_path}",
        listed_as="missing",
    ),
    "page_restored": Kind(
        group="page",
        label="Page is back",
        short_label="Back",
        noun="restored page",
        tone="good",
        icon="page",
        headline="Page is back: {title}",
        detail="{below_title}",
    ),
    "link_broken": Kind(
        group="page",
        label="Broken link",
        noun="broken link",
        tone="warning",
        icon="link",
        headline="Broken link: {value}",
        subject="{path}",
        has_page=False,
        in_mirror=False,
    ),
    "redesigned": Kind(
        group="page",
        label="Redesign",
        noun="redesign",
        tone="info",
        icon="globe",
        headline="Redesign: {value}",
        subject="The site's template was replaced",
        has_page=False,
    ),
    "certificate_expiring": Kind(
        group="page",
        label="Certificate",
        noun="expiring certificate",
        tone="warning",
        icon="alert",
        headline="Expiring: {value}",
        subject="It expires within 14 days",
        has_page=False,
        in_mirror=False,
    ),
    "fault": Kind(
        group="fault",
        label="Fault",
        noun="fault",
        tone="bad",
        icon="alert",
        headline="Fault{in_region} ({cause}): {explanation}",
        in_mirror=False,
    ),
    "recovered": Kind(
        group="fault",
        label="Recovered",
        tone="good",
        icon="check",
        headline="Recovered{in_region} from {cause}",
        summary="{Region} can be read again, after {cause}",
        detail="Was: {text}",
        in_mirror=False,
    ),
}
EDIT_KINDS = tuple(name for name, kind in KINDS.items() if kind.group == "edit")

# Decoding, filters and schemas take the names from the table. A type checker cannot read it.
if TYPE_CHECKING:
    EventKind = str
else:
    EventKind = Literal[*KINDS]


class Event(Struct, frozen=True, kw_only=True):
    """Something that sitewatch tells of. docs/events.md explains each field."""

    id: str = ""  # given by the store, and the same in every delivery
    site: str  # the site's name
    kind: EventKind  # a key of KINDS
    source_url: str  # the exact address that was read
    region: str  # a region's name, or else the place on the page, such as "Pricing › Team"
    previous_value: str | None = None  # what differs, in full; None on a side that has nothing
    current_value: str | None = None  # the same, as it is now
    observed_at: str  # when the new value was read: UTC, ISO 8601 with milliseconds
    previous_observed_at: str | None = None  # when the old value was last confirmed
    layer: Layer = "site"  # whether it concerns the product, the message or the site itself
    evidence_ref: str | None = None  # the capture that shows the new value
    previous_evidence_ref: str | None = None  # the capture that shows the old one
    confidence: Confidence = "anchored"  # "positional" if only its position found the place
    decision: str | None = None  # the region's `decision`: what its reader may have to change
    previous_amount: str | None = None  # a decimal, for a price or a value that is one number
    current_amount: str | None = None  # the same, as it is now
    currency: str | None = None  # as the page writes it
    pages: tuple[str, ...] | None = None  # every URL, when one edit appeared on many pages
    cause: Cause | None = None  # a fault's code
    muted: str | None = None  # why it is noise; a muted event is stored, and never sent
    reason: MissingReason | None = None  # why a page is missing
    doc_id: str | None = None  # the page's id
    selector: str | None = None  # a CSS selector of the passage, for an `ignore` rule
    priority: Priority = "normal"  # it orders and filters, and never mutes
    conclusion: str | None = None  # what it comes to, such as "61 of 61 pages are now noindex"
    aspect: Aspect | None = None  # what an edit is to: the text, the metadata, a link...
    follows: str | None = None  # for an echo, which is muted: the id of the event that it repeats
    muted_evidence: str | None = None  # what the page's past adds to the reason in `muted`
    availability: Availability | None = None  # for a change of stock: the state after it
    screenshot_ref: str | None = None  # the picture of the page as it is
    previous_screenshot_ref: str | None = None  # and as it was
    areas: tuple[Area, ...] | None = None  # where the change is on the first of these
    previous_areas: tuple[Area, ...] | None = None  # and on the second
    model_verdict: ModelVerdict | None = None  # if a language model was to hold it against `focus`
    model_reason: str | None = None  # that model's own words for why it raised the priority
