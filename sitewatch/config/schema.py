"""The JSON Schema of sitewatch.toml, for editors."""

from datetime import timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import fields

from sitewatch.config import keys
from sitewatch.config.keys import Key
from sitewatch.config.model import Config, Mirror, PageOverride, Region, Route, Site
from sitewatch.config.units import format_duration

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def config_schema() -> dict[str, Any]:
    """Made from the tables that validate the file, and the defaults of the types that hold it."""
    region = _table(keys.REGION_KEYS, Region)
    region["oneOf"] = [{"required": [locator]} for locator in keys.LOCATORS]
    route = _table(keys.ROUTE_KEYS, Route)
    route["anyOf"] = [{"required": ["to"]}, {"required": ["webhook"]}]
    site = _table(
        keys.SITE_KEYS,
        Site,
        region=_list("Values that are followed by name.", region),
        page=_list("Rules for some pages only.", _table(keys.PAGE_KEYS, PageOverride)),
    )
    whole = _table(
        keys.TOP_KEYS,
        Config,
        defaults={"description": "Keys for every site.", **_table(keys.DEFAULT_KEYS, Site)},
        site=_list("The sites to watch.", site),
        route=_list("Where events are sent.", route),
        mirror={"description": "A git copy of the pages.", **_table(keys.MIRROR_KEYS, Mirror)},
    )
    return {"$schema": DIALECT, "title": "sitewatch.toml", **whole}


def _list(meaning: str, item: dict[str, Any]) -> dict[str, Any]:
    return {"description": meaning, "type": "array", "items": item}


def _table(known: dict[str, Key], model: type[Struct], **nested: Any) -> dict[str, Any]:
    defaults = {field.name: field.default for field in fields(model)}
    return {
        "type": "object",
        "properties": {name: _key(key, defaults[name]) for name, key in known.items()} | nested,
        "required": [name for name, key in known.items() if key.required],
        "additionalProperties": False,
    }


def _key(key: Key, default: object) -> dict[str, Any]:
    if isinstance(default, timedelta):
        default = format_duration(default)
    shown = {"default": default} if isinstance(default, str | int | float) else {}
    return {"description": key.meaning, **key.kind.schema, **shown}
