"""From what a user typed to the sites and pages that it names."""

from sitewatch.config.model import Config, Site
from sitewatch.config.rules import same_page
from sitewatch.errors import UsageError
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.urls import address_of, complete_url


def looks_like_url(text: str) -> bool:
    return any(mark in text for mark in "./:") or text.strip() == "localhost"


def site_starting_at(config: Config, url: str) -> Site | None:
    return next((site for site in config.sites if same_page(site.url, url)), None)


def site_for(config: Config, url: str) -> Site | None:
    """The site whose crawl covers the URL, or else one on its host."""
    address = address_of(url)
    on_host = [site for site in config.sites if address_of(site.url).host == address.host]
    covering = [site for site in on_host if Scope(site).is_under_root(address)]
    return max(covering, key=lambda site: len(site.url), default=next(iter(on_host), None))


def pages_named(config: Config, store: Store, text: str, site: str | None = None) -> list[Page]:
    """The stored pages with this `doc_id` or URL. There are several if two sites watch it."""
    within = config.only(site)
    if not looks_like_url(text):
        page = pages.by_id(store, text.strip())
        return [page] if page and any(each.name == page.site for each in within) else []
    url = complete_url(text)
    found = (pages.find(store, s.name, Scope(s).address(url).key) for s in within)
    return [page for page in found if page]


def known_pages(config: Config, store: Store, text: str, site: str | None = None) -> list[Page]:
    """As `pages_named`, but raises UsageError if there is none."""
    if found := pages_named(config, store, text, site):
        return found
    raise UsageError(
        f"No site has a page {text!r}. Give the whole URL or the doc_id of a page that"
        " `sitewatch check` has read; `sitewatch export pages` lists them."
    )


def site_named(config: Config, text: str) -> Site:
    """The site with this name or start URL. Raises UsageError if there is none."""
    if is_site_name(config, text):
        return config.site(text)
    return site_starting_at(config, complete_url(text)) or config.site(text)


def is_site_name(config: Config, text: str) -> bool:
    """Whether the text is meant as a name: a site has it, or it cannot be a URL."""
    return any(site.name == text for site in config.sites) or not looks_like_url(text)
