"""Tells whether a site's edited `url` is its new address, or that of another site."""

from sitewatch.config.model import PageRules
from sitewatch.crawl.versions import Versions
from sitewatch.fetch.answers import GONE_STATUSES, Answer
from sitewatch.fetch.client import Client
from sitewatch.sitewide.moves import reads_alike
from sitewatch.sitewide.outcome import Job
from sitewatch.sitewide.scope import Scope
from sitewatch.store import pages, renaming, sites
from sitewatch.store.staging import Staging
from sitewatch.urls import address_of


async def follow_new_url(job: Job, client: Client, staging: Staging) -> str | None:
    """Moves the stored pages along, if the site's edited `url` is its new address.

    Returns the name that they were stored under, or None if nothing has moved.
    """
    store, site = staging.store, job.site
    for name in (site.name, *job.former_names):
        reach = sites.state_of(store, name).reach
        if reach and reach.url != site.url and await _has_moved(client, staging, name, reach.url):
            with store.transaction():
                renaming.relocate_site(store, name, site)
            return name
    return None


async def _has_moved(client: Client, staging: Staging, name: str, old_url: str) -> bool:
    """Whether the start page that was read at `old_url` is now at the site's `url`."""
    scope = Scope(client.site)
    old = pages.by_key(staging.store, name, scope.address(old_url).key)
    if not (old and old.baseline) or old.key == scope.start.key:
        return False
    if scope.start.key in client.site.posts:
        return False
    if address_of(old.baseline.source_url).key == scope.start.key:
        return True
    new = await client.fetch(client.site.url, render=old.baseline.rendered)
    if not isinstance(new, Answer) or new.status in GONE_STATUSES:
        return False
    versions = Versions(client, staging)
    before = await versions.stored(old.baseline, PageRules(), any_format=True)
    after = await versions.fetched(new, PageRules(), any_format=True)
    is_alike = before is not None and after is not None and reads_alike(before.text, after.text)
    # The pages of one host are often alike, so there the old one must also have given way.
    if is_alike and name == client.site.name and old.address.host != scope.start.host:
        return True
    at_old = await client.fetch(old.url)
    if not isinstance(at_old, Answer):
        return is_alike and old.address.host != scope.start.host
    leads_here = address_of(at_old.url).key == address_of(new.url).key
    return leads_here or (is_alike and at_old.status in GONE_STATUSES)
