"""A site's history follows it when its name is edited."""

from collections import defaultdict
from pathlib import Path

from sitewatch.config.load import load_config
from sitewatch.config.model import Config
from sitewatch.errors import UsageError
from sitewatch.store import locks, renaming, sites
from sitewatch.store.database import Store
from sitewatch.urls import address_of


def follow_renames(store: Store, config: Config) -> None:
    """Give each site that has no history of its own the one that was left behind at its `url`."""
    stored = {name: address_of(url).key for name, url in sites.start_urls(store).items()}
    configured = {site.name: address_of(site.url).key for site in config.sites}
    without = [name for name, key in configured.items() if stored.get(name) != key]
    if not without:
        return
    left_at = defaultdict(list)
    for name, key in stored.items():
        if configured.get(name) != key:
            left_at[key].append(name)
            if (led_to := sites.start_read_at(store, name, key)) and led_to != key:
                left_at[led_to].append(name)
    renames: dict[str, str] = {}
    for name in without:
        if free := [old for old in left_at[configured[name]] if old not in renames]:
            renames[name if name in free else free[0]] = name
    # A name stays with its own history, unless that goes to another site, as when two swap names.
    while taken := [old for old, new in renames.items() if new in stored and new not in renames]:
        del renames[taken[0]]
    with store.transaction():
        for old in renames:
            renaming.rename_site(store, old, f"\n{old}")
        for old, new in renames.items():
            _make_room(store, new)
            renaming.rename_site(store, f"\n{old}", new)


def rename(path: Path, old: str, new: str) -> str | None:
    """Rename a site in the store, and in the configuration if that still has the old name.

    Returns the name under which a history that `new` already had is kept, if there was one.
    """
    from sitewatch.config import edit

    config = load_config(path)
    names = {site.name for site in config.sites}
    if old in names and new in names:
        raise UsageError(f"{path} already has a site named {new!r}. Choose another name.")
    with locks.turn(config.data, None), Store(config.data) as store, store.transaction():
        has_history = old in sites.names(store)
        if old not in names and not (has_history and new in names):
            unknown = new if has_history else old
            known = ", ".join(sorted(names.union(sites.names(store)))[:20]) or "none yet"
            raise UsageError(f"No site is named {unknown!r}. Give one of these: {known}.")
        set_aside = _make_room(store, new) if has_history else None
        renaming.rename_site(store, old, new)
        if old in names:
            edit.rename_site(path, old, new)
    return set_aside


def _make_room(store: Store, name: str) -> str | None:
    """Move whatever is stored under `name` to a free name, and return that."""
    from sitewatch.config.edit import free_name

    names = set(sites.names(store))
    if name not in names:
        return None
    aside = free_name(f"{name}-old", names)
    renaming.rename_site(store, name, aside)
    return aside
