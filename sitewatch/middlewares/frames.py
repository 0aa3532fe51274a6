"""Adds a page's frames to its response, once it has been fetched and perhaps rendered."""

from scrapy import Request
from scrapy.http import Response

from sitewatch.config.rules import rules_for
from sitewatch.fetch.client import purpose_of
from sitewatch.fetch.frames import FrameReader
from sitewatch.middlewares import Middleware


class FramesMiddleware(Middleware):
    """A check gives what it knows of them in `meta["frames"]`. A user's own request has none."""

    async def process_response(self, request: Request, response: Response) -> Response:
        client = request.meta.get("client")
        if client is None or purpose_of(request) != "page" or request.method == "HEAD":
            return response
        if "shot" in request.meta:
            return response
        reader: FrameReader = request.meta.get("frames") or FrameReader(
            client, rules_for(client.site, request.url)
        )
        return await reader.complete(request, response)
