"""Bytes to sections to changes. Pure: no Scrapy, SQL, network or clock."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sitewatch.content.readings import Metadata
from sitewatch.content.values import (
    ROTATING,
    Capture,
    Change,
    Comparison,
    Document,
    Judgement,
    Memory,
    MutedPassage,
    NotADocument,
    Section,
    Sighting,
    Unreadable,
    Version,
)

if TYPE_CHECKING:
    from sitewatch.content.extraction import cut_sections, extract, hash_sections, normalize
    from sitewatch.content.fingerprints import fingerprint
    from sitewatch.content.judging import judge
    from sitewatch.content.line_diff import line_changes
    from sitewatch.content.markdown import as_markdown, muted_passages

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
    "as_markdown",
    "cut_sections",
    "extract",
    "fingerprint",
    "hash_sections",
    "judge",
    "line_changes",
    "muted_passages",
    "normalize",
]

# Loaded on first use: commands that only read the store need the values, and no parser.
_HOMES = {
    **dict.fromkeys(("cut_sections", "extract", "hash_sections", "normalize"), "extraction"),
    **dict.fromkeys(("as_markdown", "muted_passages"), "markdown"),
    "fingerprint": "fingerprints",
    "judge": "judging",
    "line_changes": "line_diff",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
