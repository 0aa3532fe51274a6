"""Takes a page that asks for it through the browser, once its document has been fetched."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitewatch.fetch.answers import RENDERED, FetchFailed, is_renderable
from sitewatch.fetch.client import purpose_of
from sitewatch.middlewares import Middleware
from sitewatch.middlewares.session import renewed

if TYPE_CHECKING:
    from sitewatch.fetch.render.browser import Browser


class RenderMiddleware(Middleware):
    """A check asks with `meta["render"]`, and a user's code with `meta["playwright"]`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._browser: Browser | None = None

    async def process_request(self, request: Request) -> None:
        # A shell's validators say nothing about the data that its scripts load.
        if request.meta.get("playwright") and purpose_of(request) == "page":
            request.meta.pop("validators", None)
        # A page that has been read without a browser is not fetched again in vain.
        if request.meta.get("is_trial"):
            try:
                await self._browser_for(request).start()
            except FetchFailed as error:
                raise FetchFailed(replace(error.failure, sent=False)) from None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        is_asked = request.meta.get("render") or request.meta.get("playwright")
        is_document = purpose_of(request) in ("page", "frame", "login")
        if not (is_asked and is_document) or RENDERED in response.flags:
            return response
        document = response.replace(request=request)
        if not is_renderable(document):
            return response
        try:
            return await self._browser_for(request).render(document, self.client(request))
        except FetchFailed as error:
            # Scrapy shows this exception to no other middleware.
            return await renewed(request, error)

    def _browser_for(self, request: Request) -> "Browser":
        if self._browser is None:
            from sitewatch.fetch.render.browser import Browser

            self._browser = Browser(self.crawler, self.client(request).environment.browser)
        return self._browser
