"""What became of a hash route. The server never hears of one, so only the browser can tell."""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from playwright.async_api import Page
from scrapy.http import Response

from sitewatch.fetch.answers import Redirect
from sitewatch.fetch.client import current_url
from sitewatch.fetch.render import dom
from sitewatch.fetch.render.losses import Loss
from sitewatch.urls import address_of, parse_url, route_of


def note_redirect(document: Response, shown_url: str) -> None:
    """Adds a redirect to the document's, if its scripts have put another route in the address."""
    assert document.request
    asked, shown = (route_of(url) for url in (current_url(document.request), shown_url))
    if asked.partition("?")[0] != shown.partition("?")[0]:
        redirect = Redirect(address_of(shown_url).url, permanent=False)
        document.meta["redirects"] = (*document.meta.get("redirects", ()), redirect)


async def is_gone(page: Page, losses: Sequence[Loss]) -> bool:
    """Whether the route's own data is gone: all that the page asked for by the route's name."""
    name = _name(route_of(page.url).lstrip("#!"))
    gone = {loss.url for loss in losses if loss.is_gone and _name(loss.url) == name}
    if not (name and gone):
        return False
    asked = (parse_url(call.url) for call in (await dom.view(page, None)).calls)
    return all(url.href in gone for url in asked if url and _name(url.href) == name)


def _name(url: str) -> str:
    """`limits`, of `/guide/limits` and of `/docs/limits.md`."""
    last = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
    stem, dot, ending = last.rpartition(".")
    return stem if dot and ending.isalpha() else last
