"""Where a response sends its reader next."""

import re
from string import punctuation
from urllib.parse import quote, urljoin

from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from sitewatch.fetch.hop import header, is_html
from sitewatch.sitewide.answers import Redirect
from sitewatch.urls import parse_url

_PERMANENT = (301, 308)
_TEMPORARY = (302, 303, 307)
_SEARCHED_BYTES = 16_384
_IMMEDIATE = re.compile(r"\s*0+(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.I | re.S)
# A parser without scripts lets a <meta> fall out of a <noscript> that also holds an image.
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript\s*>|\Z)", re.I | re.S)


def redirect_of(response: Response) -> Redirect | None:
    if response.status in _PERMANENT + _TEMPORARY:
        locations = response.headers.getlist("Location")
        if not locations or not locations[0].strip():
            return None
        # The header is bytes in no known encoding, and the server wants the same bytes back.
        location = quote(locations[0].strip(), safe=punctuation)
        return Redirect(_joined(response.url, location), response.status in _PERMANENT)
    if response.status == 200 and (target := _refresh_target(response)):
        address = parse_url(target)
        # A page that reloads itself, or opens an app, is still the page.
        if address and address.href != response.url:
            return Redirect(target, permanent=True)
    return None


def _refresh_target(response: Response) -> str | None:
    base, refresh = response.url, header(response, "Refresh")
    start = response.body[:_SEARCHED_BYTES]
    if not refresh and _may_refresh(start) and is_html(response):
        text = html_to_unicode(header(response, "Content-Type"), start)[1]
        page = LexborHTMLParser(_NOSCRIPT.sub("", text))
        if meta := page.css_first('meta[http-equiv="refresh" i][content]'):
            refresh = meta.attributes["content"] or ""
        if declared := page.css_first("base[href]"):
            base = _joined(base, declared.attributes["href"] or "")
    immediate = _IMMEDIATE.match(refresh)
    return _joined(base, immediate[1].strip().strip("'\"")) if immediate else None


def _may_refresh(start: bytes) -> bool:
    lowered = start.lower()
    return b"http-equiv" in lowered and b"refresh" in lowered


def _joined(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference
