"""Reading one TOML table against its keys, with errors that say where the mistake is."""

from collections.abc import Iterable
from typing import Any

from sitewatch.config import keys
from sitewatch.config.keys import Key
from sitewatch.config.values import nearest
from sitewatch.errors import ConfigError, UsageError

_HOMES: dict[str, Iterable[str]] = {
    "under [[site]], above any [[site.region]] or [[site.page]]": keys.SITE_KEYS,
    "under [[site.region]]": keys.REGION_KEYS,
    "under [[site.page]]": keys.PAGE_KEYS,
    "under [[route]]": keys.ROUTE_KEYS,
    "under [mirror]": keys.MIRROR_KEYS,
    "at the top of the file, above every table": keys.TOP_KEYS,
    "below its site, as [[site.region]]": ["region"],
}
# Words that other tools use, which spelling alone would not lead to ours.
_SYNONYMS = {
    "selector": ("css", "select"),
    "depth": ("max_depth",),
    "limit": ("max_pages",),
    "interval": ("quick_every",),
    "every": ("quick_every",),
    "start_url": ("url",),
    "url": ("page", "match", "webhook", "remote"),
    "path": ("page", "match"),
    "jmespath": ("json",),
}


def mistake(where: str, key: str, problem: object) -> ConfigError:
    return ConfigError(f"{where}, key `{key}`: {problem}")


def read_table(
    table: object, known: dict[str, Key], where: str, nested: tuple[str, ...] = ()
) -> dict[str, Any]:
    """The table's values by lower-case key. Those in `nested` are passed through unread."""
    if not isinstance(table, dict):
        raise ConfigError(f"{where}: write it as one table, with single brackets.")
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.lower()
        if key in values:
            raise mistake(where, key, "It is there twice, in different letter case. Keep one.")
        if key not in known and key not in nested:
            raise ConfigError(f"{where}: unknown key {written!r}. {_advice(key, known, nested)}")
        try:
            values[key] = value if key in nested else known[key].kind.read(value)
        except UsageError as error:
            raise mistake(where, key, error) from None
    for key, about in known.items():
        if about.required and key not in values:
            raise ConfigError(f"{where}: the key `{key}` is missing. Add it. {about.meaning}")
    return values


def each_table(tables: object, header: str, where: str) -> list[tuple[dict[str, Any], str]]:
    """Each table of a `[[header]]` list, with words that say where it is."""
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ConfigError(f"{where}: start each {header} with [[{header}]], in double brackets.")
    noun = header.rpartition(".")[2]
    return [
        (table, f"{where}, {noun} {_label(table, noun, n)}") for n, table in enumerate(tables, 1)
    ]


def _label(table: dict[str, Any], noun: str, number: int) -> str:
    if isinstance(name := table.get("name") or table.get("match"), str):
        return repr(name)
    # Only a site's plain address is shown: any other may hold a password or token.
    url = table.get("url")
    plain = noun == "site" and isinstance(url, str) and "@" not in url and "?" not in url
    return f"{number} ({url!r:.100})" if plain else str(number)


def _advice(key: str, known: dict[str, Key], nested: tuple[str, ...]) -> str:
    right = [*known, *nested]
    synonym = next((word for word in _SYNONYMS.get(key, ()) if word in right), None)
    near = synonym or nearest(key, right)
    home = next((home for home, there in _HOMES.items() if key in there), None)
    advice = [f"Did you mean `{near}`?"] if near else []
    advice += [f"`{key}` belongs {home}."] if home else []
    return " ".join(advice) or f"The keys here are: {', '.join(right)}."
