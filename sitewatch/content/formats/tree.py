"""Two trees of objects and lists compared by value, for JSON, JSON-LD and XML."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec.structs import replace

from sitewatch.content.amounts import with_amounts
from sitewatch.content.diff.lines import REORDERED, edited_lines, value_change
from sitewatch.content.diff.matching import Pair
from sitewatch.content.formats.volatile import Field, bare_address, noise_reason
from sitewatch.content.values import ORDER, Change, Slot
from sitewatch.vocabulary import Confidence, Layer

MAX_DEPTH = 100
_MAX_SINGLE_ITEMS = 20  # more that enter or leave one list make one change

_MOST_KEYS = 20  # of an item, tried for one that tells the items apart
_LONGEST_LABEL = 80  # characters
_PRICE = re.compile(r"price|(?<![a-z])(cost|fee|amount|monthly|yearly)", re.IGNORECASE)
_PRODUCT = re.compile(r"stock|availab|(?<![a-z])(plan|offer|product|sku|tier)", re.IGNORECASE)
_CURRENCY_KEYS = ("priceCurrency", "currency", "currencyCode", "currency_code", "@currency")
_WRAPPERS = ("value", "#text")  # the key above one of these names the field


_NAMES = ("name", "@name", "title", "label", "headline", "plan")
_IDS = ("id", "@id", "guid", "uuid", "sku", "slug", "key", "code", *_NAMES, "url", "loc", "@type")
_MEASURE = re.compile(r"price|amount|cost|count|position|rank|index|order", re.IGNORECASE)
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True)


class Location(NamedTuple):
    """Where a value stands in its tree."""

    path: str
    keys: tuple[str, ...] = ()
    is_anchored: bool = True
    in_list: bool = False
    currency: str | None = None
    beside: tuple[str, ...] = ()  # the keys of the object that holds it


@dataclass
class TreeDiff:
    """Finds the changes between two trees. A `separator` of "/" means that they are XML."""

    ignore_order: bool = False
    claimed: frozenset[Slot] = frozenset()  # on either side
    separator: str = "."
    layer: Layer = "message"
    name: str = "document"  # for a change of the root itself

    def changes(self, old: Any, new: Any, place: Location = Location("")) -> Iterator[Change]:  # noqa: B008
        # In Python, True equals 1.
        if old == new and repr(old) == repr(new):
            return
        if isinstance(old, dict) and isinstance(new, dict):
            yield from self._objects(old, new, place)
        elif isinstance(old, list) and isinstance(new, list):
            yield from self._lists(old, new, place)
        elif (was := self._shown(old)) != (now := self._shown(new)):
            reason = noise_reason(self._field(place), old, new)
            yield replace(self._change(place, was, now), muted=reason)
        elif (was := written(old)) != (now := written(new)):
            yield self._change(place, was, now)

    def _objects(
        self, old: dict[str, Any], new: dict[str, Any], place: Location
    ) -> Iterator[Change]:
        currencies = (_field_of(new, key) for key in _CURRENCY_KEYS if key in new)
        place = place._replace(currency=next(currencies, place.currency))
        keys = tuple({**new, **old})
        for key in keys:
            if self._is_claimed(new if key in new else old, key):
                continue
            path = f"{place.path}{self.separator}{key}" if place.path else key
            inner = place._replace(path=path, keys=(*place.keys, key))
            if key not in _WRAPPERS:
                inner = inner._replace(beside=keys)
            if key in old and key in new:
                yield from self.changes(old[key], new[key], inner)
            else:
                was, now = (self._shown(side[key]) if key in side else None for side in (old, new))
                yield self._change(inner, was, now)

    def _lists(self, old: list[Any], new: list[Any], place: Location) -> Iterator[Change]:
        key = _identity_key(old, new)
        pairs = _pairs_by_key(old, new, key) if key else _pairs_by_value(old, new)
        pairs = [
            (was, now)
            for was, now in pairs
            if not (self._is_claimed(old, was or 0) if now is None else self._is_claimed(new, now))
        ]
        kept = [(was, now) for was, now in pairs if was is not None and now is not None]
        for was, now in kept:
            if old[was] != new[now] or repr(old[was]) != repr(new[now]):
                inner = place if len(old) == len(new) == 1 and self.separator == "/" else None
                inner = inner or _item_place(place, old[was], now, key)
                yield from self.changes(old[was], new[now], inner)
        gone = [old[was] for was, now in pairs if now is None and was is not None]
        come = [new[now] for was, now in pairs if was is None and now is not None]
        yield from self._came_and_went(gone, come, place, key)
        if key:
            is_reordered = kept != sorted(kept)
        else:
            is_reordered = any(written(old[a]) == written(new[b]) for a, b in kept)
        if is_reordered:
            yield self._reordering(old, new, place, key)

    def _came_and_went(
        self, gone: list[Any], come: list[Any], place: Location, key: str | None
    ) -> Iterator[Change]:
        labels = [_label_of(item, key) for item in gone + come]
        if all(labels) and len(labels) <= _MAX_SINGLE_ITEMS:
            for at, item in enumerate(gone + come):
                values = (self._shown(item), None) if at < len(gone) else (None, self._shown(item))
                yield self._change(_item_place(place, item, at, key), *values)
        else:
            was, now = (
                "\n".join(map(self._shown, side)) if side else None for side in (gone, come)
            )
            yield self._change(place, was, now)

    def _reordering(
        self, old: list[Any], new: list[Any], place: Location, key: str | None
    ) -> Change:
        was, now = (
            "\n".join((key and _label_of(item, key)) or self._shown(item) for item in side)
            for side in (old, new)
        )
        region = (place.path or self.name) + ORDER
        change = value_change(region, was, now, self.layer, "positional")
        return replace(change, muted=REORDERED if self.ignore_order else None)

    def _change(self, place: Location, was: str | None, now: str | None) -> Change:
        keys = " ".join(place.keys)
        is_price = bool(_PRICE.search(" ".join(place.keys[-2:])))
        layer = "product" if is_price or _PRODUCT.search(keys) else self.layer
        confidence: Confidence = "anchored" if place.is_anchored else "positional"
        change = with_amounts(value_change(place.path or self.name, was, now, layer, confidence))
        if is_price and (change.previous_amount or change.current_amount):
            return replace(change, currency=change.currency or place.currency)
        return change

    def _field(self, place: Location) -> Field:
        keys = place.keys[1:] if self.separator == "/" else place.keys
        named = tuple(key for key in keys if key not in _WRAPPERS)
        return Field(named, place.beside, place.in_list)

    def _is_claimed(self, holder: Any, key: str | int) -> bool:
        """By a region, as a whole or in all its parts."""
        if not self.claimed or (id(holder), key) in self.claimed:
            return bool(self.claimed)
        value = holder[key]
        if not (value and isinstance(value, dict | list)):
            return False
        keys = value if isinstance(value, dict) else range(len(value))
        return all(self._is_claimed(value, each) for each in keys)

    def _shown(self, value: Any) -> str:
        if self.separator == "/":
            value = _unwrapped(value)
        return value if isinstance(value, str) and value else written(value)


def _item_place(place: Location, item: Any, at: int, key: str | None) -> Location:
    label = _label_of(item, key)
    return place._replace(
        path=f"{place.path}[{label or at}]",
        is_anchored=place.is_anchored and bool(label),
        in_list=True,
    )


def _unwrapped(value: Any) -> Any:
    """XML without the list around each only child."""
    if isinstance(value, list):
        return _unwrapped(value[0]) if len(value) == 1 else list(map(_unwrapped, value))
    return {k: _unwrapped(v) for k, v in value.items()} if isinstance(value, dict) else value


def written(value: Any) -> str:
    """The same for the same value, whatever the order of its keys."""
    return _ENCODER.encode(value)


def _field_of(item: Any, key: str) -> str | None:
    value = item.get(key) if isinstance(item, dict) else None
    if isinstance(value, list) and len(value) == 1:  # as an XML element's child is
        value = value[0]
    return bare_address(str(value)) if type(value) in (str, int) else None


def _label_of(item: Any, key: str | None) -> str | None:
    """What a person would call an item, such as `name=Team`."""
    for name in (*_NAMES, *([key] if key else _IDS)):
        if value := _field_of(item, name):
            return f"{name}={value[:_LONGEST_LABEL]}"
    return None


def _identity_key(old: list[Any], new: list[Any]) -> str | None:
    """The field that tells the items apart, and by which most of them are found again."""
    if not (old and new and isinstance(old[0], dict)) or len(old) == len(new) == 1:
        return None
    others = [key for key in old[0] if key not in _IDS and not _MEASURE.search(key)]
    best, most = None, 0
    for keys in ([key for key in _IDS if key in old[0]], others[:_MOST_KEYS]):
        for key in keys:
            if most == min(len(old), len(new)):
                break
            was, now = ({_field_of(item, key) for item in side} - {None} for side in (old, new))
            if (len(was), len(now)) == (len(old), len(new)) and len(was & now) > most:
                best, most = key, len(was & now)
        if best:
            break
    return best


def _pairs_by_key(old: list[Any], new: list[Any], key: str) -> list[Pair]:
    places = {_field_of(item, key): at for at, item in enumerate(old)}
    pairs: list[Pair] = [
        (places.pop(_field_of(item, key), None), at) for at, item in enumerate(new)
    ]
    return pairs + [(at, None) for at in places.values()]


def _pairs_by_value(old: list[Any], new: list[Any]) -> list[Pair]:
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
