"""Keeps a history with its owner when a site gets another name, or a page another address."""

from collections.abc import Callable

from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.sitewide import transitions
from sitewatch.sitewide.scope import Scope, relocated
from sitewatch.sitewide.state import Links, News, Page
from sitewatch.store import journal, pages, sites
from sitewatch.store.database import Store
from sitewatch.urls import Address

_TABLES_BY_SITE = """SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name)
    AS columns WHERE tables.type = 'table' AND columns.name = 'site'"""


def rename_site(store: Store, old: str, new: str) -> None:
    """Nothing may be stored under `new`. Each page keeps its doc_id."""
    store.execute("UPDATE sites SET name = ? WHERE name = ?", [new, old])
    for table in store.column(_TABLES_BY_SITE):
        store.execute(f"UPDATE {table} SET site = ? WHERE site = ?", [new, old])


def relocate_site(store: Store, site: Site) -> None:
    """Give the pages that were read under the site's earlier `url` their addresses under today's.

    Nothing is done if the stored `url` is today's.
    """
    state, scope = sites.state_of(store, site.name), Scope(site)
    if state.reach is None or state.reach.url == site.url:
        return
    old_url = state.reach.url

    def moved(url: str) -> Address:
        return scope.address(relocated(url, old_url, site.url))

    old_start = scope.address(old_url).key
    # A list, since the new rows would otherwise come round again.
    for page in list(pages.watched(store, site.name)):
        _hand_over(store, page, scope.start if page.key == old_start else moved(page.url), moved)
    sites.save_state(store, replace(state, reach=replace(state.reach, url=site.url), roots=()))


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
    sites.drop_faults(store, old.site, old.doc_id)
    links = pages.links_of(store, old.doc_id)
    urls, fresh = ([moved(url).url for url in each] for each in (links.urls, links.fresh))
    feeds = tuple(moved(url).url for url in links.feeds)
    pages.save_links(store, new, Links(tuple(urls), frozenset(fresh), feeds))
    store.execute("UPDATE news SET doc_id = ? WHERE doc_id = ?", [new.doc_id, old.doc_id])
    assert new.run_id and new.checked_at
    arrival = News(
        site=new.site, doc_id=new.doc_id, kind="arrived", run_id=new.run_id, at=new.checked_at
    )
    journal.add_news(store, arrival)
    journal.add_version(store, new, "baseline")
