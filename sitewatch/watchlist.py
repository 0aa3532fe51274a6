"""Changes to what is watched, and how: accepting, forgetting, adding, pausing."""

from collections.abc import Sequence
from pathlib import Path
from shlex import quote

from msgspec.structs import replace

from sitewatch.config.load import load_config
from sitewatch.config.model import Config, Site
from sitewatch.config.rules import named_urls, same_page
from sitewatch.errors import UsageError
from sitewatch.runs.run import RunRequest
from sitewatch.sitewide import transitions
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page
from sitewatch.store import journal, locks, lookup, pages, sites
from sitewatch.store.database import Store
from sitewatch.urls import complete_url


def targets_of(path: Path, typed: Sequence[str]) -> tuple[RunRequest, list[Site]]:
    """What `check` is to run for these names and URLs, and the sites that it added for them."""
    names: list[str] = []
    single: dict[str, tuple[str, ...]] = {}
    added: list[Site] = []
    for text in typed:
        is_first_site = not path.exists() and lookup.looks_like_url(text)
        config = Config(path=path) if is_first_site else load_config(path)
        if lookup.is_site_name(config, text):
            names.append(config.site(text).name)
        elif site := lookup.site_starting_at(config, complete_url(text)):
            names.append(site.name)
        elif watched := _watched(config, text):
            for page in watched:
                single[page.site] = (*single.get(page.site, ()), page.url)
        else:
            added.append(add_site(path, text))
            names.append(added[-1].name)
    return RunRequest(sites=tuple(names), pages=single), added


def add_site(path: Path, url: str, name: str | None = None, **keys: object) -> Site:
    """Add a site to the configuration, and return it. A new folder is set up first."""
    from sitewatch.config import edit

    url = complete_url(url)
    if not path.exists():
        edit.init_folder(path)
    return edit.add_site(path, url, name, **keys)


def start_watching(path: Path, typed: str) -> dict[str, tuple[str, ...]]:
    """Make sure that a URL is watched. Returns it by the name of each site that watches it."""
    from sitewatch.config import edit

    url = complete_url(typed)
    config = load_config(path) if path.exists() else Config(path=path)
    if watched := _watched(config, url):
        return {page.site: (page.url,) for page in watched}
    site = lookup.site_for(config, url)
    if site is None:
        return {add_site(path, url, crawl=False).name: (url,)}
    if not any(same_page(url, named) for named in named_urls(site)):
        edit.add_page(path, site.name, url)
    return {site.name: (url,)}


def accept_wall(config: Config, store: Store, typed: str, site: str | None = None) -> list[Page]:
    """Have the next check take the page's wall as content. Returns it for each site with one."""
    ids = {page.doc_id for page in lookup.pages_named(config, store, typed, site)}
    with store.transaction():
        within = config.only(site)
        walled = [page for each in within for page in _walled(store, each)]
        found = [page for page in walled if page.doc_id in ids or page.url == typed]
        for page in found:
            pages.save(store, replace(page, accepted=True))
        return found


def _walled(store: Store, site: Site) -> list[Page]:
    """The pages that show a wall. A first run that read nothing has stored only their faults."""
    return [
        pages.by_id(store, fault.subject)
        or Page(
            doc_id=fault.subject,
            site=site.name,
            key=Scope(site).address(fault.url).key,
            url=fault.url,
        )
        for fault in sites.faults_of(store, site.name)
        if fault.is_wall
    ]


def forget(config: Config, typed: str, site: str | None = None) -> list[str]:
    """Stop checking a page, sitemap or feed. Returns the sites that had it."""
    with locks.turn(config.data, None), Store(config.data) as store:
        if listed_by := _forget_listing(config, store, typed, site):
            return listed_by
        found = lookup.known_pages(config, store, typed, site)
        for page in found:
            _unname(config, page)
        with store.transaction():
            for page in found:
                pages.save(store, transitions.forgotten(page))
                journal.accept(store, page)
                sites.drop_faults(store, page.site, page.doc_id)
        return [page.site for page in found]


def pause(store: Store, site: Site) -> None:
    with store.transaction():
        sites.save_state(store, replace(sites.state_of(store, site.name), paused_by_user=True))


def resume(store: Store, site: Site, *, accept_state: bool) -> None:
    """End a pause, or a refused login's. `accept_state` takes an outage as the new state."""
    with store.transaction():
        state = sites.state_of(store, site.name)
        if accept_state and state.health == "ok":  # with no outage, it is the walls that are meant
            for page in _walled(store, site):
                pages.save(store, replace(page, accepted=True))
        health = "ok" if accept_state or state.health == "ok" else "degraded"
        resumed = replace(
            state, paused_by_user=False, health=health, degraded_runs=0, accepting=accept_state
        )
        sites.save_state(store, replace(resumed, refusal=None, resumes=state.resumes + 1))


def _watched(config: Config, url: str) -> list[Page]:
    if not config.sites:
        return []
    with Store(config.data) as store:
        return [page for page in lookup.pages_named(config, store, url) if page.is_watched]


def _unname(config: Config, page: Page) -> None:
    """Take the page out of `pages`. Refuses the start page, and one that a region is on."""
    from sitewatch.config import edit

    site = config.site(page.site)
    if page.key == Scope(site).start.key:
        raise UsageError(
            f"{page.url} is the start page of {site.name}. To stop watching the site, run:"
            f" sitewatch remove {quote(site.name)}"
        )
    if page.key in Scope(replace(site, pages=())).named:
        raise UsageError(
            f"A region of {site.name} is on {page.url}. First remove it from {config.path}."
        )
    edit.remove_page(config.path, site.name, page.url)


def _forget_listing(config: Config, store: Store, typed: str, site: str | None) -> list[str]:
    if not lookup.looks_like_url(typed):
        return []
    url, had_it = complete_url(typed), []
    with store.transaction():
        for each in config.only(site):
            for listing in sites.listings_of(store, each.name):
                if not same_page(listing.url, url):
                    continue
                is_also_a_page = bool(lookup.pages_named(config, store, url, each.name))
                if not is_also_a_page:
                    sites.drop_listing(store, listing)
                    sites.drop_faults(store, each.name, listing.url)
                    had_it.append(each.name)
    return had_it
