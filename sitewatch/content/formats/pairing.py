"""Which item of one list is which item of another."""

import json
import re
from itertools import zip_longest
from typing import Any

from sitewatch.content.formats.lines import edited_lines

Pair = tuple[int | None, int | None]

_NAMES = ("name", "@name", "title", "label", "headline", "plan")
_IDS = ("id", "@id", "guid", "uuid", "sku", "slug", "key", "code", *_NAMES, "url", "loc", "@type")
_MEASURE = re.compile(r"price|amount|cost|count|position|rank|index|order", re.IGNORECASE)
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True)


def written(value: Any) -> str:
    """The same for the same value, whatever the order of its keys."""
    return _ENCODER.encode(value)


def field_of(item: Any, key: str) -> str | None:
    value = item.get(key) if isinstance(item, dict) else None
    if isinstance(value, list) and len(value) == 1:  # as an XML element's child is
        value = value[0]
    return str(value) if type(value) in (str, int) else None


def label_of(item: Any, key: str | None) -> str | None:
    """What a person would call an item, such as `name=Team`."""
    for name in (*_NAMES, *([key] if key else _IDS)):
        if value := field_of(item, name):
            return f"{name}={value[:80]}"
    return None


def identity_key(old: list[Any], new: list[Any]) -> str | None:
    """The field that tells the items apart, and by which most of them are found again."""
    if not (old and new and isinstance(old[0], dict)) or len(old) == len(new) == 1:
        return None
    others = [key for key in old[0] if key not in _IDS and not _MEASURE.search(key)]
    best, most = None, 0
    for keys in ([key for key in _IDS if key in old[0]], others[:20]):
        for key in keys:
            if most == min(len(old), len(new)):
                break
            was, now = ({field_of(item, key) for item in side} - {None} for side in (old, new))
            if (len(was), len(now)) == (len(old), len(new)) and len(was & now) > most:
                best, most = key, len(was & now)
        if best:
            break
    return best


def pairs_by_key(old: list[Any], new: list[Any], key: str) -> list[Pair]:
    places = {field_of(item, key): at for at, item in enumerate(old)}
    pairs: list[Pair] = [(places.pop(field_of(item, key), None), at) for at, item in enumerate(new)]
    return pairs + [(at, None) for at in places.values()]


def pairs_by_value(old: list[Any], new: list[Any]) -> list[Pair]:
    """Equal items wherever they are, and then those that took each other's place."""
    before, after = list(map(written, old)), list(map(written, new))
    edits = edited_lines(before, after)
    left: dict[str, list[int]] = {}
    for was, _ in reversed(edits):
        for at in reversed(range(was.start, was.stop)):
            left.setdefault(before[at], []).append(at)
    arrivals = (at for _, now in edits for at in range(now.start, now.stop))
    moved = {at: left[after[at]].pop() for at in arrivals if left.get(after[at])}
    taken = set(moved.values())
    pairs: list[Pair] = [(was, now) for now, was in moved.items()]
    for was, now in edits:
        gone = [at for at in range(was.start, was.stop) if at not in taken]
        come = [at for at in range(now.start, now.stop) if at not in moved]
        if len(gone) == len(come):
            pairs += zip(gone, come, strict=True)
        else:
            pairs += [*zip_longest(gone, []), *zip_longest([], come)]
    return pairs
