"""Values from another program's YAML or JSON, which may be of any type."""

from typing import Any


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict | list | set | tuple) else str(value)


def as_texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if (text := as_text(item).strip())]


def as_mapping(value: object) -> dict[str, Any]:
    return {as_text(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def as_text_mapping(value: object) -> dict[str, str]:
    return {key: as_text(item) for key, item in as_mapping(value).items() if item is not None}
