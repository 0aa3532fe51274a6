"""Tells whether a site's edited `url` is its new address, or another site."""

from sitewatch.crawl.baselines import with_stored_body
from sitewatch.crawl.context import Context
from sitewatch.crawl.reader import Reader
from sitewatch.sitewide.answers import Answer, Ask
from sitewatch.sitewide.moves import reads_alike
from sitewatch.sitewide.scope import is_under
from sitewatch.store import pages
from sitewatch.urls import address_of


async def has_moved(context: Context, old_url: str) -> bool:
    """Whether the start page that was read at `old_url` is now at the site's `url`."""
    scope, old_address = context.scope, context.scope.address(old_url)
    old = pages.by_key(context.store, context.site.name, old_address.key)
    if not (old and old.baseline) or old.key == scope.start.key:
        return False
    if address_of(old.baseline.source_url).key == scope.start.key:
        return True
    reader = Reader(context, old, old.rules(context.site))
    answer = await context.client.fetch(Ask(context.site.url, render=old.baseline.rendered))
    if not isinstance(answer, Answer) or answer.status >= 300:
        return False
    body = context.staging.body_of(old.baseline.capture)
    stored = with_stored_body(Answer(url=old.baseline.source_url, status=304), old.baseline, body)
    before, after = [(await reader.inspect(each)).version for each in (stored, answer)]
    is_alike = before is not None and after is not None and reads_alike(before.text, after.text)
    # A folder's page and the one above it are often alike, so a wider or narrower `url` needs more.
    is_nested = is_under(old_address, scope.start) or is_under(scope.start, old_address)
    if is_alike and not is_nested:
        return True
    at_old = await context.client.fetch(Ask(old.url))
    if not isinstance(at_old, Answer):
        return False
    leads_here = address_of(at_old.url).key == address_of(answer.url).key
    return leads_here or (is_alike and at_old.status in (404, 410))
