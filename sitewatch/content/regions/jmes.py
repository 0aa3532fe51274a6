"""JMESPath, with the places in the document that a result came from."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from sitewatch.config.model import Region
from sitewatch.content.values import Slot


class _Tracer(TreeInterpreter):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.visited: dict[Slot, Any] = {}

    def visit_field(self, node: Any, value: Any) -> Any:
        found = super().visit_field(node, value)
        self.visited[id(value), node["value"]] = found
        return found

    def visit_index(self, node: Any, value: Any) -> Any:
        found = super().visit_index(node, value)
        if found is not None:
            self.visited[id(value), node["value"] % len(value)] = found
        return found

    def visit_projection(self, node: Any, value: Any) -> Any:
        base = self.visit(node["children"][0], value)
        if isinstance(base, list):
            self.visited.update({(id(base), at): each for at, each in enumerate(base)})
        return super().visit_projection(node, value)


def search(region: Region, document: Any) -> tuple[list[str], set[Slot]]:
    """The region's texts, and the slots that hold them."""
    tracer = _Tracer()
    try:
        result = tracer.visit(jmespath.compile(region.json).parsed, document)
    except (JMESPathError, TypeError, ValueError):  # such as length() of a field that has gone
        return [], set()
    returned = set(map(id, _parts(result)))
    slots = {slot for slot, value in tracer.visited.items() if id(value) in returned}
    for part in _parts(result):
        if isinstance(part, dict | list):
            keys = part if isinstance(part, dict) else range(len(part))
            slots.update((id(part), key) for key in keys)
    values = result if isinstance(result, list) else [result]
    if region.kind == "list" and isinstance(result, dict):
        values = [f"{key}: {_written(value, region)}" for key, value in sorted(result.items())]
    return [_written(value, region) for value in values if value not in (None, [], {})], slots


def _parts(value: Any) -> Iterator[Any]:
    if value is not None:
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _parts(each)


def _written(value: Any, region: Region) -> str:
    if isinstance(value, float) and region.kind in ("price", "number"):
        return format(Decimal(repr(value)), "f").replace(".", region.decimal or ".")
    return (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )
