"""A person's line on an event or a layer."""

from msgspec import Struct

from sitewatch.vocabulary import Layer


class Note(Struct, frozen=True, kw_only=True):
    id: int | None = None  # given by the store
    event_id: str | None = None  # None for a note on the whole layer
    layer: Layer
    text: str
    written_at: str
