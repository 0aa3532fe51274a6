"""JSON, compared by value."""

import json
from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any

import msgspec
from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.formats import plain
from sitewatch.content.formats.tree import MAX_DEPTH, TreeDiff, written
from sitewatch.content.html.text import composed
from sitewatch.content.patterns import Patterns
from sitewatch.content.sniffing import Body
from sitewatch.content.values import LONGEST_SUMMARY, Change, Data, Reading, Slot, Unreadable
from sitewatch.content.walls import phrases

_ERROR_KEYS = {"error", "errors", "error_description", "message", "detail", "code", "status"}
_ERROR_KEYS |= {"success", "ok", "statusCode", "timestamp", "path", "request_id", "requestId"}
_MOST_ERRORS = 20  # of a list, searched for one that says "not found"


def parse(text: str) -> Any:
    """Raises ValueError for what is not JSON, and RecursionError past the nesting limit."""
    value = json.loads(text, parse_float=_number, parse_constant=str, strict=False)
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [each for each in level if type(each) in (dict, list)]
        level = [part for each in nests for part in (each.values() if type(each) is dict else each)]
        if not nests:
            break
    else:
        raise RecursionError
    if "\\ud" in text or "\\uD" in text:  # half of a surrogate pair cannot be stored
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return _composed(value) if "\\u" in text or composed(text) != text else value


def _composed(value: Any) -> Any:
    if isinstance(value, dict):
        fields = {composed(key): _composed(each) for key, each in value.items()}
        return fields if len(fields) == len(value) else value  # no key may swallow another
    if isinstance(value, list):
        return list(map(_composed, value))
    return composed(value) if isinstance(value, str) else value


def read(body: Body, rules: PageRules) -> Data:
    try:
        value = parse(body.text)
    except ValueError as error:
        raise body.broken("JSON", str(error)) from None
    except RecursionError:
        raise body.too_deep("JSON", MAX_DEPTH) from None
    not_found = _screen(value)
    text = msgspec.json.format(written(value))
    readings, claimed = _regions(value, rules)
    return Data(
        format="json",
        title=body.name,
        summary=" ".join(text[: 2 * LONGEST_SUMMARY].split()),
        text=text,
        name=body.name,
        content=value,
        readings=readings,
        claimed=frozenset(claimed),
        not_found=not_found,
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    diff = TreeDiff(rules.ignore_order, before.claimed | after.claimed, name=after.title)
    return list(diff.changes(before.content, after.content))


def with_text(data: Data, text: str) -> Data:
    """The document with this text: as JSON if it still is that, or else as lines."""
    try:
        value = parse(text)
    except (ValueError, RecursionError):
        return plain.with_text(data, text)
    claimed = frozenset(_same_slots(data.content, value, data.claimed) if data.claimed else ())
    return replace(data, text=msgspec.json.format(written(value)), content=value, claimed=claimed)


def _same_slots(old: Any, new: Any, slots: frozenset[Slot]) -> Iterator[Slot]:
    """The slots of `new` that have the paths of those `slots` of `old`."""
    keys: Iterable[Any] = ()
    if isinstance(old, dict) and isinstance(new, dict):
        keys = old.keys() & new.keys()
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        keys = range(len(old))
    for key in keys:
        if (id(old), key) in slots:
            yield id(new), key
        yield from _same_slots(old[key], new[key], slots)


def _screen(value: Any) -> bool:
    """Whether it only says "not found". Raises Unreadable if it only reports another error."""
    if not (isinstance(value, dict) and set(value) <= _ERROR_KEYS):
        return False
    if any(phrases.is_headline(each, "not_found") for each in _statements(value)):
        return True
    if value.get("error") or value.get("errors"):
        message = "The server answered with an error in JSON. Open the address to read it."
        raise Unreadable("blocked", message)
    return False


def _statements(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key != "path"]
    if isinstance(value, list):
        for each in value[:_MOST_ERRORS]:
            yield from _statements(each)
    else:
        yield str(value).replace("_", " ")


def _number(numeral: str) -> float:
    """5.0 is 5."""
    number = float(numeral)
    if not isfinite(number):
        raise ValueError(f"{numeral[:20]} is too large a number")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _regions(value: Any, rules: PageRules) -> tuple[tuple[Reading, ...], set[Slot]]:
    readings, claimed = [], set()
    for region in rules.regions:
        from sitewatch.content.regions.jmes import search
        from sitewatch.content.regions.reading import reading_of

        texts, slots = search(region, value) if region.json else ([], set())
        readings.append(reading_of(region, Patterns(rules.ignore_text), texts))
        claimed |= slots
    return tuple(readings), claimed
