"""Follows redirects and short refreshes. Each hop is a new request, under every rule afresh."""

from collections.abc import Callable
from string import punctuation
from urllib.parse import quote

from msgspec.structs import replace
from scrapy import Request, Spider
from scrapy.http import Response

from sitewatch.fetch.answers import (
    NOT_FOLLOWED,
    EndlessRedirects,
    FetchFailed,
    Redirect,
    header,
    unusable_url,
)
from sitewatch.fetch.client import current_url, is_spelling_of, purpose_of, url_of
from sitewatch.fetch.refresh import joined, refresh_target
from sitewatch.middlewares import Middleware
from sitewatch.middlewares.credentials import given_headers
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Validators
from sitewatch.urls import Url, parse_url, route_of

_KEEPING_THE_METHOD = (307, 308)
_PERMANENT = (301, 308)
_TEMPORARY = (302, 303, 307)


class RedirectMiddleware(Middleware):
    """Leaves the way that a request went in `meta["redirects"]`.

    It stops at a URL for which `meta["stop_at"]` is true, and sends `meta["validators"]` at
    whichever hop they belong to.
    """

    switch = "REDIRECT_ENABLED"

    def process_request(self, request: Request) -> None:
        meta, url = request.meta, url_of(request)
        meta["visit"] = self._visit(request, url)
        if meta.pop("is_conditional", False):
            request.headers.pop("If-None-Match", None)
            request.headers.pop("If-Modified-Since", None)
        if conditions := _conditions(meta.get("validators"), url):
            request.headers.update(conditions)
            meta["is_conditional"] = True

    def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        is_left = _is_left_to_spider(request, response, self.crawler.spider)
        redirect = None if is_left else self._redirect(request, response)
        if redirect is None:
            return response
        target = parse_url(redirect.to)
        if target is None:
            unusable = unusable_url(redirect.to).failure
            raise FetchFailed(replace(unusable, sent=True, status=response.status))
        # A page may redirect to itself to set a cookie. With the same cookies, that is a loop.
        visits = (*meta.get("visits", ()), meta.get("visit", (response.url, "")))
        is_new = all(href != target.href for href, _ in visits)
        # As in a browser, a hash route goes along, unless the redirect gives another.
        asked = route_of(current_url(request))
        to = target.href + (asked and (route_of(redirect.to) or asked))
        meta["redirects"] = (*meta.get("redirects", ()), Redirect(to, redirect.permanent))
        stop_at: Callable[[str], bool] | None = meta.get("stop_at")
        if stop_at and is_new and stop_at(to):
            return response.replace(flags=[*response.flags, NOT_FOLLOWED])
        if self._visit(request, target) in visits:
            raise EndlessRedirects("in a loop", response.status)
        most = meta.get("redirect_max_times", self.crawler.settings.getint("REDIRECT_MAX_TIMES"))
        if len(meta["redirects"]) > most:
            raise EndlessRedirects(f"more than {most} times", response.status)
        hop = _next_hop(request, response.status, target)
        if hop.method == "POST" and meta.get("is_query"):
            _refuse_other_origin(url_of(request), target, response.status)
        hop.meta["visits"] = visits
        hop.dont_filter |= not is_new
        return hop

    def _visit(self, request: Request, url: Url) -> tuple[str, str]:
        """The URL, with the cookies that it would now be sent."""
        return url.href, self.client(request).cookies_for(request).header_for(url.href)

    def _redirect(self, request: Request, response: Response) -> Redirect | None:
        is_document = purpose_of(request) not in ("robots", "part")
        may_refresh = is_document and self.crawler.settings.getbool("METAREFRESH_ENABLED")
        return _redirect_of(response) if response.status != 200 or may_refresh else None


def _is_left_to_spider(request: Request, response: Response, spider: Spider | None) -> bool:
    meta = request.meta
    if meta.get("dont_redirect"):
        return True
    # Scrapy's shell gives a container that cannot be listed.
    of_spider = () if "client" in meta else getattr(spider, "handle_httpstatus_list", ())
    is_handled = meta.get("handle_httpstatus_all") or any(
        response.status in each for each in (meta.get("handle_httpstatus_list", ()), of_spider)
    )
    return bool(is_handled) and response.status != 200


def _refuse_other_origin(here: Url, target: Url, status: int) -> None:
    if not is_spelling_of(here, target):
        message = (
            f"The POST is redirected to {target.origin}, and a `body` goes only where you name it."
            " If that is right, watch the new address."
        )
        raise FetchFailed(Failure(cause="blocked", message=message, status=status))


def _next_hop(request: Request, status: int, target: Url) -> Request:
    here, meta, headers = url_of(request), dict(request.meta), given_headers(request)
    login = target.login
    if target.origin == here.origin:
        login = login or here.login
    else:
        headers.pop("Authorization", None)
    # A script's cookies were those of its own address. The jar has the target's.
    if target.origin != here.origin or purpose_of(request) in ("part", "navigation"):
        headers.pop("Cookie", None)
    for key in ("added_headers", "retry_times", "download_slot"):
        meta.pop(key, None)
    meta["earlier_latency"] = meta.get("earlier_latency", 0) + meta.get("download_latency", 0)
    meta["redirect_urls"] = [*meta.get("redirect_urls", ()), request.url]
    meta["redirect_reasons"] = [*meta.get("redirect_reasons", ()), status]
    meta["redirect_times"] = len(meta["redirect_urls"])
    url = target.href.replace("//", f"//{quote(login, safe=':')}@", 1) if login else target.href
    if request.method in ("GET", "HEAD") or status in _KEEPING_THE_METHOD:
        return request.replace(url=url, headers=headers, cookies=None, meta=meta)
    headers.pop("Content-Type", None)
    headers.pop("Content-Length", None)
    return request.replace(
        url=url, headers=headers, cookies=None, meta=meta, method="GET", body=b""
    )


def _conditions(validators: Validators | None, url: Url) -> dict[str, str]:
    """The headers that send validators back, if they are this URL's."""
    owner = validators and parse_url(validators.url)
    if not (validators and owner and owner.href == url.href):
        return {}
    given = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in given.items() if value}


def _redirect_of(response: Response) -> Redirect | None:
    """Where a response sends its reader next, by its status or by a short refresh."""
    if response.status in _PERMANENT + _TEMPORARY:
        locations = response.headers.getlist("Location")
        if not locations or not locations[0].strip():
            return None
        # The header is bytes in no known encoding, and the server wants the same bytes back.
        location = quote(locations[0].strip(), safe=punctuation)
        return Redirect(joined(response.url, location), response.status in _PERMANENT)
    if response.status != 200:
        return None
    kind, refresh = header(response, "Content-Type"), header(response, "Refresh")
    target = refresh_target(response.url, kind, response.body, refresh)
    return Redirect(target.href, permanent=True) if target else None
