"""Changes of a page that say no more than a region already has."""

import re
from collections.abc import Sequence

from sitewatch.content.amounts import amounts_of
from sitewatch.content.page.sections import SEPARATOR
from sitewatch.content.readings import Reading
from sitewatch.content.regions.text import sentences_of
from sitewatch.content.values import Change


def without_repeats(
    changes: Sequence[Change],
    named: Sequence[Change],
    before: Sequence[Reading] = (),
    after: Sequence[Reading] = (),
) -> list[Change]:
    """For the regions that share a sentence with other text, or that lie outside the text."""
    rest = list(changes)
    edits = {edit.region: edit for edit in named}
    for old, new in zip(before, after, strict=False):
        if old.shared is not None and new.shared is not None:
            rest = _outside(rest, edits.pop(new.name, None), old, new)
    for edit in edits.values():
        if repeat := next((change for change in rest if _repeats(change, edit)), None):
            rest.remove(repeat)
    return rest


def _outside(rest: list[Change], edit: Change | None, old: Reading, new: Reading) -> list[Change]:
    """A change may give a whole sentence, or a part of it that other places can have too."""
    explained = [change for change in rest if _is_explained(change, edit, old, new)]
    was, now = _keys(old.shared or ()), _keys(new.shared or ())
    repeats = [change for change in explained if _lies_in(change, was, now)]
    if not repeats and any(new.beside):
        parts = [
            change
            for change in explained
            if (now - was and _is_part(change, was, now)) or (edit and _repeats(change, edit))
        ]
        parts.sort(key=lambda change: new.lead.rfind(change.region.rpartition(SEPARATOR)[2]))
        repeats = parts[-max(1, len(now - was)) :]
    dropped = set(map(id, repeats))
    return [change for change in rest if id(change) not in dropped]


def _keys(lines: Sequence[str]) -> set[str]:
    return {_key(sentence) for sentence in sentences_of(lines)}


def _key(text: str | None) -> str:
    return re.sub(r"[\s.,|]", "", text or "")


def _lies_in(change: Change, was: set[str], now: set[str]) -> bool:
    sides = ((change.previous_value, was), (change.current_value, now))
    return all(_keys((value or "").splitlines()) <= keys for value, keys in sides)


def _is_part(change: Change, was: set[str], now: set[str]) -> bool:
    first_variant = (change.current_value or "").partition(" or ")[0]
    sides = ((_key(change.previous_value), was), (_key(first_variant), now))
    return all(any(part in sentence for sentence in sentences) for part, sentences in sides)


def _is_explained(change: Change, edit: Change | None, old: Reading, new: Reading) -> bool:
    if old.is_empty or new.is_empty:
        return False
    is_rest_the_same = _key("".join(old.beside)) == _key("".join(new.beside))
    return is_rest_the_same or (edit is not None and _repeats(change, edit))


def _repeats(change: Change, edit: Change) -> bool:
    was, now = _key(edit.previous_value), _key(edit.current_value)
    before, after = _key(change.previous_value), _key(change.current_value)
    if was in before and now in after and before.replace(was, "") == after.replace(now, ""):
        return True
    is_same_move = None not in amounts_of(edit) and amounts_of(edit) == amounts_of(change)
    return is_same_move and re.sub(r"\d", "", before) == re.sub(r"\d", "", after)
