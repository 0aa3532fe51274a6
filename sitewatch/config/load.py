"""Finds sitewatch.toml, and reads it into a `Config` or says where the mistake is."""

import os
import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from sitewatch.config.keys import Key, nearest
from sitewatch.config.login import CODE, LOGIN_KEYS, Login
from sitewatch.config.model import (
    DEFAULT_KEYS,
    LOCATORS,
    MIRROR_KEYS,
    MODEL_KEYS,
    PAGE_KEYS,
    REGION_KEYS,
    ROUTE_KEYS,
    SITE_KEYS,
    TOP_KEYS,
    Config,
    LanguageModel,
    Mirror,
    PageOverride,
    PostKeys,
    Region,
    Route,
    Site,
)
from sitewatch.config.posted_pages import with_posts
from sitewatch.config.rules import is_glob
from sitewatch.errors import ConfigError, UsageError
from sitewatch.urls import absolute_url, complete_url, default_name
from sitewatch.whole_files import is_url, read_text

FILE_NAME = "sitewatch.toml"
_SYNTAX_HINTS = {
    "Unescaped": "Put text that has backslashes in single quotes: '\\d+'.",
    "Invalid value": 'Text goes in straight quotes ("text"); true and false are in lower case.',
    "Cannot overwrite": "A key is there twice. Does each site start with its own [[site]] line?",
    "Cannot declare": "Sites, regions, pages and routes take double brackets, as in [[site]].",
}
_PASTE_HINTS = {
    r"\r.": "Its lines end in CR alone. Save it with LF or CRLF.",
    r"^\s*```": "Take out the ``` lines around it.",
    r"^[^\"'#]*[\xa0\u2000-\u200b\u202f\u3000]": "It has a no-break or invisible space. Retype it.",
}
_PLAIN_HINT = "Mend that line; a comment starts with #."
_HOMES: dict[str, Iterable[str]] = {
    "under [[site]], above any [[site.region]] or [[site.page]]": SITE_KEYS,
    "under [[site.region]]": REGION_KEYS,
    "under [[site.page]]": PAGE_KEYS,
    "under [site.login]": LOGIN_KEYS,
    "in the `fields` of [site.login]": ["username", "password"],
    "below its site, as [site.login]": ["login"],
    "under [[route]]": ROUTE_KEYS,
    "under [mirror]": MIRROR_KEYS,
    "under [model]": MODEL_KEYS,
    "at the top of the file, above every table": TOP_KEYS,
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
    "data": ("body",),
    "payload": ("body",),
    "browser_steps": ("steps",),
    "jmespath": ("json",),
    "api_key": ("key",),
    "base_url": ("url",),
    "otp": ("totp",),
    "totp_secret": ("totp",),
}


def find_config(given: Path | None) -> Path:
    """The absolute path of the configuration, which need not exist yet."""
    named = str(given or os.environ.get("SITEWATCH_CONFIG") or ".")
    if is_url(named):
        # Not echoed, since it may hold a password.
        raise ConfigError(
            f"{'The configuration' if given else 'SITEWATCH_CONFIG'} takes a path on this machine,"
            " not a URL. Download the configuration first."
        )
    path = Path(named).expanduser()
    # Not resolved: where the file is a symlink, data/ and .env are beside the link.
    path = Path(os.path.normpath(path.absolute()))
    is_file = path.is_file() or (path.suffix.lower() == ".toml" and not path.is_dir())
    return path if is_file else path / FILE_NAME


def load_config(path: Path) -> Config:
    """The validated file. Raises ConfigError if it is missing or wrong."""
    if not path.exists():
        raise ConfigError(
            f"There is no {path}. Start one with `sitewatch add URL` or `sitewatch init`, "
            "or point to yours with --config or SITEWATCH_CONFIG."
        )
    return parse_config(read_text(path), path)


def parse_config(text: str, path: Path) -> Config:
    """Raises ConfigError at the first mistake. `path` is only named, never read."""
    where = str(path)
    nested = ("defaults", "site", "route", "mirror", "model")
    top = read_table(_parse_toml(text, where), TOP_KEYS, where, nested)
    defaults = read_table(top.get("defaults", {}), DEFAULT_KEYS, f"{where}, [defaults]")
    sites = [_site(t, at, defaults) for t, at in _each_table(top.get("site", []), "site", where)]
    names = [site.name for site in sites]
    _refuse_repeats(names, "sites", where)
    routes = [_route(t, at, names) for t, at in _each_table(top.get("route", []), "route", where)]
    _refuse_repeats((route.name for route in routes), "routes", where)
    mirror = model = None
    if "mirror" in top:
        mirror = Mirror(**read_table(top["mirror"], MIRROR_KEYS, f"{where}, [mirror]"))
    if "model" in top:
        model = LanguageModel(**read_table(top["model"], MODEL_KEYS, f"{where}, [model]"))
    return Config(
        path=path,
        sites=tuple(sites),
        routes=tuple(routes),
        mirror=mirror,
        model=model,
        **{key: top.get(key) for key in TOP_KEYS},
    )


def _parse_toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ConfigError(f"{where} is nested too deeply. Is it the right file?") from None
    except ValueError as error:
        hints = (hint for sign, hint in _SYNTAX_HINTS.items() if sign in str(error))
        hint = _unseen_cause(text, str(error)) or next(hints, _PLAIN_HINT)
        raise ConfigError(f"{where} is not valid TOML: {error}. {hint}") from None


def _unseen_cause(text: str, error: str) -> str | None:
    """What pasting leaves on the line that the parser names."""
    named = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(named[1]) - 1] if named else ""
    return next((hint for sign, hint in _PASTE_HINTS.items() if re.search(sign, line)), None)


def _site(table: dict[str, Any], where: str, defaults: dict[str, Any]) -> Site:
    own = read_table(table, SITE_KEYS, where, nested=("region", "page", "login"))
    _refuse_unplayable(own, where)
    regions = _each_table(own.pop("region", []), "site.region", where)
    if isinstance(own.get("page"), str):
        raise _mistake(where, "page", "Did you mean `pages`? Page rules go under [[site.page]].")
    overrides = _each_table(own.pop("page", []), "site.page", where)
    defaults = dict(defaults)
    layers = _post_keys(defaults, where), _post_keys(own, where)
    values = defaults | own
    if own.get("render") == "never":
        values["steps"] = ()
    values["headers"] = _merged(defaults.get("headers", {}), own.get("headers", {}))
    url = values["url"] = _url(None, own["url"], where, "url")
    for key in ("pages", "sitemaps", "feeds"):
        if key in values:
            values[key] = tuple(dict.fromkeys(_url(url, u, where, key) for u in values[key]))
    values["has_own_focus"] = "focus" in own
    if "login" in own:
        values["login"] = _login(own["login"], f"{where}, [site.login]", url)
    if "name" not in values:
        values["name"] = default_name(url)
    pages = [_override(table, at, url) for table, at in overrides]
    site = Site(
        **values,
        regions=tuple(_region(table, at, url) for table, at in regions),
        overrides=tuple(override for override, _ in pages),
    )
    for page in {region.page for region in site.regions}:
        _refuse_repeats((r.name for r in site.regions if r.page == page), "regions", where)
    try:
        return with_posts(site, layers, [keys for _, keys in pages])
    except UsageError as error:
        raise _mistake(where, "body", error) from None


def _post_keys(values: dict[str, Any], where: str, name: str | None = None) -> PostKeys:
    """Takes `method` and `body` out of a table's values."""
    keys = PostKeys(method=values.pop("method", None), body=values.pop("body", None), name=name)
    if keys.method == "get" and keys.body is not None:
        raise _mistake(where, "body", 'A GET has none. Write method = "POST", or take it out.')
    if name and keys.body is None:
        raise _mistake(where, "name", "It names a `body`. Add one, or take it out.")
    return keys


def _login(table: object, where: str, site_url: str) -> Login:
    keys = read_table(table, LOGIN_KEYS, where)
    keys["url"] = _url(site_url, keys.get("url", site_url), where, "url")
    login = Login(**keys)
    if site_url.startswith("https:") and login.url.startswith("http:"):
        raise _mistake(where, "url", "Credentials do not go down to http. Write its https address.")
    if login.fields and login.steps:
        raise ConfigError(
            f"{where}: it has `fields` and `steps`. Keep one, since a step can `fill`."
        )
    if not login.totp and any(CODE in text for text in login.texts):
        raise ConfigError(f"{where}: {CODE} needs the code's secret. Add it as `totp`.")
    if login.totp and not login.fields and not any(CODE in step.value for step in login.steps):
        raise _mistake(
            where, "totp", f'Nothing enters the code. Add {{ fill = "#code", value = "{CODE}" }}.'
        )
    return login


def _merged(defaults: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    replaced = {name.lower() for name in own}
    return {name: value for name, value in defaults.items() if name.lower() not in replaced} | own


def _url(site_url: str | None, typed: str, where: str, key: str) -> str:
    if key == "pages" and "*" in typed.partition("?")[0]:
        raise _mistake(where, key, "It takes plain paths and URLs. Put a glob under `include`.")
    try:
        return absolute_url(site_url, typed) if site_url else complete_url(typed)
    except UsageError as error:
        raise _mistake(where, key, error) from None


def _region(table: dict[str, Any], where: str, site_url: str) -> Region:
    region = Region(**read_table(table, REGION_KEYS, where))
    locators = [f"`{key}`" for key in LOCATORS if getattr(region, key)]
    if not locators:
        raise ConfigError(f"{where}: nothing says where it is. Add `css`, `xpath` or `json`.")
    if len(locators) > 1:
        raise ConfigError(f"{where}: it has {' and '.join(locators)}. Keep one of them.")
    if region.attr and region.json:
        raise _mistake(where, "attr", "JSON has no attributes. Name the field in `json`.")
    if region.min_change and region.kind not in ("price", "number"):
        raise _mistake(where, "min_change", 'It needs kind = "price" or kind = "number".')
    if region.page and not is_glob(region.page):
        _url(site_url, region.page, where, "page")
    return region


def _override(table: dict[str, Any], where: str, site_url: str) -> tuple[PageOverride, PostKeys]:
    keys = read_table(table, PAGE_KEYS, where)
    _refuse_unplayable(keys, where)
    post_keys = _post_keys(keys, where, keys.pop("name", None))
    override = PageOverride.of(**keys)
    if not is_glob(override.match):
        _url(site_url, override.match, where, "match")
    return override, post_keys


def _refuse_unplayable(keys: dict[str, Any], where: str) -> None:
    if keys.get("steps") and keys.get("render") == "never":
        raise _mistake(where, "steps", 'They need a browser. Take out `render = "never"`.')


def _route(table: dict[str, Any], where: str, site_names: list[str]) -> Route:
    route = Route(**read_table(table, ROUTE_KEYS, where))
    if not route.to and not route.webhook:
        raise ConfigError(f"{where}: it has no target. Add `to` (Apprise URLs) or `webhook`.")
    if route.secret and not route.webhook:
        raise _mistake(where, "secret", "It signs a webhook's calls. Add `webhook`, or remove it.")
    if route.above and route.below and Decimal(route.above) >= Decimal(route.below):
        raise ConfigError(
            f"{where}: no amount is both above {route.above} and below {route.below}. For amounts"
            " outside a range, make two routes."
        )
    for name in sorted(set(route.sites).difference(site_names)):
        near = nearest(name, site_names)
        advice = f"Did you mean {near!r}?" if near else "Add that site, or take its name out."
        raise _mistake(where, "sites", f"There is no site named {name!r}. {advice}")
    return route


def _refuse_repeats(names: Iterable[str], plural: str, where: str) -> None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise ConfigError(
                f"{where}: two {plural} are named {name!r}. Give each its own `name`."
            )
        seen.add(name)


def _mistake(where: str, key: str, problem: object) -> ConfigError:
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
            raise _mistake(where, key, "It is there twice, in different letter case. Keep one.")
        if key not in known and key not in nested:
            raise ConfigError(f"{where}: unknown key {written!r}. {_advice(key, known, nested)}")
        try:
            values[key] = value if key in nested else known[key].kind.read(value)
        except UsageError as error:
            raise _mistake(where, key, error) from None
    for key, about in known.items():
        if about.required and key not in values:
            raise ConfigError(f"{where}: the key `{key}` is missing. Add it. {about.meaning}")
    return values


def _each_table(tables: object, header: str, where: str) -> list[tuple[dict[str, Any], str]]:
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
