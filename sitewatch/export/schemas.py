"""JSON Schemas of what sitewatch prints and reads, made from the types that hold it."""

from typing import Any

import msgspec

from sitewatch.config.schema import DIALECT, config_schema
from sitewatch.events import Event
from sitewatch.runs.report import Report


def schema_of(name: str) -> dict[str, Any]:
    """The JSON Schema of a `report`, an `event` or the `config`."""
    if name == "config":
        return config_schema()
    root = {"report": Report, "event": Event}[name]
    _, definitions = msgspec.json.schema_components([root])
    for definition in definitions.values():
        require_every_field(definition)
    whole = {"$schema": DIALECT, **definitions.pop(root.__name__), "title": f"sitewatch {name}"}
    return whole | ({"$defs": definitions} if definitions else {})


def require_every_field(definition: dict[str, Any]) -> None:
    """A default in the code does not make a field optional: each is always printed."""
    if "properties" not in definition:  # an area is an array
        return
    definition["required"] = list(definition["properties"])
    for field in definition["properties"].values():
        field.pop("default", None)
