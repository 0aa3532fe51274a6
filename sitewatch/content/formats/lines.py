"""Two sequences aligned, and a difference as a Change."""

from collections.abc import Iterator, Sequence

from sitewatch.content.values import Change
from sitewatch.vocabulary import Confidence, Layer

Edit = tuple[slice, slice]  # a stretch of the old sequence, and what stands for it in the new

REORDERED = "only the order changed (`ignore_order`)"

# Aligning costs about the length times the distance.
_MAX_EFFORT = 2_000_000_000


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
    edits, old, new = [], 0, 0
    for was, now in (*_matches(before, after), (len(before), len(after))):
        if was > old or now > new:
            edits.append((slice(old, was), slice(new, now)))
        old, new = was + 1, now + 1
    return edits


def _matches(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of the lines that stayed."""
    from rapidfuzz.distance import Levenshtein

    # Without the lines that only one side has, the two are usually the same.
    codes = {line: code for code, line in enumerate(set(before).intersection(after))}
    old, new = ([at for at, line in enumerate(side) if line in codes] for side in (before, after))
    left, right = [codes[before[at]] for at in old], [codes[after[at]] for at in new]
    furthest = _MAX_EFFORT // (len(left) + len(right) + 1)
    distance = Levenshtein.distance(left, right, score_cutoff=furthest, score_hint=64)
    if distance <= furthest:
        for block in Levenshtein.editops(left, right, score_hint=distance).as_matching_blocks():
            stayed = old[block.a : block.a + block.size], new[block.b : block.b + block.size]
            yield from zip(*stayed, strict=True)
