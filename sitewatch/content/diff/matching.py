"""Which items of two sequences are the same, and which stand in for each other."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

Pair = tuple[int | None, int | None]

_MAX_EFFORT = 2_000_000_000  # aligning costs about the length times the distance
_ALIKE = 50  # per cent: unrelated lines of one language reach about 40
_MOST_COMPARISONS = 10_000  # for one gap; a larger one is paired by position or not at all


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of each key that both sides have exactly once. None is no key."""
    old_counts, new_counts = Counter(old), Counter(new)
    where = {key: at for at, key in enumerate(new) if new_counts[key] == 1 and key is not None}
    return [(at, where[key]) for at, key in enumerate(old) if key in where and old_counts[key] == 1]


def in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of the pairs that rises on both sides."""
    tails: list[int] = []
    last: list[int] = []
    links: list[int] = []
    for at, (_, position) in enumerate(pairs):
        length = bisect_left(tails, position)
        links.append(last[length - 1] if length else -1)
        tails[length : length + 1], last[length : length + 1] = [position], [at]
    run, at = [], last[-1] if last else -1
    while at >= 0:
        run.append(pairs[at])
        at = links[at]
    return run[::-1]


def equal_pairs(before: Sequence[Hashable], after: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the items that stayed. None did, if two huge sequences are far apart."""
    from rapidfuzz.distance import Levenshtein

    # Without the items that only one side has, the two are usually the same.
    codes = {item: code for code, item in enumerate(set(before).intersection(after))}
    old, new = ([at for at, item in enumerate(side) if item in codes] for side in (before, after))
    left, right = [codes[before[at]] for at in old], [codes[after[at]] for at in new]
    furthest = _MAX_EFFORT // (len(left) + len(right) + 1)
    distance = Levenshtein.distance(left, right, score_cutoff=furthest, score_hint=64)
    if distance > furthest:
        return []
    blocks = Levenshtein.editops(left, right, score_hint=distance).as_matching_blocks()
    return [(old[each.a + at], new[each.b + at]) for each in blocks for at in range(each.size)]


def origins(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new line, the position of the old one that it is or was made from, if any."""
    from rapidfuzz.fuzz import ratio

    def likeness(i: int, j: int) -> float:
        return ratio(old[i], new[j], processor=str.casefold, score_cutoff=_ALIKE)

    same = equal_pairs(old, new)
    pairs: list[Pair] = list(same)
    for gone, come in gaps(same, len(old), len(new)):
        is_line_for_line = len(gone) == len(come)
        pairs += (
            zip(gone, come, strict=True) if is_line_for_line else likeliest(gone, come, likeness)
        )
    found = {j: i for i, j in pairs}
    return [found[j] for j in range(len(new))]


def gaps(pairs: list[tuple[int, int]], old: int, new: int) -> Iterator[tuple[range, range]]:
    """What lies before each of the rising pairs, and after the last."""
    i = j = 0
    for next_i, next_j in (*pairs, (old, new)):
        yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def likeliest(old: range, new: range, likeness: Callable[[int, int], float]) -> list[Pair]:
    """Every position once and in order, paired so that the likenesses add up to the most."""
    if not (old and new) or len(old) * len(new) > _MOST_COMPARISONS:
        if len(old) == len(new):
            return [
                pair
                for i, j in zip(old, new, strict=True)
                for pair in ([(i, j)] if likeness(i, j) > 0 else [(i, None), (None, j)])
            ]
        return [*((i, None) for i in old), *((None, j) for j in new)]
    scores = [[likeness(i, j) for j in new] for i in old]
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for y in reversed(range(len(old))):
        for x in reversed(range(len(new))):
            best[y][x] = max(best[y + 1][x + 1] + scores[y][x], best[y + 1][x], best[y][x + 1])
    pairs: list[Pair] = []
    y = x = 0
    while y < len(old) and x < len(new):
        if scores[y][x] > 0 and best[y][x] == best[y + 1][x + 1] + scores[y][x]:
            pairs.append((old[y], new[x]))
            y, x = y + 1, x + 1
        elif best[y][x] == best[y + 1][x]:
            pairs.append((old[y], None))
            y += 1
        else:
            pairs.append((None, new[x]))
            x += 1
    return [*pairs, *((i, None) for i in old[y:]), *((None, j) for j in new[x:])]
