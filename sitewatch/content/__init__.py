"""Bytes to sections to changes. Pure: no Scrapy, SQL, network or clock."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sitewatch.content.values import (
    ROTATING,
    Capture,
    Change,
    Comparison,
    Document,
    Judgement,
    Memory,
    Metadata,
    MutedPassage,
    NotADocument,
    Section,
    Sighting,
    Unreadable,
    Version,
    Wall,
)

if TYPE_CHECKING:
    from sitewatch.content.diff.lines import line_changes
    from sitewatch.content.extraction import extract, hash_sections, normalize
    from sitewatch.content.fingerprints import fingerprint
    from sitewatch.content.judging import judge
    from sitewatch.content.markdown import as_markdown
    from sitewatch.content.muted_parts import muted_passages
    from sitewatch.content.sections import cut_sections
    from sitewatch.content.unread import reads_the_same
    from sitewatch.content.walls import screen

__all__ = [
    "ROTATING",
    "Capture",
    "Change",
    "Comparison",
    "Document",
    "Judgement",
    "Memory",
    "Metadata",
    "MutedPassage",
    "NotADocument",
    "Section",
    "Sighting",
    "Unreadable",
    "Version",
    "Wall",
    "as_markdown",
    "cut_sections",
    "extract",
    "fingerprint",
    "hash_sections",
    "judge",
    "line_changes",
    "muted_passages",
    "normalize",
    "reads_the_same",
    "screen",
]

# Loaded on first use: the parsers take six times as long to import as the values, which are all
# that a check with nothing new, or a command that reads the store, needs.
_HOMES = {
    **dict.fromkeys(("extract", "hash_sections", "normalize"), "extraction"),
    "as_markdown": "markdown",
    "cut_sections": "sections",
    "fingerprint": "fingerprints",
    "judge": "judging",
    "line_changes": "diff.lines",
    "muted_passages": "muted_parts",
    "reads_the_same": "unread",
    "screen": "walls",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
