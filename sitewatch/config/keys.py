"""What a key is declared with: `Key`, and each kind of value with its reader and JSON Schema.

A reader raises UsageError, and shows the value only if its kind is never a secret.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple, Self, get_args

from msgspec import Struct
from msgspec.structs import fields

from sitewatch.config.secrets import REFERENCE
from sitewatch.config.units import DURATION_PATTERN, SIZE_PATTERN, parse_duration, parse_size
from sitewatch.errors import UsageError

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_HEADER_NAME = r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$"
_MIN_CHANGE = r"^ *([0-9]+(?:\.[0-9]+)?) *(%?) *$"
_AMOUNT = r"^ *-?[0-9]+(?:\.[0-9]+)? *$"
_HARMLESS_HEADER = re.compile(r"accept.*|user-agent|content-type|origin|sec-.*", re.IGNORECASE)
_SECRET_HEADER = re.compile(r"auth|token|key|secret|cookie|sess|pass|sign|cred|jwt|srf", re.I)
_SECRET_VALUE = re.compile(
    r"^(?:bearer|basic|token) |://[^/]*@|(?<![\w+=-])(?=[\w+=-]*\d)[\w+=-]{16}", re.IGNORECASE
)
_TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number with a fraction",
    list: "a list",
    dict: "a table",
}


class Kind(NamedTuple):
    read: Callable[[Any], Any]
    schema: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Key:
    """Marks a field of `model` as a key of the file."""

    kind: Kind
    meaning: str
    page: Literal["replaces", "adds"] | None = None  # what a [[site.page]] may do to it
    derived: bool = False  # it may be left out though its field has no default
    # Whether one of its texts is a secret, by that text's name in a table and the text itself.
    secret: Callable[[str, str], bool] | None = None
    # `keys_of` takes these from the field.
    required: bool = False
    default: object = None

    def without_default(self) -> Self:
        return replace(self, default=None)


def keys_of(model: type[Struct]) -> dict[str, Key]:
    """The keys that a struct declares or inherits, by name."""
    return {
        field.name: replace(key, required=field.required and not key.derived, default=field.default)
        for field in fields(model)
        for key in get_args(field.type)
        if isinstance(key, Key)
    }


def always(label: str, text: str) -> bool:
    """For a key whose every text is a secret."""
    return True


def has_login(label: str, url: str) -> bool:
    return "@" in url


def is_secret_header(header: str, value: str) -> bool:
    if _HARMLESS_HEADER.fullmatch(header):
        return False
    return bool(_SECRET_HEADER.search(header) or _SECRET_VALUE.search(value))


def nearest(word: str, right: Iterable[str]) -> str | None:
    """The right word that a misspelled one is closest to, if any is close."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(right), n=1)), None)


def _expect(value: object, wanted: str, *types: type) -> None:
    # Exact types, since to Python `true` is a number.
    if type(value) not in types:
        raise UsageError(f"Write {wanted}, not {_TYPE_NAMES.get(type(value), 'a date or time')}.")


def text(
    check: Callable[[str], object] | None = None, *, one_line: bool = True, strip: bool = True
) -> Kind:
    """Text that is not empty, and that `check` does not refuse."""

    def read(value: Any) -> str:
        _expect(value, "text in quotes", str)
        if not value.strip():
            raise UsageError("It is empty. Give it a value, or leave it out.")
        if one_line and _CONTROL.search(value.strip()):
            raise UsageError("It holds a line break or control character. Take that out.")
        kept: str = value.strip() if strip else value
        if check:
            check(kept)
        return kept

    return Kind(read, {"type": "string", "minLength": 1})


def many(item: Kind) -> Kind:
    """A list, read as a tuple without repeats. One item may stand alone."""

    def read(value: Any) -> tuple[Any, ...]:
        _expect(value, 'a list such as ["a", "b"]', list, str)
        return tuple(dict.fromkeys(map(item.read, [value] if type(value) is str else value)))

    return Kind(read, {"anyOf": [{"type": "array", "items": item.schema}, item.schema]})


def choice(literal: object) -> Kind:
    """One of the words of a `Literal`, in any letter case."""
    options: tuple[str, ...] = get_args(literal)
    listed = ", ".join(f'"{option}"' for option in options)

    def read(value: Any) -> str:
        _expect(value, f"one of {listed}", str)
        if (word := str(value).strip().lower()) in options:
            return word
        guess = f' Did you mean "{near}"?' if (near := nearest(word, options)) else ""
        raise UsageError(f"{value!r} is not one of {listed}.{guess}")

    return Kind(read, {"enum": list(options)})


def whole(least: int, most: int) -> Kind:
    def read(value: Any) -> int:
        _expect(value, "a whole number", int)
        _within(value, least, most)
        return int(value)

    return Kind(read, {"type": "integer", "minimum": least, "maximum": most})


def seconds(least: float, most: float) -> Kind:
    """A number of seconds, or a duration."""

    def read(value: Any) -> float:
        has_unit = type(value) is str and value.strip()[-1:].isalpha()
        amount: float = parse_duration(value).total_seconds() if has_unit else value
        _expect(amount, "a number of seconds", int, float)
        _within(amount, least, most)
        return amount

    number = {"type": "number", "minimum": least, "maximum": most}
    return Kind(read, {"anyOf": [number, DURATION.schema]})


def _within(value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise UsageError(f"{value} is out of range. Write a number from {least:,} to {most:,}.")


def _flag(value: Any) -> bool:
    _expect(value, "true or false, without quotes", bool)
    return bool(value)


def _duration(value: Any) -> timedelta:
    _expect(value, 'a duration such as "90s", "15m", "1h" or "7d"', str)
    return parse_duration(value)


def _retention(value: Any) -> timedelta | None:
    if str(value).strip().lower() == "forever":
        return None
    try:
        return _duration(value)
    except UsageError as error:
        raise UsageError(f'{error} To keep everything, write "forever".') from None


def _size(value: Any) -> int:
    _expect(value, 'a size such as "20MB"', str, int)
    size: int = parse_size(value) if type(value) is str else value
    if size < 1:
        raise UsageError('No page is that small. Write a size such as "20MB".')
    return size


def _min_change(value: Any) -> str:
    _expect(value, 'an amount such as "10" or "5%"', str, int, float)
    if not (amount := re.match(_MIN_CHANGE, str(value))):
        raise UsageError(f'{value!r} is not an amount. Write it like "10", "0.5" or "5%".')
    return amount[1] + amount[2]


def _amount(value: Any) -> str:
    """As a decimal string. A float gives the digits that were typed, not its binary value."""
    _expect(value, 'a number such as 200 or "19.99"', str, int, float)
    digits = value if type(value) is str else format(Decimal(str(value)), "f")
    if not re.match(_AMOUNT, digits):
        raise UsageError(
            f'{value!r} is not a number. Write it like 1200 or "19.99", with no currency or comma.'
            " The currency has a key of its own."
        )
    return digits.strip()


def check_references(value: str) -> None:
    if "${" in REFERENCE.sub("", value):
        raise UsageError("Write a reference as ${NAME}, with letters, digits and _ in the name.")


def _headers(value: Any) -> dict[str, str]:
    _expect(value, 'a table such as { Accept-Language = "en" }', dict)
    for name, content in value.items():
        if not re.fullmatch(_HEADER_NAME, name):
            raise UsageError(
                "A header's name holds a space, colon, line break or other character that HTTP "
                'forbids. Write each header as Name = "value".'
            )
        if type(content) is not str or _CONTROL.search(content):
            raise UsageError(f"Write the value of {name} in quotes, without line breaks.")
        check_references(content)
    return {name: content.strip() for name, content in value.items()}


FLAG = Kind(_flag, {"type": "boolean"})
DURATION = Kind(_duration, {"type": "string", "pattern": DURATION_PATTERN})
RETENTION = Kind(_retention, {"anyOf": [DURATION.schema, {"const": "forever"}]})
SIZE = Kind(_size, {"type": ["string", "integer"], "pattern": SIZE_PATTERN, "minimum": 1})
MIN_CHANGE = Kind(_min_change, {"type": ["string", "number"], "pattern": _MIN_CHANGE, "minimum": 0})
AMOUNT = Kind(_amount, {"type": ["string", "number"], "pattern": _AMOUNT})
HEADERS = Kind(
    _headers,
    {
        "type": "object",
        "propertyNames": {"pattern": _HEADER_NAME},
        "additionalProperties": {"type": "string"},
    },
)
