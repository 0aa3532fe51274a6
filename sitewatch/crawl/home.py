"""Tells a page from the home page, which many servers send for any path that they do not know."""

from sitewatch.content import Version
from sitewatch.crawl.context import Context
from sitewatch.crawl.reader import Reader
from sitewatch.sitewide.answers import Answer, Ask
from sitewatch.sitewide.state import Page
from sitewatch.store import pages


async def shows_home(
    context: Context, reader: Reader, page: Page, answer: Answer, version: Version
) -> bool:
    baseline, text = page.baseline, version.text_digest
    if baseline is None or baseline.text_digest in (text, context.stored_home):
        return False
    if context.scope.is_home(page.address):
        return False
    if text == context.stored_home or (page.state == "missing" and text in context.home):
        return True
    if version.title == baseline.title:
        return False
    # A home page under its old title was edited. Under another, it may be a notice on every page.
    home = pages.by_key(context.store, context.site.name, context.scope.start.key)
    if home is None or version.title != home.title:
        return False
    now = await context.client.fetch(Ask(home.url, render=answer.rendered))
    if not isinstance(now, Answer):
        return False
    ours, its = (await reader.inspect(answer)).version, (await reader.inspect(now)).version
    return ours is not None and its is not None and ours.text_digest == its.text_digest
