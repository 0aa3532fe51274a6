"""Adds what a request says of its sender: the user agent, the site's headers, and its cookies."""

from collections.abc import Iterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.utils.python import to_bytes

from sitewatch.fetch.client import url_of
from sitewatch.fetch.cookies import Cookies, merged
from sitewatch.middlewares import Middleware
from sitewatch.project import is_set

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class CredentialsMiddleware(Middleware):
    """A header that the request already has wins, and its cookies join the site's."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._keeps_cookies = settings.getbool("COOKIES_ENABLED")
        self._defaults = {"accept": _ACCEPT}
        if is_set(settings, "DEFAULT_REQUEST_HEADERS"):
            given = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
            self._defaults |= {name.lower(): value for name, value in given if value}

    def process_request(self, request: Request) -> None:
        client, url = self.client(request), url_of(request)
        # This may be a copy of a request to another origin, whose credentials must not come along.
        if "added_headers" in request.meta:
            request.headers = given_headers(request)
        headers = request.headers
        own = {"user-agent": client.site.user_agent} | self._defaults | client.own_headers(url)
        added = {name: value for name, value in own.items() if name not in headers}
        given_cookies = (headers.get("Cookie") or b"").decode(errors="surrogateescape")
        jar = client.cookies_for(request) if self._uses_jar(request) else Cookies()
        # A late answer to a session that has ended must not overwrite the next one's cookies.
        request.meta["jar"] = jar
        if request.cookies:
            jar.keep(url.href, _listed_cookies(request))
            request.meta["listed_cookies"] = True
            if self._uses_jar(request):
                request.cookies = {}
        if (kept := jar.header_for(url.href)) or given_cookies:
            added["cookie"] = merged(own.get("cookie"), kept, given_cookies)
        request.meta["added_headers"] = record = {}
        for name, text in added.items():
            value = to_bytes(text, errors="surrogateescape")
            record[name] = value, headers.get(name)
            headers[name] = value

    def process_response(self, request: Request, response: Response) -> Response:
        if (lines := response.headers.getlist("Set-Cookie")) and self._uses_jar(request):
            jar: Cookies = request.meta.get("jar") or self.client(request).cookies_for(request)
            jar.keep(url_of(request).href, lines)
        return response

    def _uses_jar(self, request: Request) -> bool:
        return self._keeps_cookies and not request.meta.get("dont_merge_cookies")


def given_headers(request: Request) -> Headers:
    """The request's headers as they would be without this middleware."""
    headers = request.headers.copy()
    for name, (added, before) in request.meta.get("added_headers", {}).items():
        if headers.get(name) == added:
            del headers[name]
            if before is not None:
                headers[name] = before
    return headers


def brings_credentials(request: Request) -> bool:
    """Whether it has a cookie or a login that does not come from this middleware."""
    added = request.meta.get("added_headers", {})
    for name in ("cookie", "authorization"):
        value, before = added.get(name, (None, None))
        if before or request.headers.get(name) != value:
            return True
    return "listed_cookies" in request.meta


def _listed_cookies(request: Request) -> Iterator[bytes]:
    """A Set-Cookie line for each of `Request.cookies`, in either form that Scrapy takes."""
    cookies: Any = request.cookies
    if isinstance(cookies, dict):
        cookies = [{"name": name, "value": value} for name, value in cookies.items()]
    for cookie in cookies:
        pairs = [(cookie["name"], cookie["value"]), ("Path", cookie.get("path") or "/")]
        if cookie.get("domain"):
            pairs.append(("Domain", cookie["domain"]))
        line = b"; ".join(b"=".join(map(_as_bytes, pair)) for pair in pairs)
        yield line + b"; Secure" if cookie.get("secure") else line


def _as_bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()
