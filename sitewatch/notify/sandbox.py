"""Renders a route's template in a process of its own, which has no secrets and can be ended.

Jinja's sandbox keeps a template from Python's objects, but not from `9 ** 9 ** 9`.
"""

import json
import os
import subprocess
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec
from jinja2 import StrictUndefined, Undefined
from msgspec import Struct

from sitewatch.config.templates import Unit, environment

CPU_SECONDS = 3
MAX_MEMORY = 1_000_000_000  # bytes
MAX_OUTPUT = 10_000_000  # characters
_WAIT_SECONDS = 20  # for a system that does not limit CPU time
_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
_SLOT = "\0"  # stands for a value in the output. No template may hold it.


class TemplateFailed(Exception):
    """Its text completes "the template failed: …"."""


class Value(Struct, frozen=True, array_like=True):
    """What one `{{ … }}` gave, not yet escaped."""

    text: str
    json: str  # empty where nothing is to be written


class Rendered(Struct, frozen=True, array_like=True):
    """The author's own text, with a value between each two of its parts."""

    literals: list[str]
    values: list[Value]


class _Order(Struct):
    source: str
    unit: Unit
    names: dict[str, Any]
    cpu_seconds: int


class _Json(str):
    """What `tojson` gives, which must not be encoded again."""


def render(source: str, unit: Unit, names: Mapping[str, Any]) -> list[Rendered]:
    """The output for each unit of `names["alerts"]`, in order. Raises `TemplateFailed`."""
    variables = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=msgspec.json.encode(_Order(source, unit, dict(names), CPU_SECONDS)),
            env=variables | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
            timeout=_WAIT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise TemplateFailed("it took too long") from None
    except OSError as error:
        raise TemplateFailed(f"it could not be run ({error.strerror})") from None
    if done.returncode:
        was_ended = done.returncode < 0
        raise TemplateFailed("it took too long" if was_ended else "it could not be run")
    answer: list[Rendered] | str = msgspec.json.decode(done.stdout, type=list[Rendered] | str)
    if isinstance(answer, str):
        raise TemplateFailed(answer)
    return answer


def _serve() -> None:
    """The child: reads an order, and writes the outputs or why there are none."""
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=_Order)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS takes no limit on memory
            resource.setrlimit(resource.RLIMIT_CPU, (order.cpu_seconds, order.cpu_seconds))
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        answer = msgspec.json.encode(list(_outputs(order)))
    except Exception as error:
        answer = msgspec.json.encode(_explained(error))
    sys.stdout.buffer.write(answer)


def _outputs(order: _Order) -> Iterator[Rendered]:
    values: list[Value] = []
    room = MAX_OUTPUT

    def set_aside(value: Any) -> str:
        nonlocal room
        values.append(_value(value))
        room -= len(values[-1].json)
        return _SLOT

    sandbox = environment(set_aside)
    sandbox.filters["tojson"] = lambda value, indent=None: _Json(_as_json(value, indent))
    template = sandbox.from_string(order.source)
    for names in _names_of_units(order.unit, order.names):
        chunks = []
        for chunk in template.generate(names):
            chunks.append(chunk)
            if (room := room - len(chunk)) < 0:
                raise TemplateFailed(f"it wrote over {MAX_OUTPUT:,} characters")
        yield Rendered("".join(chunks).split(_SLOT), values.copy())
        values.clear()


def _names_of_units(unit: Unit, names: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Where a unit has several alerts or events, `alert` and `event` are its first."""
    alerts = names["alerts"]
    names["events"] = [event for alert in alerts for event in alert["events"]]
    for alert in alerts[:1] if unit == "message" else alerts:
        for event in alert["events"] if unit == "event" else alert["events"][:1]:
            yield names | {"alert": alert, "event": event}


def _value(value: Any) -> Value:
    if type(value) is Undefined:  # an inline `if` without `else`
        return Value("", "")
    if isinstance(value, _Json):
        return Value(str(value), str(value))
    encoded = _as_json(value)
    return Value(_as_text(json.loads(encoded)), encoded)


def _as_json(value: Any, indent: int | None = None) -> str:
    def as_list(other: Any) -> list[Any]:
        if not isinstance(other, Iterator | range | StrictUndefined | type({}.keys())):
            raise TemplateFailed(f"a {type(other).__name__} cannot be written")
        return list(other)  # what is undefined raises its own error

    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=as_list, indent=indent)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return value if isinstance(value, str) else "" if value is None else _as_json(value)


def _explained(error: Exception) -> str:
    reason = "it needs too much memory" if isinstance(error, MemoryError) else str(error)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
    reason = reason[:200].encode(errors="replace").decode()
    return f"line {lines[-1]}: {reason}" if lines else reason


if __name__ == "__main__":
    _serve()
