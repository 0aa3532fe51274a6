"""Changes to sitewatch.toml that keep the user's comments, and never leave it invalid."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import fields

from sitewatch.config.draft import Draft, editing
from sitewatch.config.layout import Block, toml_value
from sitewatch.config.model import Region, Site
from sitewatch.config.rules import same_page
from sitewatch.errors import UsageError
from sitewatch.urls import absolute_url, complete_url, default_name


def add_site(path: Path, url: str, name: str | None = None, **keys: Any) -> Site:
    """`keys` are site keys as the file has them; those that are None or empty are left out."""
    url = complete_url(url)
    with editing(path) as draft:
        names = {site.name for site in draft.config.sites}
        if name in names:
            raise UsageError(f"{path} already has a site named {name!r}. Choose another name.")
        twin = next((site for site in draft.config.sites if site.url == url), None)
        if twin and not name:
            raise UsageError(
                f"{url} is already watched, as {twin.name!r}. To watch it twice, give a name."
            )
        # The name is written out, so that the history stays with the site if its URL is edited.
        name = name or free_name(default_name(url), names)
        draft.layout.add("site", {"name": name, "url": url, **_given(keys)})
        return draft.result().sites[-1]


def free_name(wanted: str, taken: set[str], joiner: str = "-") -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}{joiner}{number}"
    return name


def remove_site(path: Path, name: str) -> None:
    """Routes that name other sites too lose this one. Its history stays in the store."""
    with editing(path) as draft:
        for block in draft.blocks(name):
            draft.layout.remove(block)
        routes = [block for block in draft.layout.blocks if block.name == "route"]
        for route, block in zip(draft.config.routes, routes, strict=False):
            if route.sites == (name,):
                raise UsageError(
                    f"The route {route.name!r} serves only {name!r}, and without it would get "
                    f"every site's events. Remove or change that route in {path} first."
                )
            if name in route.sites:
                with draft.layout.editing(block) as table:
                    _drop(_list(table, "sites"), [name])


def rename_site(path: Path, old: str, new: str) -> None:
    """The routes that name it follow."""
    with editing(path) as draft:
        with draft.layout.editing(draft.blocks(old)[0]) as table:
            table[_spelling(table, "name")] = toml_value(new)
        routes = [block for block in draft.layout.blocks if block.name == "route"]
        for route, block in zip(draft.config.routes, routes, strict=False):
            if old in route.sites:
                with draft.layout.editing(block) as table:
                    _drop(_list(table, "sites"), [old])
                    _extend(table, "sites", [new])


def add_page(path: Path, site_name: str, url: str) -> None:
    with editing(path) as draft:
        site = draft.config.site(site_name)
        url = absolute_url(site.url, url)
        if url != site.url and url not in site.pages:
            with draft.layout.editing(draft.blocks(site_name)[0]) as table:
                _extend(table, "pages", [url], inherited=site.pages)


def remove_page(path: Path, site_name: str, url: str) -> bool:
    """Take a URL out of the site's `pages`. False if it was not there."""
    with editing(path) as draft:
        site = draft.config.site(site_name)
        url = absolute_url(site.url, url)
        gone = {url} & set(site.pages) or {page for page in site.pages if same_page(page, url)}
        if gone:
            with draft.layout.editing(draft.blocks(site_name)[0]) as table:
                pages = _list(table, "pages", inherited=site.pages)
                _drop(pages, [page for page in pages if absolute_url(site.url, page) in gone])
        return bool(gone)


def add_region(path: Path, site_name: str, region: Region) -> None:
    keys = {
        field.name: value
        for field in fields(region)
        if (value := getattr(region, field.name)) != field.default
    }
    with editing(path) as draft:
        if region not in draft.config.site(site_name).regions:
            _add_under(draft, site_name, "region", keys)


def add_page_rule(path: Path, site_name: str, match: str, **keys: Any) -> None:
    """Add a `[[site.page]]`, or add to the one that has this `match`."""
    with editing(path) as draft:
        for block in reversed(draft.blocks(site_name)):
            if block.name == "site.page" and _match_of(block) == match:
                with draft.layout.editing(block) as table:
                    _update(table, _given(keys))
                return
        _add_under(draft, site_name, "page", {"match": match, **_given(keys)})


def add_ignore(path: Path, site_name: str, selector: str) -> None:
    with editing(path) as draft:
        site = draft.config.site(site_name)
        if selector not in site.ignore:
            with draft.layout.editing(draft.blocks(site_name)[0]) as table:
                _extend(table, "ignore", [selector], inherited=site.ignore)


def _given(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value not in (None, (), [], {})}


def _match_of(block: Block) -> str:
    keys = tomllib.loads(block.body.partition("\n")[2])
    return str(keys[_spelling(keys, "match")])


def _add_under(draft: Draft, site_name: str, key: str, keys: dict[str, Any]) -> None:
    blocks = draft.blocks(site_name)
    with draft.layout.editing(blocks[0]) as table:
        inline = table.get(_spelling(table, key))
        if inline is not None:
            inline.append(toml_value(keys))
    if inline is None:
        draft.layout.add(f"site.{key}", keys, below=blocks[-1])


def _spelling(table: Mapping[str, Any], key: str) -> str:
    return next((written for written in table if written.lower() == key), key)


def _list(table: Any, key: str, inherited: Sequence[str] = ()) -> Any:
    """The table's own list. A new one replaces that of [defaults], so it starts as a copy."""
    key = _spelling(table, key)
    if key not in table:
        table[key] = toml_value(inherited)
    elif isinstance(table[key], str):
        table[key] = toml_value([str(table[key])])
    return table[key]


def _extend(table: Any, key: str, items: Sequence[str], inherited: Sequence[str] = ()) -> None:
    array = _list(table, key, inherited)
    array.extend(toml_value(item) for item in items if item not in array)


def _drop(array: Any, items: Sequence[str]) -> None:
    for index in reversed(range(len(array))):
        if array[index].strip() in items or array[index] in items:
            del array[index]


def _update(table: Any, keys: Mapping[str, Any]) -> None:
    for key, value in keys.items():
        if key in ("select", "ignore", "ignore_text"):
            _extend(table, key, [value] if isinstance(value, str) else value)
        else:
            table[_spelling(table, key)] = toml_value(value)
