"""Mutes what only slides across the scroll limit, when an endless feed gains or loses an entry."""

from collections import Counter

from msgspec.structs import replace

from sitewatch.content import Change

_AT_THE_LIMIT = "at the scroll limit of an endless page"
_MOST_LINES_BELOW = 10  # a feed, such as "Loading more…"


def with_ends_muted(
    changes: tuple[Change, ...], before: str, after: str, *, was_cut: bool, is_cut: bool
) -> tuple[Change, ...]:
    """The changes, with those muted that only add to or take from a text that was cut there."""
    lost, gained = _ends(before.splitlines(), after.splitlines())

    def is_at_the_limit(change: Change) -> bool:
        if change.kind == "removed":
            return is_cut and not gained and _is_within(change.previous_value, lost)
        is_added = change.kind == "added" and was_cut and not lost
        return is_added and _is_within(change.current_value, gained)

    return tuple(
        replace(change, muted=change.muted or _AT_THE_LIMIT) if is_at_the_limit(change) else change
        for change in changes
    )


def _ends(before: list[str], after: list[str]) -> tuple[str, str]:
    """What each text has after the last entry that both show, less what stands below the feed."""
    below = 0
    while below < min(len(before), len(after)) and before[-1 - below] == after[-1 - below]:
        below += 1
    old, new = before[: len(before) - below], after[: len(after) - below]
    in_old, in_new = Counter(old), Counter(new)
    last = next((line for line in reversed(old) if in_old[line] == in_new[line] == 1), None)
    if last is None or below > _MOST_LINES_BELOW:
        return "", ""
    lost, gained = before[old.index(last) + 1 :], after[new.index(last) + 1 :]
    # Entries end alike, as in "Read more". The shorter end is then a part of the longer.
    if len(lost) == len(gained):
        return "", ""
    return (" ".join(lost), "") if len(lost) > len(gained) else ("", " ".join(gained))


def _is_within(value: str | None, end: str) -> bool:
    return bool(value and end) and all(line in end for line in (value or "").splitlines())
