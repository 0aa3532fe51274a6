"""Two sequences aligned, and a difference as a Change."""

from collections.abc import Sequence

from sitewatch.content.diff.matching import equal_pairs, gaps
from sitewatch.content.values import Change
from sitewatch.vocabulary import Confidence, Layer

Edit = tuple[slice, slice]  # a stretch of the old sequence, and what stands for it in the new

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


def edited_lines(before: Sequence[str], after: Sequence[str]) -> list[Edit]:
    return [
        (slice(gone.start, gone.stop), slice(come.start, come.stop))
        for gone, come in gaps(equal_pairs(before, after), len(before), len(after))
        if gone or come
    ]
