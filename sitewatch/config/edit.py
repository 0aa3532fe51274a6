"""Changes to sitewatch.toml that keep the user's comments, and never leave it invalid."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from msgspec.structs import replace

from sitewatch.config.layout import Block, Layout, toml_value
from sitewatch.config.load import parse_config
from sitewatch.config.model import Config, Route, Site
from sitewatch.config.rules import same_page
from sitewatch.errors import ConfigError, SitewatchError, UsageError
from sitewatch.urls import absolute_url, complete_url, default_name
from sitewatch.whole_files import newline_of, read_text, replace_text, with_last_line_ended

LOCK_WAIT_SECONDS = 60

STARTER = """\
# What sitewatch watches. `sitewatch add URL` adds a site, and `sitewatch check` checks them all.
# Write a secret as ${NAME}, and put NAME=value in a file named .env beside this one.

# [defaults]                  # for every site
# delay = 0.5                 # seconds between requests

# [[site]]
# name = "example"
# url = "https://example.com/docs/"
# max_pages = 1000
# exclude = ["/docs/archive/*"]
# ignore = [".related-posts"]

# [[site.region]]             # one value, followed by name
# name = "Team plan price"
# page = "/pricing"
# css = "#team .price"
# kind = "price"

# [[route]]                   # where the news goes
# name = "team chat"
# to = ["${SLACK_URL}"]
"""

_SCRAPY_CFG = """\
[settings]
default = sitewatch.settings
"""

_IGNORED_BY_GIT = ("data/", ".env")


class Draft:
    """The configuration as it was read, and its text as it is being changed."""

    def __init__(self, path: Path) -> None:
        self.text = read_text(path) if path.exists() else STARTER
        self.config = parse_config(self.text, path)
        self.layout = Layout(self.text)
        if len(self.layout.sites()) != len(self.config.sites):
            raise ConfigError(
                f"{path} lists its sites as `site = [...]`, which can only be edited by hand. "
                "Give each site a [[site]] table."
            )

    def blocks(self, site_name: str) -> list[Block]:
        return self.layout.sites()[self.config.sites.index(self.config.site(site_name))]

    def routes_naming(self, site_name: str) -> list[tuple[Route, Block]]:
        """The routes that have the site in their `sites`, each with its block."""
        blocks = (entry[0] for entry in self.layout.entries("route"))
        routes = zip(self.config.routes, blocks, strict=False)
        return [(route, block) for route, block in routes if site_name in route.sites]

    def result(self) -> Config:
        config = parse_config(str(self.layout), self.config.path)
        # Only those of this edit, so that a mistake made by hand holds up no other.
        edited = [
            r for r in config.routes if (r.subject or r.template) and r not in self.config.routes
        ]
        if edited:
            from sitewatch.config.templates import check_templates

            check_templates(replace(config, routes=tuple(edited)))
        return config


@contextmanager
def editing(path: Path) -> Iterator[Draft]:
    """A draft that is saved at the end, if it is valid. One process edits at a time."""
    data = path.parent / "data"
    with _explaining(path):
        data.mkdir(parents=True, exist_ok=True)
        with FileLock(data / "config.lock", timeout=LOCK_WAIT_SECONDS):
            draft = Draft(path)
            unedited = str(draft.layout)
            yield draft
            if str(draft.layout) != unedited:
                draft.result()
                replace_text(path, str(draft.layout))


def init_folder(path: Path) -> list[Path]:
    """Make what is missing around the configuration `path`. Returns the files made or extended."""
    texts = {path: STARTER, path.with_name("scrapy.cfg"): _SCRAPY_CFG}
    texts = {file: text for file, text in texts.items() if not file.exists()}
    with _explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, text in texts.items():
            replace_text(file, text)
        return [*texts, *keep_out_of_git(path)]


def keep_out_of_git(path: Path) -> list[Path]:
    """Have git ignore the store and the secrets. Returns `.gitignore` if it was written."""
    gitignore = path.with_name(".gitignore")
    text = read_text(gitignore) if gitignore.exists() else ""
    ignored = {line.strip().removesuffix("*").strip("/") for line in text.splitlines()}
    missing = [entry for entry in _IGNORED_BY_GIT if entry.strip("/") not in ignored]
    if not missing:
        return []
    lines = "".join(entry + newline_of(text) for entry in missing)
    replace_text(gitignore, with_last_line_ended(text) + lines)
    return [gitignore]


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise SitewatchError(f"Another process is still editing {path}. Try again.") from None
    except OSError as error:
        raise SitewatchError(
            f"Cannot write {error.filename or path}: {error.strerror}. "
            "Check its permissions and the free space."
        ) from None


def add_site(path: Path, url: str, name: str | None = None, **keys: Any) -> Site:
    """Add a `[[site]]`, and return it. `keys` are as the file has them; empty ones are left out."""
    url = complete_url(url)
    with editing(path) as draft:
        # The name is written out, so that the history stays with the site if its URL is edited.
        name = name_for(draft.config, url, name)
        draft.layout.add("site", {"name": name, "url": url, **_given(keys)})
        return draft.result().sites[-1]


def name_for(config: Config, url: str, name: str | None) -> str:
    """The name for a new site. Raises UsageError if the one given is taken, or one is needed."""
    names = {site.name for site in config.sites}
    if name in names:
        raise UsageError(f"{config.path} already has a site named {name!r}. Choose another name.")
    twin = next((site for site in config.sites if site.url == url), None)
    if twin and not name:
        raise UsageError(
            f"{url} is already watched, as {twin.name!r}. To watch it twice, give a name."
        )
    return name or free_name(default_name(url), names)


def free_name(wanted: str, taken: set[str], joiner: str = "-") -> str:
    """`wanted`, or else `wanted-2`, `wanted-3` and so on."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}{joiner}{number}"
    return name


def remove_site(path: Path, name: str) -> None:
    """Take the site out of the file and of its routes. Its history stays in the store."""
    with editing(path) as draft:
        drop_site(draft, name)


def drop_site(draft: Draft, name: str) -> None:
    """As `remove_site`, in a draft."""
    path = draft.config.path
    for block in draft.blocks(name):
        draft.layout.remove(block)
    for route, block in draft.routes_naming(name):
        if route.sites == (name,):
            raise UsageError(
                f"The route {route.name!r} serves only {name!r}, and without it would get "
                f"every site's events. Remove or change that route in {path} first."
            )
        with draft.layout.editing(block) as table:
            _drop(_list(table, "sites"), [name])


def rename_site(path: Path, old: str, new: str) -> None:
    """Rename the site in the file, and in the routes that name it."""
    with editing(path) as draft:
        with draft.layout.editing(draft.blocks(old)[0]) as table:
            table[spelling(table, "name")] = toml_value(new)
        for _, block in draft.routes_naming(old):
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


def remove_page(path: Path, site_name: str, url: str) -> None:
    """Take a URL out of the site's `pages`, if it is there."""
    with editing(path) as draft:
        site = draft.config.site(site_name)
        url = absolute_url(site.url, url)
        gone = {url} & set(site.pages) or {page for page in site.pages if same_page(page, url)}
        if gone:
            with draft.layout.editing(draft.blocks(site_name)[0]) as table:
                pages = _list(table, "pages", inherited=site.pages)
                _drop(pages, [page for page in pages if absolute_url(site.url, page) in gone])


def add_login(path: Path, site_name: str) -> None:
    """Give the site a login that a person signs in to."""
    with editing(path) as draft, draft.layout.editing(draft.blocks(site_name)[0]) as table:
        table["login"] = toml_value({"url": draft.config.site(site_name).url})


def _given(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value not in (None, (), [], {})}


def spelling(table: Mapping[str, Any], key: str) -> str:
    """The key in the letter case that the table has it in."""
    return next((written for written in table if written.lower() == key), key)


def _list(table: Any, key: str, inherited: Sequence[str] = ()) -> Any:
    """The table's own list. A new one replaces that of [defaults], so it starts as a copy."""
    key = spelling(table, key)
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
