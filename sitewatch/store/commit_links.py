"""What a verdict does with the stored links."""

from collections import defaultdict

from msgspec.structs import replace

from sitewatch.store import pages
from sitewatch.store.ruling import Ruling

MAX_FOUND_ON = 1000


def settle_links(ruling: Ruling) -> None:
    """A full run has followed every fresh link, so none is fresh any more."""
    for page in pages.with_fresh_links(ruling.store, ruling.site.name):
        links = pages.links_of(ruling.store, page.doc_id)
        pages.save_links(ruling.store, page, replace(links, fresh=frozenset()))


def note_who_links(ruling: Ruling) -> None:
    """Fill `found_on` of the missing pages and the broken links."""
    store, site = ruling.store, ruling.site.name
    dead = {p.key: p for state in ("missing", "broken") for p in pages.in_state(store, site, state)}
    if not dead:
        return
    holders: dict[str, list[str]] = defaultdict(list)
    for url, links in pages.live_links(store, site):
        for key in dead.keys() & {ruling.scope.address(link).key for link in links.urls}:
            if len(holders[key]) < MAX_FOUND_ON:
                holders[key].append(url)
    for key, page in dead.items():
        # A broken link that no page holds came from the sitemap or feed that it already names.
        found_on = tuple(holders[key]) or (page.found_on if page.state == "broken" else ())
        if found_on != page.found_on:
            pages.save(store, replace(page, found_on=found_on))
