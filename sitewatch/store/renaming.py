"""Keeps a history with its owner when a site gets another name, or a page another address."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from sitewatch.config.load import load_config
from sitewatch.config.model import Config, Site
from sitewatch.errors import UsageError
from sitewatch.sitewide import transitions
from sitewatch.sitewide.scope import Scope, relocated
from sitewatch.sitewide.state import Links, News, Page
from sitewatch.store import attachments, journal, locks, pages, sites
from sitewatch.store.database import Store
from sitewatch.urls import Address, address_of, default_name

_MOST_FORMER_NAMES = 5  # the latest ones: each costs two requests in a new site's first run
_TABLES_BY_SITE = """SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name)
    AS columns WHERE tables.type = 'table' AND columns.name = 'site'"""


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
            rename_site(store, old, f"\n{old}")
        for old, new in renames.items():
            _make_room(store, new)
            rename_site(store, f"\n{old}", new)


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
        has_history = old in sites.site_names(store)
        if old not in names and not (has_history and new in names):
            unknown = new if has_history else old
            known = ", ".join(sorted(names.union(sites.site_names(store)))[:20]) or "none yet"
            raise UsageError(f"No site is named {unknown!r}. Give one of these: {known}.")
        set_aside = _make_room(store, new) if has_history else None
        rename_site(store, old, new)
        if old in names:
            edit.rename_site(path, old, new)
    return set_aside


def _make_room(store: Store, name: str) -> str | None:
    """Move whatever is stored under `name` to a free name, and return that."""
    from sitewatch.config.edit import free_name

    names = set(sites.site_names(store))
    if name not in names:
        return None
    aside = free_name(f"{name}-old", names)
    rename_site(store, name, aside)
    return aside


def former_names(store: Store, config: Config, site: Site) -> tuple[str, ...]:
    """The histories that a site without a `name` may have had under an earlier `url`."""
    if site.name != default_name(site.url) or sites.state_of(store, site.name).reach:
        return ()
    configured = {each.name for each in config.sites}
    stored = sites.start_urls(store).items()
    left = [name for name, url in stored if name not in configured and name == default_name(url)]
    return tuple(left[:_MOST_FORMER_NAMES])


def rename_site(store: Store, old: str, new: str) -> None:
    """Nothing may be stored under `new`. Each page keeps its doc_id."""
    store.execute("UPDATE sites SET name = ? WHERE name = ?", [new, old])
    for table in store.column(_TABLES_BY_SITE):
        store.execute(f"UPDATE {table} SET site = ? WHERE site = ?", [new, old])


def relocate_site(store: Store, name: str, site: Site) -> None:
    """Gives the pages that are stored under `name` their addresses under the site's `url`.

    Nothing is done if that has been done already.
    """
    state, scope = sites.state_of(store, name), Scope(site)
    if state.reach is None or state.reach.url == site.url:
        return
    if name != site.name:
        _make_room(store, site.name)
        rename_site(store, name, site.name)
    reach, old_url = replace(state.reach, url=site.url), state.reach.url

    def moved(url: str) -> Address:
        return scope.address(relocated(url, old_url, site.url))

    old_start = scope.address(old_url).key
    # A list, since the new rows would otherwise come round again.
    for page in list(pages.watched(store, site.name)):
        _hand_over(store, page, scope.start if page.key == old_start else moved(page.url), moved)
    sites.save_state(store, replace(state, name=site.name, reach=reach, roots=()))


def rekey_named_pages(store: Store, site: Site) -> None:
    """A named URL gets another key once a second one differs from it only in a parameter."""
    scope = Scope(site)
    if not any("?" in url for url in scope.named.values()):
        return
    for page in pages.named(store, site.name):
        address = scope.address(page.url)
        if address.key != page.key and address.key in scope.named:
            with store.transaction():
                _hand_over(store, page, Address(page.url, address.key), scope.address)


def _hand_over(store: Store, old: Page, to: Address, moved: Callable[[str], Address]) -> None:
    """The page goes on at `to` with its baseline and history, unless one is already read there."""
    there = pages.by_key(store, old.site, to.key)
    if old.baseline is None or (there and there.is_watched and there.baseline):
        return
    alias_key = old.alias_key and moved(f"http://{old.alias_key}").key
    new = replace(
        old,
        doc_id=there.doc_id if there else pages.free_id(store, old.site, to.key),
        key=to.key,
        url=to.url,
        alias_key=None if alias_key == to.key else alias_key,
        moved_to=old.moved_to and moved(old.moved_to).url,
        moved_from=old.former_addresses,
    )
    if new.moved_to and moved(new.moved_to).key == to.key:
        new = replace(new, state="live", reason=None, moved_to=None)
    pages.save(store, transitions.forgotten(old, "unwatched"))
    pages.save(store, new)
    attachments.hand_over(store, old, new)
    sites.drop_faults(store, old.site, old.doc_id)
    links = pages.links_of(store, old.doc_id)
    urls, fresh = ([moved(url).url for url in each] for each in (links.urls, links.fresh))
    feeds, marked = (tuple(moved(url).url for url in each) for each in (links.feeds, links.marked))
    pages.save_links(store, new, Links(tuple(urls), frozenset(fresh), feeds, marked))
    store.execute("UPDATE news SET doc_id = ? WHERE doc_id = ?", [new.doc_id, old.doc_id])
    assert new.run_id and new.checked_at
    arrival = News(
        site=new.site, doc_id=new.doc_id, kind="arrived", run_id=new.run_id, at=new.checked_at
    )
    journal.add_news(store, arrival)
    journal.add_version(store, new, "baseline")
