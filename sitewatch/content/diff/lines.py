"""Two texts compared by line, and a difference as a Change."""

from collections.abc import Sequence

from sitewatch.content.diff.matching import equal_pairs, gaps
from sitewatch.content.values import Change
from sitewatch.vocabulary import Confidence, Layer

Span = tuple[slice, slice]  # a stretch of the old sequence, and what stands for it in the new

REORDERED = "only the order changed (`ignore_order`)"


def value_change(
    region: str,
    previous: str | None,
    current: str | None,
    layer: Layer = "message",
    confidence: Confidence = "anchored",
) -> Change:
    return Change(
        kind="added" if previous is None else "removed" if current is None else "changed",
        region=region,
        place=region,
        previous_value=previous,
        current_value=current,
        layer=layer,
        confidence=confidence,
    )


def edited_lines(before: Sequence[str], after: Sequence[str]) -> list[Span]:
    """Each run of items that differs, as a slice of either side."""
    return [
        (slice(gone.start, gone.stop), slice(come.start, come.stop))
        for gone, come in gaps(equal_pairs(before, after), len(before), len(after))
        if gone or come
    ]


def line_changes(region: str, before: str, after: str) -> Change | None:
    """The lines that differ as one change, or None if only spacing does.

    Order counts, since a rule of robots.txt belongs to the crawler named above it.
    """
    old, new = (
        [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        for text in (before, after)
    )
    if old == new:
        return None
    edits = edited_lines(old, new)
    gone = "\n".join(line for was, _ in edits for line in old[was])
    come = "\n".join(line for _, now in edits for line in new[now])
    if gone == come:  # a move shows only among its neighbours
        (first, _), (last_old, last_new) = edits[0], edits[-1]
        start = max(first.start - 1, 0)
        gone, come = "\n".join(old[start : last_old.stop]), "\n".join(new[start : last_new.stop])
    return value_change(region, gone or None, come or None, "site")
