"""The JSON Schema of sitewatch.toml, for editors."""

from datetime import timedelta
from typing import Any

from sitewatch.config import model
from sitewatch.config.keys import Key
from sitewatch.config.login import LOGIN_KEYS
from sitewatch.config.units import format_duration

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def config_schema() -> dict[str, Any]:
    """The schema, made from the same declarations that validate the file."""
    region = _table(model.REGION_KEYS)
    region["oneOf"] = [{"required": [locator]} for locator in model.LOCATORS]
    route = _table(model.ROUTE_KEYS)
    route["anyOf"] = [{"required": ["to"]}, {"required": ["webhook"]}]
    site = _table(
        model.SITE_KEYS,
        login={"description": "How to sign in.", **_table(LOGIN_KEYS)},
        region=_list("Values that are followed by name.", region),
        page=_list("Rules for some pages only.", _table(model.PAGE_KEYS)),
    )
    whole = _table(
        model.TOP_KEYS,
        defaults={"description": "Keys for every site.", **_table(model.DEFAULT_KEYS)},
        site=_list("The sites to watch.", site),
        route=_list("Where events are sent.", route),
        mirror={"description": "A git copy of the pages.", **_table(model.MIRROR_KEYS)},
        model={"description": "An optional language model.", **_table(model.MODEL_KEYS)},
    )
    return {"$schema": DIALECT, "title": "sitewatch.toml", **whole}


def _list(meaning: str, item: dict[str, Any]) -> dict[str, Any]:
    return {"description": meaning, "type": "array", "items": item}


def _table(known: dict[str, Key], **nested: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: _key(key) for name, key in known.items()} | nested,
        "required": [name for name, key in known.items() if key.required],
        "additionalProperties": False,
    }


def _key(key: Key) -> dict[str, Any]:
    default = format_duration(key.default) if isinstance(key.default, timedelta) else key.default
    shown = {"default": default} if isinstance(default, str | int | float) else {}
    return {"description": key.meaning, **key.kind.schema, **shown}
