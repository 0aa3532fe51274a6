"""Makes a page's request the POST that its rules ask for."""

from scrapy import Request

from sitewatch.config.posts import Post
from sitewatch.fetch.client import Client, url_of

# With a browser's Accept, many an API would answer with a page about itself.
_ACCEPT_JSON = "application/json, */*;q=0.8"


def as_post(request: Request, post: Post | None, client: Client) -> Request:
    """The request as it is, if there is nothing to post. `meta["is_query"]` says that it reads."""
    if post is None:
        return request
    resolve = client.environment.secrets.resolve
    posted = request.replace(
        method="POST", body=post.payload(resolve), meta=request.meta | {"is_query": True}
    )
    posted.headers["Content-Type"] = resolve(post.content_type)
    if "json" in post.content_type and "accept" not in client.own_headers(url_of(request)):
        posted.headers["Accept"] = _ACCEPT_JSON
    return posted
